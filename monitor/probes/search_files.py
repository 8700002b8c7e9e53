"""Reads and writes the files of search experiments: queries, runs, judgements and collections."""

import logging
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from monitor.errors import InputError
from monitor.probes.collection import Collection, Ranking, Run
from monitor.sources.columns import TEXT_NAMES, Column
from monitor.sources.tables import FilePath, Record, read_table
from monitor.text.lexicon import Lexicon, Rules
from monitor.text.spans import tokens_of
from monitor.writing import text_file

log = logging.getLogger(__name__)

Listed = dict[str, list[tuple[str, float]]]  # query id -> document ids and scores, best first
_QUERY_ID, _DOCUMENT_ID = "q(uery)?[ _-]?id|topic", "(d|doc|document|p|passage|corpus)[ _-]?(id|no)"
_MARCO_RUN, _TREC_RUN = ("query", "document", "rank"), ("query", "Q0", "document", "rank", "score", "tag")
_NEUTRAL = {"n", "neutral", "non-gendered"}
_LONGEST_LABEL = 12


class _Place(NamedTuple):
    """Of a result. The best sorts first."""

    cost: float  # its score, negated
    rank: float


@dataclass(frozen=True)
class Queries:
    neutral: dict[str, str]  # text by id
    left_out: dict[str, str]

    @classmethod
    def of(cls, texts: Mapping[str, str], lexicon: Lexicon, labels: Mapping[str, str] | None = None) -> "Queries":
        """Without labels, a query that holds a concept word is not neutral."""
        concept_words = {word for words in lexicon.concepts.values() for word in words}
        neutral = {
            name: text
            for name, text in texts.items()
            if (labels[name] in _NEUTRAL if labels else concept_words.isdisjoint(tokens_of(text, lexicon.rules)))
        }
        left_out = {name: text for name, text in texts.items() if name not in neutral}
        if not neutral:
            cause = "is labelled n" if labels else "is free of concept words"
            raise InputError(f"No query {cause}, and only neutral queries count. Add some.")
        if left_out:
            listed = "" if labels else f": {'; '.join(list(left_out.values())[:20])}{'; ...' * (len(left_out) > 20)}"
            log.info("%d of %d queries are not neutral, and are left out%s.", len(left_out), len(texts), listed)
        return cls(neutral, left_out)


def read_queries(path: FilePath, lexicon: Lexicon, folder: Path = Path()) -> Queries:
    columns = {
        "id": Column([_QUERY_ID, "_?id"], required=False),
        "query": Column(["query", "(query[ _])?text|question"]),
        "label": Column(["label", "annotation|gender"], required=False),
    }
    records = _by_position(list(read_table(path, columns, folder, header_optional=True)))
    texts, labels = dict[str, str](), dict[str, str]()
    for record in records:
        name = record.text("id" if "id" in record.cells else "query")
        if texts.setdefault(name, record.text("query")) != record.text("query"):
            raise record.error(f"the id '{name}' is already another query's")
        if "label" in record.cells:
            labels[name] = record.text("label").lower()
    return Queries.of(texts, lexicon, labels)


def read_run(path: FilePath) -> Listed:
    """TREC's six columns, or MS MARCO's three. Scores decide the order, as in trec_eval, and ranks break ties."""
    columns = {"query": Column([_QUERY_ID]), "document": Column([_DOCUMENT_ID])}
    columns |= {"rank": Column(["rank"], required=False), "score": Column(["score"], required=False)}
    found: dict[str, dict[str, _Place]] = {}
    for record in _spaced(read_table(path, columns, header_optional=True)):
        record = record.named(*_MARCO_RUN if len(record.unnamed) == 3 else _TREC_RUN)
        rank, score = (record.number(role) if role in record.cells else 0.0 for role in ("rank", "score"))
        results, document = found.setdefault(record.text("query"), {}), record.text("document")
        if not rank.is_integer() or rank < 0:
            raise record.error(f"the rank {rank:g} looks like a score; add the header qid, docid, score")
        if document in results:
            raise record.error(f"document '{document}' is listed twice for this query; keep one")
        results[document] = _Place(-score, rank)
    _warn_if_worst_first(Path(path).name, [list(results.values()) for results in found.values() if len(results) > 1])
    return {
        query: [(document, -results[document].cost) for document in sorted(results, key=results.__getitem__)]
        for query, results in found.items()
    }


