"""What a ranker is trained on, and how it is kept from the queries that it is judged on."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from monitor.errors import InputError
from monitor.probes.collection import Collection, Run
from monitor.probes.rankers import bm25
from monitor.probes.scoring import Judgements

CANDIDATES = 20
FOLDS = 3
_MADE_QUERIES = 2000
_WORDS_PER_QUERY = 4


@dataclass(frozen=True)
class TrainingQuery:
    query: str
    documents: np.ndarray
    gains: np.ndarray


def rounds(
    collection: Collection,
    queries: Mapping[str, str],
    first: Run,
    judgements: Judgements | None,
    concept_words: Container[str],
    seed: int,
) -> Iterator[tuple[list[TrainingQuery], list[str]]]:
    """Queries to train on, each time with the queries to rank afterwards. No query is ranked by a model that saw it."""
    if not judgements:
        yield _made_queries(collection, concept_words, seed), list(first)
        return
    training = _judged_queries(collection, queries, first, judgements)
    if len(training) < 2 * FOLDS:
        raise InputError(f"Training needs {2 * FOLDS} queries with a relevant document, and there are {len(training)}.")
    random = np.random.default_rng(seed)
    names = [*random.permutation(list(training)).tolist(), *(name for name in first if name not in training)]
    for fold in range(FOLDS):
        held_out = set(names[fold::FOLDS])
        yield [each for name, each in training.items() if name not in held_out], [n for n in first if n in held_out]


def _judged_queries(
    collection: Collection, queries: Mapping[str, str], first: Run, judgements: Judgements
) -> dict[str, TrainingQuery]:
    position, training = {name: number for number, name in enumerate(collection.ids)}, {}
    for name, ranking in first.items():
        grades = {position[each]: grade for each, grade in judgements.get(name, {}).items() if each in position}
        if relevant := [document for document, grade in grades.items() if grade > 0][: CANDIDATES // 2]:
            documents = list(dict.fromkeys([*relevant, *ranking.documents.tolist()]))[:CANDIDATES]
            gains = np.array([max(grades.get(document, 0), 0) for document in documents])
            training[name] = TrainingQuery(queries[name], np.array(documents), gains)
    return training


def _made_queries(collection: Collection, concept_words: Container[str], seed: int) -> list[TrainingQuery]:
    """A few neutral words of a passage make a query, to which that passage is the answer."""
    random, words, queries = np.random.default_rng(seed), list(collection.vocabulary), {}
    for document in random.permutation(len(collection.texts))[:_MADE_QUERIES].tolist():
        terms = [term for term in dict.fromkeys(collection.tokens[document]) if words[term] not in concept_words]
        if len(terms) >= _WORDS_PER_QUERY:
            chances = collection.rarity[terms] / collection.rarity[terms].sum()
            picked = random.choice(terms, _WORDS_PER_QUERY, replace=False, p=chances)
            queries[collection.ids[document]] = " ".join(words[term].replace("_", " ") for term in picked)
    judgements = {name: {name: 1} for name in queries}
    return list(_judged_queries(collection, queries, bm25(collection, queries), judgements).values())
