"""What a test contrasts, and what counts as one piece of evidence."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np


@dataclass(frozen=True, eq=False)
class Design:
    """Documents fall into units. Each unit has a cluster, a stratum, and a level of the contrast, such as its period.

    A `trend` may split between any two levels. Otherwise the last level is set against all the others.
    """

    unit_of_document: np.ndarray
    cluster_of_unit: np.ndarray
    stratum_of_unit: np.ndarray
    level_of_unit: np.ndarray
    positions: np.ndarray  # of each level; an effect is the change in the mean score per step of 1
    trend: bool

    @classmethod
    def of(
        cls,
        levels: np.ndarray,
        *,
        clusters: np.ndarray | None = None,
        strata: np.ndarray | None = None,
        trend: np.ndarray | None = None,
    ) -> "Design":
        """From each document's level, counted from 0, and any labels of its cluster and stratum.

        `trend` gives the position of each level.
        """
        cluster = np.arange(len(levels)) if clusters is None else _numbered(clusters)
        stratum = np.zeros(len(levels), int) if strata is None else _numbered(strata)
        keys = np.ravel_multi_index((levels, cluster, stratum), [each.max() + 1 for each in (levels, cluster, stratum)])
        _, first, unit = np.unique(keys, return_index=True, return_inverse=True)
        positions = np.arange(levels.max() + 1) == levels.max() if trend is None else trend - trend[0]
        level = levels[first].astype(int)
        return cls(unit, cluster[first], stratum[first], level, positions.astype(np.float64), trend is not None)

    @property
    def levels(self) -> int:
        return len(self.positions)

    @property
    def units(self) -> int:
        return len(self.level_of_unit)

    @cached_property
    def strata(self) -> int:
        return int(self.stratum_of_unit.max()) + 1

    @cached_property
    def shares_cluster(self) -> np.ndarray:
        return np.bincount(self.cluster_of_unit)[self.cluster_of_unit] > 1

    def step_at(self, split: int) -> "Design":
        """The same units, with the levels from `split` on set against those before."""
        return replace(self, positions=(np.arange(self.levels) >= split).astype(np.float64))

    def level_of(self, documents: np.ndarray) -> np.ndarray:
        return self.level_of_unit[self.unit_of_document[documents]]

    def cluster_of(self, documents: np.ndarray) -> np.ndarray:
        return self.cluster_of_unit[self.unit_of_document[documents]]


@dataclass(frozen=True)
class Limits:
    """The least that each side of a split must have for a test."""

    uses: int
    clusters: int


def _numbered(labels: np.ndarray) -> np.ndarray:
    return np.unique(labels, return_inverse=True)[1]
