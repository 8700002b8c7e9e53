"""Opens the stored models for questions that train nothing and leave nothing behind."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

from monitor.errors import InputError, suggestion
from monitor.results import documents
from monitor.results.database import Database, Session
from monitor.results.records import ConceptChoice, PeriodStats
from monitor.settings.periods import Period
from monitor.settings.schema import Settings
from monitor.study.concepts import choose_concepts
from monitor.study.findings import Cite
from monitor.study.prepare import Prepared, from_artefacts, has_other_segments, rosters_of
from monitor.study.pretrained import pin_models
from monitor.study.study import Study
from monitor.tasks.hashing import digest
from monitor.tasks.revisions import revisions_stamp
from monitor.tasks.workers import Workers
from monitor.tasks.workspace import Workspace
from monitor.text.lexicon import Lexicon
from monitor.text.stored import StoredPeriod

log = logging.getLogger(__name__)


@contextmanager
def reopened(settings: Settings, jobs: int | None = 1) -> Iterator[tuple[Study, Cite]]:
    if settings.vectors:
        raise InputError("This needs the text, and the project has only `vectors`. The report and `monitor sql` work.")
    lexicon, database = Lexicon.of(settings), Database(settings)
    if settings.contextual:
        settings, _ = pin_models(database, settings.model_copy(update={"search": None}), note=lambda _: None)
    with database.reading() as session, Workspace.of(settings).scratch() as workspace:
        periods = stored_periods(session)
        if _is_from_other_version(session):
            log.warning(
                "The stored results come from another version's methods, and this answer from this one's, so they can "
                "differ. `monitor run` brings them up to date."
            )
        if session.state()["rewriting"] != digest(lexicon.rules):
            raise InputError("The tracked phrases or [merge] changed since the last run. Run `monitor run` first.")
        if not settings.segments.keys() <= periods[0].divided.keys():
            raise InputError("[segments] has changed since the last run. Run `monitor run` first.")
        choice = choose_concepts(workspace, settings, lexicon, periods, session.read(ConceptChoice))
        with Workers(workspace, jobs) as workers:
            study = Study.align(workers, settings, lexicon, choice, periods)
            yield study, lambda start, text: documents.citation(session, start, text)


def require_same_segments(study: Study) -> None:
    """It reads every document's fields, so it is for the questions that ask by segment."""
    stored = {each.period.label: each.stored for each in study.periods}
    with Database(study.settings).reading() as session:
        for roster in rosters_of(session, study.settings):
            if (label := roster.period.label) in stored and has_other_segments(roster, study.settings, stored[label]):
                raise InputError("[segments] or its table has changed since the last run. Run `monitor run` first.")


def stored_periods(session: Session) -> list[Prepared]:
    periods = sorted(map(_prepared, session.read(PeriodStats)), key=lambda each: each.period)
    if not periods:
        raise InputError(f"There are no results for '{session.corpus}' yet. Run `monitor run` first.")
    return periods


def periods_up_to(settings: Settings, label: str | None) -> list[StoredPeriod]:
    """The measured periods, ending with this one; by default, all."""
    with Database(settings).reading() as session:
        periods = stored_periods(session)
    return [each.stored for each in periods if each.measured][: position_of(label, periods) + 1]


def position_of(label: str | None, periods: list[Prepared]) -> int:
    """A period's place among the measured ones; by default the last."""
    measured = [each.period.label for each in periods if each.measured]
    if label is None and measured:
        return len(measured) - 1
    if label in measured:
        return measured.index(label)
    if label is None or label in (each.period.label for each in periods):
        raise InputError(
            f"{label or 'Every period'} is too small to have a model. Lower training.min_tokens, or add text."
        )
    raise InputError(f"There is no period '{label}'. {suggestion(label, measured)}")


def _is_from_other_version(session: Session) -> bool:
    stamps = {json.loads(each.artefacts).get("revisions") for each in session.read(PeriodStats)}
    return stamps != {revisions_stamp()}


def _prepared(stats: PeriodStats) -> Prepared:
    artefacts = json.loads(stats.artefacts)
    stored = from_artefacts(artefacts)
    divided = {name: from_artefacts(each) for name, each in artefacts.get("divided", {}).items()}
    start, end = date.fromisoformat(stats.period_start), date.fromisoformat(stats.period_end)
    period = Period(stored.index, stored.label, start, end)
    return Prepared(period, stats.provisional, stored, stats.documents, divided=divided)
