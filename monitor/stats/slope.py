"""The test of a change in bias: does the mean score of a word's uses move along a contrast, such as time?

Units, not uses, are the evidence. With N a unit's uses, S their summed score, R = S - N*mean and
x the unit's position, both centred within the word and stratum with weights N:

    effect   = sum(x R) / sum(N x^2)
    variance = max(sum over clusters of (sum x R)^2, sum(R^2 / (1 - h)) sum(N x^2) / sum(N)) / sum(N x^2)^2

Either variance alone is too small by chance when one side has few units; the larger is not.
h is the unit's share of the uses: a unit with most of them drags the mean onto itself, and would
otherwise make all the others look changed.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from monitor.stats.design import Design, Limits
from monitor.stats.scored import Score, ScoredUses, summing_matrix

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Slope:
    """The tests of one score. Each array has a value for each subject: the words, then the lists."""

    effect: np.ndarray
    error: np.ndarray
    p: np.ndarray
    mean: np.ndarray
    split: np.ndarray  # the first level after the change


@dataclass(frozen=True)
class Slopes:
    of: dict[Score, Slope]
    clusters: np.ndarray
    level_uses: np.ndarray  # subjects x levels
    leverage: np.ndarray  # sum(N x^2)
    allowed: np.ndarray  # subjects x splits

    @cached_property
    def enough(self) -> np.ndarray:
        return np.asarray(self.allowed.any(axis=1))


def slope_test(
    parts: Iterable[ScoredUses], design: Design, limits: Limits, words: int, lists: Sequence[np.ndarray] = ()
) -> Slopes:
    """Test each word, then each list of word numbers. `parts` is read twice, and never splits a word's unit.

    A list pools its words' departures from their own means, so a change in which of its words
    are in use is no change in bias. The same holds for strata.
    """
    names, uses, totals = _per_level(parts, design, words)
    cell_uses = np.maximum(uses.sum(axis=1), 1)
    mean, residuals = _centred(uses, totals)
    offsets = design.positions - (uses @ design.positions / cell_uses)[:, None]

    spread = _Spread(words + len(lists), len(names), design)
    for part in parts:
        rows = part if part.is_by_unit(design) else part.by_unit(design)
        unit = design.unit_of_document[rows.document]
        cell = rows.word * design.strata + design.stratum_of_unit[unit]
        residual = np.column_stack(list(rows.scores.values())) - rows.count[:, None] * mean[cell]
        pull = residual * offsets[cell, design.level_of_unit[unit]][:, None]
        residual *= undo_drag(rows.count / cell_uses[cell])[:, None]
        spread.add(unit, rows.word, residual, pull)
        for number, members in enumerate(lists):
            inside = np.isin(rows.word, members)
            units, row = np.unique(unit[inside], return_inverse=True)
            sums = (column_sums(row, values[inside], len(units)) for values in (residual, pull))
            spread.add(units, np.full(len(units), words + number), *sums)
    spread.finish()

    def by_subject(of_cells: np.ndarray) -> np.ndarray:
        of_words = of_cells.reshape(words, design.strata, *of_cells.shape[1:]).sum(axis=1)
        return np.concatenate([of_words, *(of_words[members].sum(axis=0, keepdims=True) for members in lists)])

    leverage = by_subject((uses * offsets**2).sum(axis=1))
    pull = by_subject((residuals * offsets[:, :, None]).sum(axis=1))
    uses, residuals, totals = by_subject(uses), by_subject(residuals), by_subject(totals)
    all_uses = np.maximum(uses.sum(axis=1), 1)
    mean = totals.sum(axis=1) / all_uses[:, None]
    variance = np.maximum(spread.pull_squares, spread.squares * (leverage / all_uses)[:, None])
    varies = (spread.squares > _ROUNDING * all_uses[:, None] * mean**2) & (leverage[:, None] > _ROUNDING)
    allowed = _allowed_splits(uses, spread, design, limits)
    with np.errstate(invalid="ignore", divide="ignore"):
        effect = np.where(varies, pull / leverage[:, None], 0)
        error = np.where(varies, np.sqrt(variance) / leverage[:, None], 0)
        p = np.where(varies, 2 * ndtr(-np.abs(effect) / error), 1)
    split = _best_split(uses, residuals * np.sign(effect)[:, None, :], allowed)
    slopes = dict(zip(names, map(Slope, effect.T, error.T, p.T, mean.T, split.T), strict=True))
    return Slopes(slopes, spread.first_seen.sum(axis=1), uses, leverage, allowed)


def split_among(rows: ScoredUses, design: Design, allowed: np.ndarray) -> int:
    """Where one word's one score rises most clearly, among the splits that are `allowed`."""
    _, uses, totals = _per_level([rows], design, words=1)
    _, residuals = _centred(uses, totals)
    return _best_split(uses.sum(axis=0, keepdims=True), residuals.sum(axis=0, keepdims=True), allowed[None]).item()


