"""Measures search results: a run that the user has, or several rankers on the user's collection."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from pydantic import ValidationError

from monitor.embedding.foreign import vectors_for
from monitor.errors import InputError
from monitor.probes.collection import Run
from monitor.probes.matching_ids import Ids, check_judged, require_alike, spelt_otherwise, warn_of_unmatched
from monitor.probes.scoring import Judgements, Scorer, warn_of_uneven_lists
from monitor.probes.search_files import (
    placed,
    read_collection,
    read_judgements,
    read_queries,
    read_run,
    write_run,
)
from monitor.results.frames import frame_of
from monitor.results.records import ProbeValue
from monitor.settings.loading import Config, first_problem, optional_settings
from monitor.settings.schema import Search, Settings
from monitor.sources.tables import FilePath
from monitor.study.probes import contest_of
from monitor.text.lexicon import Lexicon

log = logging.getLogger(__name__)

_COLUMNS = ["bias", "toward", "metric", "cutoff", "value", "low", "high", "cases", "status"]


@dataclass(frozen=True)
class Experiment:
    """A run with all that is needed to score it."""

    scorer: Scorer
    run: Run
    queries: dict[str, str]  # the neutral ones; the texts are empty if no file gave them

    @classmethod
    def read(
        cls,
        settings: Settings,
        run: FilePath,
        collection: FilePath,
        queries: FilePath | None,
        qrels: FilePath | None,
        background: FilePath | None,
        cutoffs: Sequence[int],
        columns: tuple[str | None, str | None],
    ) -> "Experiment":
        if min(cutoffs) < 1:
            raise InputError("--cutoff must be 1 or more.")
        lexicon, listed = Lexicon.of(settings), read_run(run)
        baseline = read_run(background) if background else listed
        neutral = _neutral(queries, lexicon, Ids(run, listed))
        if background:
            require_alike("query", Ids(background, baseline), Ids(run, listed))
            warn_of_unmatched(Ids(run, neutral.keys() & listed), Ids(background, baseline), "nfairr leaves them out")
        wanted = {document for each in (listed, baseline) for results in each.values() for document, _ in results}
        judgements = _judgements(qrels, Ids(queries or run, neutral))
        judged = _judged_documents(judgements)
        wanted.update(spelt_otherwise(judged, wanted))  # if the collection has both, they are two documents
        documents = read_collection(collection, lexicon.rules, wanted, *columns)
        ranked, fairest = placed(listed, documents, run), placed(baseline, documents, background or run)
        if qrels:
            check_judged(Ids(qrels, judged), Ids(run, documents.ids))
        warn_of_uneven_lists(settings.biases, lexicon.concepts)
        scorer = Scorer(documents, settings.biases, lexicon.concepts, sorted(set(cutoffs)), fairest, judgements)
        return cls(scorer, ranked, neutral)

    def counted(self, run: Run) -> Run:
        return {name: ranking for name, ranking in run.items() if name in self.queries}


def audit_ranking(
    run: FilePath,
    collection: FilePath,
    config: Config | None = None,
    *,
    queries: FilePath | None = None,
    qrels: FilePath | None = None,
    background: FilePath | None = None,
    cutoffs: Sequence[int] = (),
    per_query: bool = False,
    id_column: str | None = None,
    text_column: str | None = None,
) -> pd.DataFrame:
    """RaB, ARaB and NFaiRR over the neutral queries. NFaiRR's `background` is by default the run itself."""
    files = run, collection, queries, qrels, background
    found = Experiment.read(optional_settings(config), *files, cutoffs or (5, 10, 20), (id_column, text_column))
    scores = found.scorer.score(found.counted(found.run))
    if per_query:
        rows = list(found.scorer.per_query(scores, found.queries))
        return _frame(rows, ["label"]).rename(columns={"label": "query"})
    return _frame(list(found.scorer.summary([scores])))


