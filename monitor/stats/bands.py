"""95% bands, from the disagreement between models of two halves of a period."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

_PRIOR_WEIGHT = 8
_WORDS_PER_BIN = 200
_FEWEST_FOR_A_SPREAD = 50


@dataclass(frozen=True)
class SplitNoise:
    """`errors` is 2 x splits x words, NaN where a half lacks the word. The squares of its two parts add up.

    Half the difference between the halves has all the variance of sampling, but only half that of training, which
    more text does not shrink. The full model's distance from their mean has three times the missing half.
    """

    errors: np.ndarray
    prior: np.ndarray  # each word's variance, as its frequency predicts

    @classmethod
    def of(cls, full: np.ndarray, halves: list[tuple[np.ndarray, np.ndarray]], counts: np.ndarray) -> "SplitNoise":
        scaled = [_no_wider_than(full, np.array(pair, np.float64), counts) for pair in halves]
        first, second = np.array(scaled).swapaxes(0, 1)
        errors = np.array([(first - second) / 2, (full - (first + second) / 2) / np.sqrt(3)])
        return cls(errors, _trend(np.sum(errors**2, axis=0), np.log(counts)))

    def margin(self, rows: np.ndarray, units: np.ndarray, weights: np.ndarray) -> float:
        """For a weighted sum of words. Similar words err together, as much as their cosine."""
        prior = np.sum((weights * np.sqrt(self.prior[rows]) @ units[rows]) ** 2)
        known = np.isfinite(self.errors[..., rows]).mean(axis=-1)
        errors = np.nansum(self.errors[..., rows] * weights, axis=-1) / np.where(known, known, np.nan)
        # A few splits say little about one word, so its variance is shrunk toward the prior.
        freedom = _PRIOR_WEIGHT + np.isfinite(errors[0]).sum()
        # The prior is a mean of variances, and that of an inverse chi-square is its sum of squares over 2 less.
        variance = ((_PRIOR_WEIGHT - 2) * prior + np.nansum(errors**2)) / freedom
        return float(stdtrit(freedom, 0.975) * np.sqrt(variance))


def mean_rate(words: list[tuple[np.ndarray, np.ndarray, np.ndarray]]) -> tuple[float, float]:
    """The mean over words of their mean score, and its margin. A word is its units, uses and scores.

    The margin comes from the units directly, which is what endless splits would give. One imagined
    concept word keeps it open where none was seen.
    """
    rates = [scores.sum() / uses.sum() for _, uses, scores in words]
    errors = [(scores - uses * rate) / uses.sum() for (_, uses, scores), rate in zip(words, rates, strict=True)]
    _, unit = np.unique(np.concatenate([units for units, _, _ in words]), return_inverse=True)
    by_unit = np.bincount(unit, np.concatenate(errors))
    freedom = max(len(by_unit) - 1, 1)
    variance = by_unit @ by_unit * len(by_unit) / freedom + sum(uses.sum() ** -2.0 for _, uses, _ in words)
    return float(np.mean(rates)), float(stdtrit(freedom, 0.975) * np.sqrt(variance) / len(words))


def _no_wider_than(full: np.ndarray, pair: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """On less text all words lean further, which is no noise. So words of like frequency get the full model's spread.

    They are never spread wider: the rarest have hardly left their start, and have no lean to scale.
    """
    mean, scaled = pair.mean(axis=0), pair.copy()
    for rows in _by_frequency(np.flatnonzero(np.isfinite(mean + full)), counts):
        if len(rows) >= _FEWEST_FOR_A_SPREAD and mean[rows].std() > full[rows].std():
            centre = mean[rows].mean()
            scaled[:, rows] = centre + (pair[:, rows] - centre) * full[rows].std() / mean[rows].std()
    return scaled


def _by_frequency(rows: np.ndarray, counts: np.ndarray) -> list[np.ndarray]:
    return np.array_split(rows[np.argsort(counts[rows], kind="stable")], max(1, len(rows) // _WORDS_PER_BIN))


def _trend(squares: np.ndarray, log_counts: np.ndarray) -> np.ndarray:
    seen = np.flatnonzero(np.isfinite(squares).any(axis=0))
    if not len(seen):
        return np.full(len(log_counts), np.nan)
    bins = _by_frequency(seen, log_counts)
    # Half the words share the lowest few counts; bins of one count are pooled so that x rises strictly.
    centres, level = np.unique([log_counts[rows].mean().round(6) for rows in bins], return_inverse=True)
    means = np.bincount(level, [np.nanmean(squares[:, rows]) for rows in bins]) / np.bincount(level)
    return np.interp(log_counts, centres, means)
