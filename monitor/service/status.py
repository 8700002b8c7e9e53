"""What is stored, stale and due."""

from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from monitor import clock
from monitor.errors import AlreadyRunning
from monitor.results import documents, runs
from monitor.results.database import Database, StoredRow
from monitor.service.freshness import why_stale
from monitor.settings.cron import Cron
from monitor.settings.loading import DEFAULT_PATH, Config, load_settings
from monitor.settings.schema import Settings

if TYPE_CHECKING:
    import pandas as pd

_GRACE = timedelta(seconds=30)


def status(config: Config = DEFAULT_PATH) -> "pd.DataFrame":
    """One row. `healthy` is false if the last run failed or died, or if one is overdue."""
    import pandas as pd

    return pd.DataFrame([status_row(load_settings(config))])


def status_row(settings: Settings) -> StoredRow:
    database = Database(settings)
    with database.reading() as session:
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
            "alerts_unsent": session.count("alerts", sent_at=None),
        }
    outcome = last.get("status")
    if outcome == "running" and not _is_running(database):
        outcome = "interrupted"
    due = next_due(settings, last)
    # Without a `schedule` of their own, users may well run by hand or by cron.
    late = (
        clock.now() - due if last and outcome != "running" and "schedule" in settings.model_fields_set else timedelta()
    )
    return row | {
        "last_run": last.get("started_at"),
        "last_status": outcome,
        "last_message": last.get("message"),
        "next_run": due.astimezone(settings.calendar.zone).isoformat(timespec="minutes"),
        "overdue_by": str(timedelta(seconds=round(late.total_seconds()))) if late > _GRACE else None,
        "healthy": outcome not in ("failed", "interrupted") and late <= _GRACE,
    }


def next_due(settings: Settings, last: StoredRow | None) -> datetime:
    """The first time on the schedule after the last run. A run covers the times that pass while it works."""
    since = datetime.fromisoformat(last["finished_at"] or last["started_at"]) if last else clock.now()
    return Cron(settings.schedule, settings.timezone).next_after(since)


def _is_running(database: Database) -> bool:
    try:
        with database.locked(patience=0):
            return False
    except AlreadyRunning:
        return True
