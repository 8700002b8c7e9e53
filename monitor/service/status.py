"""What is stored, stale and due."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from monitor import clock
from monitor.errors import AlreadyRunning, MonitorError
from monitor.results import documents, runs
from monitor.results.database import Database, Session, StoredRow
from monitor.service import sending
from monitor.service.freshness import why_stale
from monitor.service.losses import loss_of_documents
from monitor.service.outage import Outage
from monitor.service.problems import of_sources
from monitor.service.stuck import stuck_run
from monitor.settings.cron import Cron
from monitor.settings.loading import DEFAULT_PATH, Config, load_settings
from monitor.settings.schema import Settings

if TYPE_CHECKING:
    import pandas as pd

_GRACE = timedelta(seconds=30)
_SECONDS_FOR_A_LOCK = 20  # whatever watches the exit code must get one


def status(config: Config = DEFAULT_PATH, *, dismiss_alerts: bool = False) -> "pd.DataFrame":
    """One row. `healthy` is false while anything needs a person, and `problems` says what.

    `dismiss_alerts` gives up on the alerts that could not be sent.
    """
    import pandas as pd

    return pd.DataFrame([status_row(load_settings(config), dismiss_alerts)])


def status_row(settings: Settings, dismiss_alerts: bool = False) -> StoredRow:
    database = Database(settings)
    if dismiss_alerts:
        with database.writing() as session:
            sending.dismiss(session, settings)
    with database.reading(patience=_SECONDS_FOR_A_LOCK) as session:
        last = runs.latest(session) or {}
        periods = session.select("periods")
        row = {
            "corpus": settings.name,
            "documents": sum(documents.count_by(session, "status").values()),
            "rejected_rows": session.count("rejected"),
            "periods": len(periods),
            "periods_measured": sum(period["status"] == "ok" for period in periods),
            "findings": session.count("changes", family="tracked", verdict="changed", repeats=None),
            "stale": why_stale(session, settings),
            "alerts_unsent": len(sending.waiting(session, settings)),
        }
        problems = list(_problems(session, settings))
        stuck = stuck_run(session)
        only_sources_failed = session.state()["last_complete_run"] == last.get("id")
    outcome = last.get("status")
    if outcome == "running" and not _is_running(database):
        outcome = "interrupted"
    due = next_due(settings, last)
    # Without a `schedule` of their own, users may well run by hand or by cron.
    is_expected = outcome != "running" and "schedule" in settings.model_fields_set
    late = clock.now() - due if is_expected else timedelta()
    if outcome == "running" and stuck:
        problems.append(stuck)
    if outcome in ("failed", "interrupted") and not (problems and only_sources_failed):
        problems.append("The last run failed." if outcome == "failed" else "The last run did not finish.")
    with suppress(MonitorError, OSError):  # whoever asks may have no way to the workspace
        problems += filter(None, [Outage(settings).problem()])
    if late > _GRACE:
        problems.append("A run is overdue.")
    return row | {
        "last_run": last.get("started_at"),
        "last_status": outcome,
        "last_message": last.get("message"),
        "next_run": due.astimezone(settings.calendar.zone).isoformat(timespec="minutes"),
        "overdue_by": str(timedelta(seconds=round(late.total_seconds()))) if late > _GRACE else None,
        "healthy": not problems,
        "problems": " ".join(problems) or None,
    }


def _problems(session: Session, settings: Settings) -> Iterator[str]:
    for source in settings.sources:
        yield from (f"Since {row['since']}: {row['message']}" for row in session.select("failing", source=source.name))
    yield from (each.sentence for each in of_sources(session, settings))
    yield from (each.sentence for each in sending.mistyped_mailboxes(settings))
    if loss := loss_of_documents(session, settings):
        yield loss.sentence
    if refused := [row for row in sending.waiting(session, settings) if row["attempts"]]:
        yield (
            f"{len(refused)} alert(s) could not be sent, such as '{refused[0]['title']}'. Check [[alerts]] "
            "and the run's log, or give them up with `monitor status --dismiss-alerts`."
        )


def next_due(settings: Settings, last: StoredRow | None) -> datetime:
    """The first time on the schedule after the last run. A run covers the times that pass while it works."""
    since = datetime.fromisoformat(last["finished_at"] or last["started_at"]) if last else _set_up_at(settings)
    return Cron(settings.schedule, settings.timezone).next_after(since)


def _set_up_at(settings: Settings) -> datetime:
    """Before any run, a schedule counts from when its file was saved."""
    if "schedule" in settings.model_fields_set and settings.file.is_file():
        return min(clock.now(), datetime.fromtimestamp(settings.file.stat().st_mtime, UTC))
    return clock.now()


def _is_running(database: Database) -> bool:
    try:
        with database.locked(patience=0):
            return False
    except AlreadyRunning:
        return True
