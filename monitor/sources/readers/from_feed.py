"""RSS and Atom."""

import io
import logging
import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, timezone
from functools import cache
from typing import Any

import feedparser
from feedparser.datetimes.rfc822 import timezone_names

from monitor.settings.schema import Source
from monitor.sources import limits
from monitor.sources.columns import Damaged, NotATable
from monitor.sources.dates import ZONE_SECONDS
from monitor.sources.delimited import IsHeader
from monitor.sources.files import File
from monitor.sources.formats import SUPPORTED
from monitor.sources.markup import parse_html, text_of
from monitor.sources.rows import Naming, Row

log = logging.getLogger(__name__)

# The two standard forms, with a zone. feedparser guesses at the others, so they are read as any file's dates are.
_STANDARD_DATE = re.compile(
    r"(\w{3}, *)?\d\d? \w{3} (\d\d|\d{4}) \d\d:\d\d(:\d\d)? ([+-]\d{4}|(?P<zone>[A-Z]{1,4}))"
    r"|\d{4}-\d\d-\d\dT\d\d:\d\d(:[\d.]+)?(Z|[+-]\d\d:\d\d)"
)
_NO_TIME = (1970, 1, 1, 0, 0, 0)  # what a site prints for a missing date
_MEDIA_PREFIX = re.compile(rb"""xmlns:(\w+)=["']https?://(?:search\.yahoo\.com/mrss|www\.itunes\.com)""", re.I)
_END = re.compile(rb"</(\w+:)?(rss|feed|RDF)\s*>", re.IGNORECASE)


def read(file: File, source: Source, is_header: IsHeader) -> Iterator[Row]:
    data = _as_utf8(file, source)
    feed = _parse(data)
    if not feed.get("version"):
        raise NotATable(f"{file.name} is not an RSS or Atom feed. {SUPPORTED}")
    if feed.bozo and not _END.search(data, max(0, data.rfind(b"<item"), data.rfind(b"<entry"))):
        raise Damaged(f"{file.name} is cut short: the feed has no end. The next run tries it again.")
    plain = _without_captions(data)
    articles = feed.entries if plain == data else _parse(plain).entries
    names = Counter(map(_name, feed.entries))
    for number, (entry, article) in enumerate(zip(feed.entries, articles, strict=False), 1):
        title = _plain(article.get("title_detail") or entry.get("title_detail"))
        content = _content(article) or _content(entry)  # a video may have nothing but its caption
        cells = {
            "text": f"{title}\n\n{content}",
            "date": _date(entry),
            "id": _name(entry) or "entry",
            "title": title,
            "content": content,
            "author": entry.get("author"),
            "link": entry.get("link"),
        }
        naming = Naming.SHARED if names[_name(entry)] > 1 else Naming.GUID if entry.get("id") else Naming.LINK
        naming = naming if source.id == "id" else Naming.ID
        yield Row(number, cells, is_plain=True, naming=naming, is_dated_by_edit=not entry.get("published"))


def next_page(file: File, source: Source) -> str | None:
    data = _as_utf8(file, source)
    links = _parse(data).feed.get("links", []) if b"next" in data else []
    return next((link.get("href") for link in links if link.get("rel") == "next"), None)


def _as_utf8(file: File, source: Source) -> bytes:
    with file.binary() as stream:
        data = stream.read(limits.FEED_BYTES + 1)
    if len(data) > limits.FEED_BYTES:
        raise Damaged(f"{file.name} is over the limit of {limits.FEED_BYTES // 2**20} MB for a feed.")
    charset = source.encoding or file.charset
    headers = {"content-type": f"application/xml; charset={charset}"} if charset else {}
    return feedparser.encodings.convert_to_utf8(headers, data.lstrip(), {})


def _parse(data: bytes) -> Any:
    return feedparser.parse(io.BytesIO(data))


def _without_captions(data: bytes) -> bytes:
    """feedparser takes the caption of a picture or an episode for the entry's own text."""
    prefixes = b"|".join([b"media", b"itunes", *_MEDIA_PREFIX.findall(data)])
    caption = rb"<((?:%b):(?:description|summary|title))\b[^>]*(?<!/)>(?:(?!</?(?:item|entry)>|<\1).)*?</\1\s*>"
    return re.sub(caption % prefixes, b"", data, flags=re.DOTALL)


def _name(entry: Any) -> str:
    return entry.get("id") or entry.get("link") or _plain(entry.get("title_detail"))


def _date(entry: Any) -> datetime | str | None:
    given = dict(entry)
    key = "published" if given.get("published") else "updated"
    written, moment = given.get(key), given.get(f"{key}_parsed")
    if not (moment and (standard := _STANDARD_DATE.fullmatch(written or ""))):
        return written
    if moment[:6] == _NO_TIME:
        return None
    return datetime(*moment[:6]).replace(tzinfo=_zone_left(standard["zone"]))


@cache
def _zone_left(name: str | None) -> timezone | None:
    """feedparser gives UTC for the zones that it knows, and the time as written for all others."""
    if not name or name.lower() in timezone_names:
        return UTC
    if name in ZONE_SECONDS:
        return timezone(timedelta(seconds=ZONE_SECONDS[name]))
    log.warning("A feed's time zone %s is unknown or has several meanings. Its times are taken in `timezone`.", name)
    return None


def _content(entry: Any) -> str:
    return _plain((entry.get("content") or [entry.get("summary_detail")])[0])


def _plain(detail: Any) -> str:
    if not detail or "html" not in detail["type"]:
        return detail["value"] if detail else ""
    return text_of(parse_html(detail["value"]))
