"""The task that measures one period: bias, association and neighbours of the tracked words."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from monitor.embedding.store import load_space
from monitor.embedding.train import Half, documents_of
from monitor.enums import LensName, Status
from monitor.measures import bias
from monitor.measures.drift import nearest
from monitor.measures.metric import Need
from monitor.measures.space import Space
from monitor.results.records import Association, BiasValue, ConceptQuality, LeaveOneOut, ListValue, Neighbour, Result
from monitor.series.leaning import Leaning, Leans, Measuring, Sheet, concept_status
from monitor.series.quality import concept_quality, spreads
from monitor.stats.bands import mean_rate
from monitor.stats.scored import Score
from monitor.tasks.workspace import Members, Workspace
from monitor.text.counts import counted_uses
from monitor.text.lexicon import Contrast
from monitor.text.nearby import count_nearby
from monitor.text.stored import StoredPeriod
from monitor.text.stream import Stream

NEIGHBOURS = 10
_COMMON_ENOUGH = 30_000  # in a file without counts, neighbours come from this many of its first words


@dataclass(frozen=True)
class Measures:
    words: list[BiasValue]
    lists: list[ListValue]
    associations: list[Association]
    quality: list[ConceptQuality]
    spreads: list[LeaveOneOut]
    neighbours: list[Neighbour] = field(default_factory=list)

    def results(self) -> list[Result]:
        return [*self.words, *self.lists, *self.associations, *self.quality, *self.spreads, *self.neighbours]


def measure(workspace: Workspace, period: StoredPeriod, asked: Measuring) -> Members:
    opened = _Period(workspace, period, asked)
    words, lists = _words_and_lists(opened.leaning.values(opened.counted if period.tokens.size else None))
    quality = list(concept_quality(opened.space, asked, period.label))
    spread = list(spreads(opened.space, asked, period.label))
    yield "measures", Measures(words, lists, list(opened.associations()), quality, spread, list(opened.neighbours()))


def unmeasured(asked: Measuring, period: str, uses: Mapping[str, int], status: Status) -> Measures:
    """The same records for a period that has no model."""
    words, lists = _words_and_lists(Sheet(asked, period, uses).unavailable(status))
    associations = [
        Association(period=period, concept=concept, word=word, status=status)
        for concept in asked.chosen
        for word in asked.words
    ]
    quality = [
        ConceptQuality(period=period, bias=name, concept=concept, status=status)
        for name, concepts in asked.pairs.items()
        for concept in concepts
    ]
    spread = [
        LeaveOneOut(period=period, bias=contrast.bias, toward=contrast.toward, word=word, status=status)
        for contrast in asked.contrasts
        for word in asked.words
    ]
    return Measures(words, lists, associations, quality, spread)


def _words_and_lists(values: Iterable[BiasValue | ListValue]) -> tuple[list[BiasValue], list[ListValue]]:
    values = list(values)
    words = [value for value in values if isinstance(value, BiasValue)]
    return words, [value for value in values if isinstance(value, ListValue)]


class _Period:
    def __init__(self, workspace: Workspace, period: StoredPeriod, asked: Measuring) -> None:
        self.workspace, self.period, self.asked = workspace, period, asked
        self.stream = Stream(workspace, period.tokens)
        self.space = self._load(period.model)
        halves = [
            [self._load(name, Half(period.units, split, side)) for side, name in enumerate(pair)]
            for split, pair in enumerate(period.halves)
        ]
        uses = self.stream.count_of if period.tokens.size else None
        self.leaning = Leaning(self.space, Sheet(asked, period.label, uses), halves)

    def associations(self) -> Iterator[Association]:
        for concept, words in self.asked.chosen.items():
            status, values = concept_status(self.space.index, [words]), bias.association(self.space, words)
            for word, row in zip(self.asked.words, self.space.rows(self.asked.words), strict=True):
                found = Association(period=self.period.label, concept=concept, word=word, status=status)
                if status is Status.CONCEPT_MISSING:
                    yield found
                elif row < 0:
                    yield replace(found, status=self.space.absent)
                else:
                    yield replace(found, value=float(values[row]))

    def neighbours(self) -> Iterator[Neighbour]:
        candidates, label = neighbour_candidates(self.space, self.asked.neighbour_uses), self.period.label
        for word, row in zip(self.asked.words, self.space.rows(self.asked.words), strict=True):
            found = nearest(self.space.units, row, candidates, NEIGHBOURS) if row >= 0 else []
            for rank, (other, similarity) in enumerate(found, 1):
                neighbour = self.stream.spell(self.space.words[other])
                yield Neighbour(period=label, word=word, rank=rank, neighbour=neighbour, similarity=similarity)

    def counted(self, contrast: Contrast) -> Leans:
        position = {word: number for number, word in enumerate(self.asked.words)}
        number_of = np.array([position.get(word, -1) for word in self.stream.words])
        score = Score(LensName.DIRECT, contrast)
        parts = list(counted_uses(self.workspace, self.period, number_of, {score: contrast.weights}))
        columns = zip(*((part.word, part.document, part.count, part.scores[score]) for part in parts), strict=True)
        word, unit, uses, scores = map(np.concatenate, columns)
        order = np.argsort(word, kind="stable")
        rows_of = np.split(order, np.searchsorted(word[order], np.arange(1, len(position))))

        def mean(words: list[str]) -> tuple[float, float]:
            chosen = (rows_of[position[word]] for word in words)
            return mean_rate([(unit[rows], uses[rows], scores[rows]) for rows in chosen])

        seen = any(self.stream.count_of[word] for name in contrast.weights for word in self.asked.concepts[name])
        return Leans(Status.OK if seen else Status.CONCEPT_MISSING, self.space.index, mean)

    def _load(self, model: str, half: Half | None = None) -> Space:
        space = load_space(self.workspace, model, contexts=self.asked.needs(Need.CONTEXT_VECTORS))
        if not self.asked.needs(Need.NEARBY_COUNTS) or space.counts is None:
            return space
        contexts = sorted({word for words in self.asked.chosen.values() for word in words if word in space.index})
        documents = documents_of(self.workspace, self.stream, half, self.asked.seed)
        return replace(space, nearby=count_nearby(self.stream, space.words, contexts, self.asked.window, documents))


def neighbour_candidates(space: Space, uses: int) -> np.ndarray:
    """Rare words land near anything, so they are no one's neighbours, unless there are hardly any others."""
    rank = np.arange(len(space.words))
    return rank < _COMMON_ENOUGH if space.counts is None else (space.counts >= uses) | (rank <= NEIGHBOURS)
