"""Reads those of a source's files that have changed, and accounts for every row."""

import logging
from collections.abc import Iterable, Iterator
from functools import cached_property, partial

from monitor.results.database import Session, StoredRow
from monitor.settings.schema import Source
from monitor.sources.day_order import OrderWatch
from monitor.sources.documents import A_COPY, Document, Item, Rejection
from monitor.sources.fallback import ColumnWatch
from monitor.sources.files import suffix_of
from monitor.sources.formats import FORMATS, TABLES
from monitor.sources.left_behind import mark_those_gone
from monitor.sources.opening import Input
from monitor.sources.placement import Placement, origin, selector
from monitor.sources.rejections import RejectedRows, describe, most_telling, require_mostly_sound
from monitor.sources.rereading import READING, Rereading
from monitor.sources.rows import NO_TEXT
from monitor.sources.secrets import Secrets
from monitor.sources.spoilage import Spoilage
from monitor.sources.storing import Pass, Store
from monitor.tasks.hashing import digest

log = logging.getLogger(__name__)

_BATCH_ROWS = 2000
_BATCH_CHARACTERS = 10_000_000
_MANY_WITHOUT_TEXT = 10  # rows; a quiet day's few posts may all be pictures
_NO_BEARING = {"quiet_after", "strip", "deadline", "rolling"}


class Intake:
    def __init__(
        self, session: Session, source: Source, inputs: list[Input], place: Placement, ingest: int, reread: bool
    ) -> None:
        self._session, self._source, self._inputs = session, source, inputs
        self._settings = _reading(source, place)
        self._rereading = Rereading(session, source.name, selector(source), ingest)
        stored = session.select("files", source=source.name)
        self._stored = {row["location"]: row for row in stored}
        # Each DataFrame is a table of its own.
        columns_seen = [] if source.is_of_frames else [row["columns_seen"] for row in stored]
        self._columns = ColumnWatch(selector(source), columns_seen)
        self._day_orders = OrderWatch()
        self._rejected = RejectedRows(session, source)
        self.spoilage = Spoilage(stored, self._settings, selects_rows=bool(source.where))
        self._examples: list[Rejection] = []
        self._stamps = {} if reread else stamps_of(session, source, place)
        self._pass = Pass(
            ingest=ingest,
            is_first=not stored,
            locations={each.location for each in inputs},
            columns_read_before=self._columns.taken_under_any_settings,
            takes_any_edit=reread or source.is_of_frames,  # a person is there
        )
        self._store = Store(session, source, place, self._pass)
        self.counts = self._store.counts

    def take(self) -> bool:
        """Returns whether any document changed."""
        # What was read under these settings had its tokens hidden, so the whole of the text is searched just once.
        is_first_reading = all(file["settings"] != self._settings for file in self._stored.values())
        any_cleared = Secrets.of(self._source).clear_stored(self._session, self._source.name, is_first_reading)
        if is_first_reading and not self._source.is_of_frames:
            mark_those_gone(self._session, self._source, self._pass.locations)
        files = []
        for each in self._inputs:
            if each.stamp and self._stamps.get(each.location) == each.stamp:
                files.append(self._stored[each.location])
                self.counts.already_there += files[-1]["accepted"]
            else:
                files.append(self._read(each))
        self._day_orders.check(files)
        for location in self._stored.keys() - self._pass.locations:
            self._forget(location)
        read_from = origin(self._source)
        if any(file.get("origin") != read_from for file in files):
            self._session.update("files", {"origin": read_from}, source=self._source.name)
        if retired := self._rereading.retire():
            log.info(
                "%s documents of '%s' give way to a better reading of their files.", f"{retired:,}", self._source.name
            )
            self._store.count_as_replaced(retired)
        self._store.finish()
        usable = sum(file["accepted"] for file in files) + self.counts.not_selected
        require_mostly_sound(self._source, usable, sum(file["malformed"] for file in files), self._examples)
        for example in self._examples:
            log.warning("Rejected %s", describe(example))
        return any_cleared or self._store.changed

    def _forget(self, location: str) -> None:
        for table in ("files", "rejected"):
            self._session.delete(table, source=self._source.name, location=location)

    def _read(self, each: Input) -> StoredRow:
        if before := self._stored.get(each.location):
            self._forget(each.location)
        note = None
        if before and not before["settings"].startswith(READING):
            note = partial(self._rereading.note, is_unchanged=bool(each.stamp) and each.stamp == before["stamp"])
        file: StoredRow = {"source": self._source.name, "location": each.location, "stamp": each.stamp}
        file |= {"settings": self._settings, "accepted": 0, "malformed": 0, "without_text": 0, "borrowed_order": None}
        readable = unreadable = 0
        added_before = self.counts.added
        for batch in _batches(each.read()):
            self._columns.check(batch)
            self._day_orders.note(batch, file)
            unselected = self.counts.not_selected
            rejections = self._store.add(batch, note)
            self.counts.rejected += len(rejections)
            file["accepted"] += len(batch) - len(rejections) - (self.counts.not_selected - unselected)
            file["malformed"] += sum(rejection.is_malformed for rejection in rejections)
            readable += len(batch) - len(rejections)
            unreadable += sum(rejection.is_malformed and A_COPY not in rejection.reason for rejection in rejections)
            file["without_text"] += sum(rejection.reason == NO_TEXT for rejection in rejections)
            if any(rejection.damaged for rejection in rejections):
                file |= {"stamp": None, "damaged": True}
            self._examples = most_telling(self._examples + rejections)
            self._rejected.record(batch, rejections, each.location)
        has_lost_its_texts = not readable and file["without_text"] >= _MANY_WITHOUT_TEXT
        if (unreadable > readable or has_lost_its_texts) and self._should_be_readable(each, before):
            file["damaged"] = True
        self.spoilage.note(file, added=self.counts.added - added_before)
        self._session.insert("files", [file | {"columns_seen": self._columns.record}])
        return file

    def _should_be_readable(self, delivery: Input, before: StoredRow | None) -> bool:
        """What lay among the files from the start has been seen by a person. A later one may be a changed export."""
        is_later = not before or before["damaged"] or before["stamp"] != delivery.stamp
        return is_later and _kind_of(delivery.location) in self._kinds_read

    @cached_property
    def _kinds_read(self) -> set[str]:
        return {_kind_of(location) for location, file in self._stored.items() if file["accepted"]}


def _kind_of(location: str) -> str:
    """An export that goes from CSV to a workbook is still the export."""
    return "table" if FORMATS.get(suffix := suffix_of(location)) in TABLES else suffix


def stamps_of(session: Session, source: Source, place: Placement) -> dict[str, str | None]:
    """What each location's stamp was when it was last read under the same settings."""
    stored = session.select("files", source=source.name, settings=_reading(source, place))
    return {row["location"]: row["stamp"] for row in stored}


def _reading(source: Source, place: Placement) -> str:
    settings = source.model_dump(mode="json", exclude=_NO_BEARING)
    # Earlier versions left tokens in stored texts, so their reading of such a source counts as another.
    marks = ["tokens hidden"] if Secrets.of(source).tokens else []
    return READING + digest(settings, place.key, *marks)


def _batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    characters = 0
    for item in items:
        batch.append(item)
        characters += len(item.text) if isinstance(item, Document) else 0
        if len(batch) == _BATCH_ROWS or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
