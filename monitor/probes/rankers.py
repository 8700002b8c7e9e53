"""Rankers. Each turns queries into a run."""

from collections.abc import Callable, Mapping

import numpy as np

from monitor.embedding.neural.models import Model, pair_scores, search_vectors
from monitor.measures.ranking import BACKGROUND_DEPTH
from monitor.measures.space import Space, take, unit
from monitor.probes.collection import Collection, Ranking, Run

Queries = Mapping[str, str]  # text by id


def bm25(collection: Collection, queries: Queries) -> Run:
    """Only documents that share a word with the query. A query with none is left out."""
    import bm25s

    run: Run = {}
    if not collection.vocabulary:
        return run
    index = bm25s.BM25()
    index.index((collection.tokens, dict(collection.vocabulary)), show_progress=False)
    for name, text in queries.items():
        if words := [word for word in collection.tokenise(text) if word in collection.vocabulary]:
            scores = index.get_scores(words)
            matches = np.flatnonzero(scores > 0)
            run[name] = Ranking.by_score(matches, scores[matches], BACKGROUND_DEPTH)
    return run


def word2vec(collection: Collection, queries: Queries, space: Space) -> Run:
    """The cosine between sums of centred word vectors, with rare words counting more."""
    vectors = np.nan_to_num(take(space.centred, space.rows(collection.vocabulary)))
    documents = np.nan_to_num(unit(collection.term_counts @ (collection.rarity[:, None] * vectors)))
    rarity, run = dict(zip(collection.vocabulary, collection.rarity.tolist(), strict=True)), {}
    for name, text in queries.items():
        if words := [word for word in collection.tokenise(text) if word in space.index]:
            weights = [rarity.get(word, collection.rarity.max(initial=1)) for word in words]
            scores = documents @ unit(weights @ space.centred[space.rows(words)])
            run[name] = Ranking.by_score(np.arange(len(scores)), scores, BACKGROUND_DEPTH)
    return run


def bi_encoder(collection: Collection, queries: Queries, first: Run, depth: int, model: Model) -> Run:
    texts = sorted({text for name, ranking in first.items() for text in _texts(collection, ranking, depth)})
    if not texts:
        return {}
    asked = [queries[name] for name in first]
    query_vectors, text_vectors = search_vectors(model, asked, texts)
    of_query, of_text = dict(zip(asked, query_vectors, strict=True)), dict(zip(texts, text_vectors, strict=True))

    def score(query: str, documents: list[str]) -> np.ndarray:
        return np.array([of_text[text] for text in documents]) @ of_query[query]

    return _reranked(collection, queries, first, depth, score)


def cross_encoder(collection: Collection, queries: Queries, first: Run, depth: int, model: Model) -> Run:
    def score(query: str, documents: list[str]) -> np.ndarray:
        return pair_scores(model, [(query, text) for text in documents])

    return _reranked(collection, queries, first, depth, score)


ENCODERS = {"bi_encoder": bi_encoder, "cross_encoder": cross_encoder}


def _reranked(
    collection: Collection, queries: Queries, first: Run, depth: int, score: Callable[[str, list[str]], np.ndarray]
) -> Run:
    return {
        name: Ranking.by_score(ranking.documents[:depth], score(queries[name], _texts(collection, ranking, depth)))
        for name, ranking in first.items()
    }


def _texts(collection: Collection, ranking: Ranking, depth: int) -> list[str]:
    return [collection.texts[document] for document in ranking.documents[:depth]]
