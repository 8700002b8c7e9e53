"""Stays up, and runs each settings file on its schedule."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.base import BaseTrigger

from monitor import clock
from monitor.errors import MonitorError, SettingsError
from monitor.results import runs
from monitor.results.database import Database, StoredRow
from monitor.service.job import record_lost_run
from monitor.service.outage import telling_of_bad_settings
from monitor.service.sending import recipients_of
from monitor.service.status import next_due
from monitor.service.stuck import tell_if_stuck
from monitor.settings.cron import Cron
from monitor.settings.loading import DEFAULT_PATH, load_settings
from monitor.settings.schema import Settings

log = logging.getLogger(__name__)

_LOOK_EVERY = 2.0  # seconds between looks at the settings files
_ASK_IF_STUCK_EVERY = 3600.0
_STOP_WITHIN = 15.0


class CronTrigger(BaseTrigger):
    """APScheduler's own crontab parser numbers weekdays differently, and fires twice when clocks go back."""

    def __init__(self, cron: Cron) -> None:
        self.cron = cron

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        return self.cron.next_after(previous_fire_time or now)


def schedule(*configs: str | os.PathLike[str], jobs: int | None = None, dask: str | None = None) -> None:
    """Run until SIGTERM or Ctrl-C. Call it from the main thread."""
    options = [*(["--jobs", str(jobs)] if jobs else []), *(["--dask", dask] if dask else [])]
    stopping = threading.Event()
    # One run at a time, since each uses every core. A run that had to wait is late, never dropped.
    scheduler = BackgroundScheduler(
        timezone=UTC,
        executors={"default": ThreadPoolExecutor(1)},
        job_defaults={"misfire_grace_time": None, "coalesce": True},
    )
    paths = dict.fromkeys(Path(config).resolve() for config in configs or [DEFAULT_PATH])
    faulty = _faulty_among(paths)
    projects = [_Project(path, options, scheduler, stopping) for path in paths if path not in faulty]
    handlers = {number: signal.signal(number, lambda *_: stopping.set()) for number in (signal.SIGTERM, signal.SIGINT)}
    scheduler.start()
    try:
        for project in projects:
            project.plan()
        while not stopping.wait(_LOOK_EVERY):
            for project in projects:
                project.reload()
            for path in list(faulty):
                with suppress(MonitorError, OSError):
                    projects.append(_Project(path, options, scheduler, stopping))
                    faulty.remove(path)
                    projects[-1].plan()
    finally:
        stopping.set()
        scheduler.shutdown()
        for number, handler in handlers.items():
            signal.signal(number, handler)
        log.info("The scheduler has stopped.")


def _faulty_among(paths: Collection[Path]) -> list[Path]:
    """After a reboot, one project's mistake must not stop the rest. A missing file is a mistake in the command."""
    errors: dict[Path, SettingsError] = {}
    for path in paths:
        try:
            with telling_of_bad_settings(path):
                recipients_of(load_settings(path))
        except SettingsError as error:
            errors[path] = error
    for path, problem in errors.items():
        if len(errors) == len(paths) or not path.is_file():
            raise problem
        log.error("%s waits until it is corrected. %s", path, problem)
    return list(errors)


class _Project:
    def __init__(
        self, path: Path, options: list[str], scheduler: BackgroundScheduler, stopping: threading.Event
    ) -> None:
        self._path, self._options, self._scheduler, self._stopping = path, options, scheduler, stopping
        self._settings: Settings = load_settings(path)
        recipients_of(self._settings)
        self._problem: str | None = None

    def plan(self) -> None:
        """Put the job on the schedule, and run it at once if the history shows that one was missed."""
        settings, last = self._settings, self._last_run()
        trigger = CronTrigger(Cron(settings.schedule, settings.timezone))
        missed = not last or last["status"] in ("running", "interrupted") or next_due(settings, last) <= clock.now()
        first = clock.now() if missed else trigger.cron.next_after(clock.now())
        self._scheduler.add_job(self._run, trigger, id=str(self._path), replace_existing=True, next_run_time=first)
        when = "now, to catch up" if missed else first.astimezone(settings.calendar.zone).isoformat(timespec="minutes")
        log.info(
            "%s: scheduled for '%s' (%s); next run %s.",
            settings.name,
            settings.schedule,
            settings.timezone,
            when,
        )

    def reload(self) -> None:
        try:
            settings = load_settings(self._path)
        except (MonitorError, OSError) as error:
            if str(error) != self._problem:
                log.error("%s: keeping the old schedule. %s", self._settings.name, error)
            self._problem = str(error)
            return
        old, self._settings, self._problem = self._settings, settings, None
        if settings != old:
            log.info("%s: the settings changed.", settings.name)
        if (settings.schedule, settings.timezone) != (old.schedule, old.timezone):
            self.plan()

    def _last_run(self) -> StoredRow | None:
        try:
            with Database(self._settings).reading() as session:
                return runs.latest(session)
        except MonitorError as error:
            log.error("%s: %s", self._settings.name, error)
            return None

    def _wait_for(self, child: subprocess.Popen[bytes]) -> None:
        asked = time.monotonic()
        while child.poll() is None and not self._stopping.wait(0.2):
            if time.monotonic() - asked > _ASK_IF_STUCK_EVERY:
                asked = time.monotonic()
                with suppress(MonitorError):
                    tell_if_stuck(self._settings)

    def _run(self) -> None:
        """Each run is a child process: it can be stopped, and neither its crash nor its memory stays here."""
        if self._stopping.is_set():
            return
        name, before = self._settings.name, self._last_run()
        log.info("%s: run started.", name)
        command = [sys.executable, "-P", "-m", "monitor", "run", "--config", str(self._path), *self._options]
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as child:
            self._wait_for(child)
            child.terminate()
            try:
                code = child.wait(_STOP_WITHIN)
            except subprocess.TimeoutExpired:
                child.kill()
                code = child.wait()
        if code == 0 or self._stopping.is_set():
            log.info("%s: run %s.", name, "finished" if code == 0 else "stopped")
            return
        log.error("%s: run failed with exit code %d; the schedule goes on.", name, code)
        last = self._last_run()
        if (code < 0 and last and last["status"] == "running") or (code != 1 and last == before):
            try:
                record_lost_run(self._settings, self._problem or f"The run's process ended with code {code}.")
            except MonitorError as error:
                log.error("%s: %s", name, error)
