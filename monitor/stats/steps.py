"""Tests of lasting change, which take periods as the evidence.

A period's mean has the variance that its documents give it, times a *restlessness*: how much further than that the
series moves from one period to the next. So a word that is always in the news must move more.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import chdtri, stdtr

from monitor.stats.design import Limits

WINDOWS = (2, 3, 4, 6, 12)  # how many of the latest periods are set against those before
_DISTINCT_WINDOWS = 3  # they overlap, so five of them are about three chances
BASELINE = 24
MEMORY = 60  # the most periods that any test looks at
FEWEST_A_SIDE = 2
_FEWEST_FOR_A_SLOPE = 6
_PRIOR_WEIGHT = 8  # periods' worth
_CALMEST = 0.7  # under 1, since taking the larger of two variances overstates them
_LARGEST_MOVE = 25  # in variances, so that one great spike does not hide all that follows
_WITHOUT_STRONGEST = 0.02


@dataclass(frozen=True)
class Tracks:
    """Series of mean scores: a row for each, and a column for each period."""

    values: np.ndarray  # 0 where there are no uses
    uses: np.ndarray
    units: np.ndarray
    squares: np.ndarray  # over the units, of their departures from the period's mean
    mentions: np.ndarray  # of the words that are counted, whichever side they are on

    def __getitem__(self, part: Any) -> "Tracks":
        return Tracks(*(getattr(self, field.name)[part] for field in fields(self)))

    def only(self, kept: np.ndarray) -> "Tracks":
        return replace(self, uses=self.uses * kept, units=self.units * kept, squares=self.squares * kept)

    @cached_property
    def precision(self) -> np.ndarray:
        """By the period's own documents or by those of all periods, whichever is the less sure."""
        free = self.uses * (1 - 1 / np.maximum(self.units, 1))
        # One imagined concept word keeps a series of zeros from being certain.
        per_use = (self.squares.sum(axis=-1, keepdims=True) + 1) / np.maximum(free.sum(axis=-1, keepdims=True), 1)
        own = self.squares / np.maximum(free, 1)
        return self.uses / np.maximum(own, per_use)

    @cached_property
    def moves(self) -> np.ndarray:
        """Each period's squared step from the last one with uses, in variances; NaN where there is none."""
        place = np.where(self.uses > 0, np.arange(self.uses.shape[1]), -1)
        last = np.maximum.accumulate(place, axis=1)
        previous = np.column_stack([np.full(len(last), -1), last[:, :-1]])
        variance = 1 / np.where(self.uses > 0, self.precision, np.nan)
        values, variances = (np.take_along_axis(each, previous, axis=1) for each in (self.values, variance))
        moves = np.minimum((self.values - values) ** 2 / (variance + variances), _LARGEST_MOVE)
        return np.where(previous >= 0, moves, np.nan)

    @cached_property
    def usual_restlessness(self) -> float:
        """Of the middle series, among those that have any words to count."""
        count = np.isfinite(self.moves).sum(axis=1)
        known = (count > 0) & (self.squares.sum(axis=1) > 0)
        if known.sum() < 3:
            return 1.0
        return max(_CALMEST, float(np.median(np.nansum(self.moves[known], axis=1) / chdtri(count[known], 0.5))))

    def restlessness(self, step_at: int | None, usual: float) -> tuple[np.ndarray, np.ndarray]:
        """Each series' own, shrunk toward the usual, and its degrees of freedom. A step under test is left out."""
        moves = self.moves
        if step_at is not None:
            later = (self.uses > 0) & (np.arange(moves.shape[1]) >= step_at)
            moves = np.where(later & (np.cumsum(later, axis=1) == 1), np.nan, moves)
        count = np.isfinite(moves).sum(axis=1)
        freedom = 2 / 3 * count  # neighbouring steps share a period
        own = np.nansum(moves, axis=1) / np.maximum(count, 1)
        shrunk = (_PRIOR_WEIGHT * usual + freedom * own) / (_PRIOR_WEIGHT + freedom)
        return np.maximum(shrunk, _CALMEST), _PRIOR_WEIGHT + freedom


@dataclass(frozen=True)
class Shift:
    """One test of every series. Its p is NaN with too little data, and 1 if it rests on one period."""

    first: int
    split: int | None  # the first period after a step; None for a slope
    effect: np.ndarray
    error: np.ndarray
    p: np.ndarray


def latest_shifts(tracks: Tracks, limits: Limits, looks: int) -> Iterator[Shift]:
    """Steps that end with the last period, then a slope, with p-values that allow for the search.

    `looks` is how many periods there have been. Each spends a smaller share of the slope's false-alarm rate, and the
    shares sum to one, so a slope may be looked for in every period for ever.
    """
    periods = tracks.uses.shape[1]
    windows = [size for size in WINDOWS if size + FEWEST_A_SIDE <= periods]
    for size in windows:
        step = step_test(tracks, max(0, periods - size - BASELINE), periods - size, limits)
        yield replace(step, p=np.minimum(1, step.p * min(len(windows), _DISTINCT_WINDOWS)))
    if (look := looks - _FEWEST_FOR_A_SLOPE + 1) > 0:
        slope = slope_test(tracks, limits)
        yield replace(slope, p=np.minimum(1, slope.p / (look**-0.5 - (look + 1) ** -0.5)))


def step_test(tracks: Tracks, first: int, split: int, limits: Limits) -> Shift:
    """The periods from `split` on, against those from `first` up to it."""
    enough = _has_enough(tracks[:, first:split], limits) & _has_enough(tracks[:, split:], limits)
    return _test(tracks, first, split, np.arange(first, tracks.uses.shape[1]) >= split, enough)


def slope_test(tracks: Tracks, limits: Limits) -> Shift:
    enough = _has_enough(tracks, Limits(2 * limits.uses, 2 * limits.clusters), _FEWEST_FOR_A_SLOPE)
    return _test(tracks, 0, None, np.arange(tracks.uses.shape[1]), enough)


def _has_enough(side: Tracks, limits: Limits, periods: int = FEWEST_A_SIDE) -> np.ndarray:
    uses, units = side.uses.sum(axis=1), side.units.sum(axis=1)
    return (uses >= limits.uses) & (units >= limits.clusters) & ((side.uses > 0).sum(axis=1) >= periods)


def _test(tracks: Tracks, first: int, split: int | None, x: np.ndarray, enough: np.ndarray) -> Shift:
    """Weighted least squares on x, with all the periods and without each in turn."""
    restlessness, freedom = tracks.restlessness(split, tracks.usual_restlessness)
    weight, y = tracks.precision[:, first:] / restlessness[:, None], tracks.values[:, first:]
    terms = np.array([weight, weight * x, weight * x * x, weight * y, weight * x * y])
    sums = terms.sum(axis=2, keepdims=True)
    (effect, error), (rest, rest_error) = _fit(sums), _fit(sums - terms)
    weakest = (np.sign(effect) * rest / rest_error).min(axis=1)
    effect, error = effect[:, 0], error[:, 0]
    holds = 2 * stdtr(freedom, -weakest) <= _WITHOUT_STRONGEST
    p = np.where(holds, 2 * stdtr(freedom, -np.abs(effect) / error), 1)
    return Shift(first, split, effect, error, np.where(enough, p, np.nan))


def _fit(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    weight, x, xx, y, xy = sums
    weight = np.maximum(weight, 1e-9)
    spread = np.maximum(xx - x * x / weight, 1e-9)
    return (xy - x * y / weight) / spread, spread**-0.5
