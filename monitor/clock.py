"""The one source of the current time."""

from datetime import UTC, datetime


def now() -> datetime:
    return datetime.now(UTC)


def stamp() -> str:
    return now().isoformat(timespec="seconds")