def undo_drag(share_of_uses: np.ndarray) -> np.ndarray:
    return 1 / np.sqrt(np.maximum(1 - share_of_uses, 1e-6))


def column_sums(groups: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    return summing_matrix(groups, size) @ values


def _per_level(parts: Iterable[ScoredUses], design: Design, words: int) -> tuple[list[Score], np.ndarray, np.ndarray]:
    """The scores' names, the uses by cell and level, and their summed scores. A cell is a word in a stratum."""
    cells, sums = words * design.strata, np.zeros(())
    for rows in parts:
        unit = design.unit_of_document[rows.document]
        cell = rows.word.astype(np.int64) * design.strata + design.stratum_of_unit[unit]
        columns = np.column_stack([rows.count, *rows.scores.values()])
        sums = sums + column_sums(cell * design.levels + design.level_of_unit[unit], columns, cells * design.levels)
    table = sums.reshape(cells, design.levels, -1)
    return list(rows.scores), table[:, :, 0], table[:, :, 1:]


def _centred(uses: np.ndarray, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's mean scores, and what each level's totals have beyond them."""
    mean = totals.sum(axis=1) / np.maximum(uses.sum(axis=1), 1)[:, None]
    return mean, totals - uses[:, :, None] * mean[:, None, :]


class _Spread:
    """Sums the squares behind both variances, and counts clusters by their first and last level."""

    def __init__(self, subjects: int, scores: int, design: Design) -> None:
        self._design, self._subjects = design, subjects
        self.squares, self.pull_squares = np.zeros((2, subjects, scores))
        self.first_seen, self.last_seen = np.zeros((2, subjects, design.levels), np.int64)
        # Clusters of several units wait here, by cluster and subject, until all their units are in.
        nothing = np.zeros(0, np.int64)
        self._waiting: tuple[np.ndarray, ...] = (nothing, np.zeros((0, scores)), nothing, nothing)

    def add(self, unit: np.ndarray, subject: np.ndarray, residual: np.ndarray, pull: np.ndarray) -> None:
        self.squares += column_sums(subject, residual**2, self._subjects)
        level, shared = self._design.level_of_unit[unit], self._design.shares_cluster[unit]
        if not shared.any():
            self._close(subject, pull, level, level)
            return
        self._close(subject[~shared], pull[~shared], level[~shared], level[~shared])
        key = self._design.cluster_of_unit[unit[shared]] * self._subjects + subject[shared]
        arriving = (key, pull[shared], level[shared], level[shared])
        key, pull, first, last = map(np.concatenate, zip(self._waiting, arriving, strict=True))
        order = np.argsort(key, kind="stable")
        starts = np.flatnonzero(np.diff(key[order], prepend=-1))
        self._waiting = (
            key[order[starts]],
            np.add.reduceat(pull[order], starts),
            np.minimum.reduceat(first[order], starts),
            np.maximum.reduceat(last[order], starts),
        )

    def finish(self) -> None:
        key, pull, first, last = self._waiting
        self._close(key % self._subjects, pull, first, last)

    def _close(self, subject: np.ndarray, pull: np.ndarray, first: np.ndarray, last: np.ndarray) -> None:
        self.pull_squares += column_sums(subject, pull**2, self._subjects)
        for seen, level in ((self.first_seen, first), (self.last_seen, last)):
            seen += np.bincount(subject * seen.shape[1] + level, minlength=seen.size).reshape(seen.shape)


def _before(values: np.ndarray) -> np.ndarray:
    return np.cumsum(values, axis=1)[:, :-1]


def _after(values: np.ndarray) -> np.ndarray:
    return values.sum(axis=1, keepdims=True) - _before(values)


def _allowed_splits(uses: np.ndarray, spread: _Spread, design: Design, limits: Limits) -> np.ndarray:
    allowed = np.minimum(_before(uses), _after(uses)) >= limits.uses
    allowed &= np.minimum(_before(spread.first_seen), _after(spread.last_seen)) >= limits.clusters
    return allowed & (np.diff(design.positions) != 0)


def _best_split(uses: np.ndarray, residuals: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    balance = np.sqrt(np.maximum(_before(uses) * _after(uses), 1))
    strength = np.where(allowed[:, :, None], _after(residuals) / balance[:, :, None], -np.inf)
    return allowed.shape[1] - np.argmax(strength[:, ::-1], axis=1)  # with none allowed, the last level
