"""Makes a run fairer: by reordering it, or by training a ranker to reorder it."""

from functools import partial
from typing import Unpack

import numpy as np
import pandas as pd

from monitor.audit.ranking import Experiment
from monitor.embedding import neural
from monitor.embedding.foreign import vectors_for
from monitor.errors import InputError
from monitor.measures.ranking import MAGNITUDES
from monitor.measures.space import Space
from monitor.probes.collection import Ranking, Run
from monitor.probes.search import shortened
from monitor.probes.search_files import write_run
from monitor.probes.training_queries import rounds
from monitor.remedies.methods.reranking import DEPTH, rerank
from monitor.remedies.trial import Method, Options, Remedied, Trial, each_seed
from monitor.settings.loading import Config, optional_settings
from monitor.sources.tables import FilePath

_TRAINED = ("penalty", "adversary", "policy")
METHODS = {
    "rerank": Method(0.2, (0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9), seeded=False),
} | dict.fromkeys(_TRAINED, Method(1.0, (0.1, 0.3, 1.0, 3.0, 10.0), 1000.0))


def debias_ranking(
    run: FilePath,
    collection: FilePath,
    config: Config | None = None,
    *,
    method: str = "rerank",
    queries: FilePath | None = None,
    qrels: FilePath | None = None,
    vectors: FilePath | None = None,
    cutoff: int = 10,
    id_column: str | None = None,
    text_column: str | None = None,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """The output is a TREC run, in which only the neutral queries' results have moved."""
    settings = optional_settings(config)
    trial = Trial(method, METHODS, settings, (run, collection, queries, qrels, vectors), options)
    trial.only_for(_TRAINED, vectors=vectors)
    if method in _TRAINED:
        neural.require(f"--method {method}")
        if not queries:
            raise InputError(f"--method {method} trains a ranker, which needs the queries' text. Pass --queries.")
    given = Experiment.read(settings, run, collection, queries, qrels, None, [cutoff], (id_column, text_column))
    if not (counts := given.scorer.counts[trial.bias]).any():
        raise InputError(f"No ranked document holds a concept word of '{trial.bias}'. Check [concepts].")
    space = vectors_for(vectors, given.scorer.collection.word_counts) if vectors else None

    def apply(strength: float, seed: int) -> Remedied:
        if method == "rerank":
            new = {name: _reranked(each, counts, strength) for name, each in given.counted(given.run).items()}
        else:
            new = _trained(given, counts, space, method, strength, seed)
        return _remedied(given, new, trial.bias, cutoff, method)

    return trial.run(each_seed(apply))


def _reranked(ranking: Ranking, counts: np.ndarray, strength: float) -> Ranking:
    order = rerank(ranking.scores, MAGNITUDES["tf"](counts[ranking.documents]), strength)
    return Ranking(ranking.documents[order], ranking.scores)


def _trained(
    given: Experiment, counts: np.ndarray, space: Space | None, method: str, strength: float, seed: int
) -> Run:
    from monitor.probes.dual_encoder import Relevance, trained_run
    from monitor.remedies.methods.fair_ranker import OBJECTIVES

    scorer, first = given.scorer, shortened(given.counted(given.run), DEPTH)
    start = space or Space([], np.zeros((0, 100), np.float32))
    objective = partial(OBJECTIVES[method], counts, start.vectors.shape[1], strength) if strength else Relevance
    concept_words = {word for words in scorer.concepts.values() for word in words}
    plan = rounds(scorer.collection, given.queries, first, scorer.judgements, concept_words, seed)
    tops = trained_run(scorer.collection, given.queries, first, plan, start, space is not None, seed, objective)
    return {
        name: Ranking(np.concatenate([top.documents, given.run[name].documents[DEPTH:]]), given.run[name].scores)
        for name, top in tops.items()
    }


def _remedied(given: Experiment, run: Run, bias: str, cutoff: int, method: str) -> Remedied:
    found: dict[str, list[list[float]]] = {}
    for key, by_query in given.scorer.score(run).items():
        if key.bias in (bias, None) and by_query:
            found.setdefault(key.metric, []).append([each.value for each in by_query.values()])
    # Leans of opposite sign cancel between queries, so the unsigned mean leads.
    biases = {"abs_arab_tf": np.abs(found["arab_tf"]).mean(axis=0), "arab_tf": found["arab_tf"][0]}
    useful: dict[str, list[float]] = {name: found[name][0] for name in ("ndcg", "mrr") if name in found}
    useful["top_kept"] = [
        float(np.isin(each.documents[:cutoff], given.run[name].documents[:cutoff]).mean()) for name, each in run.items()
    ]
    write = partial(write_run, run=given.run | run, ids=given.scorer.collection.ids, tag=method)
    return Remedied(biases | {name: found[name][0] for name in ("nfairr",) if name in found}, useful, write)
