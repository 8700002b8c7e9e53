"""Notices a database that lacks documents which it once held, where the sources cannot give them again."""

from contextlib import suppress
from dataclasses import dataclass

from monitor.enums import Occasion
from monitor.errors import DamagedArtefact, MonitorError
from monitor.results import runs
from monitor.results.database import Session
from monitor.results.owner import fuller_under_another_name
from monitor.service.problems import Problem
from monitor.settings.schema import Settings
from monitor.sources.secrets import is_web
from monitor.tasks.workspace import Workspace

_LAST_CHANGE = "last_change"
_NO_WAY_BACK = "a feed or a table cannot give again what it has dropped"


@dataclass(frozen=True)
class Mark:
    """The last run that found the documents changed. The workspace keeps it, since it must outlive the database."""

    run_id: int
    started_at: str
    revision: int  # of the documents


def loss_of_documents(session: Session, settings: Settings) -> Problem | None:
    with suppress(MonitorError, OSError):  # whoever asks may have no way to the workspace
        if not _forgets(settings):
            return None
        if mark := _mark(settings):
            loss = _lacking(f"the run of {mark.started_at}")
            # The run that noted the loss can itself have the marked run's id and second.
            return loss if was_told(session, loss) or not _has(session, mark) else None
        # An earlier version left no mark, and then only an empty database shows.
        loss = _lacking("the earlier runs")
        if was_told(session, loss) or (not runs.latest(session) and Workspace.of(settings).listing()):
            return loss
        # A corpus that an earlier version has run under this name was meant to have it.
        if (loss_by_name := _new_name(session, settings)) and not _has_run_without(session, loss_by_name):
            return loss_by_name
    return None


def was_told(session: Session, loss: Problem) -> bool:
    """Whether the last run to get through noted it. The next takes the database as it is."""
    last = runs.latest(session, id=session.state()["last_complete_run"] or 0)
    return bool(last and loss.sentence in last["message"])


def _has_run_without(session: Session, loss: Problem) -> bool:
    return bool(session.state()["last_complete_run"]) and not was_told(session, loss)


def leave_mark(session: Session, settings: Settings) -> None:
    """Call it at the end of a run that noted no loss."""
    with suppress(MonitorError, OSError):
        if _forgets(settings) and (run := runs.latest(session)):
            old, revision = _mark(settings), session.state()["revision"]
            if not (old and old.revision == revision and _has(session, old)):
                _notes(settings).write(_LAST_CHANGE, [("mark", Mark(run["id"], run["started_at"], revision))])


def _forgets(settings: Settings) -> bool:
    return any(source.rolling or source.query or is_web(source) for source in settings.sources)


def _lacking(what: str) -> Problem:
    return Problem(
        f"lost database: {what}",
        Occasion.FAILURE,
        "the database lacks earlier runs",
        f"The database lacks {what}, which the workspace shows. Unless you meant to go back or start again, "
        f"correct `database` or restore it from the latest backup: {_NO_WAY_BACK}.",
    )


def _new_name(session: Session, settings: Settings) -> Problem | None:
    if not (former := fuller_under_another_name(session, settings)):
        return None
    return Problem(
        f"new name after {former}",
        Occasion.FAILURE,
        "the corpus has begun anew",
        f"These settings stored their documents under the name '{former}', and a new `name` starts an empty corpus. "
        f"Unless you meant to start again, put the old name back: {_NO_WAY_BACK}.",
    )


def _has(session: Session, mark: Mark) -> bool:
    return bool(session.count("runs", id=mark.run_id, started_at=mark.started_at))


def _notes(settings: Settings) -> Workspace:
    return Workspace(f"{Workspace.of(settings).url}/history")


def _mark(settings: Settings) -> Mark | None:
    with suppress(DamagedArtefact):
        return Mark(**_notes(settings).read(_LAST_CHANGE, "mark"))
    return None
