"""The test of a change in bias: does the mean score of a word's uses move with time?

Units, not uses, are the evidence. With N a unit's uses, S their summed score, R = S - N*mean and
x the unit's time, centred with weights N:

    effect   = sum(x R) / sum(N x^2)
    variance = max(sum over clusters of (sum x R)^2, sum(R^2 / (1 - h)) sum(N x^2) / sum(N)) / sum(N x^2)^2

Either variance alone is too small by chance when one side has few units; the larger is not.
h is the unit's share of the uses: a unit with most of them drags the mean onto itself, and would
otherwise make all the others look changed.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from monitor.settings.schema import Changes

_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Layout:
    """Where each unit stands. A `trend` may split anywhere; otherwise the last period is "after"."""

    period_of_unit: np.ndarray
    cluster_of_unit: np.ndarray
    times: np.ndarray  # of each period
    trend: bool

    @cached_property
    def shares_cluster(self) -> np.ndarray:
        return np.bincount(self.cluster_of_unit)[self.cluster_of_unit] > 1


@dataclass(frozen=True)
class Tally:
    """One entry for each unit and subject that meet. A subject is a word, or a list."""

    unit: np.ndarray
    subject: np.ndarray
    uses: np.ndarray
    scores: np.ndarray  # entries x scores


@dataclass(frozen=True)
class Slopes:
    """Arrays of subjects x scores, but for `enough`, `units` and `uses`, which have one value a subject."""

    effect: np.ndarray
    error: np.ndarray
    p: np.ndarray
    mean: np.ndarray
    split: np.ndarray  # the first period after the change
    enough: np.ndarray
    units: np.ndarray
    uses: np.ndarray
    leverage: np.ndarray  # sum(N x^2)


def slope_test(
    parts: Callable[[], Iterable[Tally]],
    words: int,
    layout: Layout,
    rules: Changes,
    lists: Sequence[np.ndarray] = (),
) -> Slopes:
    """Test each word, then each list of word numbers. `parts` is read twice, and never splits a unit.

    A list pools its words' departures from their own means, so a change in which of its words
    are in use is no change in bias.
    """
    uses, totals = _per_period(parts(), words, layout)
    all_uses = np.maximum(uses.sum(axis=1), 1)
    mean = totals.sum(axis=1) / all_uses[:, None]
    times = layout.times - (uses @ layout.times / all_uses)[:, None]
    residuals = totals - uses[:, :, None] * mean[:, None, :]

    spread = _Spread(words + len(lists), mean.shape[1], layout)
    for tally in parts():
        residual = tally.scores - tally.uses[:, None] * mean[tally.subject]
        pull = residual * times[tally.subject, layout.period_of_unit[tally.unit]][:, None]
        residual *= undo_drag(tally.uses / all_uses[tally.subject])[:, None]
        spread.add(tally.unit, tally.subject, residual, pull)
        for number, members in enumerate(lists):
            inside = np.isin(tally.subject, members)
            units, sums = sum_by(tally.unit[inside], np.hstack([residual[inside], pull[inside]]))
            spread.add(units, np.full(len(units), words + number), *np.hsplit(sums, 2))
    spread.finish()

    def with_lists(values: np.ndarray) -> np.ndarray:
        return np.concatenate([values, *(values[members].sum(axis=0, keepdims=True) for members in lists)])

    leverage = with_lists((uses * times**2).sum(axis=1))
    pull = with_lists((residuals * times[:, :, None]).sum(axis=1))
    uses, residuals, totals = with_lists(uses), with_lists(residuals), with_lists(totals)
    all_uses = np.maximum(uses.sum(axis=1), 1)
    mean = totals.sum(axis=1) / all_uses[:, None]
    variance = np.maximum(spread.pull_squares, spread.squares * (leverage / all_uses)[:, None])
    varies = (spread.squares > _ROUNDING * all_uses[:, None] * mean**2) & (leverage[:, None] > _ROUNDING)
    allowed = _allowed_splits(uses, spread, layout, rules)
    with np.errstate(invalid="ignore", divide="ignore"):
        effect = np.where(varies, pull / leverage[:, None], 0)
        error = np.where(varies, np.sqrt(variance) / leverage[:, None], 0)
        p = np.where(varies, 2 * ndtr(-np.abs(effect) / error), 1)
    split = _best_split(uses, residuals * np.sign(effect)[:, None, :], allowed)
    units = spread.first_seen.sum(axis=1)
    return Slopes(effect, error, p, mean, split, np.asarray(allowed.any(axis=1)), units, all_uses, leverage)


def undo_drag(share_of_uses: np.ndarray) -> np.ndarray:
    return 1 / np.sqrt(np.maximum(1 - share_of_uses, 1e-6))


def sum_by(keys: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys, in order, and the summed rows of each."""
    distinct, inverse = np.unique(keys, return_inverse=True)
    return distinct, column_sums(inverse, values, len(distinct))


