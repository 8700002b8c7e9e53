"""Keeps each source's record of deliveries, by which one is noticed that goes quiet or bad."""

from datetime import datetime

from monitor import clock
from monitor.results.database import Session, StoredRow
from monitor.sources.intake import Intake


def record(session: Session, intake: Intake) -> None:
    """One that never delivers has a record too, so that `quiet_after` counts for it."""
    source, added = intake.counts.source, intake.counts.added
    first: StoredRow = {"source": source, "last_delivery": clock.stamp(), "deliveries": 0, "longest_gap": 0.0}
    row = next(iter(session.select("sources", source=source)), first)
    if added and row["deliveries"]:
        gap = clock.now() - datetime.fromisoformat(row["last_delivery"])
        row["longest_gap"] = max(gap.total_seconds(), row["longest_gap"])
    if added:
        row |= {"last_delivery": clock.stamp(), "deliveries": row["deliveries"] + 1}
    spoiled = intake.spoilage.total(row.get("spoiled") or 0, added)
    row["spoiled"] = spoiled and min(spoiled, session.count("rejected", source=source))  # their files may be gone
    session.delete("sources", source=source)
    session.insert("sources", [row])
