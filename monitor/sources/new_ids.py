"""A site that moves to https, or to other software, gives its old entries new ids. They are the same documents."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

from monitor.results import documents
from monitor.results.database import Session
from monitor.sources.columns import LINK_NAMES
from monitor.sources.documents import Document, Item
from monitor.sources.placement import citing_field

_BEFORE_THE_SITE = re.compile(r"^https?://(www\.)?", re.IGNORECASE)


class _Heading(NamedTuple):
    date: str
    title: str
    link: str


def with_former_ids(
    session: Session, source: str, batch: list[Item], known: Collection[str], ingest: int
) -> list[Item]:
    """An entry succeeds a stored one that the feed no longer has, if it has that one's heading and all its text."""
    strangers = {
        at: each
        for at, each in enumerate(batch)
        if isinstance(each, Document) and each.from_feed and each.key not in known
    }
    stored = documents.entries_dated(session, source, {each.date for each in strangers.values()})
    gone = (row for row in stored if row["key"] not in known and row["seen"] != ingest)
    by_heading = {_heading(row["date"], json.loads(row["fields"])): row for row in gone}
    batch = list(batch)
    for at, entry in strangers.items():
        heading = _heading(entry.date, entry.fields)
        if heading.link and (old := by_heading.get(heading)):
            (text,) = documents.texts(session, [old["text_digest"]])
            if _words(text) in _words(entry.text):
                batch[at] = replace(entry, former_key=old["key"])
    return batch


def _heading(date: str, fields: Mapping[str, str]) -> _Heading:
    link = citing_field(fields, given=None, usual=LINK_NAMES) or ""
    return _Heading(date, fields.get("title", ""), _BEFORE_THE_SITE.sub("", link).rstrip("/"))


def _words(text: str) -> str:
    """With a space at each end, so that "line 1" is not within "line 10"."""
    return " ".join(["", *re.findall(r"\w+", text), ""])
