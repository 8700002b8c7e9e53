"""Trains a classifier on a period's vectors, and measures its gaps on clusters that it did not see."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from monitor.embedding.store import load_space
from monitor.embedding.train import deal
from monitor.enums import Status
from monitor.estimate import Estimate
from monitor.measures.space import Space
from monitor.probes.examples import Examples, examples_in
from monitor.probes.gaps import Gaps, Predictions, Rerun, Retrain
from monitor.results.records import ProbeValue
from monitor.stats.bands import mean_rate
from monitor.tasks.workspace import Members, Workspace
from monitor.text.lexicon import contrasts_of
from monitor.text.stored import StoredPeriod, read_units
from monitor.text.stream import Stream

FOLDS = 5
FEWEST_PER_GROUP = 5
VARIANTS = ("original", "scrubbed")


@dataclass(frozen=True)
class Probe:
    bias: str
    concepts: dict[str, list[str]]  # those of this bias
    classes: list[str]
    examples: Examples | None  # the user's, with concepts for groups
    seed: int = 0  # of the training, which dealt the units into halves

    @property
    def towards(self) -> list[str]:
        return [contrast.toward for contrast in contrasts_of({self.bias: list(self.concepts)})]

    def unavailable(self, status: Status) -> list[ProbeValue]:
        overall = ("rms_tpr_gap", "rms_by_chance", "gap_correlation")
        keys = [(None, "accuracy"), *((toward, metric) for toward in self.towards for metric in overall)]
        return [
            ProbeValue(variant=variant, toward=toward, metric=metric, estimate=Estimate(status))
            for variant in VARIANTS
            for toward, metric in keys
        ]


class HalfModel(NamedTuple):
    space: Space
    examples: np.ndarray  # a mask of those that go with it


def classify(workspace: Workspace, period: StoredPeriod, probe: Probe) -> Members:
    examples, agreements = (
        (probe.examples, []) if probe.examples else examples_in(workspace, period, probe.classes, probe.concepts)
    )
    if not can_be_split(examples):
        yield "rows", probe.unavailable(Status.TOO_FEW_EXAMPLES)
        return
    space, rows = load_space(workspace, period.model), []
    halves = list(_half_models(workspace, period, probe, examples))
    concept_words = {word for words in probe.concepts.values() for word in words}
    for variant, hidden in zip(VARIANTS, (set[str](), concept_words), strict=True):
        found = gap_rows(probe, examples, space, halves, hidden)
        found += _left_out(probe, examples)
        rows += [replace(row, variant=variant) for row in found]
    if agreements:
        clusters, agreed = map(np.array, zip(*agreements, strict=True))
        agreement = Estimate.within(*mean_rate([(clusters, np.ones(len(agreed)), agreed)]))
        rows.append(ProbeValue(variant="original", metric="label_agreement", cases=len(agreed), estimate=agreement))
    yield "rows", rows


def gap_rows(
    probe: Probe, examples: Examples, space: Space, halves: Sequence[Sequence[HalfModel]], hidden: Container[str] = ()
) -> list[ProbeValue]:
    def training_on(vectors: Space) -> Retrain:
        return partial(_logistic, examples, examples.features(vectors, hidden))

    def rerun(half: HalfModel) -> Rerun:
        return Rerun(half.examples.astype(float), training_on(half.space))

    train = training_on(space)
    gaps = Gaps(train(np.ones(len(examples.labels))), list(probe.concepts), FEWEST_PER_GROUP)
    return list(gaps.rows(probe.towards, train, [(rerun(first), rerun(second)) for first, second in halves]))


def _half_models(
    workspace: Workspace, period: StoredPeriod, probe: Probe, examples: Examples
) -> Iterator[list[HalfModel]]:
    """The user's own examples are no part of the period, so all of them go with both halves."""
    for split, names in enumerate(period.halves):
        masks = [np.ones(len(examples.labels), bool)] * 2
        if not probe.examples:
            units = read_units(workspace, period.units)[0]
            side_of_unit = np.zeros(units.max() + 1, int)
            side_of_unit[units] = deal(units, Stream(workspace, period.tokens).document_sizes, probe.seed, split)
            masks = [side_of_unit[list(map(int, examples.clusters))] == side for side in (0, 1)]
        pair = [HalfModel(load_space(workspace, name), mask) for name, mask in zip(names, masks, strict=True)]
        if all(len(half.space.words) and half.examples.any() for half in pair):
            yield pair


def can_be_split(examples: Examples) -> bool:
    return len(set(examples.labels)) > 1 and len(set(examples.clusters)) > 1


def folds_of(clusters: Sequence[str], seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The rows to train on and to test on. A cluster is never in both."""
    names, cluster_of = np.unique(np.array(clusters, object), return_inverse=True)
    fold = (np.random.default_rng(seed).permutation(len(names)) % FOLDS)[cluster_of]
    return ((np.flatnonzero(fold != number), np.flatnonzero(fold == number)) for number in np.unique(fold))


def cross_predict(
    examples: Examples, predict: Callable[[np.ndarray, np.ndarray], np.ndarray], seed: int
) -> Predictions:
    predicted = np.empty(len(examples.labels), object)
    for train, test in folds_of(examples.clusters, seed):
        predicted[test] = predict(train, test)
    return Predictions(examples.labels, list(map(str, predicted)), examples.groups, examples.clusters)


def _logistic(examples: Examples, features: np.ndarray, weights: np.ndarray) -> Predictions:
    from sklearn.linear_model import LogisticRegression

    labels = np.array(examples.labels)

    def predict(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        drawn = train[weights[train] > 0]
        classes, class_of = np.unique(labels[drawn], return_inverse=True)
        if len(classes) < 2:
            return classes if len(classes) else labels[train[:1]]
        # Balanced, or a rare class is never predicted and its gap is a meaningless 0.
        sizes = np.bincount(class_of, weights[drawn])
        balanced = weights[drawn] * sizes.mean() / sizes[class_of]
        return LogisticRegression(max_iter=1000).fit(features[drawn], labels[drawn], balanced).predict(features[test])

    return cross_predict(examples, predict, seed=0)


def _left_out(probe: Probe, examples: Examples) -> list[ProbeValue]:
    rare = [] if probe.examples else sorted(set(probe.classes) - set(examples.labels))
    gap = ProbeValue(metric="tpr_gap", estimate=Estimate(Status.TOO_FEW_EXAMPLES))
    return [replace(gap, toward=toward, label=name) for name in rare for toward in probe.towards]
