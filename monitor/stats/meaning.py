"""The test of a change in meaning: does the mean vector of the words around a word move along a contrast?

It is the test of `slope` with a vector for a score. The squared length of sum(x R) is set against
both estimates of its covariance, and the larger p counts.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, chdtri

from monitor.stats.design import Design
from monitor.stats.scored import Score, ScoredUses
from monitor.stats.slope import column_sums, undo_drag


@dataclass(frozen=True)
class ChiSquare:
    """What the squared length would be if nothing changed."""

    mean: float = 0.0
    scale: float = 1.0
    freedom: float = 1.0

    def p(self, squared_length: float) -> float:
        return float(chdtrc(self.freedom, max(0.0, self.freedom + (squared_length - self.mean) / self.scale)))

    def detectable(self, level: float) -> float:
        """Roughly the added squared length whose test would pass `level` four times in five."""
        needed = chdtri(self.freedom, level) - self.freedom + 0.84 * np.sqrt(2 * self.freedom)
        return float(self.scale * needed) if self.mean else 0.0


@dataclass(frozen=True)
class Shift:
    p: float
    direction: np.ndarray
    null: ChiSquare
    to_displacement: float  # turns a squared length into roughly one minus a cosine

    @property
    def noise_floor(self) -> float:
        """The distance between the two sides' mean vectors that the sample of units alone would give."""
        return self.null.mean * self._to_distance

    @property
    def distance(self) -> float:
        """For two sides with means a and b, |a - b|^2 / (|a|^2 + |b|^2): one minus the cosine, if they are as long."""
        return float(self.direction @ self.direction) * self._to_distance

    @property
    def excess(self) -> float:
        return self.distance - self.noise_floor

    @property
    def _to_distance(self) -> float:
        # `to_displacement` goes by the pooled mean, which is shorter than a and b by half their difference.
        return self.to_displacement / (1 + float(self.direction @ self.direction) * self.to_displacement / 2)


def meaning_test(uses: ScoredUses, score: Score, design: Design) -> Shift:
    """Test one word or, if the table has several, whether they moved in a common direction."""
    rows = uses.by_unit(design)
    unit = design.unit_of_document[rows.document]
    cells, cell = np.unique(rows.word * design.strata + design.stratum_of_unit[unit], return_inverse=True)
    cell_uses = np.bincount(cell, rows.count)
    positions = design.positions[design.level_of_unit[unit]]
    offsets = positions - (np.bincount(cell, positions * rows.count) / cell_uses)[cell]
    mean = column_sums(cell, rows.scores[score], len(cells)) / cell_uses[:, None]
    residual = rows.scores[score] - rows.count[:, None] * mean[cell]
    pull = _sum_rows(design.cluster_of_unit[unit], residual * offsets[:, None])
    residual = _sum_rows(unit, residual * undo_drag(rows.count / cell_uses[cell])[:, None])
    leverage, typical = rows.count @ offsets**2, cell_uses @ np.sum(mean**2, axis=1)
    total = pull.sum(axis=0)
    if leverage < 1e-9 or np.sum(residual**2) <= 1e-10 * typical:
        return Shift(1.0, total, ChiSquare(), 0.0)
    nulls = [_null(pull), _null(residual * np.sqrt(leverage / cell_uses.sum()))]
    null = max(nulls, key=lambda each: each.p(total @ total))
    to_step = float(np.ptp(design.positions) / leverage) ** 2
    to_displacement = to_step / max(2 * typical / cell_uses.sum(), 1e-12)
    return Shift(null.p(total @ total), total, null, float(to_displacement))


@dataclass(frozen=True)
class Pairs:
    """Mean distances between two uses from different units, as one minus a cosine."""

    across: float  # the two sides
    within: float  # one side


def pair_distances(rows: ScoredUses, score: Score, after: np.ndarray) -> Pairs:
    """`rows` has a row for each unit, with the sum of vectors of length 1."""
    means, within = [], []
    for side in (rows[~after], rows[after]):
        sums, uses = side.scores[score].astype(np.float64), side.count.astype(np.float64)
        total, pairs = sums.sum(axis=0), uses.sum() ** 2 - uses @ uses
        means.append(total / uses.sum())
        within.append(1 - (total @ total - np.sum(sums**2)) / pairs if pairs else np.nan)
    return Pairs(float(1 - means[0] @ means[1]), float(np.mean(within)))


def _null(rows: np.ndarray) -> ChiSquare:
    """A sum of rows with random signs has a squared length near a chi-square of this mean, scale and shape.

    The shape matches the fourth cumulant, which follows the far tail better than the third.
    """
    gram = rows.T @ rows if len(rows) > rows.shape[1] else rows @ rows.T
    mean = float(np.trace(gram))
    if mean == 0:
        return ChiSquare()
    gram = gram / mean
    second, fourth = np.sum(gram**2), np.sum((gram @ gram) ** 2)
    freedom = second**2 / fourth
    return ChiSquare(mean, float(mean * np.sqrt(second / freedom)), float(freedom))


def _sum_rows(keys: np.ndarray, rows: np.ndarray) -> np.ndarray:
    distinct, inverse = np.unique(keys, return_inverse=True)
    if len(distinct) == len(keys):
        return rows
    return column_sums(inverse, rows, len(distinct))
