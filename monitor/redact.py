"""Keeps passwords and tokens out of logs, reports and stored messages."""

import os
import re

from monitor.errors import SettingsError

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_CREDENTIALS = re.compile(r"(?<=://)[^\s/]*@")
_QUERY = re.compile(r"(?<=[\w/])\?[^\s'\"]*=[^\s'\"]*")
_SHORTEST_SECRET = 4
_TOKEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w~%+=-]{8,}")
_expanded: dict[str, str] = {}
_tokens: set[str] = set()


def expand(text: str) -> str:
    """Replace each ${VAR} by its value, and remember the value as a secret."""

    def value(match: re.Match[str]) -> str:
        if not (found := os.environ.get(match[1])):
            raise SettingsError(f"The settings use {match[0]}, which is not set. Set it in the environment.")
        if len(found) >= _SHORTEST_SECRET:
            _expanded[found] = match[0]
        _tokens.update(tokens_in(found))
        return found

    return _VARIABLE.sub(value, text)


def redact(text: str) -> str:
    """Hide the credentials and query of each URL, and every value that came from a ${VAR}."""
    for secret, variable in _expanded.items():
        text = text.replace(secret, variable)
    return _QUERY.sub("?***", _CREDENTIALS.sub("***@", without_tokens(text)))


def tokens_in(value: str) -> list[str]:
    """What looks like a token: the whole value or, of a URL, its password, last part or a value of its query."""
    parts = [value]
    if "://" in value:
        path, _, query = value.partition("?")
        parts = re.findall(r":([^:/@]+)@", path) + re.findall(r"=([^&#]+)", query)
        parts.append(path.rstrip("/").rpartition("/")[2].partition(".")[0])
    return [part for part in parts if _TOKEN.fullmatch(part)]


def without_tokens(text: str) -> str:
    """For what a server sends back, such as links that repeat the token of its address."""
    for token in sorted(_tokens):
        text = text.replace(token, "***")
    return text
