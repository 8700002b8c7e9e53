"""Stores one source's documents, and accounts for every row."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from monitor.results import documents
from monitor.results.database import Session, StoredRow
from monitor.settings.periods import TooCoarse
from monitor.settings.schema import Source
from monitor.sources.day_order import OrderWatch
from monitor.sources.documents import A_COPY, Document, Item, Rejection
from monitor.sources.fallback import ColumnWatch
from monitor.sources.files import suffix_of
from monitor.sources.formats import FORMATS, TABLES
from monitor.sources.identity import (
    as_first_dated,
    as_spelled_before,
    as_stored,
    has_other_words,
    identified,
    is_another_text,
    is_cut_down,
    keys_of,
)
from monitor.sources.left_behind import mark_those_gone
from monitor.sources.new_ids import with_former_ids
from monitor.sources.opening import Input
from monitor.sources.placement import Placement, origin, passes_filter, selector
from monitor.sources.rejections import RejectedRows, describe, most_telling, require_mostly_sound
from monitor.sources.renumbering import Renumbered
from monitor.sources.rereading import READING, Rereading
from monitor.sources.reused_ids import Displaced
from monitor.sources.rows import NO_TEXT
from monitor.sources.secrets import Secrets
from monitor.sources.spoilage import Spoilage
from monitor.sources.truncation import TruncationWatch
from monitor.tasks.hashing import digest, words_digest

log = logging.getLogger(__name__)

_BATCH_ROWS = 2000
_BATCH_CHARACTERS = 10_000_000
_MANY_WITHOUT_TEXT = 10  # rows; a quiet day's few posts may all be pictures
_NO_BEARING = {"quiet_after", "strip", "deadline", "rolling"}


@dataclass
class Counts:
    source: str
    added: int = 0
    updated: int = 0
    already_there: int = 0
    rejected: int = 0
    not_selected: int = 0
    pruned: int = 0


class Intake:
    def __init__(self, session: Session, source: Source, place: Placement, ingest: int, reread: bool) -> None:
        self._session, self._source, self._place, self._ingest = session, source, place, ingest
        self._selector = selector(source)
        self._settings = _reading(source, place)
        self._rereading = Rereading(session, source.name, self._selector, ingest)
        stored = session.select("files", source=source.name)
        self._stored = {row["location"]: row for row in stored}
        # Each DataFrame is a table of its own.
        columns_seen = [] if source.is_of_frames else [row["columns_seen"] for row in stored]
        self._columns = ColumnWatch(self._selector, columns_seen)
        self._day_orders = OrderWatch()
        self._renumbered = Renumbered(session, source.name, self._selector, ingest)
        self._truncation = TruncationWatch(session)
        self._takes_any_edit = reread or source.is_of_frames  # a person is there
        self._rejected = RejectedRows(session, source)
        self._displaced = Displaced(session, source.name, self._selector, self._columns.taken_under_any_settings)
        self.spoilage = Spoilage(stored, self._settings, selects_rows=bool(source.where))
        self.stamps = {} if reread else stamps_of(session, source, place)
        self.counts = Counts(source.name)
        self.changed = False
        self._examples: list[Rejection] = []
        self._cut_down = 0
        self._locations: set[str] = set()

    def take(self, inputs: list[Input]) -> None:
        files, self._locations = [], {each.location for each in inputs}
        # What was read under these settings had its tokens hidden, so the whole of the text is searched just once.
        is_first_reading = all(file["settings"] != self._settings for file in self._stored.values())
        self.changed = Secrets.of(self._source).clear_stored(self._session, self._source.name, is_first_reading)
        if is_first_reading and not self._source.is_of_frames:
            mark_those_gone(self._session, self._source, self._locations)
        unchanged = {each.location for each in inputs if each.stamp and self.stamps.get(each.location) == each.stamp}
        for each in inputs:
            if each.location in unchanged:
                files.append(self._stored[each.location])
                self.counts.already_there += files[-1]["accepted"]
            else:
                files.append(self._read(each))
        self._day_orders.check(files)
        if not self._takes_any_edit:
            self._truncation.check()
        for location in self._stored.keys() - self._locations:
            self._forget(location)
        read_from = origin(self._source)
        if any(file.get("origin") != read_from for file in files):
            self._session.update("files", {"origin": read_from}, source=self._source.name)
        if retired := self._rereading.retire():
            log.info(
                "%s documents of '%s' give way to a better reading of their files.", f"{retired:,}", self._source.name
            )
            self._replaced(retired)
        if renumbered := self._renumbered.forget(unchanged):
            log.info("%s documents of '%s' came back under other ids.", f"{renumbered:,}", self._source.name)
            self._replaced(renumbered)
        if kept := self._displaced.keep():
            note = "%s ids of '%s' now name other texts of other dates. The earlier documents stay until a --prune."
            log.warning(note, f"{kept:,}", self._source.name)
            self.counts.updated -= kept
            self.counts.added += kept
        if self._cut_down:
            note = "%d of the entries of '%s' came with most of their text gone. The stored text stays."
            log.warning(note, self._cut_down, self._source.name)
        usable = sum(file["accepted"] for file in files) + self.counts.not_selected
        require_mostly_sound(self._source, usable, sum(file["malformed"] for file in files), self._examples)
        for example in self._examples:
            log.warning("Rejected %s", describe(example))

    def _replaced(self, count: int) -> None:
        self.counts.added -= min(count, self.counts.added)
        self.counts.updated += count
        self.changed = True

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
            rejections = self._store(batch, note)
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

    def _store(self, batch: list[Item], note: Callable[..., None] | None) -> list[Rejection]:
        known = documents.find(self._session, self._source.name, [key for item in batch for key in keys_of(item)])
        batch = with_former_ids(self._session, self._source.name, batch, known, self._ingest)
        stored_keys, touched, rejections = set(known), {}, []
        texts: dict[str, str] = {}
        for item in batch:
            item = as_spelled_before(item, known)
            item = identified(item, known, self._ingest) if isinstance(item, Document) else item
            old = known.get(item.key or "")
            if note:
                note(item, is_new=not old)
            if isinstance(item, Document):
                if not (old or passes_filter(self._source, item.fields)):
                    self.counts.not_selected += 1
                    continue
                rolls = item.from_feed or self._source.rolling
                # After a change of the settings or a better reading, a difference is not the feed's doing.
                if old and rolls and old["selector"] == self._selector and not note:
                    item = self._without_loss(item, old, texts)
                    old = known.get(item.key)
                item = self._checked(item, old)
            if isinstance(item, Rejection):
                rejections.append(item)
                self._spare(item)
            elif old and old["seen"] == self._ingest:
                self.counts.already_there += 1
            else:
                if old and not note:
                    self._displaced.note(item, old)
                    if old["selector"] == self._selector:
                        self._truncation.note(item, old)
                known[item.key] = touched[item.key] = self._row(item, old)
                if not old and self._stored and not self._source.is_of_frames:
                    self._renumbered.note(item, touched[item.key])
                if not old or old["text_digest"] != item.text_digest:
                    texts[item.text_digest] = item.text
        documents.add_texts(self._session, texts)
        self._truncation.end_batch()
        self._renumbered.end_batch()
        self._session.insert("documents", (row for key, row in touched.items() if key not in stored_keys))
        documents.update(self._session, [row for key, row in touched.items() if key in stored_keys])
        if self._stored:
            self._displaced.forget_returned(row for row in touched.values() if row["text_digest"] in texts)
        former = [
            each.former_key for each in batch if isinstance(each, Document) and each.former_key and each.key in touched
        ]
        if replaced := list(documents.find(self._session, self._source.name, former)) if former else []:
            documents.delete(self._session, self._source.name, replaced)
            self._replaced(len(replaced))
        return rejections

    def _without_loss(self, entry: Document, old: StoredRow, unsaved: dict[str, str]) -> Document:
        """A feed cannot give an article again, nor the day on which it first stood there."""
        if entry.text_digest != old["text_digest"]:
            stored = unsaved.get(old["text_digest"]) or next(documents.texts(self._session, [old["text_digest"]]))
            if is_another_text(entry, old, stored):
                return entry.without_id()
            if is_cut_down(entry.text, stored):
                self._cut_down += 1
                return as_stored(entry, old, stored)
        return as_first_dated(entry, old)

    def _checked(self, document: Document, old: StoredRow | None) -> Item:
        def rejected(reason: str) -> Rejection:
            start = document.text[:120]
            return Rejection(document.file, document.line, reason, start, document.key, from_feed=document.from_feed)

        if old and self._clashes(document, old):
            return rejected(f"the id '{document.id}' already names a different text or date in {old['file']}")
        try:
            self._place.period_of(document.date)
        except TooCoarse as error:
            return rejected(str(error))
        return document

    def _clashes(self, document: Document, old: StoredRow) -> bool:
        """Where each export numbers its rows anew, a later one must not pass for an edit of one that is still there."""
        text_differs, date_differs = old["text_digest"] != document.text_digest, old["date"] != document.date
        if old["seen"] == self._ingest:
            return text_differs or date_differs
        is_elsewhere = old["file"] != document.file and old["file"] in self._locations
        if not (is_elsewhere and text_differs and date_differs and old["selector"] == self._selector):
            return False
        return has_other_words(document.text, next(documents.texts(self._session, [old["text_digest"]])))

    def _spare(self, rejection: Rejection) -> None:
        """A document whose row or file has gone bad is not gone, so pruning must not take it."""
        if rejection.key or rejection.line is None:
            which = {"key": rejection.key} if rejection.key else {"file": rejection.file}
            self._session.update("documents", {"spared": self._ingest}, source=self._source.name, **which)

    def _row(self, document: Document, old: StoredRow | None) -> StoredRow:
        content = {
            "id": document.id,
            "date": document.date,
            "text_digest": document.text_digest,
            "fields": json.dumps(document.fields, sort_keys=True),
        }
        if old and old["text_digest"] == document.text_digest:
            words = old["words_digest"]
        else:
            words = words_digest(document.text)
        row = content | {
            "source": self._source.name,
            "key": document.key,
            "file": document.file,
            "selector": self._selector,
            "seen": self._ingest,
            "from_feed": document.from_feed,
            "words_digest": words,
            "had_gone": None,
        }
        placed = self._place(row)
        if old is None:
            self.counts.added += 1
        elif content.items() <= old.items():
            self.counts.already_there += 1
        else:
            self.counts.updated += 1
        self.changed |= not (old and (content | placed).items() <= old.items())
        return row | placed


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
