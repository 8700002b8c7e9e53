"""Fetches a source over HTTP, only if it has changed."""

import logging
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from email.message import Message
from http import HTTPStatus
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urljoin, urlsplit

import requests

from monitor import clock
from monitor.errors import InputError, ServerBusy
from monitor.redact import expand, redact, redact_address, secrets_in_address
from monitor.settings.schema import Source
from monitor.sources import limits
from monitor.sources.dates import BadDate, date_in_path
from monitor.sources.deadline import Deadline
from monitor.sources.documents import Document, Item, read_errors
from monitor.sources.files import UNPACKERS, File
from monitor.sources.formats import FORMATS, is_json_feed
from monitor.sources.stamps import conditions_in, moment_of, stamp_of

log = logging.getLogger(__name__)

_SUFFIX_OF_TYPE = {
    "text/csv": ".csv",
    "application/json": ".json",
    "application/feed+json": ".json",
    "application/x-ndjson": ".jsonl",
}
_TELLING = {*FORMATS, ".zip"} - {".html", ".htm", ".js"}  # at an address, those three say nothing of what comes
_WEB_PAGE = re.compile(rb"[^<]*(<\?xml[^>]*>\s*)?<(!doctype html|html)\b", re.IGNORECASE)
_EMPTY_PAGES = 3  # one may have had its entries withdrawn, but some servers link to empty pages without end


@dataclass(frozen=True)
class Page:
    file: File
    url: str
    next_url: str | None = None  # from the header `Link`
    is_unchanged: bool = False


class Download:
    def __init__(self, source: Source, folder: Path, deadline: Deadline) -> None:
        self._source, self._folder, self._deadline = source, folder, deadline
        self._url, self._place = expand(source.path or ""), redact_address(source.path or "")

    def pages(
        self, last_stamp: str | None, read: Callable[[File], Iterable[Item]], is_new: Callable[[list[Document]], bool]
    ) -> list[File]:
        """The file, or a feed's pages until one has only stored entries. An unchanged file keeps `last_stamp`."""
        pages = [page := self._fetch(self._url, 1, last_stamp)]
        empty_in_a_row = 0
        while not page.is_unchanged and (link := self._link_to_next(page)):
            if (url := urljoin(page.url, link)) in [each.url for each in pages]:
                break
            entries = [each for each in read(page.file) if isinstance(each, Document)]
            empty_in_a_row = 0 if entries else empty_in_a_row + 1
            if empty_in_a_row == _EMPTY_PAGES or (entries and not is_new(entries)):
                break
            if _host(url) not in (_host(self._url), _host(pages[0].url)):
                log.warning("%s has its next page on another host, which is not followed.", self._place)
                break
            if len(pages) == limits.FEED_PAGES:
                log.warning("%s goes on past the limit of %d pages. The rest is not read.", self._place, len(pages))
                break
            pages.append(page := self._fetch(url, len(pages) + 1))
        return [page.file for page in pages]

    def _link_to_next(self, page: Page) -> str | None:
        from monitor.sources.readers import from_feed, from_json

        if self._is_feed(page.file):
            return page.next_url or from_feed.next_page(page.file, self._source)
        with read_errors(page.file.name):
            if is_json_feed(page.file, self._source):
                return page.next_url or from_json.next_page(page.file, self._source)
        if page.next_url:
            log.warning("%s has further pages, which are followed only for a feed. They are not read.", self._place)
        return None

    def _fetch(self, url: str, number: int, last_stamp: str | None = None) -> Page:
        target = self._folder / str(number)
        place = self._place if number == 1 else f"Page {number} of {self._place}"
        conditions = conditions_in(last_stamp)
        headers = {"User-Agent": "corpus-monitor"} | conditions
        file = File(self._name(number), 0, last_stamp, lambda: target.open("rb"))
        # A link to the next page does not repeat the user and password.
        given = requests.utils.get_auth_from_url(self._url)
        auth = given if number > 1 and any(given) and _host(url) == _host(self._url) else None
        try:
            with requests.get(url, headers=headers, auth=auth, stream=True, timeout=limits.HTTP_SECONDS) as response:
                if conditions and response.status_code == HTTPStatus.NOT_MODIFIED:
                    return Page(file, url, is_unchanged=True)
                _require_success(response, place)
                file = _as_served(file, response, self._url)
                file = self._dated(file)
                size = self._save(response, target, limits.FEED_BYTES if self._is_feed(file) else limits.DOWNLOAD_BYTES)
        except (requests.RequestException, ValueError) as error:
            raise InputError(f"{place} could not be fetched ({_cause(error)}). Check the address.") from None
        if self._is_feed(file):
            _require_feed(target, place)
        stamp = stamp_of(response.headers, target, secrets_in_address(self._source.path or ""))
        if self._format(file) in ("csv", "jsonl") and _may_be_cut_short(response, target):
            stamp = None
        file = replace(_as_saved(file, target), size=size, stamp=stamp)
        return Page(file, response.url, response.links.get("next", {}).get("url"))

    def _name(self, number: int) -> str:
        """From the address as the settings write it, since what a variable holds may be a token."""
        name = _last_part(self._source.path or "") or "feed"
        return redact(name if number == 1 else f"page {number} of {name}")

    def _dated(self, file: File) -> File:
        """A single document is dated and known by its name, so that part of a hidden name is kept."""
        with suppress(BadDate):
            if FORMATS.get(file.suffix) in ("text", "pdf", "docx") and not date_in_path(file.name, None):
                return replace(file, name=f"{date_in_path(_last_part(self._url), None) or ''} {file.name}".strip())
        return file

    def _is_feed(self, file: File) -> bool:
        return self._format(file) == "feed"

    def _format(self, file: File) -> str | None:
        return self._source.format or FORMATS.get(file.suffix)

    def _save(self, response: requests.Response, target: Path, limit: int) -> int:
        size = 0
        with target.open("wb") as out:
            for block in response.iter_content(4096):
                size += out.write(block)
                if size > limit:
                    raise InputError(f"{self._place} is over the limit of {limit // 2**20:,} MB for a download.")
                self._deadline.arrived(len(block))
        return size


