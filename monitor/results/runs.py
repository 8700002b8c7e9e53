"""The history of runs."""

import json
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from monitor import clock
from monitor.redact import redact, redact_address
from monitor.results.database import Session, StoredRow
from monitor.settings.schema import Settings
from monitor.versions import library_versions

_ADDRESSES = ("workspace", "vectors", "path", "queries", "examples", "table")


def start(session: Session, settings: Settings) -> int:
    """Call with the lock held: a run still marked as running is then one that died."""
    session.update("runs", {"status": "interrupted", "message": "The process died."}, status="running")
    recorded = settings.model_dump(
        mode="json", exclude={"alerts": True, "database": True, "sources": {"__all__": {"database"}}}
    )
    for section in (
        recorded,
        *recorded["sources"],
        *recorded["segments"].values(),
        *filter(None, map(recorded.get, ("world", "search", "classifier"))),
    ):
        section |= {key: redact_address(section[key]) for key in _ADDRESSES if section.get(key)}
    table = session.table("runs")
    values = {
        "corpus": session.corpus,
        "started_at": clock.stamp(),
        "status": "running",
        "documents_added": 0,
        "models_trained": 0,
        "settings": json.dumps(recorded, ensure_ascii=False),
        "versions": json.dumps(library_versions()),
    }
    return session.connection.execute(table.insert().values(values).returning(table.c.id)).scalar_one()


def finish(session: Session, run: int, status: str, message: str, **counts: int) -> None:
    values = {"finished_at": clock.stamp(), "status": status, "message": redact(message)}
    session.update("runs", values | counts, id=run)


def latest(session: Session, **equal: Any) -> StoredRow | None:
    table = session.table("runs")
    query = sa.select(table).where(session.matching(table, **equal)).order_by(table.c.id.desc()).limit(1)
    return next(iter(session.rows(query)), None)


def longest(session: Session) -> timedelta:
    """Of the runs that went well."""
    table, read = session.table("runs"), datetime.fromisoformat
    query = sa.select(table.c.started_at, table.c.finished_at).where(session.matching(table, status="ok"))
    return max((read(end) - read(start) for start, end in session.connection.execute(query)), default=timedelta())
