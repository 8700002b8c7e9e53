"""Every error that the package raises on purpose."""

import difflib
from collections.abc import Iterable
from datetime import datetime


class MonitorError(Exception):
    """Something failed. The message says where, and what to do."""

    exit_code = 1


class InputError(MonitorError):
    """A file, row or argument cannot be used."""

    exit_code = 2


class SettingsError(InputError):
    """The settings file cannot be used."""


class ServerBusy(InputError):
    """A source's server asked to be left alone for a while."""

    def __init__(self, message: str, retry_at: datetime) -> None:
        super().__init__(message)
        self.retry_at = retry_at


class DatabaseError(MonitorError):
    """The database cannot be reached, read or migrated."""


class LostLock(DatabaseError):
    """The run no longer holds its corpus's lock, so another may be at work."""


class AlreadyRunning(MonitorError):
    """Another process holds this corpus's lock."""


class DamagedArtefact(MonitorError):
    """A workspace file is missing or fails its checksum."""


def suggestion(given: str, known: Iterable[str]) -> str:
    """A sentence that names the near miss or, without one, the choices."""
    choices = list(known)
    if near := difflib.get_close_matches(given.lower(), choices, n=1):
        return f"Did you mean '{near[0]}'?"
    listed = ", ".join(choices[:25]) + (", ..." if len(choices) > 25 else "")
    return f"Choose from: {listed}."
