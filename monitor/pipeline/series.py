"""The task that measures one period: bias, association and neighbours of the tracked words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from monitor.changes.bands import SplitNoise, mean_rate
from monitor.changes.counting import read_tallies
from monitor.corpus.lexicon import Contrast
from monitor.corpus.stored import StoredPeriod
from monitor.corpus.stream import Stream
from monitor.embedding.store import load_space
from monitor.measures import bias
from monitor.measures.drift import nearest
from monitor.measures.space import Space, take
from monitor.workspace import Members, Workspace

NEIGHBOURS = 10
Row = dict[str, Any]


@dataclass(frozen=True)
class Measuring:
    contrasts: list[Contrast]
    concepts: dict[str, list[str]]
    chosen: dict[str, list[str]]
    words: list[str]
    lists: dict[str, list[str]]
    metrics: tuple[str, ...]
    bands: bool
    neighbour_uses: int


def measure(workspace: Workspace, period: StoredPeriod, asked: Measuring) -> Members:
    measured = _Period(workspace, period, asked)
    rows = [row for contrast in asked.contrasts for metric in asked.metrics for row in measured.bias(contrast, metric)]
    yield "bias", [row for row in rows if "word" in row]
    yield "groups", [row for row in rows if "word_group" in row]
    yield "associations", list(measured.associations())
    yield "neighbours", list(measured.neighbours())


def unmeasured(asked: Measuring, uses: dict[str, int], status: str) -> dict[str, list[Row]]:
    """The same rows for a period that has no model."""
    keys = [
        {"bias": contrast.bias, "toward": contrast.toward, "metric": metric, "status": status}
        for contrast in asked.contrasts
        for metric in asked.metrics
    ]
    return {
        "bias": [key | {"word": word, "occurrences": uses[word]} for key in keys for word in asked.words],
        "groups": [key | {"word_group": name, "words": 0} for key in keys for name in asked.lists],
        "associations": [
            {"concept": name, "word": word, "status": status} for name in asked.chosen for word in asked.words
        ],
        "neighbours": [],
    }


def concept_status(space: Space, concepts: Sequence[Sequence[str]]) -> str:
    shares = [len(space.known_rows(words)) / max(len(words), 1) for words in concepts]
    return "concept_missing" if min(shares) < 0.5 else "concept_partial" if min(shares) < 1 else "ok"


class _Period:
    def __init__(self, workspace: Workspace, period: StoredPeriod, asked: Measuring) -> None:
        self.workspace, self.period, self.asked = workspace, period, asked
        self.stream = Stream(workspace, period.tokens)
        self.space = load_space(workspace, period.model)
        self.halves = [[load_space(workspace, name) for name in pair] for pair in period.halves]
        self.half_rows = [[half.rows(self.space.words) for half in pair] for pair in self.halves]

    def bias(self, contrast: Contrast, metric: str) -> Iterator[Row]:
        """A row for each word and each list. A list's value is the mean over its words that have one."""
        key = {"bias": contrast.bias, "toward": contrast.toward, "metric": metric}
        status, estimate = self._counted(contrast) if metric == "cooccurrence" else self._by_vectors(contrast, metric)
        subjects = [({"word": word, "occurrences": self.stream.count_of[word]}, [word]) for word in self.asked.words]
        subjects += [({"word_group": name}, words) for name, words in self.asked.lists.items()]
        for subject, words in subjects:
            words = [word for word in words if word in self.space.index and status != "concept_missing"]
            row = key | subject | ({"words": len(words)} if "word_group" in subject else {})
            if not words:
                yield row | {"status": status if status == "concept_missing" else "word_too_rare"}
                continue
            value, margin = estimate(words)
            row |= {"value": value, "status": status}
            if self.asked.bands and np.isfinite(margin):
                row |= {"low": value - margin, "high": value + margin}
            elif self.asked.bands and status == "ok":
                row["status"] = "no_band"
            yield row

    def associations(self) -> Iterator[Row]:
        for concept, words in self.asked.chosen.items():
            status, values = concept_status(self.space, [words]), bias.association(self.space, words)
            for word, row in zip(self.asked.words, self.space.rows(self.asked.words), strict=True):
                found: Row = {"concept": concept, "word": word, "status": status}
                if status != "concept_missing":
                    found |= {"value": float(values[row])} if row >= 0 else {"status": "word_too_rare"}
                yield found

    def neighbours(self) -> Iterator[Row]:
        candidates = neighbour_candidates(self.space, self.asked.neighbour_uses)
        for word, row in zip(self.asked.words, self.space.rows(self.asked.words), strict=True):
            found = nearest(self.space.units, row, candidates, NEIGHBOURS) if row >= 0 else []
            for rank, (other, similarity) in enumerate(found, 1):
                neighbour = self.stream.spell(self.space.words[other])
                yield {"word": word, "rank": rank, "neighbour": neighbour, "similarity": similarity}

    def _by_vectors(self, contrast: Contrast, metric: str) -> tuple[str, Any]:
        space, function = self.space, bias.METRICS[metric]
        sides = bias.sides_of(contrast.weights, self.asked.chosen)
        values = function(space, sides)
        pairs = []
        for halves, rows in zip(self.halves, self.half_rows, strict=True):
            shared = [
                ([w for w in words if all(w in half.index for half in halves)], weight) for words, weight in sides
            ]
            first, second = (take(function(half, shared), at) for half, at in zip(halves, rows, strict=True))
            pairs.append((first, second))
        assert space.counts is not None
        noise = SplitNoise.of(pairs, space.counts)

        def estimate(words: list[str]) -> tuple[float, float]:
            rows = space.rows(words)
            units = space.centred if metric == "centred_cosine" else space.units
            return float(values[rows].mean(dtype=np.float64)), noise.margin(rows, units)

        return concept_status(space, [words for words, _ in sides]), estimate

    def _counted(self, contrast: Contrast) -> tuple[str, Any]:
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
        return "ok" if seen else "concept_missing", estimate


def neighbour_candidates(space: Space, uses: int) -> np.ndarray:
    """Rare words land near anything, so they are no one's neighbours, unless there are hardly any others."""
    assert space.counts is not None
    return (space.counts >= uses) | (np.arange(len(space.words)) <= NEIGHBOURS)
