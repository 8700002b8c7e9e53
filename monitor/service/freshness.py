"""Whether a run has anything to do. It imports nothing heavy, because the usual answer is no."""

import json
from datetime import date

from monitor import clock
from monitor.results.database import Session
from monitor.settings.schema import Settings
from monitor.sources.files import locate
from monitor.tasks.hashing import digest
from monitor.tasks.revisions import revisions_stamp
from monitor.tasks.workspace import Workspace
from monitor.versions import library_versions

_NO_BEARING = {"database", "workspace", "report", "passages", "schedule", "alerts", "sources"}


def results_key(settings: Settings, documents_revision: int) -> str:
    version = library_versions()["corpus-monitor"], revisions_stamp()
    files = [file for path in settings.side_files for file in locate(path, settings.folder, "Correct the path")]
    stamps = [(file.name, file.stamp or file.size) for file in files]
    patterns = {source.name: source.strip for source in settings.sources if source.strip}
    return digest(version, documents_revision, settings.model_dump(mode="json", exclude=_NO_BEARING), patterns, stamps)


def inputs_changed(session: Session, settings: Settings) -> bool:
    """Since the results were made: the documents, the settings or the version."""
    state = session.state()
    return bool(state["results_key"] != results_key(settings, state["revision"]))


def why_stale(session: Session, settings: Settings) -> str | None:
    state, calendar = session.state(), settings.calendar
    if state["results_key"] is None:
        return "there are no results yet"
    if inputs_changed(session, settings):
        return "the documents or settings changed"
    for row in session.select("periods", provisional=True):
        period = calendar.containing(date.fromisoformat(row["period_start"]))
        if period and not period.is_provisional(clock.now(), settings.close_after, calendar.zone):
            return f"{period.label} has closed"
    if Workspace.of(settings).listing() != json.loads(state["manifest"]):
        return "the workspace changed"
    return None
