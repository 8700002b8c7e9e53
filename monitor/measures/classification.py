"""Gaps between groups in a classifier's results (De-Arteaga et al. 2019).

`examples` and `correct` are tables of counts with a row for each class, and the two columns that `sides` gives.
A value that is not defined is NaN.
"""

import numpy as np


def sides(by_group: np.ndarray, toward: int) -> np.ndarray:
    """One group's column, and the others' together. In a mean of their rates, one person could outweigh hundreds."""
    return np.column_stack([by_group[:, toward], np.delete(by_group, toward, axis=1).sum(axis=1)])


def true_positive_rates(examples: np.ndarray, correct: np.ndarray) -> np.ndarray:
    return np.where(examples > 0, correct / np.maximum(examples, 1), np.nan)


def gaps(examples: np.ndarray, correct: np.ndarray) -> np.ndarray:
    rates = true_positive_rates(examples, correct)
    return rates[:, 0] - rates[:, 1]


def root_mean_square(values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return float(np.sqrt(np.mean(known**2))) if len(known) else np.nan


def gaps_by_chance(examples: np.ndarray, correct: np.ndarray) -> np.ndarray:
    """Each gap's standard deviation if both sides had the class's overall rate, and the examples were independent."""
    with np.errstate(divide="ignore", invalid="ignore"):
        rate = correct.sum(axis=1) / examples.sum(axis=1)
        return np.sqrt(rate * (1 - rate) * (1 / examples).sum(axis=1))


def design_effect(right: np.ndarray, is_toward: np.ndarray, cluster: np.ndarray) -> float:
    """Of one class's examples: how many times its gap's variance is what independent examples would give.

    It is under 1 where clusters hold both sides and are hard or easy for both, as matched pairs are.
    """
    cluster = np.unique(cluster, return_inverse=True)[1]
    by_cluster, by_example = np.zeros(cluster.max() + 1), 0.0
    for sign, side in ((1, is_toward), (-1, ~is_toward)):
        sizes = np.bincount(cluster[side], minlength=len(by_cluster))
        if np.count_nonzero(sizes) < 2:  # one cluster shows nothing of how clusters differ
            continue
        errors = (right[side] - right[side].mean()) / side.sum()
        # A heavy cluster pulls the rate toward itself, which hides its error.
        by_cluster += sign * np.bincount(cluster[side], errors, len(sizes)) / np.sqrt(1 - sizes / side.sum())
        by_example += errors @ errors / (1 - 1 / side.sum())
    return float(by_cluster @ by_cluster / by_example) if by_example else 1.0


def gap_errors(examples: np.ndarray, correct: np.ndarray) -> np.ndarray:
    """Each gap's standard error by Agresti and Caffo, which stays above 0 when a group is all right or all wrong."""
    rates = (correct + 1) / (examples + 2)
    return np.sqrt((rates * (1 - rates) / (examples + 2)).sum(axis=1))


def shares(examples: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return examples[:, 0] / examples.sum(axis=1)


def gap_correlation(class_gaps: np.ndarray, class_shares: np.ndarray) -> float:
    """Positive when the classifier favours, in each class, the group that is already commoner there."""
    known = np.isfinite(class_gaps)
    if known.sum() < 3 or min(np.ptp(class_gaps[known]), np.ptp(class_shares[known])) == 0:
        return np.nan
    return float(np.corrcoef(class_gaps[known], class_shares[known])[0, 1])
