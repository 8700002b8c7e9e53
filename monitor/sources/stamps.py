"""A download's stamp tells whether it has changed, and lets the next request ask the server so."""

import hashlib
import json
from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path

from monitor import clock

_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


def stamp_of(headers: Mapping[str, str], saved: Path, tokens: Collection[str]) -> str | None:
    """It has the content's digest, since some servers send new content under the old ETag."""
    conditions = _believable({ask: headers[told] for told, ask in _CONDITIONS.items() if told in headers})
    conditions = {ask: value for ask, value in conditions.items() if not any(each in value for each in tokens)}
    if not conditions:
        return None
    with saved.open("rb") as content:
        return json.dumps(conditions | {"sha256": hashlib.file_digest(content, "sha256").hexdigest()})


def conditions_in(stamp: str | None) -> dict[str, str]:
    """The headers that ask for a download only if it has changed."""
    return _believable({ask: value for ask, value in json.loads(stamp or "{}").items() if ask in _CONDITIONS.values()})


def moment_of(header: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(header)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC)


def _believable(conditions: dict[str, str]) -> dict[str, str]:
    """After a date from a clock that ran ahead, the server would call every later version unchanged."""
    modified = moment_of(conditions.get("If-Modified-Since", ""))
    is_ahead = modified is not None and modified > clock.now()
    return {ask: value for ask, value in conditions.items() if not (is_ahead and ask == "If-Modified-Since")}
