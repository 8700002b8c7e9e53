"""Each use of a word, with its context, document and scores."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from monitor.commands.inquiry import asked_about
from monitor.enums import Scope, Side
from monitor.errors import InputError, suggestion
from monitor.findings.comparison import Comparison
from monitor.findings.examine import Examination
from monitor.findings.lenses import Lenses
from monitor.findings.passages import Spot, quote
from monitor.results import documents
from monitor.results.database import Database
from monitor.results.documents import Described
from monitor.settings.loading import DEFAULT_PATH, Config, load_settings
from monitor.sources.columns import normal
from monitor.sources.segments import NO_SEGMENT, Divider
from monitor.stats.scored import Score
from monitor.study.prepare import Prepared
from monitor.study.ranges import places_of
from monitor.study.reopen import reopened
from monitor.study.senses import senses_of_uses
from monitor.study.study import Study
from monitor.tasks.hashing import text_digest
from monitor.text.archive import text_blocks
from monitor.text.stored import Labels, StoredPeriod

_COLUMNS = ["period", "date", "source", "document_id", "word", "passage", "title", "link"]
Fields = dict[str, str]


def uses(
    word: str,
    config: Config = DEFAULT_PATH,
    *,
    period: str | None = None,
    where: Mapping[str, str | Sequence[str]] | None = None,
    sample: int | None = None,
    seed: int = 0,
    sense: int | str | None = None,
) -> pd.DataFrame:
    """A row for each counted use of a word or a list, in order of date, with its scores and its document's fields.

    `period` may be a range. `where` keeps the documents with these values in a field or an entry of [segments].
    `sense` keeps one of a word's senses, by its number or a word of its label.
    """
    if seed < 0 or (sample is not None and sample < 1):
        raise InputError("--sample must be 1 or more, and --seed 0 or more.")
    listed = {name: [each] if isinstance(each, str | int) else each for name, each in (where or {}).items()}
    wanted = {normal(name): set(map(normal, values)) for name, values in listed.items()}
    with reopened(load_settings(config)) as (study, _):
        asked = asked_about(word, study, sense, within=period)
        with_text = [each for each in study.periods if each.has_text]
        has_senses = sense is not None or (asked.subject.scope is Scope.WORD and asked.name in study.lexicon.tracked)
        study = asked.study
        if not with_text:
            return pd.DataFrame(columns=_COLUMNS)
        periods = [with_text[place] for place in places_of(period, study)] if period else with_text
        # A segment's numbers count its own first copy of a repeat, so its uses must too.
        by = next((name for name in study.settings.segments if normal(name) in wanted and sense is None), None)
        question = study.asking_by(by, periods) if by else study.asking([each.stored for each in periods])
        examination = Examination(
            Lenses(Comparison(study.workers.workspace, question)), asked.subject.words(study.lexicon)
        )
        cited = _documents(study, periods, question.periods, by)
        kept = np.flatnonzero(_matching([fields for _, fields in cited], wanted)[examination.uses.document])
        if sample is not None and sample < len(kept):
            kept = np.sort(np.random.default_rng(seed).choice(kept, sample, replace=False))
        senses = senses_of_uses(study, asked.subject.name, question.periods) if has_senses and not by else None
        return _table(examination, kept, cited, senses)


def _documents(
    study: Study, periods: list[Prepared], stored: list[StoredPeriod], by: str | None
) -> list[tuple[Described, Fields]]:
    """For each of the periods' texts: its earliest document, and that one's fields and segments."""
    workspace, names = study.workers.workspace, list(map(normal, study.settings.segments))
    with Database(study.settings).reading() as session:
        divider = Divider(study.settings, documents.described(session))
        of_periods = [list(documents.described(session, period_start=str(each.period.start))) for each in periods]
    found = []
    for period, described in zip(stored, of_periods, strict=True):
        earliest = {}
        copy_key = {each.text_digest: each.copy_key(study.settings.exact_copies) for each in described}
        for each in reversed(described):
            fields = {"source": each.source} | each.fields | dict(zip(names, divider(each), strict=True))
            earliest[copy_key[each.text_digest], fields[normal(by)] if by else ""] = each, fields
        if period.counted:
            digests = workspace.read(period.sifted, "digests")
        else:
            digests = [text_digest(text) for block in text_blocks(workspace, period.texts) for text in block]
        labels = Labels.read(workspace, [period.segments[by]]) if by else Labels([""], np.zeros(len(digests), int))
        segments = map(labels.names.__getitem__, labels.of_document)
        keys = [(copy_key.get(digest, ""), segment) for digest, segment in zip(digests, segments, strict=True)]
        if not earliest.keys() >= set(keys):
            raise InputError("The documents or [segments] have changed since the last run. Run `monitor run` first.")
        found += [earliest[key] for key in keys]
    return found


def _matching(documents: list[Fields], wanted: dict[str, set[str]]) -> np.ndarray:
    kept = np.ones(len(documents), bool)
    for name, values in wanted.items():
        if not any(name in fields for fields in documents):
            known = sorted({name for fields in documents for name in fields})
            raise InputError(f"--where: these documents have no field '{name}'. {suggestion(name, known)}")
        kept &= [normal(fields.get(name, NO_SEGMENT)) in values for fields in documents]
    return kept


def _table(
    examination: Examination, kept: np.ndarray, cited: list[tuple[Described, Fields]], senses: np.ndarray | None
) -> pd.DataFrame:
    comparison, question = examination.comparison, examination.comparison.question
    found = examination.scored(examination.uses[kept])
    spots = [
        Spot(Side.EXAMPLE, *place, {}) for place in zip(found.document.tolist(), found.offset.tolist(), strict=True)
    ]
    quotations, rows = quote(comparison, spots), []
    for spot, word in zip(spots, found.word.tolist(), strict=True):
        document, quotation = cited[spot.document][0], quotations[spot]
        spelled = comparison.spell(comparison.numbers[examination.words[word]])
        place = quotation.period, document.date, document.source, document.id
        rows.append((*place, spelled, quotation.excerpt.text, document.title, document.link))
    table = pd.DataFrame(rows, columns=_COLUMNS)
    for contrast in question.contrasts:
        for lens in question.lenses(contrast):
            table[f"{lens} {contrast.bias} {contrast.toward}"] = found.scores[Score(lens, contrast)].astype(float)
    fields = pd.DataFrame([cited[spot.document][1] for spot in spots]).drop(columns=["link", "title"], errors="ignore")
    if "source" in fields and fields.source.equals(table.source):
        fields = fields.drop(columns="source")
    table = table.join(fields.rename(columns={name: f"{name} field" for name in table.columns}))
    if senses is not None:
        table = table.rename(columns={"sense": "sense field"})
        table["sense"] = pd.Series(senses[kept], dtype="Int64").replace(0, pd.NA)
    return table.sort_values(["date", "source", "document_id"], kind="stable", ignore_index=True)