def _require_success(response: requests.Response, place: str) -> None:
    if response.ok and response.status_code != HTTPStatus.NOT_MODIFIED:
        return
    status = response.status_code
    answer = f"{place} answered {status}."
    if retry_at := _retry_at(response.headers.get("Retry-After", "")):
        raise ServerBusy(f"{answer} It asks to be left until {retry_at:%Y-%m-%d %H:%M:%S} UTC.", retry_at)
    if status == HTTPStatus.TOO_MANY_REQUESTS or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        raise InputError(f"{answer} The next run tries again.")
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        raise InputError(f"{answer} Check the address, and that its password or token is still good.")
    raise InputError(f"{answer} Check the address.")


def _may_be_cut_short(response: requests.Response, target: Path) -> bool:
    """The answer stops within a line, and only the closed connection says that this is its end."""
    if "Content-Length" in response.headers or "chunked" in response.headers.get("Transfer-Encoding", "").lower():
        return False
    with target.open("rb") as saved:
        saved.seek(max(target.stat().st_size - 1, 0))
        return saved.read() != b"\n"


def _require_feed(target: Path, place: str) -> None:
    """By its start, since many feeds are served as text/html."""
    with target.open("rb") as saved:
        start = saved.read(1000)
    if start.lstrip().startswith(b"{"):
        raise InputError(
            f"{place} answered with JSON, and not RSS or Atom. Open it in a browser: it may say that a token has "
            'expired. If it holds the documents, set format = "json".'
        )
    if _WEB_PAGE.match(start):
        raise InputError(
            f"{place} answered with a web page, and not a feed. Open it in a browser: it may ask for a login, "
            'or the feed may have moved. To read the page itself, set format = "html".'
        )


def _as_served(file: File, response: requests.Response, asked: str) -> File:
    """With the ending that the address, the server's name for it, a redirect or the content type gives."""
    headers = Message()
    for name in ("Content-Type", "Content-Disposition"):
        headers[name] = response.headers.get(name, "")
    names = (_last_part(asked), headers.get_filename() or "", _last_part(response.url))
    telling = (PurePosixPath(name.lower()) for name in names if replace(file, name=name).suffix in _TELLING)
    if named := next(telling, None):
        ending = "".join(named.suffixes[-2 if named.suffix in UNPACKERS else -1 :])
    else:
        ending = _SUFFIX_OF_TYPE.get(headers.get_content_type(), ".xml")
    name = file.name if named and file.name.lower().endswith(ending) else file.name + ending
    return replace(file, name=name, charset=_known_charset(headers.get_content_charset()))


def _as_saved(file: File, target: Path) -> File:
    """Under `Content-Encoding: gzip`, a .gz file arrives unpacked."""
    with target.open("rb") as saved:
        is_gzip = saved.read(2) == b"\x1f\x8b"
    return replace(file, name=file.name[:-3]) if file.name.lower().endswith(".gz") and not is_gzip else file


def _known_charset(name: str | None) -> str | None:
    """Latin-1 as browsers take it. UTF-8 is always tried."""
    from chardet.registry import lookup_encoding

    known = lookup_encoding(name) if name else None
    return {"iso8859-1": "cp1252", "ascii": None, "utf-8": None}.get(known, known) if known else None


def _last_part(url: str) -> str:
    return unquote(PurePosixPath(urlsplit(url).path).name)


def _host(url: str) -> str:
    with suppress(ValueError):
        return urlsplit(url).netloc.rpartition("@")[2].lower()
    return ""


def _retry_at(header: str) -> datetime | None:
    if header.strip().isdecimal():
        seconds = float(header)
    elif moment := moment_of(header):
        seconds = (moment - clock.now()).total_seconds()
    else:
        return None
    return clock.now() + timedelta(seconds=min(max(seconds, 0), limits.LONGEST_RETRY_AFTER_SECONDS))


def _cause(error: Exception) -> str:
    if isinstance(error, requests.Timeout):
        return f"no answer in {limits.HTTP_SECONDS} seconds"
    is_cut = isinstance(error, requests.exceptions.ChunkedEncodingError | requests.exceptions.ContentDecodingError)
    return "the answer was cut short" if is_cut else "no connection"
