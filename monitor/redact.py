"""Keeps passwords and tokens out of logs, reports and stored messages."""

import os
import re

from monitor.errors import SettingsError

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_CREDENTIALS = re.compile(r"(?<=://)[^\s/]*@")
_QUERY = re.compile(r"(?<=[\w/])\?[^\s'\"]*=[^\s'\"]*")
_SHORTEST_SECRET = 4
_expanded: dict[str, str] = {}


def expand(text: str) -> str:
    """Replace each ${VAR} by its value, and remember the value as a secret."""

    def value(match: re.Match[str]) -> str:
        if not (found := os.environ.get(match[1])):
            raise SettingsError(f"The settings use {match[0]}, which is not set. Set it in the environment.")
        if len(found) >= _SHORTEST_SECRET:
            _expanded[found] = match[0]
        return found

    return _VARIABLE.sub(value, text)


def redact(text: str) -> str:
    """Hide the credentials and query of each URL, and every value that came from a ${VAR}."""
    for secret, variable in _expanded.items():
        text = text.replace(secret, variable)
    return _QUERY.sub("?***", _CREDENTIALS.sub("***@", text))
