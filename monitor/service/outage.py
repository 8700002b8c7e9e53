"""Failures that the database cannot record, because it is down or the settings are broken."""

import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from monitor import clock
from monitor.errors import MonitorError, SettingsError
from monitor.redact import redact
from monitor.service.alerts import title_of
from monitor.service.sending import recipients_of_failures
from monitor.settings.loading import Config, alert_settings
from monitor.settings.schema import Settings
from monitor.tasks.workspace import Workspace

log = logging.getLogger(__name__)

_FAILURE = "failure"  # the other files are named for the addresses that were told
_FULL_UNDER_BYTES = 1_000_000


class Outage:
    """Without a database there is no history and no queue, so the workspace remembers both until a run gets through."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._workspace = settings, Workspace.of(settings)
        self._notes = Workspace(f"{self._workspace.url}/outage")

    def _remember(self, problem: str) -> None:
        with suppress(OSError):
            if self._workspace.listing():
                self._notes.write(_FAILURE, [("problem", problem)])

    def tell(self, message: str) -> None:
        self._remember(f"A run failed at {clock.stamp()}: {message}")
        self.alert("the run failed", message)

    def alert(self, subject: str, message: str) -> None:
        """Each address hears once, until a run gets through."""
        for recipient in recipients_of_failures(self._settings):
            try:
                is_news = recipient.address not in self._notes.listing()
                if is_news and recipient.send(title_of(self._settings, subject), message):
                    self._notes.write(recipient.address, [])
            except OSError as error:
                log.warning("The workspace cannot remember this alert, so the next run repeats it: %s", error)

    def told(self) -> set[str]:
        try:
            return self._notes.listing().keys() - {_FAILURE}
        except OSError:
            return set()

    def problem(self) -> str | None:
        if os.path.isdir(folder := self._workspace.url) and shutil.disk_usage(folder).free < _FULL_UNDER_BYTES:
            return "The workspace's disk is full, so runs may have failed without a record. Free some space."
        return self._notes.read(_FAILURE, "problem") if _FAILURE in self._notes.listing() else None

    def forget_failure(self) -> None:
        """For when the database has recorded a later one. The addresses stay told until a run gets through."""
        with suppress(MonitorError, OSError):  # they would hide that later failure
            self._notes.remove(self._notes.listing().keys() & {_FAILURE})

    def end(self) -> None:
        self._notes.remove(self._notes.listing())


@contextmanager
def telling_of_bad_settings(config: Config) -> Iterator[None]:
    """Only for a project that has run: one that is being set up has its author at hand."""
    try:
        yield
    except SettingsError as error:
        with suppress(MonitorError, OSError):  # they would hide the error that is to be told
            if (sound_part := alert_settings(config)) and Workspace.of(sound_part).listing():
                Outage(sound_part).tell(redact(str(error)))
        raise
