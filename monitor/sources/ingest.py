"""Reads the sources into the database. Each is stored whole or not at all, whatever becomes of the others."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from monitor import clock
from monitor.errors import InputError
from monitor.results import documents
from monitor.results.database import Database, Session, StoredRow
from monitor.results.owner import claim
from monitor.settings.loading import DEFAULT_PATH, Config, load_settings
from monitor.settings.schema import Settings, Source
from monitor.sources import deliveries, failing
from monitor.sources.documents import Document, Rejection
from monitor.sources.identity import identified, keys_of
from monitor.sources.intake import Intake, stamps_of
from monitor.sources.opening import QUERY, WEB, Input, frame_input, open_inputs
from monitor.sources.placement import Placement, passes_filter
from monitor.sources.rejections import describe, most_telling, require_mostly_sound
from monitor.sources.renaming import follow_renamed_sources
from monitor.sources.storing import Counts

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
    take_over: bool = False,
) -> "pd.DataFrame":
    """Store new and changed documents, and return the counts for each source.

    With `frame`, read only that DataFrame, into the source that has a `name` and no `path`.
    `take_over` makes the corpus this project's, where another settings file has had its name.
    """
    import pandas as pd

    settings = load_settings(config)
    if settings.vectors:
        log.info("This project reads `vectors`, so it has no documents to store.")
    frames = {} if frame is None else {_frame_source(settings, source): frame}
    database = Database(settings)
    with database.locked():
        claim(database, settings, take_over, record=not dry_run)
        ingestion = Ingestion(database, settings, prune, frames)
        if dry_run:
            ingestion.rehearse()
            log.info("This was a dry run: nothing was stored or deleted.")
        else:
            ingestion.perform()
            if any(each.pruned for each in ingestion.counts.values()):
                log.info("Run `monitor run` to take the pruned documents out of the models and the report.")
    failing.raise_for(ingestion.failures)
    return pd.DataFrame(map(asdict, ingestion.counts.values()))


class Ingestion:
    """One pass over the sources. Call it with the lock held."""

    def __init__(
        self,
        database: Database,
        settings: Settings,
        prune: bool = False,
        frames: "dict[str, pd.DataFrame] | None" = None,
    ) -> None:
        self._database, self._settings, self._prune, self._frames = database, settings, prune, frames or {}
        self._place = Placement(settings)
        self.counts: dict[str, Counts] = {}
        self.failures: list[failing.Failure] = []
        with database.reading() as session:
            self._before = session.state()
        self._number = self._before["ingests"] + 1

    def perform(self) -> None:
        self._begin()
        for source in self._sources():
            with ExitStack() as downloads:
                self._store(source, self._fetch(source, downloads))
        self._finish()

    def rehearse(self) -> None:
        """One transaction holds it all, so everything is fetched first."""
        with ExitStack() as downloads:
            fetched = [(source, self._fetch(source, downloads)) for source in self._sources()]
            with self._database.trying():
                self._begin()
                for source, inputs in fetched:
                    self._store(source, inputs)
                self._finish()

    def _sources(self) -> list[Source]:
        if self._frames:
            return [source for source in self._settings.sources if source.name in self._frames]
        return [source for source in self._settings.sources if not source.is_of_frames]

    def _begin(self) -> None:
        with self._database.writing() as session:
            is_placed = self._before["placement"] == self._place.key
            session.set_state(ingests=self._number, placement=self._place.key if is_placed else None)
            if not is_placed and follow_renamed_sources(session, self._settings):
                _note_change(session)

    def _fetch(self, source: Source, downloads: ExitStack) -> list[Input] | InputError:
        if source.name in self._frames:
            return [frame_input(self._frames[source.name], source)]
        try:
            with self._database.reading() as session:
                stamps = {} if self._prune else stamps_of(session, source, self._place)
                failed = session.select("failing", source=source.name)
            failing.wait_as_asked(source, failed)
            is_new = partial(self._is_any_new, source)
            with failing.alone():
                return downloads.enter_context(open_inputs(source, self._settings.folder, stamps, is_new))
        except InputError as error:
            return error
        except OSError as error:
            return InputError(f"It cannot be read ({error}). Check the path and its permissions.")

    def _is_any_new(self, source: Source, entries: list[Document]) -> bool:
        with self._database.reading() as session:
            known = documents.find(session, source.name, [key for each in entries for key in keys_of(each)])
        return any(identified(each, known, self._number).key not in known for each in entries)

    def _store(self, source: Source, inputs: list[Input] | InputError) -> None:
        try:
            if isinstance(inputs, InputError):
                raise inputs
            with self._database.writing() as session:
                intake = Intake(session, source, inputs, self._place, self._number, reread=self._prune)
                with failing.alone():
                    has_changed = intake.take()
                deliveries.record(session, intake)
                if intake.counts.updated:
                    documents.forget_unused_texts(session)
                if has_changed:
                    _note_change(session)
                session.delete("failing", source=source.name)
            self.counts[source.name] = intake.counts
        except InputError as error:
            if source.name in self._frames:  # the caller is there to hear of it
                raise
            with self._database.writing() as session:
                self.failures.append(failing.record(session, source, error, self._number))

    def _finish(self) -> None:
        with self._database.writing() as session:
            if self._before["placement"] != self._place.key:
                self._place_again(session)
            if not (self._settings.vectors or self.failures):
                has_changed = session.state()["revision"] != self._before["revision"]
                if has_changed or self._prune or not documents.any_count(session):
                    _require_documents(session, self._settings, list(self.counts.values()))
                    _warn_of_future_dates(session)
            if self._prune and not self.failures:
                self._prune_unseen(session)
        for each in self.counts.values():
            log.info("%s", _summary(each, len(self._settings.sources) > 1))

    def _place_again(self, session: Session) -> None:
        unread = {each.name for each in self._settings.sources if not each.is_of_frames} - self.counts.keys()

        def place(row: StoredRow) -> StoredRow:
            return self._place.as_it_was(row) if row["source"] in unread else self._place(row)

        if documents.place_again(session, place):
            _note_change(session)
        if not unread:
            session.set_state(placement=self._place.key)

    def _prune_unseen(self, session: Session) -> None:
        names = {source.name for source in self._settings.sources}
        spared = {source.name for source in self._settings.sources if source.rolling or source.name not in self.counts}
        for name in sorted(documents.count_by(session, "source").keys() - spared):
            if name in names and self._is_an_empty_answer(session, name):
                log.warning("Source '%s' gave no rows, so none of it is pruned. To delete it all, remove it.", name)
            elif pruned := documents.prune(session, name, self._number):
                self.counts.setdefault(name, Counts(name)).pruned = pruned
                documents.forget_unused_texts(session)
                _note_change(session)
                if name not in names:
                    session.delete("files", source=name)
                    session.delete("rejected", source=name)

    def _is_an_empty_answer(self, session: Session, source: str) -> bool:
        """A server in trouble may answer with nothing, and call that a success."""
        is_empty = any(session.count("files", source=source, location=each, accepted=0) for each in (WEB, QUERY))
        has_dropped_all = is_empty and not self.counts[source].not_selected
        return has_dropped_all and session.count("documents", source=source, from_feed=False) > 0


def _note_change(session: Session) -> None:
    session.set_state(revision=session.state()["revision"] + 1)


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


def _require_documents(session: Session, settings: Settings, counts: list[Counts]) -> None:
    statuses = documents.count_by(session, "status")
    left_out = [f"{statuses[key]:,} stored documents {why}" for key, why in _UNCOUNTED.items() if key in statuses]
    if gone := sorted(documents.count_by(session, "source").keys() - {each.name for each in settings.sources}):
        left_out.append(f"no source is named '{gone[0]}' any more, and its documents count again when one is")
    if unselected := sum(each.not_selected for each in counts):
        left_out.append(f"{unselected:,} rows do not match `where`")
    if "counted" not in statuses:
        cause = "; ".join(left_out) or "the sources are empty"
        raise InputError(f"There are no documents to count: {cause}. Check [[sources]] and `period`.")
    if left_out:
        log.warning("Not counted: %s.", "; ".join(left_out))


def _warn_of_future_dates(session: Session) -> None:
    tomorrow = clock.now().date() + timedelta(days=1)  # it is that day already in some zones
    if ahead := documents.in_periods_after(session, tomorrow.isoformat()):
        log.warning(
            "%s document(s) count in periods that have not begun, such as '%s' of source '%s', dated %s. "
            "If that is a mistake, correct the date or `date_format`.",
            f"{len(ahead):,}",
            ahead[0].document_id,
            ahead[0].source,
            ahead[0].date[:10],
        )


def _summary(counts: Counts, named: bool) -> str:
    return (
        f"Documents{f' of {counts.source}' if named else ''}: {counts.added:,} added, {counts.updated:,} updated, "
        f"{counts.already_there:,} already there, {counts.rejected:,} rejected"
        + (" (listed in the rejected_rows view)" if counts.rejected else "")
        + (f", {counts.pruned:,} pruned." if counts.pruned else ".")
    )


def _frame_source(settings: Settings, name: str | None) -> str:
    names = [each.name for each in settings.sources if each.is_of_frames and name in (None, each.name)]
    if len(names) != 1:
        raise InputError(
            'A DataFrame needs a [[sources]] entry with a name and no path, such as name = "notebook". '
            "If there are several, pass `source`."
        )
    return names[0]
