"""What shape one series has: a step, a ramp, or a return to where it was."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

SHORTEST_RAMP = 5  # periods
_MOST_KNOTS = 30
_ODDS_FOR_A_RAMP = 2
_MARGIN = 2.2  # standard errors: t on about a dozen degrees of freedom


@dataclass(frozen=True)
class Level:
    value: float
    variance: float

    def above(self, other: "Level") -> float:
        """In standard errors."""
        return (self.value - other.value) / np.sqrt(self.variance + other.variance)


@dataclass(frozen=True)
class Rise:
    start: int  # the first period above the old level
    top: int  # the first at the new level
    gain: float  # the chi-square that it explains
    support: float  # the log likelihood, averaged over all rises of its kind


@dataclass(frozen=True)
class Curve:
    """A series, turned so that the change under study is a rise. A period that does not count has no weight."""

    values: np.ndarray
    weights: np.ndarray

    def level(self, first: int, end: int | None = None) -> Level:
        weight = max(float(self.weights[first:end].sum()), 1e-12)
        return Level(float(self.weights[first:end] @ self.values[first:end]) / weight, 1 / weight)

    def periods(self, first: int, end: int | None = None) -> list[int]:
        """Those that count."""
        return (first + np.flatnonzero(self.weights[first:end])).tolist()

    def margin(self, before: list[int], after: list[int]) -> float:
        """Of the 95% interval of the difference between these periods."""
        weights = (max(float(self.weights[side].sum()), 1e-12) for side in (before, after))
        return _MARGIN * float(np.sqrt(sum(1 / weight for weight in weights)))

    def step(self) -> Rise | None:
        """With two periods on each side at least."""
        starts = np.array(self.periods(0)[2:-1], int)
        return self._best(starts, starts)

    def ramp(self) -> Rise | None:
        periods = self.periods(0)
        places = np.unique(np.linspace(0, len(periods) - 1, min(len(periods), _MOST_KNOTS)).astype(int))
        low, high = np.nonzero(places[None, :] - places[:, None] >= SHORTEST_RAMP)
        counted = np.array(periods, int)
        return self._best(counted[places[low] + 1], counted[places[high]])

    def rise(self) -> Rise | None:
        """A step, unless the data clearly favour a ramp."""
        step, ramp = self.step(), self.ramp()
        return ramp if step and ramp and ramp.support - step.support > np.log(_ODDS_FOR_A_RAMP) else step

    def gain_of_steps(self, *starts: int) -> float:
        bounds, whole = [0, *starts, None], self.level(0)
        levels = (self.level(first or 0, end) for first, end in zip(bounds, bounds[1:], strict=False))
        return sum((level.value - whole.value) ** 2 / level.variance for level in levels)

    def clearest_fall(self, first: int) -> int | None:
        """From `first` on, the period where the series drops most surely, with two periods on each side."""
        starts = np.array(self.periods(first)[2:-1], int)
        if not len(starts):
            return None
        weights, sums = np.cumsum(self.weights[first:]), np.cumsum((self.weights * self.values)[first:])
        weight, total = weights[starts - first - 1], sums[starts - first - 1]
        drop = total / weight - (sums[-1] - total) / (weights[-1] - weight)
        return int(starts[np.argmax(drop / np.sqrt(1 / weight + 1 / (weights[-1] - weight)))])

    def _best(self, starts: np.ndarray, tops: np.ndarray) -> Rise | None:
        if not len(starts):
            return None
        counted = np.flatnonzero(self.weights)
        weights, values = self.weights[counted], self.values[counted]
        shapes = np.clip((counted - starts[:, None] + 1) / (tops - starts + 1)[:, None], 0, 1)
        shapes -= (shapes @ weights / weights.sum())[:, None]
        gains = np.maximum(shapes @ (weights * values), 0) ** 2 / (shapes**2 @ weights)
        best = np.argmax(gains)
        support = logsumexp(gains / 2) - np.log(len(gains))
        return Rise(int(starts[best]), int(tops[best]), float(gains[best]), float(support))
