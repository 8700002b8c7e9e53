"""The mean score of a word or list, one level at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from monitor.stats.design import Design
from monitor.stats.scored import Score, ScoredUses


@dataclass(frozen=True)
class Means:
    """Each array has a row for each subject: the words, then the lists. Several levels give a column each."""

    uses: np.ndarray
    units: np.ndarray
    totals: np.ndarray
    squares: np.ndarray  # over the units, of their departures from the subject's mean

    def __getitem__(self, subject: int) -> "Means":
        return Means(self.uses[subject], self.units[subject], self.totals[subject], self.squares[subject])

    @cached_property
    def margins(self) -> np.ndarray:
        """Of the 95% interval. One imagined concept word keeps it open where none was seen."""
        freedom = np.maximum(self.units - 1, 1)
        variance = (self.squares * self.units / freedom + 1) / np.maximum(self.uses, 1) ** 2
        return np.where(self.units > 1, stdtrit(freedom, 0.975) * np.sqrt(variance), np.nan)


@dataclass(frozen=True)
class Cells:
    """One period's uses and summed scores, by word and stratum."""

    strata: list[str]
    uses: np.ndarray
    totals: np.ndarray

    def of(self, words: list[int]) -> "Cells":
        return Cells(self.strata, self.uses[words], self.totals[words])


def side_by_side(periods: Sequence[Cells]) -> tuple[np.ndarray, np.ndarray]:
    """Uses and totals by word, stratum and period, whichever strata each period has."""
    place = {name: at for at, name in enumerate(sorted({name for cells in periods for name in cells.strata}))}
    uses, totals = np.zeros((2, len(periods[0].uses), len(place), len(periods)))
    for period, cells in enumerate(periods):
        strata = [place[name] for name in cells.strata]
        uses[:, strata, period], totals[:, strata, period] = cells.uses, cells.totals
    return uses, totals


def means_of(table: ScoredUses, score: Score, design: Design, words: int, lists: Sequence[np.ndarray] = ()) -> Means:
    """Of a table that holds one level, and has a row for each unit and word."""
    subject, count, scores = [table.word], [table.count], [table.scores[score]]
    for number, members in enumerate(lists):
        inside = np.isin(table.word, members)
        units, unit = np.unique(design.unit_of_document[table.document[inside]], return_inverse=True)
        subject.append(np.full(len(units), words + number))
        count.append(np.bincount(unit, table.count[inside]))
        scores.append(np.bincount(unit, table.scores[score][inside]))
    row_subject, row_count, row_score = map(np.concatenate, (subject, count, scores))

    def by_subject(values: np.ndarray | None) -> np.ndarray:
        return np.bincount(row_subject, values, words + len(lists)).astype(np.float64)

    uses, totals = by_subject(row_count), by_subject(row_score)
    residuals = row_score - row_count * (totals / np.maximum(uses, 1))[row_subject]
    return Means(uses, by_subject(None), totals, by_subject(residuals**2))


def cells_of(table: ScoredUses, score: Score, design: Design, words: int) -> tuple[np.ndarray, np.ndarray]:
    """Uses and summed scores, each by word, stratum and level."""
    unit, shape = design.unit_of_document[table.document], (words, design.strata, design.levels)
    cell = np.ravel_multi_index((table.word, design.stratum_of_unit[unit], design.level_of_unit[unit]), shape)
    uses, totals = (np.bincount(cell, each, np.prod(shape)) for each in (table.count, table.scores[score]))
    return uses.reshape(shape), totals.reshape(shape)


def linked(uses: np.ndarray, totals: np.ndarray, baseline: int) -> np.ndarray:
    """The mean score of some cells, such as words or segments, by level (the last axis), whatever their mix.

    Each level is the `baseline` levels before it, plus the step that a test of the two would find.
    For one cell that is its plain mean. NaN marks a level with no uses.
    """
    uses, totals = (each.reshape(-1, each.shape[-1]) for each in (uses, totals))
    if len(uses) == 1:
        return totals[0] / np.where(uses[0] > 0, uses[0], np.nan)
    values = np.full(uses.shape[1], np.nan)
    for level in np.flatnonzero(uses.any(axis=0)):
        earlier = slice(max(0, level - baseline), level)
        now, before = uses[:, level], uses[:, earlier].sum(axis=1)
        both = (now > 0) & (before > 0)
        if not before.any():
            values[level] = totals[:, level].sum() / now.sum()
            continue
        steps = totals[both, level] / now[both] - totals[both, earlier].sum(axis=1) / before[both]
        start = np.average(np.nan_to_num(values[earlier]), weights=uses[:, earlier].sum(axis=0))
        values[level] = start + (np.average(steps, weights=step_weights(before[both], now[both])) if both.any() else 0)
    return values


def step_weights(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """How much each word's step counts in its list's, given its uses on each side."""
    return before * after / np.maximum(before + after, 1)
