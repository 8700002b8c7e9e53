"""Bias and drift from a contextual model, as further metrics."""

import zlib
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from monitor.embedding.contextual import FOLDS, encode, sample
from monitor.embedding.neural.models import Model
from monitor.measures import bias
from monitor.measures.drift import displacement
from monitor.measures.space import Space, unit
from monitor.results.database import StoredRow
from monitor.series.drift import REFERENCES
from monitor.series.leaning import Lens, Measuring, bias_rows, concept_status
from monitor.series.period import by_table
from monitor.study.prepare import Prepared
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

    def lens(self, contrast: Contrast, asked: Measuring) -> Lens:
        sides = bias.sides_of(contrast.weights, asked.chosen)
        values = np.array([bias.cosine(space, sides) for space in (self.space, *self.without)], np.float64)

        def estimate(words: list[str]) -> tuple[float, float]:
            rows = self.space.rows(words)
            full, *jackknife = values[:, rows].mean(axis=1).tolist()
            freedom = self.folds[rows].any(axis=0).sum() - 1
            return full, float(stdtrit(freedom, 0.975) * np.sqrt((FOLDS - 1) * np.var(jackknife)))

        return Lens(concept_status(self.known, [words for words, _ in sides]), self.known, estimate)

    def noise(self, word: str) -> float:
        """The distance that sampling alone puts between this word's vector and its true mean."""
        row = self.space.index[word]
        spread = unit(np.array([space.vectors[row] for space in self.without])).var(axis=0).sum()
        return float((FOLDS - 1) * spread / 2) if self.folds[row].sum() > 1 else np.nan


def contextual_tables(study: Study) -> Iterator[tuple[str, list[StoredRow]]]:
    """Rows by token, for the tables of bias, lists and drift."""
    if not study.settings.contextual:
        return
    asked, workspace, shards = replace(study.measuring, bands=True), study.workers.workspace, _encode(study)
    first: Encoded | None = None
    previous: Encoded | None = None
    for each in study.periods:
        label = each.period.label
        now = Encoded(workspace, label, shards[label]) if label in shards else None
        rows = [
            row
            for contrast in asked.contrasts
            for lens in [now.lens(contrast, asked) if now else Lens(each.lack)]
            for row in bias_rows(asked, "contextual_cosine", contrast, lens)
        ]
        tables = by_table(rows, Stream(workspace, each.stored.tokens).count_of if each.documents else None)
        tables["drift"] = [
            {"metric": "contextual_displacement", "word": word, "reference": reference} | _drift(then, now, word, each)
            for reference, then in zip(REFERENCES, (previous, first), strict=True)
            for word in asked.words
        ]
        yield from ((table, [row | {"period": label} for row in rows]) for table, rows in tables.items())
        first, previous = first or now, now or previous


def _drift(then: Encoded | None, now: Encoded | None, word: str, period: Prepared) -> StoredRow:
    if not now or not then:
        return {"status": "no_earlier_period" if now else period.lack}
    if word not in then.known or word not in now.known:
        return {"compared_with": then.label, "status": "word_too_rare"}
    value = float(displacement(*(each.space.vectors[each.space.index[word]] for each in (then, now))))
    floor = then.noise(word) + now.noise(word)
    return {"compared_with": then.label, "value": value, "noise_floor": floor, "status": "ok"}


def _encode(study: Study) -> dict[str, list[str]]:
    """The names of each period's artefacts."""
    settings, workers = study.settings, study.workers
    assert settings.contextual
    model, count = Model.at(settings.contextual.model, settings.folder), settings.contextual.sentences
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
