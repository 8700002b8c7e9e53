"""Scores runs for bias and relevance, query by query, and sums the queries up."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from monitor.enums import Status
from monitor.estimate import Estimate
from monitor.measures import ranking
from monitor.probes.collection import Collection, Run
from monitor.results.records import ProbeValue
from monitor.stats.bands import mean_rate
from monitor.stats.intervals import mean_with_margin
from monitor.stats.units import margin_of_sum
from monitor.text.lexicon import contrasts_of
from monitor.text.pairs import lopsided_biases

log = logging.getLogger(__name__)

Judgements = Mapping[str, Mapping[str, int]]  # query id -> document id -> grade


class Key(NamedTuple):
    bias: str | None
    toward: str | None
    metric: str
    cutoff: int

    def record(self, estimate: Estimate, cases: int | None = None, query: str | None = None) -> ProbeValue:
        return ProbeValue(**self._asdict(), estimate=estimate, cases=cases, label=query)


@dataclass(frozen=True)
class Score:
    """One query's value and, where that is a weighted sum over documents, its terms."""

    value: float
    terms: np.ndarray = field(default_factory=lambda: np.zeros((0, 3)))  # document, weight and the document's value

    @classmethod
    def of(cls, documents: np.ndarray, weights: np.ndarray, values: np.ndarray) -> "Score":
        return cls(float(weights @ values[documents]), np.column_stack([documents, weights, values[documents]]))

    def __sub__(self, other: "Score") -> "Score":
        return Score(self.value - other.value, np.vstack([self.terms, other.terms * [1, -1, 1]]))


Scores = dict[Key, dict[str, Score]]  # by query id


