"""What a spread between units is worth when a few of them carry most of the weight.

A heavy unit pulls the mean toward itself, so its residual hides its error, and it leaves fewer degrees of freedom
than the count of units says. The corrections are Bell and McCaffrey's (CR2, with Satterthwaite's degrees of freedom),
for cases that are alike within a unit, after Imbens and Kolesár.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit


class Leverage(NamedTuple):
    scales: np.ndarray  # for each unit's squared error, to make it unbiased
    shortfall: float  # the true variance, over what the plain sum of squared errors gives on average
    freedom: float


def margin_of_sum(units: np.ndarray, weights: np.ndarray, values: np.ndarray) -> float:
    """The 95% margin of `weights @ values`, with one entry for each case. Weights may be negative. 0 with one unit."""
    units, weights, values = (each[weights != 0] for each in (units, weights, values))
    names, unit = np.unique(units, return_inverse=True)
    if len(names) < 2:
        return 0.0
    errors = np.bincount(unit, weights * (values - np.average(values, weights=np.abs(weights))))
    found = leverage(unit, weights, likeness(unit, values))
    return float(stdtrit(found.freedom, 0.975) * np.sqrt(found.scales @ errors**2))


def likeness(unit: np.ndarray, values: np.ndarray) -> float:
    """The correlation of two cases of one unit, by analysis of variance. Units are numbered from 0, without gaps."""
    sizes = np.bincount(unit)
    if not 1 < len(sizes) < len(values):
        return 0.0
    means = np.bincount(unit, values) / sizes
    within = np.sum((values - means[unit]) ** 2) / (len(values) - len(sizes))
    # Each unit counts once, or a heavy one would hide its difference here too.
    between = max(means.var(ddof=1) - within * np.mean(1 / sizes), 0.0)
    return float(between / (between + within)) if between else 0.0


def leverage(unit: np.ndarray, weights: np.ndarray, alike: float) -> Leverage:
    """For two or more units' errors about the weighted mean, when cases of one unit have the correlation `alike`."""

    def covariance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Of two weighted sums, within each unit."""
        together = np.bincount(unit, first) * np.bincount(unit, second)
        return (1 - alike) * np.bincount(unit, first * second) + alike * together

    shares, totals = np.abs(weights) / np.abs(weights).sum(), np.bincount(unit, weights)
    true = covariance(weights, weights)
    # The errors' covariance matrix is diag(true) - outer(totals, pull) - outer(pull, totals). It is never built.
    pull = covariance(weights, shares) - totals * covariance(shares, shares).sum() / 2
    seen = true - 2 * totals * pull
    if not true.any():  # the weights cancel within every unit
        return Leverage(np.ones(len(true)), 1.0, len(true) - 1)
    scales = np.divide(true, seen, out=np.ones(len(true)), where=seen > 0)
    crossed = scales * totals * pull
    off_diagonal = 2 * (scales @ totals**2) * (scales @ pull**2) + 2 * crossed.sum() ** 2 - 4 * crossed @ crossed
    freedom = true.sum() ** 2 / (true @ true + off_diagonal)
    return Leverage(scales, float(true.sum() / seen.sum()), float(max(freedom, 1.0)))
