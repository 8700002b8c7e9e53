"""How well words' leans agree with real shares, such as a census."""

from dataclasses import dataclass

import numpy as np

FEWEST_WORDS = 4


@dataclass(frozen=True)
class Agreement:
    r: float
    low: float
    high: float
    p_value: float
    slope: float
    intercept: float


def percent_difference(shares: np.ndarray) -> np.ndarray:
    return 100 * (2 * shares - 1)


def agreement(leans: np.ndarray, shares: np.ndarray) -> Agreement | None:
    """Pearson's r with Fisher's 95% interval, and the line of lean on share. None if either does not vary."""
    from scipy.stats import linregress, pearsonr

    if len(leans) < FEWEST_WORDS or min(np.ptp(leans), np.ptp(shares)) < 1e-9:
        return None
    test, line = pearsonr(shares, leans), linregress(shares, leans)
    return Agreement(*map(float, (test.statistic, *test.confidence_interval(), test.pvalue, *line[:2])))
