"""Stores a source's documents: as new ones, as edits, or not at all."""

import json
import logging
from collections.abc import Callable
from dataclasses import dataclass

from monitor.results import documents
from monitor.results.database import Session, StoredRow
from monitor.settings.periods import TooCoarse
from monitor.settings.schema import Source
from monitor.sources.documents import Document, Item, Rejection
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
from monitor.sources.new_ids import with_former_ids
from monitor.sources.placement import Placement, passes_filter, selector
from monitor.sources.reused_ids import Displaced
from monitor.sources.truncation import TruncationWatch
from monitor.tasks.hashing import words_digest

log = logging.getLogger(__name__)


@dataclass
class Counts:
    source: str
    added: int = 0
    updated: int = 0
    already_there: int = 0
    rejected: int = 0
    not_selected: int = 0
    pruned: int = 0


@dataclass(frozen=True)
class Pass:
    """What one ingest knows of a source before it reads a row."""

    ingest: int
    is_first: bool  # no delivery is on record
    locations: set[str]  # of its deliveries now
    columns_read_before: set[str]
    takes_any_edit: bool


class Store:
    def __init__(self, session: Session, source: Source, place: Placement, this_pass: Pass) -> None:
        self._session, self._source, self._place, self._pass = session, source, place, this_pass
        self._selector, self._ingest = selector(source), this_pass.ingest
        self._displaced = Displaced(session, source.name, self._selector, this_pass.columns_read_before)
        self._truncation = TruncationWatch(session)
        self._cut_down = 0
        self.counts = Counts(source.name)
        self.changed = False

    def add(self, batch: list[Item], note: Callable[..., None] | None) -> list[Rejection]:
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
                    if old["selector"] == self._selector and not self._pass.takes_any_edit:
                        self._truncation.note(item, old)
                known[item.key] = touched[item.key] = self._row(item, old)
                if not old or old["text_digest"] != item.text_digest:
                    texts[item.text_digest] = item.text
        documents.add_texts(self._session, texts)
        self._truncation.end_batch()
        self._session.insert("documents", (row for key, row in touched.items() if key not in stored_keys))
        documents.update(self._session, [row for key, row in touched.items() if key in stored_keys])
        if not self._pass.is_first:
            self._displaced.forget_returned(row for row in touched.values() if row["text_digest"] in texts)
        former = [
            each.former_key for each in batch if isinstance(each, Document) and each.former_key and each.key in touched
        ]
        if replaced := list(documents.find(self._session, self._source.name, former)) if former else []:
            documents.delete(self._session, self._source.name, replaced)
            self.count_as_replaced(len(replaced))
        return rejections

    def finish(self) -> None:
        """Call it once every row is read."""
        self._truncation.check()
        if kept := self._displaced.keep():
            note = "%s ids of '%s' now name other texts of other dates. The earlier documents stay until a --prune."
            log.warning(note, f"{kept:,}", self._source.name)
            self.counts.updated -= kept
            self.counts.added += kept
        if self._cut_down:
            note = "%d of the entries of '%s' came with most of their text gone. The stored text stays."
            log.warning(note, self._cut_down, self._source.name)

    def count_as_replaced(self, count: int) -> None:
        self.counts.added -= min(count, self.counts.added)
        self.counts.updated += count
        self.changed = True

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
        is_elsewhere = old["file"] != document.file and old["file"] in self._pass.locations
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
