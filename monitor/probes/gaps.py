"""A classifier's results by group, with intervals from resampling whole clusters."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri, stdtrit

from monitor.enums import Status
from monitor.estimate import Estimate
from monitor.measures import classification as measure
from monitor.results.records import ProbeValue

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


class Gaps:
    """A class has a gap only if each group has `fewest` examples of it."""

    def __init__(self, predictions: Predictions, groups: Sequence[str], fewest: int = 1) -> None:
        classes, class_of = np.unique(np.array(predictions.true, object), return_inverse=True)
        self.classes, self.groups = classes.tolist(), list(groups)
        self._cell = class_of * len(groups) + np.array([self.groups.index(each) for each in predictions.groups])
        self._true = np.array(predictions.true, object)
        self._right = self._true == np.array(predictions.predicted, object)
        self._cluster = np.unique(np.array(predictions.clusters, object), return_inverse=True)[1]
        self._examples = self._table(np.ones(len(self._cell)))
        self._judged = (self._examples >= fewest).all(axis=1)

    def values(
        self, towards: Sequence[str], weights: np.ndarray | None = None, retrain: Retrain | None = None
    ) -> dict[Key, float]:
        weights = np.ones(len(self._cell)) if weights is None else weights
        right = self._true == np.array(retrain(weights).predicted, object) if retrain else self._right
        examples, correct = self._table(weights), self._table(weights * right)
        rates = measure.true_positive_rates(examples, correct)
        found: dict[Key, float] = {(None, "accuracy", None): float(correct.sum() / examples.sum())}
        for toward in towards:
            column = self.groups.index(toward)
            gaps, shares = np.where(self._judged, measure.gaps(rates, column), np.nan), measure.shares(examples, column)
            by_chance = measure.gaps_by_chance(examples, correct, column)[self._judged]
            found[toward, "rms_tpr_gap", None] = measure.root_mean_square(gaps)
            found[toward, "rms_by_chance", None] = measure.root_mean_square(by_chance)
            found[toward, "gap_correlation", None] = measure.gap_correlation(gaps, shares)
            for metric, values in (("tpr_gap", gaps), ("share", shares)):
                found |= {
                    (toward, metric, name): value for name, value in zip(self.classes, values.tolist(), strict=True)
                }
        return found

    def rows(self, towards: Sequence[str], retrain: Retrain | None = None) -> Iterator[ProbeValue]:
        """With `retrain`, each resample gets its own classifier, since one can learn a gap from a chance imbalance."""
        count = _RETRAININGS if retrain else _RESAMPLES
        random, clusters = np.random.default_rng(0), self._cluster.max() + 1
        draws = (np.bincount(random.integers(clusters, size=clusters), minlength=clusters) for _ in range(count))
        resampled = [self.values(towards, draw[self._cluster], retrain) for draw in draws]
        for key, value in self.values(towards).items():
            toward, metric, label = key
            cases = self._examples.sum() if label is None else self._examples[self.classes.index(label)].sum()
            estimate = self._estimate(key, value, [each[key] for each in resampled if np.isfinite(each[key])])
            yield ProbeValue(toward=toward, metric=metric, label=label, cases=int(cases), estimate=estimate)

    def _estimate(self, key: Key, value: float, resampled: list[float]) -> Estimate:
        toward, metric, label = key
        if not np.isfinite(value):
            return Estimate(Status.TOO_FEW_CLASSES if metric == "gap_correlation" else Status.GROUP_MISSING)
        margin = np.nan
        if len(resampled) > 1:
            freedom = min(self._cluster.max() + 1, len(resampled)) - 1
            margin = stdtrit(freedom, 0.975) * np.std(resampled, ddof=1)
        if metric == "tpr_gap":  # resampling sees no doubt in one example of one
            errors = measure.gap_errors(self._examples, self._table(self._right), self.groups.index(str(toward)))
            margin = np.maximum(margin, ndtri(0.975) * errors[self.classes.index(label)])
        found = Estimate.within(value, float(margin))
        if found.low is None or found.high is None:
            return found
        return replace(found, low=max(found.low, -1.0 if metric in _SIGNED else 0.0), high=min(found.high, 1.0))

    def _table(self, weights: np.ndarray) -> np.ndarray:
        return np.bincount(self._cell, weights, len(self.classes) * len(self.groups)).reshape(len(self.classes), -1)
