"""One whole run: ingest, models, results, report and alerts."""

import errno
import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from monitor.enums import Occasion
from monitor.errors import DatabaseError, MonitorError
from monitor.redact import redact
from monitor.report.files import report_is_current, report_path, save_report, warm_up
from monitor.results import runs
from monitor.results.database import Database, Session
from monitor.service import alerts
from monitor.service.freshness import why_stale
from monitor.settings.loading import DEFAULT_PATH, Config, load_settings
from monitor.settings.schema import Settings
from monitor.sources.ingest import ingest_sources
from monitor.tasks.workers import Workers
from monitor.tasks.workspace import Workspace
from monitor.text.lexicon import Lexicon

log = logging.getLogger(__name__)


@dataclass
class RunResult:
    """What a run did. `new_findings` holds a sentence for each story that is new or has proved to stay."""

    run_id: int
    report: Path
    documents_added: int = 0
    models_trained: int = 0
    new_findings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def run(
    config: Config = DEFAULT_PATH,
    *,
    jobs: int | None = None,
    dask: str | None = None,
    refresh_concepts: bool = False,
) -> RunResult:
    """Bring the results, the report and the alerts up to date with the sources and settings."""
    settings = load_settings(config)
    Lexicon.of(settings)  # these raise for bad settings, before the database is touched
    senders, path = alerts.destinations(settings), report_path(settings)
    workers = Workers(Workspace.of(settings), jobs, dask)
    try:
        database = Database(settings)
    except DatabaseError as error:
        _alert_directly(settings, senders, str(error))
        raise
    with database.locked():
        with database.writing() as session:
            result = RunResult(runs.start(session, settings), path)
        try:
            with workers:
                _bring_up_to_date(database, settings, workers, refresh_concepts, result)
        except BaseException as error:
            failure = _as_monitor_error(error)
            _record_failure(database, settings, senders, result, failure)
            if failure is error:
                raise
            raise failure from error
        with database.writing() as session:
            _finish(session, result, "ok", " ".join(result.notes) or "Results updated.")
        alerts.send_queued(database, settings, senders)
    return result


def record_lost_run(settings: Settings, message: str) -> None:
    """For a run that died, or never began, without recording its own failure."""
    database = Database(settings)
    with database.locked():
        with database.writing() as session:
            last = runs.latest(session)
            number = last["id"] if last and last["status"] == "running" else runs.start(session, settings)
        result = RunResult(number, report_path(settings))
        _record_failure(database, settings, alerts.destinations(settings), result, MonitorError(message))


def _bring_up_to_date(
    database: Database, settings: Settings, workers: Workers, refresh_concepts: bool, result: RunResult
) -> None:
    with database.writing() as session:
        if session.state()["results_key"] is None:
            workers.warm_up()
        added = sum(counts.added for counts in ingest_sources(session, settings))
        session.update("runs", {"documents_added": added}, id=result.run_id)
        stale = why_stale(session, settings)
        quiet = alerts.queue_quiet_sources(session, settings)
    result.documents_added = added
    if stale or refresh_concepts:
        from monitor.results.records import Story
        from monitor.service.telling import tell
        from monitor.service.update import Update

        def on_publish(session: Session, stories: list[Story]) -> None:
            result.new_findings = tell(session, settings, stories)

        if settings.idle_concepts_note:
            log.warning("%s", settings.idle_concepts_note)
        update = Update(database, settings, workers, result.run_id, refresh_concepts, on_publish, warm_up, result.notes)
        try:
            update.perform()
        finally:
            result.models_trained = update.models_trained
        counts = result.models_trained, len(result.new_findings)
        log.info("%d models trained; %d new finding(s), apart from trends and open periods.", *counts)
    else:
        result.notes.append("Nothing new.")
        log.info("Nothing new: the results are up to date.")
    for note in quiet:
        log.warning("%s", note)
        result.notes.append(note)
    if not report_is_current(database, settings):
        save_report(database, settings, result.report)


def _as_monitor_error(error: BaseException) -> BaseException:
    if isinstance(error, OSError):
        fix = "Free some space" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "Check the path and its permissions"
        return MonitorError(f"A file could not be read or written: {error}. {fix}, and run again.")
    return error


def _record_failure(
    database: Database, settings: Settings, senders: list[Any], result: RunResult, error: BaseException
) -> None:
    failed = isinstance(error, Exception)
    message = redact(str(error) if isinstance(error, MonitorError) else f"{type(error).__name__}: {error}")
    try:
        with database.writing() as session:
            _finish(session, result, *(("failed", message) if failed else ("interrupted", "Stopped by a signal.")))
            if failed:
                alerts.queue_failure(session, settings, message)
        if failed:
            alerts.send_queued(database, settings, senders)
    except DatabaseError:
        _alert_directly(settings, senders, message)


def _finish(session: Session, result: RunResult, status: str, message: str) -> None:
    runs.finish(session, result.run_id, status, message, models_trained=result.models_trained)


def _alert_directly(settings: Settings, senders: list[Any], message: str) -> None:
    """Without a database there is no queue."""
    for number in sorted(alerts.asking_for(settings, Occasion.FAILURE)):
        alerts.send(senders[number - 1], alerts.title_of(settings, "the run failed"), message)
