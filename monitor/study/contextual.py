"""Bias and drift from a contextual model, as further metrics."""

import zlib
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from monitor.embedding.contextual import FOLDS, encode, sample
from monitor.embedding.neural.models import encoder_of
from monitor.measures import bias
from monitor.measures.drift import Standing
from monitor.measures.metric import DriftMetric, Need, VectorMetric
from monitor.measures.registry import metrics_of
from monitor.measures.space import Space, take, unit
from monitor.results.records import Result
from monitor.series.drift import Snapshot, drift_values, no_drift
from monitor.series.leaning import Leans, Measuring, Sheet, concept_status
from monitor.study.study import Study
from monitor.tasks.workspace import Task, Workspace
from monitor.text.lexicon import Contrast
from monitor.text.stream import Stream

_SHARDS = 16  # a newly tracked word has one shard of each period encoded again


class Encoded:
    """A period's mean vector for each word, and the same with each fold of its units left out in turn."""

    def __init__(self, workspace: Workspace, label: str, shards: list[str]) -> None:
        self.label = label
        words = [word for name in shards for word in workspace.read(name, "words")]
        sums = np.concatenate([workspace.read(name, "sums") for name in shards] or [np.zeros((0, FOLDS, 1))])
        self.folds = np.concatenate([workspace.read(name, "counts") for name in shards] or [np.zeros((0, FOLDS))]) > 0
        total = sums.sum(axis=1)  # cosines ignore length, so sums stand for means
        self.space = Space(words, total)
        self.known = {word for word, folds in zip(words, self.folds, strict=True) if folds.any()}
        # A word that has all its uses in one fold keeps them, so that as a concept word it spoils no band.
        spare = (self.folds.sum(axis=1) > 1)[:, None]
        self.without = [Space(words, total - spare * sums[:, fold]) for fold in range(FOLDS)]

    def leans(self, metric: VectorMetric, contrast: Contrast, asked: Measuring) -> Leans:
        sides = bias.sides_of(contrast.weights, asked.chosen)
        values = np.array([metric.lean(space, sides) for space in (self.space, *self.without)], np.float64)

        def mean(words: list[str]) -> tuple[float, float]:
            rows = self.space.rows(words)
            full, *jackknife = values[:, rows].mean(axis=1).tolist()
            freedom = self.folds[rows].any(axis=0).sum() - 1
            return full, float(stdtrit(freedom, 0.975) * np.sqrt((FOLDS - 1) * np.var(jackknife)))

        return Leans(concept_status(self.known, [words for words, _ in sides]), self.known, mean)

    def snapshot(self, words: list[str]) -> Snapshot:
        rows = np.array([self.space.index[word] if word in self.known else -1 for word in words], int)
        vectors = take(self.space.vectors, rows)
        noise = np.array([self._noise(word) if word in self.known else np.nan for word in words])
        return Snapshot(self.label, Standing(words, vectors, vectors, noise, lambda: self.space))

    def _noise(self, word: str) -> float:
        """The distance that sampling alone puts between this word's vector and its true mean."""
        row = self.space.index[word]
        spread = unit(np.array([space.vectors[row] for space in self.without])).var(axis=0).sum()
        return float((FOLDS - 1) * spread / 2) if self.folds[row].sum() > 1 else np.nan


def contextual_results(study: Study) -> Iterator[Result]:
    if not study.settings.contextual:
        return
    asked, workspace, shards = replace(study.measuring, bands=True), study.workers.workspace, _encode(study)
    of_bias = [metric for metric in metrics_of(VectorMetric).values() if Need.ENCODER in metric.needs]
    of_drift = [name for name, metric in metrics_of(DriftMetric).items() if Need.ENCODER in metric.needs]
    earlier: list[Snapshot] = []
    for each in study.periods:
        label = each.period.label
        encoded = Encoded(workspace, label, shards[label]) if label in shards else None
        sheet = Sheet(asked, label, Stream(workspace, each.stored.tokens).count_of if each.documents else None)
        for contrast in asked.contrasts:
            for metric in of_bias:
                leans = encoded.leans(metric, contrast, asked) if encoded else Leans(each.lack)
                yield from sheet.values(metric, contrast, leans)
        if encoded:
            now = encoded.snapshot(asked.words)
            yield from drift_values(of_drift, earlier, now)
            earlier.append(now)
        else:
            yield from no_drift(of_drift, asked.words, label, each.lack)


def _encode(study: Study) -> dict[str, list[str]]:
    """The names of each period's artefacts."""
    settings, workers = study.settings, study.workers
    assert settings.contextual
    model, count = encoder_of(settings), settings.contextual.sentences
    words = sorted({*study.lexicon.tracked_tokens, *(word for words in study.chosen.values() for word in words)})
    samplings = {
        period.label: Task(sample, period, words, count, study.lexicon.rules, cost=period.tokens.size)
        for period in study.chain
        if period.tokens.size
    }
    workers.complete("Sampling sentences", samplings.values())
    tasks: dict[str, list[Task]] = {}
    for label, sampling in samplings.items():
        shards: dict[int, dict[str, list]] = {}
        for word, samples in sorted(workers.workspace.read(sampling.name, "samples").items()):
            if len(samples) >= min(settings.training.min_count, count):
                shards.setdefault(zlib.crc32(word.encode()) % _SHARDS, {})[word] = samples
        tasks[label] = [Task(encode, model, shard, cost=len(shard)) for shard in shards.values()]
    workers.complete("Encoding", (task for period in tasks.values() for task in period))
    return {label: [task.name for task in period] for label, period in tasks.items()}
