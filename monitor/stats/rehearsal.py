"""Stories with a known answer: series whose periods are in random order, with a change planted in some."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from monitor.stats.courses import Arc
from monitor.stats.steps import FEWEST_A_SIDE, Tracks


@dataclass(frozen=True)
class Planted:
    tracks: Tracks
    rows: Sequence[int]
    start: int

    def arcs_of(self, arcs: list[Arc]) -> list[Arc | None]:
        """For each planted row, its first rise that proved to stay once the change had begun."""
        proven = [arc for arc in arcs if arc.sign > 0 and arc.proven_at is not None and arc.proven_at >= self.start]
        return [next((arc for arc in proven if arc.row == row), None) for row in self.rows]

    def delays(self, arcs: list[Arc]) -> list[float]:
        """How many periods of the change it took; infinite if it was never found."""
        return [(arc.proven_at or 0) - self.start + 1 if arc else np.inf for arc in self.arcs_of(arcs)]


def plant(plain: Tracks, changed: Tracks, rows: Sequence[int], start: int, length: int | None = None) -> Planted:
    """These rows take their changed values from `start`, for good or for so many periods."""
    chosen = np.zeros(plain.uses.shape, bool)
    chosen[list(rows), start : length and start + length] = True
    return Planted(Tracks(*np.where(chosen, astuple(changed), astuple(plain))), rows, start)


def raised_by(tracks: Tracks, size: float) -> Tracks:
    """With so many more concept words near each use, and the variance that such a count brings."""
    added = size * tracks.uses
    return Tracks(tracks.values + size, tracks.uses, tracks.units, tracks.squares + added, tracks.mentions + added)


def periods_that_raise(arcs: list[Arc], periods: int) -> list[bool]:
    """For each period that could, whether a story proved lasting or gradual in it."""
    raised = {arc.proven_at for arc in arcs}
    return [period in raised for period in range(2 * FEWEST_A_SIDE - 1, periods)]