def column_sums(index: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    return np.stack([np.bincount(index, column, size) for column in values.T], axis=1).astype(np.float64)


def _per_period(parts: Iterable[Tally], words: int, layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    periods = len(layout.times)
    sums = sum(
        column_sums(
            tally.subject * periods + layout.period_of_unit[tally.unit],
            np.column_stack([tally.uses, tally.scores]),
            words * periods,
        )
        for tally in parts
    )
    table = np.reshape(sums, (words, periods, -1))
    return table[:, :, 0], table[:, :, 1:]


class _Spread:
    """Sums the squares behind both variances, and counts clusters by their first and last period."""

    def __init__(self, subjects: int, scores: int, layout: Layout) -> None:
        self._layout, self._subjects = layout, subjects
        self.squares, self.pull_squares = np.zeros((2, subjects, scores))
        self.first_seen, self.last_seen = np.zeros((2, subjects, len(layout.times)), np.int64)
        # Clusters of several units wait here, by cluster and subject, until all their units are in.
        nothing = np.zeros(0, np.int64)
        self._waiting: tuple[np.ndarray, ...] = (nothing, np.zeros((0, scores)), nothing, nothing)

    def add(self, unit: np.ndarray, subject: np.ndarray, residual: np.ndarray, pull: np.ndarray) -> None:
        self.squares += column_sums(subject, residual**2, self._subjects)
        period, shared = self._layout.period_of_unit[unit], self._layout.shares_cluster[unit]
        if not shared.any():
            self._close(subject, pull, period, period)
            return
        self._close(subject[~shared], pull[~shared], period[~shared], period[~shared])
        key = self._layout.cluster_of_unit[unit[shared]] * self._subjects + subject[shared]
        arriving = (key, pull[shared], period[shared], period[shared])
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
        for seen, period in ((self.first_seen, first), (self.last_seen, last)):
            seen += np.bincount(subject * seen.shape[1] + period, minlength=seen.size).reshape(seen.shape)


def _before(values: np.ndarray) -> np.ndarray:
    return np.cumsum(values, axis=1)[:, :-1]


def _after(values: np.ndarray) -> np.ndarray:
    return values.sum(axis=1, keepdims=True) - _before(values)


def _allowed_splits(uses: np.ndarray, spread: _Spread, layout: Layout, rules: Changes) -> np.ndarray:
    allowed = np.minimum(_before(uses), _after(uses)) >= rules.min_occurrences
    allowed &= np.minimum(_before(spread.first_seen), _after(spread.last_seen)) >= rules.min_units
    if not layout.trend:
        allowed[:, :-1] = False
    return allowed


def _best_split(uses: np.ndarray, residuals: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    balance = np.sqrt(np.maximum(_before(uses) * _after(uses), 1))
    strength = np.where(allowed[:, :, None], _after(residuals) / balance[:, :, None], -np.inf)
    return allowed.shape[1] - np.argmax(strength[:, ::-1], axis=1)  # with none allowed, the last period