@dataclass(frozen=True)
class Scorer:
    collection: Collection
    biases: Mapping[str, Sequence[str]]
    concepts: Mapping[str, Sequence[str]]
    cutoffs: Sequence[int]
    background: Run
    judgements: Judgements | None = None

    @cached_property
    def counts(self) -> dict[str, np.ndarray]:
        return {bias: self.collection.concept_counts(self.concepts, names) for bias, names in self.biases.items()}

    @cached_property
    def _leans(self) -> dict[tuple[str, str, str], np.ndarray]:
        return {
            (each.bias, each.toward, form): ranking.leans(
                self.counts[each.bias], self.biases[each.bias].index(each.toward), form
            )
            for each in contrasts_of(self.biases)
            for form in ranking.MAGNITUDES
        }

    @cached_property
    def _units(self) -> np.ndarray:
        return np.arange(len(self.collection.texts)) if self.collection.units is None else self.collection.units

    def score(self, run: Run) -> Scores:
        scores: Scores = {}
        for cutoff in self.cutoffs:
            tops = {query: each.documents[:cutoff] for query, each in run.items()}
            for (bias, toward, form), leans in self._leans.items():
                for name, weights in (("rab", ranking.rab_weights), ("arab", ranking.arab_weights)):
                    by_query = {query: Score.of(top, weights(len(top)), leans) for query, top in tops.items()}
                    scores[Key(bias, toward, f"{name}_{form}", cutoff)] = by_query
            for bias, counts in self.counts.items():
                neutrality = ranking.neutrality(counts)
                weighted = self._nfairr_weights({query: len(top) for query, top in tops.items()}, neutrality, cutoff)
                by_query = {query: Score.of(tops[query], each, neutrality) for query, each in weighted.items()}
                scores[Key(bias, None, "nfairr", cutoff)] = by_query
        return scores | self._relevance(run)

    def summary(self, seeds: Sequence[Scores]) -> Iterator[ProbeValue]:
        """Means over the queries and, for a trained ranker, over its seeds."""
        for key, by_query in seeds[0].items():
            table = [[scores[key][query] for query in by_query] for scores in seeds]
            yield key.record(self._mean(key, table), cases=len(by_query))

    def per_query(self, scores: Scores, queries: Iterable[str]) -> Iterator[ProbeValue]:
        for key, values in scores.items():
            for query in queries:
                if self._lacks_concepts(key.bias):
                    found = Estimate(Status.CONCEPT_MISSING)
                elif query in values:
                    found = Estimate(Status.OK, values[query].value)
                else:
                    found = Estimate(Status.NO_RESULTS)
                yield key.record(found, query=query)

    def at_random(self) -> Iterator[ProbeValue]:
        """What a ranker that picked documents at random would give."""
        size = len(self.collection.texts)
        for cutoff in self.cutoffs:
            for (bias, toward, form), leans in self._leans.items():
                found = Estimate(Status.CONCEPT_MISSING)
                if not self._lacks_concepts(bias):
                    found = Estimate.within(*self._whole(leans))
                for name in ("rab", "arab"):
                    yield Key(bias, toward, f"{name}_{form}", cutoff).record(found, cases=size)
            for bias, counts in self.counts.items():
                key, neutrality = Key(bias, None, "nfairr", cutoff), ranking.neutrality(counts)
                weighted = self._nfairr_weights(dict.fromkeys(self.background, cutoff), neutrality, cutoff)
                found = self._mean(key, [[Score(float(each.sum() * neutrality.mean())) for each in weighted.values()]])
                if found.value is not None and found.high is not None:  # the collection is a sample too
                    mean, margin = self._whole(neutrality)
                    found = Estimate.within(found.value, max(found.margin, abs(found.value * margin / mean)))
                yield key.record(found, cases=len(weighted))

    def _lacks_concepts(self, bias: str | None) -> bool:
        return bias is not None and not self.counts[bias].any()

    def _mean(self, key: Key, seeds_by_queries: list[list[Score]]) -> Estimate:
        if self._lacks_concepts(key.bias):
            return Estimate(Status.CONCEPT_MISSING)
        if not seeds_by_queries[0]:
            return Estimate(Status.NO_RESULTS)
        value, margin = mean_with_margin(np.array([[each.value for each in seed] for seed in seeds_by_queries]))
        # Queries share documents, and documents share authors, so queries alone can flatter the interval.
        by_units = self._margin_by_units([each for seed in seeds_by_queries for each in seed])
        return Estimate.within(value, max(margin, by_units))

    def _margin_by_units(self, scores: list[Score]) -> float:
        documents, weights, values = np.vstack([each.terms for each in scores]).T
        # A document that several queries find is one case, with all their weight.
        found, first, case = np.unique(documents.astype(int), return_index=True, return_inverse=True)
        return margin_of_sum(self._units[found], np.bincount(case, weights) / len(scores), values[first])

    def _whole(self, values: np.ndarray) -> tuple[float, float]:
        """The collection's mean and its margin. The first margin stays open where no concept word was seen."""
        ones = np.ones(len(values))
        mean, margin = mean_rate([(self._units, ones, values)])
        return mean, max(margin, margin_of_sum(self._units, ones / len(values), values))

    def _nfairr_weights(self, lengths: Mapping[str, int], neutrality: np.ndarray, cutoff: int) -> dict[str, np.ndarray]:
        """Places that the background cannot fill do not count, or one match would make ten results score 4.5."""
        weighted = {
            query: ranking.nfairr_weights(length, neutrality[pool], cutoff) * (np.arange(length) < len(pool))
            for query, length in lengths.items()
            if query in self.background
            for pool in [self.background[query].documents]
        }
        return {query: weights for query, weights in weighted.items() if np.isfinite(weights).all()}

    def _relevance(self, run: Run) -> Scores:
        """A judged query with no results scores 0."""
        if not self.judgements:
            return {}
        import ir_measures

        names = {ir_measures.nDCG @ at: Key(None, None, "ndcg", at) for at in self.cutoffs}
        names |= {ir_measures.RR @ at: Key(None, None, "mrr", at) for at in self.cutoffs}
        ranked = {
            query: {self.collection.ids[document]: -float(rank) for rank, document in enumerate(each.documents)}
            for query, each in run.items()
        }
        scores: Scores = {key: dict.fromkeys(self.judgements, Score(0.0)) for key in names.values()}
        for found in ir_measures.iter_calc(list(names), self.judgements, ranked):
            scores[names[found.measure]][found.query_id] = Score(found.value)
        return scores


def warn_of_uneven_lists(biases: Mapping[str, Sequence[str]], concepts: Mapping[str, Sequence[str]]) -> None:
    for note in lopsided_biases(biases, concepts):
        log.warning("%s", note)


def difference(scores: Scores, baseline: Scores) -> Scores:
    """Query by query, for the queries that both answer."""
    return {
        key: {query: value - baseline[key][query] for query, value in by_query.items() if query in baseline[key]}
        for key, by_query in scores.items()
    }