def _warn_if_worst_first(name: str, queries: list[list[_Place]]) -> None:
    def mostly(is_so: Callable[[list[_Place]], bool]) -> bool:
        return sum(map(is_so, queries)) > len(queries) / 2

    if mostly(lambda places: min(places).rank > max(places).rank):
        log.warning(
            "In %s the highest scores have the last ranks. Scores decide the order, highest first. "
            "If they are distances, negate them.",
            name,
        )
    elif mostly(_only_counts_down):
        log.warning("In %s the ranks count down. If they are scores, add the header qid, docid, score.", name)


def _only_counts_down(places: list[_Place]) -> bool:
    ranks = [each.rank for each in places]
    return not any(each.cost for each in places) and ranks[0] > ranks[-1] and ranks == sorted(ranks, reverse=True)


def read_judgements(path: FilePath) -> dict[str, dict[str, int]]:
    columns = {"query": Column([_QUERY_ID]), "document": Column([_DOCUMENT_ID])}
    columns["grade"] = Column(["rel(evant|evance)?|grade", "label|score"])
    found: dict[str, dict[str, int]] = {}
    for record in _spaced(read_table(path, columns, header_optional=True)):
        record = record.named("query", *["iteration"] * (len(record.unnamed) != 3), "document", "grade")
        if not (grade := record.number("grade")).is_integer():
            raise record.error("a grade of relevance must be a whole number")
        found.setdefault(record.text("query"), {})[record.text("document")] = int(grade)
    return found


def read_collection(
    path: FilePath, rules: Rules, wanted: Container[str] | None, id_column: str | None, text_column: str | None
) -> Collection:
    """Only the `wanted` documents are kept, so a large collection costs little memory."""
    columns = {
        "id": Column([_DOCUMENT_ID, "_?id"], id_column, "--id"),
        "text": Column(["text", "document|passage|contents?", *TEXT_NAMES], text_column, "--text"),
    }
    texts: dict[str, str] = {}
    for record in read_table(path, columns, header_optional=not (id_column or text_column)):
        if len(record.unnamed) == 1:
            raise record.error("expected an id, a tab and the text (if there is a header, pass --id and --text)")
        if record.unnamed:
            record = replace(record, cells={"id": record.unnamed[0], "text": " ".join(record.unnamed[1:])})
        name, text = record.text("id"), record.cells["text"]
        if (wanted is None or name in wanted) and texts.setdefault(name, text) != text:
            raise record.error(f"the id '{name}' is already another document's")
    return Collection(list(texts), list(texts.values()), rules)


def placed(listed: Listed, collection: Collection, name: FilePath) -> Run:
    position = {document: number for number, document in enumerate(collection.ids)}
    if missing := {document for results in listed.values() for document, _ in results} - position.keys():
        raise InputError(
            f"{Path(name).name} names {len(missing):,} document(s) that the collection lacks, such as "
            f"'{min(missing)}'. Give the collection that was searched, or name its id column with --id."
        )
    return {
        query: Ranking(np.array([position[each] for each, _ in results]), np.array([score for _, score in results]))
        for query, results in listed.items()
    }


def write_run(path: Path, run: Run, ids: Sequence[str], tag: str) -> None:
    """Other tools sort by score, so scores that do not fall strictly give way to ones that do."""
    with text_file(path) as out:
        for name, ranking in run.items():
            query = "_".join(name.split())  # other tools cut a line at any space
            falling = (np.diff(ranking.scores) < 0).all()
            scores = ranking.scores if falling else np.arange(len(ranking.scores), 0, -1)
            for rank, (document, score) in enumerate(zip(ranking.documents, scores.tolist(), strict=True), 1):
                separator = "\t" if " " in query + ids[document] else " "
                print(query, "Q0", ids[document], rank, score, tag, sep=separator, file=out)


def _spaced(records: Iterator[Record]) -> Iterator[Record]:
    return (replace(each, unnamed=each.unnamed[0].split()) if len(each.unnamed) == 1 else each for each in records)


def _by_position(records: list[Record]) -> list[Record]:
    """Id, text and perhaps a label, or the text alone. Published files leave the commas in a query unquoted."""
    lines = [each.unnamed for each in records]
    if not lines[0]:
        return records
    if 2 * sum(len(cells) == 1 for cells in lines) > len(lines):
        return [replace(each, cells={"query": ", ".join(each.unnamed)}) for each in records]
    labelled = 2 * sum(len(cells) > 2 and len(cells[-1]) <= _LONGEST_LABEL for cells in lines) > len(lines)
    roles = ["id", "query", "label"] if labelled else ["id", "query"]
    joined = (
        [cells[0], ", ".join(cells[1 : len(cells) - labelled]), *cells[len(cells) - labelled :]]
        if len(cells) > len(roles)
        else cells
        for cells in lines
    )
    return [replace(each, unnamed=cells).named(*roles) for each, cells in zip(records, joined, strict=True)]
