"""RSS and Atom."""

import io
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import feedparser

from monitor.settings.schema import Source
from monitor.sources import limits
from monitor.sources.columns import Damaged, NotATable
from monitor.sources.delimited import IsHeader
from monitor.sources.files import File
from monitor.sources.formats import SUPPORTED
from monitor.sources.markup import parse_html, text_of
from monitor.sources.rows import Row


def read(file: File, source: Source, is_header: IsHeader) -> Iterator[Row]:
    with file.binary() as stream:
        data = stream.read(limits.FEED_BYTES + 1)
    if len(data) > limits.FEED_BYTES:
        raise Damaged(f"{file.name} is over the limit of {limits.FEED_BYTES // 2**20} MB for a feed.")
    feed = feedparser.parse(io.BytesIO(data.lstrip()))
    if not feed.get("version"):
        raise NotATable(f"{file.name} is not an RSS or Atom feed. {SUPPORTED}")
    for number, entry in enumerate(feed.entries, 1):
        moment = entry.get("published_parsed") or dict(entry).get("updated_parsed")
        title = _plain(entry.get("title_detail"))
        content = _plain((entry.get("content") or [entry.get("summary_detail")])[0])
        cells = {
            "text": f"{title}\n\n{content}",
            "date": datetime(*moment[:6]).replace(tzinfo=UTC) if moment else entry.get("published"),
            "id": entry.get("id") or entry.get("link") or title,
            "title": title,
            "content": content,
            "author": entry.get("author"),
            "link": entry.get("link"),
        }
        yield Row(number, cells, is_plain=True)


def _plain(detail: Any) -> str:
    if not detail or "html" not in detail["type"]:
        return detail["value"] if detail else ""
    return text_of(parse_html(detail["value"]))
