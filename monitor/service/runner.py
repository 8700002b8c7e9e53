"""Runs one project for the scheduler, and tells of the failures that a run cannot tell of itself."""

import logging
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from monitor.errors import MonitorError
from monitor.results import runs
from monitor.results.database import Database, StoredRow
from monitor.service.alerts import title_of
from monitor.service.job import record_lost_run
from monitor.service.sending import recipients_of, recipients_of_failures
from monitor.service.stuck import tell_if_stuck
from monitor.settings.loading import load_settings

log = logging.getLogger(__name__)

_ASK_IF_STUCK_EVERY = 3600.0
_STOP_WITHIN = 15.0


class Runner:
    def __init__(self, path: Path, options: list[str], stopping: threading.Event) -> None:
        self._path, self._options, self._stopping = path, options, stopping
        self.settings = load_settings(path)  # the last that were sound
        recipients_of(self.settings)
        self.problem: str | None = None  # with the file as it is now
        self._stuck_run: threading.Thread | None = None
        self._told_that_it_has_gone: set[str] = set()  # addresses

    def wait_for_stuck_run(self) -> None:
        if self._stuck_run:
            self._stuck_run.join()

    def last_run(self) -> StoredRow | None:
        if self._has_gone:
            return None  # opening the database would make the folder anew
        try:
            with Database(self.settings).reading() as session:
                return runs.latest(session)
        except MonitorError as error:
            log.error("%s: %s", self.settings.name, error)
            return None

    def run(self) -> None:
        """Each run is a child process: it can be stopped, and neither its crash nor its memory stays here."""
        if self._stopping.is_set() or (self._stuck_run and self._stuck_run.is_alive()):
            return
        if self._has_gone:
            self._tell_that_it_has_gone()
            return
        self._told_that_it_has_gone.clear()
        before = self.last_run()
        log.info("%s: run started.", self.settings.name)
        command = [sys.executable, "-P", "-m", "monitor", "run", "--config", str(self._path), *self._options]
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        if not self._gets_stuck(child):
            self._see_out(child, before)
            return
        log.error("%s: the run is stuck. Other projects no longer wait for it.", self.settings.name)
        self._stuck_run = threading.Thread(target=self._see_out, args=(child, before))
        self._stuck_run.start()

    @property
    def _has_gone(self) -> bool:
        """By its settings file, since a volume leaves its mount point behind. A stale mount has none either."""
        return not os.path.isfile(self._path)

    def _gets_stuck(self, child: subprocess.Popen[bytes]) -> bool:
        """Waits until it does, or ends, or the scheduler stops. Each look tells the addresses that have not heard."""
        asked = time.monotonic()
        while child.poll() is None and not self._stopping.wait(0.2):
            if time.monotonic() - asked > _ASK_IF_STUCK_EVERY and not self._has_gone:
                asked = time.monotonic()
                with suppress(MonitorError, OSError):
                    if tell_if_stuck(self.settings):
                        return True
        return False

    def _see_out(self, child: subprocess.Popen[bytes], before: StoredRow | None) -> None:
        while self._gets_stuck(child):
            pass
        name, code = self.settings.name, _ended(child)
        if code == 0 or self._stopping.is_set():
            log.info("%s: run %s.", name, "finished" if code == 0 else "stopped")
            return
        log.error("%s: run failed with exit code %d; the schedule goes on.", name, code)
        last = self.last_run()
        if self._has_gone:
            self._tell_that_it_has_gone()
        elif (code < 0 and last and last["status"] == "running") or (code != 1 and last == before):
            try:
                record_lost_run(self.settings, self.problem or f"The run's process ended with code {code}.")
            except MonitorError as error:
                log.error("%s: %s", name, error)

    def _tell_that_it_has_gone(self) -> None:
        """From memory. A database made in its place would pass for the project's own, or hide a volume's return."""
        settings = self.settings
        message = (
            f"The settings file {self._path} has gone, so no run can start. "
            "Bring it back, or restart the scheduler with the new path."
        )
        log.error("%s: %s", settings.name, message)
        for recipient in recipients_of_failures(settings):
            is_news = recipient.address not in self._told_that_it_has_gone
            if is_news and recipient.send(title_of(settings, "the run failed"), message):
                self._told_that_it_has_gone.add(recipient.address)


def _ended(child: subprocess.Popen[bytes]) -> int:
    child.terminate()
    try:
        return child.wait(_STOP_WITHIN)
    except subprocess.TimeoutExpired:
        child.kill()
        return child.wait()
