"""A classifier's results by group, with intervals from resampling whole clusters."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from monitor.enums import Status
from monitor.estimate import Estimate
from monitor.measures import classification as measure
from monitor.results.records import ProbeValue
from monitor.stats.units import leverage, likeness

Key = tuple[str | None, str, str | None]  # toward, metric, label
_RESAMPLES, _RETRAININGS = 200, 20
_SIGNED = ("tpr_gap", "gap_correlation")


@dataclass(frozen=True)
class Predictions:
    true: Sequence[str]
    predicted: Sequence[str]
    groups: Sequence[str]
    clusters: Sequence[str]


Retrain = Callable[[np.ndarray], Predictions]  # from each example's weight


class Rerun(NamedTuple):
    """The whole probe again on half of the period: its examples, and training on vectors that saw only that half."""

    weights: np.ndarray
    retrain: Retrain


class Spread(NamedTuple):
    variance: float
    freedom: float

    @property
    def margin(self) -> float:
        return float(stdtrit(self.freedom, 0.975) * np.sqrt(self.variance))

    def widened(self, shares: Sequence[float]) -> "Spread":
        """By the mean of these shares of the variance. Its own error costs degrees of freedom (Satterthwaite)."""
        if not shares:
            return self
        more = max(float(np.mean(shares)), 0.0)
        doubt = float(np.var(shares, ddof=1)) / len(shares) if len(shares) > 1 else 2 * more**2
        return Spread(self.variance * (1 + more), max((1 + more) ** 2 / (1 / self.freedom + doubt / 2), 1.0))


class Gaps:
    """A class has a gap only if `toward` has `fewest` examples of it, and so have the other groups together."""

    def __init__(self, predictions: Predictions, groups: Sequence[str], fewest: int = 1) -> None:
        classes, self._class = np.unique(np.array(predictions.true, object), return_inverse=True)
        self.classes, self.groups = classes.tolist(), list(groups)
        self._group = np.array([self.groups.index(each) for each in predictions.groups])
        self._cell = self._class * len(groups) + self._group
        self._true = np.array(predictions.true, object)
        self._right = self._true == np.array(predictions.predicted, object)
        self._cluster = np.unique(np.array(predictions.clusters, object), return_inverse=True)[1]
        self._examples, self._correct = self._table(np.ones(len(self._cell))), self._table(self._right)
        self._fewest = fewest
        self._design_effects = cache(self._design_effects_of)

    def values(
        self, towards: Sequence[str], weights: np.ndarray | None = None, retrain: Retrain | None = None
    ) -> dict[Key, float]:
        weights = np.ones(len(self._cell)) if weights is None else weights
        right = self._true == np.array(retrain(weights).predicted, object) if retrain else self._right
        all_examples, all_correct = self._table(weights), self._table(weights * right)
        found: dict[Key, float] = {(None, "accuracy", None): float(all_correct.sum() / all_examples.sum())}
        for toward in towards:
            examples, correct = self._sides(all_examples, toward), self._sides(all_correct, toward)
            judged = (self._sides(self._examples, toward) >= self._fewest).all(axis=1)
            gaps, shares = np.where(judged, measure.gaps(examples, correct), np.nan), measure.shares(examples)
            by_chance = measure.gaps_by_chance(examples, correct) * np.sqrt(self._design_effects(toward))
            found[toward, "rms_tpr_gap", None] = measure.root_mean_square(gaps)
            found[toward, "rms_by_chance", None] = measure.root_mean_square(by_chance[judged])
            found[toward, "gap_correlation", None] = measure.gap_correlation(gaps, shares)
            for metric, values in (("tpr_gap", gaps), ("share", shares)):
                found |= {
                    (toward, metric, name): value for name, value in zip(self.classes, values.tolist(), strict=True)
                }
        return found

    def rows(
        self, towards: Sequence[str], retrain: Retrain | None = None, halves: Sequence[tuple[Rerun, Rerun]] = ()
    ) -> Iterator[ProbeValue]:
        """With `retrain`, each resample gets its own classifier, since one can learn a gap from a chance imbalance."""
        count = _RETRAININGS if retrain else _RESAMPLES
        random, clusters = np.random.default_rng(0), self._cluster.max() + 1
        draws = (np.bincount(random.integers(clusters, size=clusters), minlength=clusters) for _ in range(count))
        resampled = [self.values(towards, draw[self._cluster], retrain) for draw in draws]
        found = self.values(towards)
        spreads = {key: self._spread(key, [each[key] for each in resampled if np.isfinite(each[key])]) for key in found}
        added = self._added_by_vectors(towards, retrain, halves, spreads)
        for key, value in found.items():
            toward, metric, label = key
            cases = self._examples.sum() if label is None else self._examples[self.classes.index(label)].sum()
            margin = spreads[key].widened(added.get((toward, metric), [])).margin
            estimate = self._estimate(key, value, margin)
            yield ProbeValue(toward=toward, metric=metric, label=label, cases=int(cases), estimate=estimate)

    def _spread(self, key: Key, resampled: list[float]) -> Spread:
        """Resampling understates the error when a few clusters hold most of the examples."""
        if len(resampled) < 2:
            return Spread(np.nan, 1.0)
        label = key[2]
        chosen = np.ones(len(self._true), bool) if label is None else self._class == self.classes.index(label)
        names, cluster = np.unique(self._cluster[chosen], return_inverse=True)
        variance = float(np.var(resampled, ddof=1))
        if len(names) < 2:
            return Spread(variance, 1.0)
        # A cluster can differ in how often it is recognised, or in its groups, which the classifier then learns.
        traits = [self._right[chosen], *(self._group[chosen] == group for group in range(len(self.groups)))]
        found = leverage(cluster, np.ones(len(cluster)), max(likeness(cluster, each.astype(float)) for each in traits))
        return Spread(variance * found.shortfall, max(1 / (1 / found.freedom + 1 / (len(resampled) - 1)), 1.0))

    def _added_by_vectors(
        self,
        towards: Sequence[str],
        retrain: Retrain | None,
        halves: Sequence[tuple[Rerun, Rerun]],
        spreads: dict[Key, Spread],
    ) -> dict[tuple[str | None, str], list[float]]:
        """By `toward` and metric, estimates of the variance that resampling misses, as shares of what it finds.

        The vectors learnt the same chance imbalance as the classifier, but every resample keeps them. Half the
        difference between two halves varies as the whole does, so it is taken with each half's own vectors and with
        the period's. There are few halves, so the classes are pooled.
        """
        shares = defaultdict(list)
        for pair in halves:
            own = [self.values(towards, half.weights, half.retrain) for half in pair]
            kept = [self.values(towards, half.weights, retrain) for half in pair]
            for key, (variance, _) in spreads.items():
                more = ((own[0][key] - own[1][key]) ** 2 - (kept[0][key] - kept[1][key]) ** 2) / 4
                if variance > 0 and np.isfinite(more):
                    shares[key[:2]].append(more / variance)
        return shares

    def _estimate(self, key: Key, value: float, margin: float) -> Estimate:
        toward, metric, label = key
        if not np.isfinite(value):
            return Estimate(Status.TOO_FEW_CLASSES if metric == "gap_correlation" else Status.GROUP_MISSING)
        if metric == "tpr_gap":  # resampling sees no doubt in one example of one
            errors = measure.gap_errors(*(self._sides(each, str(toward)) for each in (self._examples, self._correct)))
            margin = np.maximum(margin, ndtri(0.975) * errors[self.classes.index(label)])
        found = Estimate.within(value, float(margin))
        if found.low is None or found.high is None:
            return found
        return replace(found, low=max(found.low, -1.0 if metric in _SIGNED else 0.0), high=min(found.high, 1.0))

    def _design_effects_of(self, toward: str) -> list[float]:
        """For each class. Resamples keep them."""
        is_toward = self._group == self.groups.index(toward)
        by_class = np.split(np.argsort(self._class), np.cumsum(np.bincount(self._class))[:-1])
        return [measure.design_effect(self._right[rows], is_toward[rows], self._cluster[rows]) for rows in by_class]

    def _sides(self, table: np.ndarray, toward: str) -> np.ndarray:
        return measure.sides(table, self.groups.index(toward))

    def _table(self, weights: np.ndarray) -> np.ndarray:
        return np.bincount(self._cell, weights, len(self.classes) * len(self.groups)).reshape(len(self.classes), -1)
