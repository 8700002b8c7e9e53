"""Stays up, and runs each settings file on its schedule."""

import logging
import os
import signal
import threading
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from apscheduler.events import EVENT_JOB_MAX_INSTANCES, JobSubmissionEvent
from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.base import BaseTrigger

from monitor import clock
from monitor.errors import MonitorError, SettingsError
from monitor.service.outage import telling_of_bad_settings
from monitor.service.runner import Runner
from monitor.service.sending import recipients_of
from monitor.service.status import next_due
from monitor.settings.cron import Cron
from monitor.settings.loading import DEFAULT_PATH, load_settings

log = logging.getLogger(__name__)

_LOOK_EVERY = 2.0  # seconds between looks at the settings files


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
    logging.getLogger("apscheduler.scheduler").setLevel(logging.ERROR)  # its own word of this is a dump of objects
    scheduler.add_listener(_log_passed_over, EVENT_JOB_MAX_INSTANCES)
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
        for project in projects:
            project.runner.wait_for_stuck_run()
        for number, handler in handlers.items():
            signal.signal(number, handler)
        log.info("The scheduler has stopped.")


def _log_passed_over(event: JobSubmissionEvent) -> None:
    log.warning("%s: a scheduled time is passed over, since the run before has not ended.", event.job_id)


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
        self._path, self._scheduler = path, scheduler
        self.runner = Runner(path, options, stopping)

    def plan(self) -> None:
        """Put the job on the schedule, and run it at once if the history shows that one was missed."""
        settings, last = self.runner.settings, self.runner.last_run()
        trigger = CronTrigger(Cron(settings.schedule, settings.timezone))
        missed = not last or last["status"] in ("running", "interrupted") or next_due(settings, last) <= clock.now()
        first = clock.now() if missed else trigger.cron.next_after(clock.now())
        self._scheduler.add_job(
            self.runner.run, trigger, id=str(self._path), replace_existing=True, next_run_time=first
        )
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
            if str(error) != self.runner.problem:
                log.error("%s: keeping the old schedule. %s", self.runner.settings.name, error)
            self.runner.problem = str(error)
            return
        old, self.runner.settings, self.runner.problem = self.runner.settings, settings, None
        if settings != old:
            log.info("%s: the settings changed.", settings.name)
        if (settings.schedule, settings.timezone) != (old.schedule, old.timezone):
            self.plan()
