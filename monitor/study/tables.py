"""Reads a study's artefacts back as rows for the database."""

import json
from collections.abc import Iterable, Iterator

import numpy as np

from monitor.findings.health import COMMONEST, Profile, health_notes
from monitor.results.database import StoredRow
from monitor.series.drift import REFERENCES
from monitor.series.period import TABLES, unmeasured
from monitor.study.prepare import Prepared, artefacts_of
from monitor.study.study import Study
from monitor.text.stream import Stream

Batch = tuple[str, list[StoredRow]]
TOO_SMALL = "period_too_small"


def series_tables(study: Study) -> Iterator[Batch]:
    """Yields a table's name and some of its rows, a period at a time."""
    workspace, asked, followed = study.workers.workspace, study.measuring, study.follow_task().name
    measured = 0
    for each in study.periods:
        if each.measured:
            name = study.measure_task(each.stored).name
            tables = {table: workspace.read(name, table) for table in TABLES}
            tables["drift"] = workspace.read(followed, f"drift{measured}")
            measured += 1
        else:
            tables = unmeasured(asked, Stream(workspace, each.stored.tokens).count_of, TOO_SMALL)
            tables["drift"] = [
                {"metric": metric, "word": word, "reference": reference, "status": TOO_SMALL}
                for metric in study.drift_metrics
                for reference in REFERENCES
                for word in asked.words
            ]
        yield from ((table, as_written(study, rows, period=each.period.label)) for table, rows in tables.items())
    yield "paths", as_written(study, workspace.read(followed, "paths"))


def as_written(study: Study, rows: Iterable[StoredRow], **more: str) -> list[StoredRow]:
    """Under each spelling that the settings use for the word."""
    terms = terms_by_token(study)
    return [row | more | named for row in rows for named in _names(terms, row)]


def corpus_tables(study: Study, run: int) -> Iterator[Batch]:
    settings = study.settings
    yield "periods", [_period_row(study, each) | {"run_id": run} for each in study.periods]
    notes = health_notes(
        [_profile(study, each) for each in study.periods if each.documents], settings.changes.baseline_periods
    )
    yield "health", [dict(zip(("period", "aspect", "value", "note"), note, strict=True)) for note in notes]
    tracked = [(name, word) for name, words in settings.track.items() for word in words]
    yield (
        "tracked",
        [{"word_group": name, "word": word, "position": n} for n, (name, word) in enumerate(tracked)],
    )
    concepts = [(bias, concept) for bias, names in settings.biases.items() for concept in names]
    yield (
        "concepts",
        [
            {"bias": bias, "concept": concept, "position": position, "word": word}
            | {"used": study.lexicon.rules.token(word) in study.chosen[concept]}
            for position, (bias, concept) in enumerate(concepts)
            for word in settings.concepts_in_use[concept]
        ],
    )


def terms_by_token(study: Study) -> dict[str, list[str]]:
    terms: dict[str, list[str]] = {}
    for term, token in study.lexicon.tracked.items():
        terms.setdefault(token, []).append(term)
    return terms


def _names(terms: dict[str, list[str]], row: StoredRow) -> list[StoredRow]:
    return [{"word": term} for term in terms[row["word"]]] if "word" in row else [{}]


def _period_row(study: Study, each: Prepared) -> StoredRow:
    row: StoredRow = {
        "period": each.period.label,
        "period_start": each.period.start.isoformat(),
        "period_end": each.period.end.isoformat(),
        "provisional": each.provisional,
        "status": "ok" if each.measured else TOO_SMALL,
        "documents": each.documents,
        "duplicates": each.duplicates,
        "tokens": each.stored.tokens.size,
        "documents_digest": each.stored.texts.removeprefix("texts-").removesuffix(".npz"),
        "artefacts": json.dumps(artefacts_of(each)),
    }
    if each.measured:
        model = study.workers.workspace.read(each.stored.model, "provenance")
        fit = study.workers.workspace.read(each.stored.turn, "summary")
        row |= {"model": each.stored.model, "model_versions": json.dumps(model["versions"])}
        row |= {"epochs": model["epochs"], "vocabulary": model["vocabulary"]}
        row |= {"shared_words": fit["shared_words"], "alignment_quality": fit["alignment_quality"]}
    return row


def _profile(study: Study, each: Prepared) -> Profile:
    stream = Stream(study.workers.workspace, each.stored.tokens)
    commonest = frozenset(stream.words[word] for word in np.argsort(-stream.counts, kind="stable")[:COMMONEST])
    share = each.duplicates / each.documents
    return Profile(each.period, each.provisional, each.measured, each.stored.tokens.size, share, commonest, each.mixes)
