"""Questions about any word or any two periods, answered from the stored models."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from monitor.errors import InputError, suggestion
from monitor.findings.comparison import Comparison
from monitor.findings.passages import Spot, quote
from monitor.results.database import StoredRow
from monitor.settings.loading import DEFAULT_PATH, Config, load_settings
from monitor.study.findings import Cite, Findings
from monitor.study.reopen import position_of, reopened
from monitor.study.study import Study
from monitor.study.tables import series_results
from monitor.text.stream import Stream

_EXAMPLES = 6
_VERDICT = [
    *(
        "family",
        "kind",
        "test",
        "scope",
        "bias",
        "toward",
        "word",
        "word_group",
        "period",
        "baseline_start",
        "rank",
    ),
    *("lens", "effect", "detectable", "units", "p_value", "q_value", "verdict", "finding_id", "sentence"),
    *(
        "documents",
        "survives_document",
        "survives_concept_word",
        "depends_on",
        "neighbours_gained",
        "neighbours_lost",
    ),
]
_COLUMNS = {
    "bias": ["period", "bias", "toward", "metric", "word", "value", "low", "high", "occurrences", "status"],
    "drift": ["period", "metric", "word", "reference", "compared_with", "value", "noise_floor", "status"],
    "neighbours": ["period", "word", "rank", "neighbour", "similarity"],
    "verdicts": [*_VERDICT, "repeats"],
    "context_words": ["finding_id", "rank", "context_word", "rate_before", "rate_after", "share"],
    "passages": ["finding_id", "side", "period", "date", "source", "document_id", "passage", "marks"],
}


@dataclass(frozen=True)
class Explanation:
    word: str
    bias: pd.DataFrame
    drift: pd.DataFrame
    neighbours: pd.DataFrame
    verdicts: pd.DataFrame
    context_words: pd.DataFrame
    passages: pd.DataFrame


def explain(word: str, config: Config = DEFAULT_PATH) -> Explanation:
    """A word's series, verdicts and evidence. An untracked word is judged along with the tracked ones."""
    settings = load_settings(config)
    with reopened(settings) as (study, cite):
        token = study.lexicon.rules.token(word)
        word = next((term for term, tracked in study.lexicon.tracked.items() if tracked == token), word)
        if word not in study.lexicon.tracked:
            _require_seen(study, word, token)
            study = replace(study, lexicon=replace(study.lexicon, tracked=study.lexicon.tracked | {word: token}))
        answers = study.complete()
        findings = Findings(study, cite).read(answers).add_small_periods()
        rows: dict[str, list[StoredRow]] = {name: [] for name in _COLUMNS}
        for result in series_results(study):
            if result.table in rows and (row := result.columns()).get("word") == word:
                rows[result.table].append(row)
        about = (row for row in findings.changes if row["word"] and study.lexicon.rules.token(row["word"]) == token)
        rows["verdicts"] = [row for row in about if row["family"] == "discovered" or row["word"] == word]
        ids = {row["finding_id"] for row in rows["verdicts"]}
        rows["context_words"] = [row for row in findings.context_words if row["finding_id"] in ids]
        rows["passages"] = [row for row in findings.passages if row["finding_id"] in ids]
        rows["passages"] = rows["passages"] or _examples(study, cite, token)
    return Explanation(word, **{name: _frame(rows[name], columns) for name, columns in _COLUMNS.items()})


def compare(first: str, second: str, config: Config = DEFAULT_PATH) -> pd.DataFrame:
    """The tests and discovered words for `second` against `first`. `family` tells them apart."""
    with reopened(load_settings(config)) as (study, cite):
        positions = [position_of(label, study.periods) for label in (first, second)]
        if first == second:
            raise InputError("Give two different periods.")
        changes = Findings(study, cite).read(study.answer([study.question(positions)])).changes
    return _frame(changes, _VERDICT)


def _examples(study: Study, cite: Cite, token: str) -> list[StoredRow]:
    """With no finding to illustrate, a few uses from across the periods."""
    if not study.chain:
        return []
    comparison = Comparison(study.workers.workspace, study.question(range(len(study.chain)), trend=True))
    uses = comparison.find([token])
    picks = np.unique(np.linspace(0, len(uses) - 1, min(len(uses), _EXAMPLES)).astype(int))
    spots = [Spot(int(uses.document[use]), int(uses.offset[use]), {}, True, {"side": "example"}) for use in picks]
    quote(comparison, spots)
    starts = {each.period.label: each.period.start.isoformat() for each in study.periods}
    return [
        passage | citation | {"marks": json.dumps(passage["marks"])}
        for passage in (spot.passage for spot in spots)
        if (citation := cite(starts[passage["period"]], passage["text_digest"]))
    ]


def _require_seen(study: Study, word: str, token: str) -> None:
    known: set[str] = set()
    for each in study.periods:
        known.update(Stream(study.workers.workspace, each.stored.tokens).words)
    if "_" in token and token not in known:
        raise InputError(f"'{word}' is a phrase, which has no vector until it is tracked. Add it to [track], and run.")
    if token not in known:
        hint = suggestion(token, known)
        raise InputError(f"'{word}' does not occur in the corpus. {hint if hint.endswith('?') else ''}".strip())


def _frame(rows: Sequence[StoredRow], columns: list[str]) -> pd.DataFrame:
    frame = pd.DataFrame(list(rows), columns=columns)
    return frame.astype({name: "Int64" for name in ("rank", "units", "documents") if name in columns})
