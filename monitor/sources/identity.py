"""Tells an edited entry of a feed from a new one with the same link or title."""

import json
from collections.abc import Mapping

from monitor.results.database import StoredRow
from monitor.sources.documents import Document, Item
from monitor.sources.rows import Naming


def keys_of(item: Item) -> list[str]:
    """Those under which it may be stored."""
    if isinstance(item, Document) and item.naming is not Naming.ID:
        return [item.key, item.without_id().key]
    return [item.key] if item.key else []


def identified(document: Document, known: Mapping[str, StoredRow], ingest: int) -> Document:
    """The first entry under a link keeps it as its id. Another is its date and text, as a row without an id is."""
    if document.naming is Naming.ID:
        return document
    nameless, old = document.without_id(), known.get(document.key)
    if nameless.key in known:
        return nameless
    return document if old is None or _is_same(document, old, ingest) else nameless


def _is_same(document: Document, old: StoredRow, ingest: int) -> bool:
    same_text, same_date = old["text_digest"] == document.text_digest, old["date"] == document.date
    if document.naming is Naming.SHARED or old["seen"] == ingest:
        return same_text and same_date
    same_title = json.loads(old["fields"]).get("title") == document.fields.get("title")
    return same_text or (same_date and same_title)
