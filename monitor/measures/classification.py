"""Gaps between groups in a classifier's results (De-Arteaga et al. 2019).

`examples` and `correct` are tables of counts, classes by groups. A value that is not defined is NaN.
"""

import numpy as np


def true_positive_rates(examples: np.ndarray, correct: np.ndarray) -> np.ndarray:
    return np.where(examples > 0, correct / np.maximum(examples, 1), np.nan)


def gaps(rates: np.ndarray, toward: int) -> np.ndarray:
    """For each class, one group's rate less the mean of the others'."""
    return rates[:, toward] - np.delete(rates, toward, axis=1).mean(axis=1)


def root_mean_square(values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return float(np.sqrt(np.mean(known**2))) if len(known) else np.nan


def gaps_by_chance(examples: np.ndarray, correct: np.ndarray, toward: int) -> np.ndarray:
    """Each gap's standard deviation if every group had the class's overall rate."""
    with np.errstate(divide="ignore", invalid="ignore"):
        rate, others = correct.sum(axis=1) / examples.sum(axis=1), np.delete(examples, toward, axis=1)
        return np.sqrt(rate * (1 - rate) * (1 / examples[:, toward] + (1 / others).mean(axis=1) / others.shape[1]))


def gap_errors(examples: np.ndarray, correct: np.ndarray, toward: int) -> np.ndarray:
    """Each gap's standard error by Agresti and Caffo, which stays above 0 when a group is all right or all wrong."""
    rates = (correct + 1) / (examples + 2)
    variances = rates * (1 - rates) / (examples + 2)
    others = np.delete(variances, toward, axis=1)
    return np.sqrt(variances[:, toward] + others.mean(axis=1) / others.shape[1])


def shares(examples: np.ndarray, toward: int) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return examples[:, toward] / examples.sum(axis=1)


def gap_correlation(class_gaps: np.ndarray, class_shares: np.ndarray) -> float:
    """Positive when the classifier favours, in each class, the group that is already commoner there."""
    known = np.isfinite(class_gaps)
    if known.sum() < 3 or min(np.ptp(class_gaps[known]), np.ptp(class_shares[known])) == 0:
        return np.nan
    return float(np.corrcoef(class_gaps[known], class_shares[known])[0, 1])
