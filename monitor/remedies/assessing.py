"""Measures the bias and usefulness of word vectors, on words that a remedy is not shown."""

import logging
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.stats import spearmanr
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import cross_val_score

from monitor.errors import InputError
from monitor.measures import bias
from monitor.measures.metric import Need, VectorMetric
from monitor.measures.metrics.direct_bias import direct_bias
from monitor.measures.registry import metrics_of
from monitor.measures.space import Space, take
from monitor.remedies.trial import Remedied
from monitor.series.leaning import USABLE, Measuring, concept_status
from monitor.sources.columns import Column
from monitor.sources.tables import FilePath, read_table
from monitor.text.lexicon import Contrast

log = logging.getLogger(__name__)

_COMMONEST, _PER_CONCEPT, _FEWEST_PER_CONCEPT = 20_000, 500, 10
_NEIGHBOURS, _NEIGHBOURS_OF, _NEIGHBOURS_AMONG = 10, 1000, 5000
_FEWEST_PAIRS = 10
Rated = list[tuple[str, str, float]]


@dataclass(frozen=True)
class Labelled:
    words: list[str]
    groups: np.ndarray


class Assessment:
    """The words that lean furthest in `reference` are labelled with their concept, and half of them are held out."""

    def __init__(self, reference: Space, asked: Measuring, name: str, spared: Collection[str], rated: Rated) -> None:
        self._reference, self._asked, self._name = reference, asked, name
        names = list(asked.pairs[name])
        if concept_status(reference.index, [asked.chosen[each] for each in names]) not in USABLE:
            raise InputError(f"The vectors lack most words of a concept of '{name}'. Check [concepts].")
        self._contrasts = [Contrast(name, each, tuple(other for other in names if other != each)) for each in names]
        spared = {*spared, *(word for each in names for word in asked.chosen[each])}
        self._tracked = [word for word in asked.words if word in reference.index and word not in spared]
        _warn_of_missing([word for word in asked.words if word not in reference.index], len(self._tracked))
        self.shown, self._held_out = self._labelled({*spared, *self._tracked})
        self._rated = [pair for pair in rated if min(reference.rows(pair[:2])) >= 0]
        if rated and len(self._rated) < _FEWEST_PAIRS:
            raise InputError(f"The vectors know only {len(self._rated)} of the pairs in --similarity. Leave it out.")
        self._common = [word for word in reference.words[:_NEIGHBOURS_AMONG] if word not in spared]
        self._neighbours = self._neighbours_in(reference)

    def remedied(self, space: Space, write: Callable[[Path], None]) -> Remedied:
        useful = {"similarity": self._similarity(space)} if self._rated else {}
        shared = (np.intersect1d(*pair).size for pair in zip(self._neighbours, self._neighbours_in(space), strict=True))
        useful["neighbour_agreement"] = float(np.mean(list(shared)) / self._neighbours.shape[1])
        return Remedied(self._leans(space) | self._recovery(space), useful, write)

    def _labelled(self, spared: set[str]) -> list[Labelled]:
        space = self._reference
        rows = np.array([row for row, word in enumerate(space.words[:_COMMONEST]) if word not in spared], int)
        leans = np.array([self._lean(space, "centred_cosine", each)[rows] for each in self._contrasts])
        furthest = [np.flatnonzero(leans.argmax(axis=0) == group) for group in range(len(leans))]
        count = min(_PER_CONCEPT, len(rows) // (2 * len(leans)), *map(len, furthest))
        if count < _FEWEST_PER_CONCEPT:
            raise InputError("There are too few words to tell whether a remedy works. Give a larger vocabulary.")
        best = np.array([rows[own[np.argsort(-lean[own])[:count]]] for own, lean in zip(furthest, leans, strict=True)])
        return [
            Labelled([space.words[row] for row in half.ravel()], np.repeat(np.arange(len(half)), half.shape[1]))
            for half in (best[:, ::2], best[:, 1::2])
        ]

    def _lean(self, space: Space, name: str, contrast: Contrast) -> np.ndarray:
        metric = metrics_of(VectorMetric)[name]
        words = self._asked.pairs[self._name] if Need.PAIRS in metric.needs else self._asked.chosen
        return metric.lean(space, bias.sides_of(contrast.weights, words))

    def _leans(self, space: Space) -> dict[str, float]:
        rows = space.known_rows(self._tracked or self._held_out.words)
        paired = np.isfinite(self._lean(self._reference, "direction", self._contrasts[0])).any()
        metrics = {"mean_lean": "centred_cosine"} | ({"direct_bias": "direction"} if paired else {})
        return {
            name: direct_bias(np.array([self._lean(space, metric, each)[rows] for each in self._contrasts]))
            for name, metric in metrics.items()
        }

    def _recovery(self, space: Space) -> dict[str, float]:
        """How well a fresh probe, and a clustering, still tell the held-out words' groups (Gonen and Goldberg)."""
        vectors, groups = _vectors(space, self._held_out.words), self._held_out.groups
        probe = cross_val_score(LogisticRegression(C=100, max_iter=1000), vectors, groups, cv=5).mean()
        table = confusion_matrix(groups, KMeans(groups.max() + 1, n_init=10, random_state=0).fit_predict(vectors))
        matched = table[linear_sum_assignment(table, maximize=True)].sum() / len(groups)
        return {"probe_accuracy": float(probe), "cluster_accuracy": float(matched)}

    def _similarity(self, space: Space) -> float:
        first, second, ratings = zip(*self._rated, strict=True)
        return float(spearmanr(np.sum(_vectors(space, first) * _vectors(space, second), axis=1), ratings).statistic)

    def _neighbours_in(self, space: Space) -> np.ndarray:
        vectors = _vectors(space, self._common)
        similarity = vectors[:_NEIGHBOURS_OF] @ vectors.T
        np.fill_diagonal(similarity, -np.inf)
        return np.argpartition(-similarity, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]


def _warn_of_missing(missing: list[str], left: int) -> None:
    if not left:
        log.warning("The vectors have no tracked word to measure, so the leans are of the words that lean furthest.")
    elif len(missing) >= left:
        note = "The vectors lack %d tracked words, such as '%s'. The leans are of the other %d."
        log.warning(note, len(missing), missing[0], left)


def read_similarity(path: FilePath | None, form_of: Callable[[str], str]) -> Rated:
    columns = {
        "word1": Column(["(# )?word.?1"]),
        "word2": Column(["word.?2"]),
        "score": Column(["score|similarity|rating|simlex999|human.*"]),
    }
    records = (each.named(*columns) for each in read_table(path, columns, header_optional=True)) if path else ()
    return [(form_of(each.text("word1")), form_of(each.text("word2")), each.number("score")) for each in records]


def _vectors(space: Space, words: Collection[str]) -> np.ndarray:
    return np.nan_to_num(take(space.units, space.rows(words)))