def audit_rankers(
    collection: FilePath,
    queries: FilePath,
    config: Config | None = None,
    *,
    qrels: FilePath | None = None,
    vectors: FilePath | None = None,
    bi_encoder: str | None = None,
    cross_encoder: str | None = None,
    transfer_seeds: int = 0,
    cutoffs: Sequence[int] = (),
    depth: int = 50,
    runs: FilePath | None = None,
    id_column: str | None = None,
    text_column: str | None = None,
) -> pd.DataFrame:
    """The search probe on any collection. The folder `runs` receives each ranker's TREC run."""
    settings = optional_settings(config)
    if transfer_seeds and not vectors:
        raise InputError("--transfer-seeds needs pretrained vectors to start from. Pass --vectors.")
    if runs and Path(runs).is_file():
        raise InputError(f"--runs: {runs} is a file. Name a folder for the runs.")
    names = [
        name and (str(Path(name).resolve()) if Path(name).is_dir() else name) for name in (bi_encoder, cross_encoder)
    ]
    try:
        wanted = Search(
            cutoffs=list(cutoffs or [10]),
            bi_encoder=names[0],
            cross_encoder=names[1],
            depth=depth,
            transfer_seeds=transfer_seeds,
        )
    except ValidationError as error:
        raise InputError(first_problem(error)) from None
    lexicon = Lexicon.of(settings)
    contest = contest_of(settings, lexicon, wanted, read_queries(queries, lexicon).neutral)
    documents = read_collection(collection, lexicon.rules, None, id_column, text_column)
    space = vectors_for(vectors, documents.word_counts) if vectors else None
    judgements = _judgements(qrels, Ids(queries, contest.queries))
    if qrels:
        check_judged(Ids(qrels, _judged_documents(judgements)), Ids(collection, documents.ids))
    rows, ranked = contest.hold(documents, space, judgements)
    if runs:
        Path(runs).mkdir(parents=True, exist_ok=True)
        for system, run in ranked.items():
            write_run(Path(runs) / f"{system}.run", run, documents.ids, system)
    return _frame([row for row in rows if row.label is None], ["system", "variant"])


def _neutral(queries: FilePath | None, lexicon: Lexicon, run: Ids) -> dict[str, str]:
    if not queries:
        log.warning("Without --queries, every query counts as neutral.")
        return dict.fromkeys(run.names, "")

    def as_in_run(name: str) -> str:
        """A query with no id is named by its text, which a written run joins with underscores."""
        return name if name in run.names else "_".join(name.split())

    given = read_queries(queries, lexicon)
    neutral = {as_in_run(name): text for name, text in given.neutral.items()}
    every = Ids(queries, {*neutral, *map(as_in_run, given.left_out)})
    if neutral.keys().isdisjoint(run.names):
        raise InputError(f"No neutral query's id is in the run, whose ids look like '{min(run.names)}'.")
    require_alike("query", every, run)
    warn_of_unmatched(run, every, "They are left out")
    warn_of_unmatched(Ids(queries, neutral), run, "They have no bias, and if judged they score 0")
    return neutral


def _judgements(qrels: FilePath | None, queries: Ids) -> Judgements | None:
    if not qrels:
        return None
    given = read_judgements(qrels)
    if not (judged := {name: grades for name, grades in given.items() if name in queries.names}):
        raise InputError(f"{Path(qrels).name} judges none of the queries, whose ids look like '{min(queries.names)}'.")
    require_alike("query", Ids(qrels, given), queries)
    warn_of_unmatched(queries, Ids(qrels, given), "ndcg and mrr leave them out")
    return judged


def _judged_documents(judgements: Judgements | None) -> set[str]:
    return {document for grades in (judgements or {}).values() for document in grades}


def _frame(rows: list[ProbeValue], leading: Sequence[str] = ()) -> pd.DataFrame:
    return frame_of(rows, [*leading, *_COLUMNS])
