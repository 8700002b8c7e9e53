"""Tells an edited entry of a feed from a new one under the same name, and keeps an edit from losing what is stored."""

import json
from collections.abc import Mapping
from dataclasses import replace

from monitor.results.database import StoredRow
from monitor.sources.documents import Document, Item
from monitor.sources.rows import Naming

_MUCH_LOST = 100  # characters


def keys_of(item: Item) -> list[str]:
    """Those under which it may be stored."""
    if isinstance(item, Document) and item.naming is not Naming.ID:
        return [item.key, item.without_id().key]
    return [item.key] if item.key else []


def identified(document: Document, known: Mapping[str, StoredRow], ingest: int) -> Document:
    """The first entry under a name keeps it as its id. Another is its date and text, as a row without an id is."""
    if document.naming is Naming.ID:
        return document
    nameless, old = document.without_id(), known.get(document.key)
    if nameless.key in known:
        return nameless
    return document if old is None or _is_same(document, old, ingest) else nameless


def _is_same(document: Document, old: StoredRow, ingest: int) -> bool:
    same_text, same_date = old["text_digest"] == document.text_digest, old["date"] == document.date
    if document.naming is Naming.SHARED or (document.naming is Naming.LINK and old["seen"] == ingest):
        return same_text and same_date
    fields = json.loads(old["fields"])
    if document.naming is Naming.LINK:
        return same_text or (same_date and fields.get("title") == document.fields.get("title"))
    # A guid is believed unless all else differs too, as when a site's counter starts again.
    named = [name for name in ("title", "link") if name in fields and name in document.fields]
    return same_text or same_date or not named or any(fields[name] == document.fields[name] for name in named)


def is_cut_down(text: str, stored: str) -> bool:
    """Whether most of an article has gone, as behind a paywall, or all but its opening."""
    is_under_half = len(text) < len(stored) / 2
    return is_under_half and (len(stored) - len(text) >= _MUCH_LOST or stored.startswith(text))


def as_stored(document: Document, old: StoredRow, text: str) -> Document:
    return replace(document, text=text, text_digest=old["text_digest"], fields=json.loads(old["fields"]))
