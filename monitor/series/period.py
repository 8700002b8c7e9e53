"""The task that measures one period: bias, association and neighbours of the tracked words."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from monitor.embedding.store import load_space
from monitor.embedding.train import Half, documents_of
from monitor.measures import bias
from monitor.measures.drift import nearest
from monitor.measures.space import Space
from monitor.results.database import StoredRow
from monitor.series.leaning import Leaning, Lens, Measuring, concept_status, unavailable
from monitor.series.quality import quality_rows, spread_rows
from monitor.stats.bands import mean_rate
from monitor.tasks.workspace import Members, Workspace
from monitor.text.counts import read_tallies
from monitor.text.lexicon import Contrast
from monitor.text.nearby import count_nearby
from monitor.text.stored import StoredPeriod
from monitor.text.stream import Stream

NEIGHBOURS = 10
TABLES = ("bias", "groups", "associations", "neighbours", "quality", "leave_one_out")
_COMMON_ENOUGH = 30_000  # in a file without counts, neighbours come from this many of its first words


def measure(workspace: Workspace, period: StoredPeriod, asked: Measuring) -> Members:
    measured = _Period(workspace, period, asked)
    uses = measured.stream.count_of if period.tokens.size else None
    yield from by_table(measured.leaning.rows(measured.counted), uses).items()
    yield "associations", list(measured.associations())
    yield "neighbours", list(measured.neighbours())
    yield "quality", list(quality_rows(measured.space, asked))
    yield "leave_one_out", list(spread_rows(measured.space, asked))


def unmeasured(asked: Measuring, uses: Mapping[str, int], status: str) -> dict[str, list[StoredRow]]:
    """The same rows for a period that has no model."""
    associations = [{"concept": name, "word": word, "status": status} for name in asked.chosen for word in asked.words]
    quality = [{"bias": name, "concept": each, "status": status} for name in asked.pairs for each in asked.pairs[name]]
    spread = [
        {"bias": each.bias, "toward": each.toward, "word": word, "status": status}
        for each in asked.contrasts
        for word in asked.words
    ]
    others = {"associations": associations, "quality": quality, "leave_one_out": spread}
    return by_table(unavailable(asked, status), uses) | others


def by_table(rows: Iterable[StoredRow], uses: Mapping[str, int] | None) -> dict[str, list[StoredRow]]:
    rows = list(rows)
    return {
        "bias": [row | {"occurrences": None if uses is None else uses[row["word"]]} for row in rows if "word" in row],
        "groups": [row for row in rows if "word_group" in row],
    }


class _Period:
    def __init__(self, workspace: Workspace, period: StoredPeriod, asked: Measuring) -> None:
        self.workspace, self.period, self.asked = workspace, period, asked
        self.stream = Stream(workspace, period.tokens)
        self.space = self._load(period.model)
        halves = [
            [self._load(name, Half(period.units, split, side)) for side, name in enumerate(pair)]
            for split, pair in enumerate(period.halves)
        ]
        self.leaning = Leaning(self.space, asked, halves)

    def associations(self) -> Iterator[StoredRow]:
        for concept, words in self.asked.chosen.items():
            status, values = concept_status(self.space.index, [words]), bias.association(self.space, words)
            for word, row in zip(self.asked.words, self.space.rows(self.asked.words), strict=True):
                found: StoredRow = {"concept": concept, "word": word, "status": status}
                if status != "concept_missing":
                    found |= {"value": float(values[row])} if row >= 0 else {"status": self.space.absent}
                yield found

    def neighbours(self) -> Iterator[StoredRow]:
        candidates = neighbour_candidates(self.space, self.asked.neighbour_uses)
        for word, row in zip(self.asked.words, self.space.rows(self.asked.words), strict=True):
            found = nearest(self.space.units, row, candidates, NEIGHBOURS) if row >= 0 else []
            for rank, (other, similarity) in enumerate(found, 1):
                neighbour = self.stream.spell(self.space.words[other])
                yield {"word": word, "rank": rank, "neighbour": neighbour, "similarity": similarity}

    def counted(self, contrast: Contrast) -> Lens:
        if not self.period.tokens.size:
            return Lens("needs_text")
        position = {word: number for number, word in enumerate(self.asked.words)}
        subject_of = np.array([position.get(word, -1) for word in self.stream.words])
        parts = list(read_tallies(self.workspace, self.period.tally, subject_of, [contrast.weights]))
        unit, subject, uses, scores = (
            np.concatenate([getattr(part, name) for part in parts]) for name in vars(parts[0])
        )
        order = np.argsort(subject, kind="stable")
        entries = np.split(order, np.searchsorted(subject[order], np.arange(1, len(position))))

        def estimate(words: list[str]) -> tuple[float, float]:
            return mean_rate([(unit[at], uses[at], scores[at, 0]) for at in (entries[position[w]] for w in words)])

        seen = any(self.stream.count_of[word] for name in contrast.weights for word in self.asked.concepts[name])
        return Lens("ok" if seen else "concept_missing", self.space.index, estimate)

    def _load(self, model: str, half: Half | None = None) -> Space:
        space = load_space(self.workspace, model, contexts="esg" in self.asked.metrics)
        if "ppmi" not in self.asked.metrics or space.counts is None:
            return space
        contexts = sorted({word for words in self.asked.chosen.values() for word in words if word in space.index})
        documents = documents_of(self.workspace, self.stream, half, self.asked.seed)
        return replace(space, nearby=count_nearby(self.stream, space.words, contexts, self.asked.window, documents))


def neighbour_candidates(space: Space, uses: int) -> np.ndarray:
    """Rare words land near anything, so they are no one's neighbours, unless there are hardly any others."""
    rank = np.arange(len(space.words))
    return rank < _COMMON_ENOUGH if space.counts is None else (space.counts >= uses) | (rank <= NEIGHBOURS)
