"""The test of a change in meaning: does the mean vector of the words around a word move with time?

It is the test of `slope` with a vector for a score. The squared length of sum(x R) is set against
both estimates of its covariance, and the larger p counts.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import chdtrc, chdtri

from monitor.stats.slope import Layout, undo_drag


@dataclass(frozen=True)
class Company:
    """The words that one word keeps company with: a row for each unit that uses it."""

    unit: np.ndarray
    uses: np.ndarray
    sums: np.ndarray  # of its uses' context vectors


@dataclass(frozen=True)
class Shift:
    p: float
    direction: np.ndarray
    null: tuple[float, float, float]  # the mean, scale and degrees of freedom of the squared length
    to_displacement: float  # turns a squared length into roughly one minus a cosine

    def detectable(self, level: float) -> float:
        """Roughly the displacement whose test would pass `level` four times in five."""
        mean, scale, freedom = self.null
        needed = scale * (chdtri(freedom, level) - freedom + 0.84 * np.sqrt(2 * freedom))
        return float(min(1.0, needed * self.to_displacement)) if mean else 0.0


def meaning_test(companies: list[Company], layout: Layout) -> Shift:
    """Test one word or, given several, whether they moved in a common direction."""
    residuals, pulls, leverage, typical = [], [], 0.0, 0.0
    for company in companies:
        times = layout.times[layout.period_of_unit[company.unit]]
        times = times - times @ company.uses / company.uses.sum()
        mean = company.sums.sum(axis=0) / company.uses.sum()
        residual = company.sums - company.uses[:, None] * mean
        pulls.append(residual * times[:, None])
        residuals.append(residual * undo_drag(company.uses / company.uses.sum())[:, None])
        leverage += company.uses @ times**2
        typical += company.uses.sum() * mean @ mean
    unit = np.concatenate([company.unit for company in companies])
    uses = sum(company.uses.sum() for company in companies)
    residual = _sum_rows(unit, np.vstack(residuals))
    pull = _sum_rows(layout.cluster_of_unit[unit], np.vstack(pulls))
    total = pull.sum(axis=0)
    if leverage < 1e-9 or np.sum(residual**2) <= 1e-10 * typical:
        return Shift(1.0, total, (0.0, 0.0, 1.0), 0.0)
    nulls = [_null(pull), _null(residual * np.sqrt(leverage / uses))]
    ps = [float(chdtrc(df, max(0.0, df + (total @ total - mean) / scale))) for mean, scale, df in nulls]
    to_displacement = (np.ptp(layout.times) / leverage) ** 2 / max(2 * typical / uses, 1e-12)
    return Shift(max(ps), total, nulls[int(np.argmax(ps))], float(to_displacement))


def _null(rows: np.ndarray) -> tuple[float, float, float]:
    """A sum of rows with random signs has a squared length near a chi-square of this mean, scale and shape.

    The shape matches the fourth cumulant, which follows the far tail better than the third.
    """
    gram = rows.T @ rows if len(rows) > rows.shape[1] else rows @ rows.T
    mean = float(np.trace(gram))
    if mean == 0:
        return 0.0, 1.0, 1.0
    gram = gram / mean
    second, fourth = np.sum(gram**2), np.sum((gram @ gram) ** 2)
    freedom = second**2 / fourth
    return mean, float(mean * np.sqrt(second / freedom)), float(freedom)


def _sum_rows(keys: np.ndarray, rows: np.ndarray) -> np.ndarray:
    distinct, inverse = np.unique(keys, return_inverse=True)
    if len(distinct) == len(keys):
        return rows
    return sparse.csr_array((np.ones(len(keys)), (inverse, np.arange(len(keys))))) @ rows
