"""One whole run: ingest, models, results, report and alerts."""

import errno
import logging
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from monitor.errors import AlreadyRunning, DatabaseError, LostLock, MonitorError
from monitor.redact import redact
from monitor.report.files import cache_vega, report_is_current, report_path, save_report, warm_up
from monitor.results import documents, runs
from monitor.results.database import Database, Session
from monitor.results.owner import claim
from monitor.service import alerts
from monitor.service.freshness import why_stale
from monitor.service.losses import leave_mark, loss_of_documents, was_told
from monitor.service.outage import Outage, telling_of_bad_settings
from monitor.service.sending import Recipient, mistyped_mailboxes, recipients_of, send_queued
from monitor.service.stuck import tell_if_stuck
from monitor.settings.default_encoder import misfit_note
from monitor.settings.loading import DEFAULT_PATH, Config, load_settings
from monitor.settings.schema import Settings
from monitor.sources.failing import Failure, raise_for
from monitor.sources.ingest import Ingestion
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
    with telling_of_bad_settings(config):
        settings = load_settings(config)
        Lexicon.of(settings)  # these raise for bad settings, before the database is touched
        recipients, path = recipients_of(settings), report_path(settings)
        workers = Workers(Workspace.of(settings), jobs, dask)
    result = RunResult(0, path)
    try:
        with telling_of_bad_settings(settings):
            database = Database(settings)
        with database.locked():
            claim(database, settings)
            failures = _recorded_run(database, settings, recipients, workers, refresh_concepts, result)
    except AlreadyRunning:
        tell_if_stuck(settings)
        raise
    except DatabaseError as error:
        if result.run_id or isinstance(error, LostLock):  # after a restart, the database can be told of it
            record_lost_run(settings, str(error), result.run_id)
        else:
            Outage(settings).tell(str(error))
        raise
    raise_for(failures)
    return result


def record_lost_run(settings: Settings, message: str, run_id: int | None = None) -> None:
    """For a run that died, lost its lock or never began, and so could not record its own failure."""
    recipients = recipients_of(settings)
    try:
        database = Database(settings)
        with database.locked():
            with database.writing() as session:
                last = runs.latest(session)
                if run_id and last and last["id"] > run_id:
                    return  # a later run has done its work
                is_open = last and last["status"] == "running"
                number = last["id"] if last and is_open else runs.start(session, settings)
            result = RunResult(number, report_path(settings))
            told = Outage(settings).told()
            _record_failure(database, settings, recipients, result, MonitorError(message), told)
    except AlreadyRunning:
        pass
    except DatabaseError:
        Outage(settings).tell(message)


def _recorded_run(
    database: Database,
    settings: Settings,
    recipients: list[Recipient],
    workers: Workers,
    refresh_concepts: bool,
    result: RunResult,
) -> list[Failure]:
    """Returns the failures of sources, which keep nothing else from being published."""
    with database.writing() as session:
        loss = loss_of_documents(session, settings)
        if loss and was_told(session, loss):
            loss = None
        if loss:
            alerts.queue_problem(session, settings, loss)
            log.warning("%s", loss.sentence)
            result.notes.append(loss.sentence)
        result.run_id = runs.start(session, settings)
    try:
        with workers:
            failures = _ingest(database, settings, workers, result)
            _bring_up_to_date(database, settings, workers, refresh_concepts, result)
    except DatabaseError:
        raise  # the lock may have gone with the connection, so it is taken anew to record this
    except BaseException as error:
        failure = _as_monitor_error(error)
        _record_failure(database, settings, recipients, result, failure)
        if failure is error:
            raise
        raise failure from error
    with database.writing() as session:
        message = " ".join([*(each.message for each in failures), *result.notes])
        _finish(session, result, "failed" if failures else "ok", message or "Results updated.")
        session.set_state(last_complete_run=result.run_id)
    Outage(settings).end()
    if not loss:  # the old mark keeps it in `status`, until the right database is back or another run gets through
        with database.reading() as session:
            leave_mark(session, settings)
    send_queued(database, settings, recipients)
    return failures


def _ingest(database: Database, settings: Settings, workers: Workers, result: RunResult) -> list[Failure]:
    with database.reading() as session:
        if session.state()["results_key"] is None:
            workers.warm_up(cache_vega)
    ingestion = Ingestion(database, settings)
    ingestion.perform()
    result.documents_added = sum(counts.added for counts in ingestion.counts.values())
    with database.writing() as session:
        session.update("runs", {"documents_added": result.documents_added}, id=result.run_id)
        for failure in ingestion.failures:
            alerts.queue_source_failure(session, settings, failure)
    return ingestion.failures


def _bring_up_to_date(
    database: Database, settings: Settings, workers: Workers, refresh_concepts: bool, result: RunResult
) -> None:
    with database.writing() as session:
        if not (settings.vectors or documents.any_count(session)):
            return  # every source failed
        stale = why_stale(session, settings)
        problems = alerts.queue_problems(session, settings)
        for mistake in mistyped_mailboxes(settings):
            alerts.queue_problem(session, settings, mistake)
            problems.append(mistake.sentence)
    if stale or refresh_concepts:
        from monitor.results.records import Story
        from monitor.service.telling import tell
        from monitor.service.update import Update

        def on_publish(session: Session, stories: list[Story]) -> None:
            result.new_findings = tell(session, settings, stories)

        if settings.idle_concepts_note:
            log.warning("%s", settings.idle_concepts_note)
        if settings.contextual and (misfit := misfit_note(settings.contextual.model, settings.language)):
            log.warning("%s", misfit)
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
    for note in problems:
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
    database: Database,
    settings: Settings,
    recipients: list[Recipient],
    result: RunResult,
    error: BaseException,
    already_told: Collection[str] = (),
) -> None:
    failed = isinstance(error, Exception)
    message = redact(str(error) if isinstance(error, MonitorError) else f"{type(error).__name__}: {error}")
    try:
        with database.writing() as session:
            _finish(session, result, *(("failed", message) if failed else ("interrupted", "Stopped by a signal.")))
            if failed:
                alerts.queue_failure(session, settings, message, already_told)
        Outage(settings).forget_failure()
        if failed:
            send_queued(database, settings, recipients)
    except DatabaseError:
        Outage(settings).tell(message)


def _finish(session: Session, result: RunResult, status: str, message: str) -> None:
    runs.finish(session, result.run_id, status, message, models_trained=result.models_trained)
