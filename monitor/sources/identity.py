"""Tells an edited entry of a feed from a new one under the same name, and keeps an edit from losing what is stored."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime

from monitor.results.database import StoredRow
from monitor.sources.documents import Document, Item
from monitor.sources.rows import Naming

MUCH_TEXT = 100  # characters
_NO_DATE = "1970-01-01"  # as earlier versions stored it
_WHOLE_NUMBER = re.compile(r"(0|[1-9]\d*)(\.0)?")


def keys_of(item: Item) -> list[str]:
    """Those under which it may be stored."""
    keys = list(filter(None, [item.key, _other_spelling(item)]))
    if isinstance(item, Document) and item.naming is not Naming.ID:
        keys += [item.without_id().key, _in_utc(item).without_id().key]
    return keys


def as_spelled_before(item: Item, known: Mapping[str, StoredRow]) -> Item:
    other = _other_spelling(item)
    return replace(item, key=other) if other and other in known and item.key not in known else item


def _other_spelling(item: Item) -> str | None:
    """pandas writes the id 4 as 4.0 once its column has an empty cell."""
    if item.from_feed or not (number := _WHOLE_NUMBER.fullmatch(item.key or "")):
        return None
    return number[1] if number[2] else f"{number[1]}.0"


def identified(document: Document, known: Mapping[str, StoredRow], ingest: int) -> Document:
    """The first entry under a name keeps it as its id. Another is its date and text, as a row without an id is."""
    if document.naming in (Naming.ID, Naming.ROLLING):
        return document
    nameless, old = document.without_id(), known.get(document.key)
    for stored in (nameless, _in_utc(document).without_id()):
        if stored.key in known:
            return replace(document, key=stored.key, id=stored.id)
    return document if old is None or _is_same(document, old, ingest) else nameless


def _is_same(document: Document, old: StoredRow, ingest: int) -> bool:
    same_text = old["text_digest"] == document.text_digest
    same_date = old["date"] in (document.date, _in_utc(document).date)
    if document.naming is Naming.SHARED or (document.naming is Naming.LINK and old["seen"] == ingest):
        return same_text and same_date
    fields = json.loads(old["fields"])
    if document.naming is Naming.LINK:
        return same_text or (same_date and fields.get("title") == document.fields.get("title"))
    # A guid is believed unless all else differs too, as when a site's counter starts again.
    named = [name for name in ("title", "link") if name in fields and name in document.fields]
    return same_text or same_date or not named or any(fields[name] == document.fields[name] for name in named)


def _in_utc(document: Document) -> Document:
    """As earlier versions dated an entry whose zone they did not know."""
    if len(document.date) < len(_NO_DATE):
        return document
    return replace(document, date=datetime.fromisoformat(document.date).replace(tzinfo=UTC).isoformat())


def is_another_text(entry: Document, old: StoredRow, stored: str) -> bool:
    """Whether it is the next article under one id, as of a daily bulletin, and no edit."""
    is_same_date = entry.date == old["date"]
    if entry.naming is Naming.ROLLING:
        may_be_another = not (is_same_date and is_cut_down(entry.text, stored))
    else:
        may_be_another = entry.naming is Naming.GUID and not is_same_date and len(stored) >= MUCH_TEXT
    return may_be_another and has_other_words(entry.text, stored)


def has_other_words(text: str, stored: str) -> bool:
    before, after = (set(re.findall(r"\w+", each.lower())) for each in (stored, text))
    return len(before & after) < min(len(before), len(after)) / 2


def is_cut_down(text: str, stored: str) -> bool:
    """Whether most of an article has gone, as behind a paywall, or all but its opening."""
    is_under_half = len(text) < len(stored) / 2
    return is_under_half and (len(stored) - len(text) >= MUCH_TEXT or stored.startswith(text))


def as_stored(entry: Document, old: StoredRow, text: str) -> Document:
    return replace(entry, date=old["date"], text=text, text_digest=old["text_digest"], fields=json.loads(old["fields"]))


def as_first_dated(entry: Document, old: StoredRow) -> Document:
    """The time of its last edit does not say when it was written."""
    return (
        replace(entry, date=old["date"]) if entry.is_dated_by_edit and not old["date"].startswith(_NO_DATE) else entry
    )
