"""Reads the sources into the database, all or nothing."""

import logging
from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from monitor import clock
from monitor.errors import InputError
from monitor.results import documents
from monitor.results.database import Database, Session
from monitor.settings.loading import DEFAULT_PATH, Config, load_settings
from monitor.settings.schema import Settings, Source
from monitor.sources.documents import Document, Rejection
from monitor.sources.opening import frame_input, open_inputs
from monitor.sources.placement import Placement, passes_filter
from monitor.sources.storing import Counts, Intake, describe, most_telling, require_mostly_sound

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

_UNCOUNTED = {
    "not_selected": "are no longer selected by the settings",
    "outside_periods": "fall outside the period boundaries",
    "date_too_coarse": "have dates too coarse for the period",
}


def ingest(
    config: Config = DEFAULT_PATH,
    *,
    prune: bool = False,
    dry_run: bool = False,
    frame: "pd.DataFrame | None" = None,
    source: str | None = None,
) -> "pd.DataFrame":
    """Store new and changed documents, and return the counts for each source.

    With `frame`, read only that DataFrame, into the source that has a `name` and no `path`.
    """
    import pandas as pd

    settings = load_settings(config)
    if settings.vectors:
        log.info("This project reads `vectors`, so it has no documents to store.")
    frames = {} if frame is None else {_frame_source(settings, source): frame}
    database = Database(settings)
    with database.locked(), database.writing() as session:
        counts = ingest_sources(session, settings, prune, frames)
        if dry_run:
            session.connection.rollback()
            log.info("This was a dry run: nothing was stored or deleted.")
        elif any(each.pruned for each in counts):
            log.info("Run `monitor run` to take the pruned documents out of the models and the report.")
    return pd.DataFrame(map(asdict, counts))


def ingest_sources(
    session: Session, settings: Settings, prune: bool = False, frames: "dict[str, pd.DataFrame] | None" = None
) -> list[Counts]:
    state, place = session.state(), Placement(settings)
    number, changed, counts = state["ingests"] + 1, False, {}
    if place.key != state["placement"]:
        documents.place_again(session, place)
        changed = True
    for source in settings.sources:
        intake = Intake(session, source, place, number, reread=prune)
        if frames and source.name in frames:
            intake.take([frame_input(frames[source.name], source)])
        elif not frames and (source.path or source.query):
            with open_inputs(source, settings.folder, intake.stamps) as inputs:
                intake.take(inputs)
        else:
            continue
        counts[source.name] = intake.counts
        changed |= intake.changed
        if intake.counts.added:
            _note_delivery(session, source.name)
    if (changed or prune) and not settings.vectors:
        _require_documents(session, list(counts.values()))
    if prune:
        unread = {source.name for source in settings.sources} - counts.keys()
        for name in sorted(documents.count_by(session, "source").keys() - unread):
            if pruned := documents.prune(session, name, number):
                counts.setdefault(name, Counts(name)).pruned = pruned
                changed = True
                if name not in {source.name for source in settings.sources}:
                    session.delete("files", source=name)
                    session.delete("rejected", source=name)
    if any(each.updated or each.pruned for each in counts.values()):
        documents.forget_unused_texts(session)
    session.set_state(ingests=number, placement=place.key, revision=state["revision"] + changed)
    for each in counts.values():
        log.info("%s", _summary(each, len(settings.sources) > 1))
    return list(counts.values())


def selected_documents(source: Source, folder: Path, announce: bool = True) -> Iterator[Document]:
    """A source's documents, straight from its files."""
    examples: list[Rejection] = []
    usable = rejected = malformed = 0
    with open_inputs(source, folder, {}) as inputs:
        for item in (item for each in inputs for item in each.read()):
            if isinstance(item, Rejection):
                examples = most_telling([*examples, item])
                rejected += 1
                malformed += item.is_malformed
            else:
                usable += 1
                if passes_filter(source, item.fields):
                    yield item
    require_mostly_sound(source, usable, malformed, examples)
    if not usable:
        raise InputError(f"Source '{source.name}' has no documents.")
    if announce:
        log.info("%s: %s documents, %s rejected.", source.name, f"{usable:,}", f"{rejected:,}")
        for example in examples:
            log.warning("Rejected %s", describe(example))


def _require_documents(session: Session, counts: list[Counts]) -> None:
    statuses = documents.count_by(session, "status")
    left_out = [f"{statuses[key]:,} stored documents {why}" for key, why in _UNCOUNTED.items() if key in statuses]
    if unselected := sum(each.not_selected for each in counts):
        left_out.append(f"{unselected:,} rows do not match `where`")
    if "counted" not in statuses:
        cause = "; ".join(left_out) or "the sources are empty"
        raise InputError(f"There are no documents to count: {cause}. Check [[sources]] and `period`.")
    if left_out:
        log.warning("Not counted: %s.", "; ".join(left_out))


def _note_delivery(session: Session, source: str) -> None:
    row = {"source": source, "last_delivery": clock.stamp(), "deliveries": 1, "longest_gap": 0.0}
    for old in session.select("sources", source=source):
        gap = (clock.now() - datetime.fromisoformat(old["last_delivery"])).total_seconds()
        row |= {"deliveries": old["deliveries"] + 1, "longest_gap": max(gap, old["longest_gap"])}
    session.delete("sources", source=source)
    session.insert("sources", [row])


def _summary(counts: Counts, named: bool) -> str:
    return (
        f"Documents{f' of {counts.source}' if named else ''}: {counts.added:,} added, {counts.updated:,} updated, "
        f"{counts.already_there:,} already there, {counts.rejected:,} rejected"
        + (" (listed in the rejected_rows view)" if counts.rejected else "")
        + (f", {counts.pruned:,} pruned." if counts.pruned else ".")
    )


def _frame_source(settings: Settings, name: str | None) -> str:
    names = [each.name for each in settings.sources if not (each.path or each.query) and name in (None, each.name)]
    if len(names) != 1:
        raise InputError(
            'A DataFrame needs a [[sources]] entry with a name and no path, such as name = "notebook". '
            "If there are several, pass `source`."
        )
    return names[0]
