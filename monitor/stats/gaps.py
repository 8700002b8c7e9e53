"""Does one segment differ from the others, within the same periods? Clusters are the evidence.

With R a row's summed score less its word's mean in that period, and x its being in the segment, centred likewise:

    effect   = sum(x R) / sum(N x^2)
    variance = the larger of sum over clusters of (sum x R)^2, and what dealing clusters out at random would give

Neither takes the effect out of R, so a few clusters cannot give a small p however many uses they have. A change in
the gap is the same test with x times time, after the gap itself is taken out.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import ndtr

from monitor.stats.design import Design, Limits
from monitor.stats.scored import ScoredUses, summing_matrix
from monitor.stats.slope import column_sums, undo_drag

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Gaps:
    """Arrays have a row for each subject (the words, then the lists), and a column for each score."""

    effect: np.ndarray
    error: np.ndarray
    p: np.ndarray
    leverage: np.ndarray  # one column
    enough: np.ndarray  # one column
    clusters: np.ndarray  # one column: those in the segment


class GapTests:
    """The design's strata are the segments, and its levels the periods."""

    def __init__(
        self, table: ScoredUses, design: Design, limits: Limits, words: int, lists: Sequence[np.ndarray]
    ) -> None:
        rows = table.by_unit(design)
        unit = design.unit_of_document[rows.document]
        self._limits, self._word = limits, rows.word
        self._uses, self._totals = rows.count.astype(np.float64), np.column_stack(list(rows.scores.values()))
        self._segment, self._time = design.stratum_of_unit[unit], design.positions[design.level_of_unit[unit]]
        self._cell = np.unique(rows.word * design.levels + design.level_of_unit[unit], return_inverse=True)[1]

        members = [np.arange(len(rows)), *(np.flatnonzero(np.isin(rows.word, each)) for each in lists)]
        subject = np.concatenate([rows.word, *(np.full(len(each), words + n) for n, each in enumerate(members[1:]))])
        row, subjects = np.concatenate(members), words + len(lists)
        keys = design.cluster_of_unit[unit][row].astype(np.int64) * subjects + subject
        pairs, pair = np.unique(keys, return_inverse=True)
        self._by_cluster = sparse.csr_array((np.ones(len(row)), (pair, row)), shape=(len(pairs), len(rows)))
        self._subject_of, self._over_clusters = pairs % subjects, summing_matrix(pairs % subjects, subjects)

    def of(self, segment: int) -> tuple[Gaps, Gaps]:
        """The gap over all periods, and its change per period."""
        inside = self._segment == segment
        x = inside - self._mean(self._cell, inside * self._uses, self._uses)
        shared = np.abs(x) > _ROUNDING  # the periods in which both sides use the word
        residual = self._totals - self._uses[:, None] * self._mean(self._cell, self._totals, self._uses)
        gap = self._test(x, 1.0 * shared, residual, inside, [shared])

        weight = self._uses * x * x
        time = (self._time - self._mean(self._word, weight * self._time, weight)) * shared
        residual -= (self._uses * x)[:, None] * self._mean(self._word, x[:, None] * residual, weight)
        return gap, self._test(x, time, residual, inside, [time < -_ROUNDING, time > _ROUNDING])

    def _test(
        self, x: np.ndarray, time: np.ndarray, residual: np.ndarray, inside: np.ndarray, parts: list[np.ndarray]
    ) -> Gaps:
        """Both sides must have data enough in each of the `parts`."""
        pull = self._by_cluster @ (residual * (x * time)[:, None])
        spread = self._by_cluster @ (residual * time[:, None])
        size = self._by_cluster @ (self._uses * time**2)
        whole = np.maximum(self._over_clusters @ size, _ROUNDING)
        spread *= undo_drag(size / whole[self._subject_of])[:, None]
        leverage = np.maximum(self._total(self._uses * (x * time) ** 2), _ROUNDING)[:, None]
        dealt = self._over_clusters @ spread**2 * leverage / whole[:, None]
        deviation = np.sqrt(np.maximum(self._over_clusters @ pull**2, dealt))
        total, varies = self._over_clusters @ pull, deviation > 1e-6
        p = np.where(varies, 2 * ndtr(-np.abs(total) / np.where(varies, deviation, 1)), 1)
        sides = [part & side for part in parts for side in (inside, ~inside)]
        enough = np.all([self._has_enough(side) for side in sides], axis=0)
        return Gaps(total / leverage, deviation / leverage, p, leverage[:, 0], enough, self._clusters(inside))

    def _has_enough(self, rows: np.ndarray) -> np.ndarray:
        return (self._total(self._uses * rows) >= self._limits.uses) & (self._clusters(rows) >= self._limits.clusters)

    def _total(self, values: np.ndarray) -> np.ndarray:
        return self._over_clusters @ (self._by_cluster @ values)

    def _clusters(self, rows: np.ndarray) -> np.ndarray:
        return (self._over_clusters @ (self._by_cluster @ rows > 0)).astype(int)

    @staticmethod
    def _mean(groups: np.ndarray, totals: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """For each row, its group's total over its group's weight."""
        size = int(groups.max(initial=0)) + 1
        weight = np.maximum(np.bincount(groups, weights, size), _ROUNDING)
        return (column_sums(groups, totals, size).T / weight).T[groups]
