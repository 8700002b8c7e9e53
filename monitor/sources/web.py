"""Fetches a source over HTTP, only if it has changed."""

import json
import time
from dataclasses import replace
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

import requests

from monitor.errors import InputError
from monitor.redact import expand, redact
from monitor.sources import limits
from monitor.sources.files import File
from monitor.sources.formats import FORMATS

_SUFFIX_OF_TYPE = {"text/csv": ".csv", "application/json": ".json", "application/x-ndjson": ".jsonl"}
_ANY_PAGE = {".html", ".htm", ".js"}  # at an address, these endings say nothing of what comes
_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


def fetch(written: str, last_stamp: str | None, folder: Path) -> File:
    """Download into `folder`. If the server says that nothing changed, the file keeps `last_stamp`."""
    url, target = expand(written), folder / "download"
    name = redact(unquote(PurePosixPath(urlsplit(url).path).name)) or "feed"
    file = File(name, 0, last_stamp, lambda: target.open("rb"))
    headers = {"User-Agent": "corpus-monitor"} | json.loads(last_stamp or "{}")
    try:
        with requests.get(url, headers=headers, stream=True, timeout=limits.HTTP_SECONDS) as response:
            if response.status_code == 304:
                return file
            if not response.ok:
                raise InputError(f"{redact(written)} answered {response.status_code}. Check the address.")
            if file.suffix not in {*FORMATS, ".zip"} - _ANY_PAGE:
                kind = response.headers.get("Content-Type", "").partition(";")[0]
                file = replace(file, name=name + _SUFFIX_OF_TYPE.get(kind, ".xml"))
            size = _save(response, target, FORMATS.get(file.suffix) == "feed", redact(written))
    except requests.RequestException as error:
        cause = (
            f"no answer in {limits.HTTP_SECONDS} seconds" if isinstance(error, requests.Timeout) else "no connection"
        )
        raise InputError(f"{redact(written)} could not be fetched ({cause}). Check the address.") from None
    conditions = {ask: response.headers[told] for told, ask in _CONDITIONS.items() if told in response.headers}
    return replace(file, size=size, stamp=json.dumps(conditions) if conditions else None)


def _save(response: requests.Response, target: Path, is_feed: bool, place: str) -> int:
    limit, size, began = limits.FEED_BYTES if is_feed else limits.DOWNLOAD_BYTES, 0, time.monotonic()
    with target.open("wb") as out:
        for block in response.iter_content(4096):
            size += out.write(block)
            if size > limit:
                raise InputError(f"{place} is over the limit of {limit // 2**20:,} MB for a download.")
            if time.monotonic() - began > 2 * limits.HTTP_SECONDS + size / 10_000:
                raise requests.Timeout
    return size
