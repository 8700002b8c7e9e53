"""What needs a person, though a run gets past it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from monitor import clock
from monitor.enums import Occasion
from monitor.results.database import Session, StoredRow
from monitor.settings.schema import Settings
from monitor.sources.left_behind import count_left_behind
from monitor.sources.placement import selector
from monitor.tasks.hashing import digest

DAMAGED, SPOILED = "damaged", "spoiled"  # the first words of their keys
_MANY_SPOILED = 10  # rows
_DELIVERIES_FOR_A_HABIT = 4
_SHORTEST_SILENCE = timedelta(days=7)


@dataclass(frozen=True)
class Problem:
    key: str  # the same for as long as it lasts
    occasion: Occasion
    subject: str
    sentence: str


def of_sources(session: Session, settings: Settings) -> list[Problem]:
    checks = _quiet_sources, _damaged_files, _spoiled_rows, _rows_left_behind
    return [each for find in checks for each in find(session, settings)]


def _quiet_sources(session: Session, settings: Settings) -> Iterator[Problem]:
    """Without `quiet_after`, a source with a habit is quiet after twice its longest silence so far."""
    for source in settings.sources:
        if session.count("failing", source=source.name):  # that has been said, and says why
            continue
        for row in session.select("sources", source=source.name):
            habit = max(_SHORTEST_SILENCE, timedelta(seconds=2 * row["longest_gap"]))
            limit = source.quiet_after or (habit if row["deliveries"] >= _DELIVERIES_FOR_A_HABIT else None)
            if limit and not _has_gone_bad(row) and clock.now() - datetime.fromisoformat(row["last_delivery"]) > limit:
                lack = "no new documents since" if row["deliveries"] else "no documents since it was first read, at"
                yield Problem(
                    f"quiet {source.name} {row['last_delivery']}",
                    Occasion.QUIET,
                    f"source '{source.name}' has gone quiet",
                    f"Source '{source.name}' has had {lack} {row['last_delivery']}. "
                    "If that is as it should be, set a longer `quiet_after`.",
                )


def _damaged_files(session: Session, settings: Settings) -> Iterator[Problem]:
    for source in settings.sources:
        if names := sorted(row["location"] for row in session.select("files", source=source.name, damaged=True)):
            yield Problem(
                f"{DAMAGED} {digest(source.name, names)}",
                Occasion.FAILURE,
                f"source '{source.name}' has a damaged file",
                f"Source '{source.name}' has {len(names)} file(s) that cannot be read, such as {names[0]}. "
                "The view rejected_rows says why. Replace or remove them, or correct [[sources]].",
            )


def _has_gone_bad(deliveries: StoredRow) -> bool:
    return bool((deliveries["spoiled"] or 0) >= _MANY_SPOILED)


def _spoiled_rows(session: Session, settings: Settings) -> Iterator[Problem]:
    for source in settings.sources:
        for row in filter(_has_gone_bad, session.select("sources", source=source.name)):
            yield Problem(
                f"{SPOILED} {source.name}",
                Occasion.FAILURE,
                f"the new rows of source '{source.name}' are rejected",
                f"Source '{source.name}' has lately had more new rows rejected than stored: {row['spoiled']:,} so far. "
                "The view rejected_rows says why. Correct them, or [[sources]].",
            )


def _rows_left_behind(session: Session, settings: Settings) -> Iterator[Problem]:
    for source in settings.sources:
        if source.rolling or session.count("failing", source=source.name):
            continue
        if count := count_left_behind(session, source):
            yield Problem(
                f"left behind {source.name} {selector(source)}",
                Occasion.FAILURE,
                f"earlier documents of source '{source.name}' no longer count",
                f"{count:,} text(s) of source '{source.name}' stopped counting when its settings changed, and it "
                "does not give them now. To count them, deliver them again or set rolling = true for it in "
                "[[sources]]. To delete them, run `monitor ingest --prune`.",
            )
