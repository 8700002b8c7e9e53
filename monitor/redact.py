"""Keeps passwords and tokens out of logs, reports and stored messages."""

import os
import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

from monitor.errors import SettingsError

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_CREDENTIALS = re.compile(r"(?<=://)[^\s/]*@")
_QUERY = re.compile(r"(?<=[\w/])\?[^\s'\"]*=[^\s'\"]*")
# A password may hold any mark. Only digits after the colon make it a port.
_CREDENTIALS_OF_AN_ADDRESS = re.compile(r"(?<=://)([^/?:@]*:(?!\d*([/?]|$))[^@]*|[^/?]*)@([^/?]*@)?")
_SHORTEST_SECRET, _SHORTEST_TOKEN = 4, 8
_TOKEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w~%+=-]{8,}")
_NUMBERED_NAME = re.compile(r"\D*(\d\d?|(19|20)\d\d)\D*")
_NAMED_SECRET = re.compile(
    r"(?:key|token|secret|auth|pass|password|sig|signature)=([^&#]+)|://[^:/@]*:([^/@]+)@", re.IGNORECASE
)
_expanded: dict[str, str] = {}
_tokens: set[str] = set()


def expand(text: str) -> str:
    """Replace each ${VAR} by its value, and remember the value as a secret."""

    def value(match: re.Match[str]) -> str:
        if not (found := os.environ.get(match[1])):
            raise SettingsError(f"The settings use {match[0]}, which is not set. Set it in the environment.")
        if len(found) >= _SHORTEST_SECRET:
            _expanded[found] = match[0]
        _tokens.update(_tokens_in(found))
        return found

    return _VARIABLE.sub(value, text)


def redact(text: str) -> str:
    """Hide the credentials and query of each URL, and every value that came from a ${VAR}."""
    for secret, variable in _expanded.items():
        text = text.replace(secret, variable)
    # An error page can be read as a table's header, and the names of columns are shown in small letters.
    small = {each.lower() for each in (*_tokens, *_expanded) if len(each) >= _SHORTEST_TOKEN}
    text = without_tokens(text, _spellings(_tokens | small))
    return _QUERY.sub("?***", _CREDENTIALS.sub("***@", text))


def redact_address(written: str) -> str:
    """For one whole address. Within a sentence, a space or a quote would be taken for its end."""
    place, mark, query = redact_credentials(written).partition("?")
    is_query = place.lower().startswith(("http://", "https://")) or "=" in query  # in a glob, ? is a wildcard
    return redact(place + mark + ("***" if query and is_query else query))


def redact_credentials(address: str) -> str:
    return _CREDENTIALS_OF_AN_ADDRESS.sub("***@", address, count=1)


def secrets_in_address(written: str) -> list[str]:
    """The tokens in its variables, and those that it calls a key or password itself. The longest come first."""
    found = {token for variable in _VARIABLE.finditer(written) for token in _tokens_in(expand(variable[0]))}
    return _spellings(found.union(named_secrets(written)))


def named_secrets(written: str) -> list[str]:
    """The tokens that an address calls a key or password, and that therefore are no words. They are remembered."""
    named = [value or password for value, password in _NAMED_SECRET.findall(expand(written))]
    _tokens.update(each for each in named if len(each) >= _SHORTEST_TOKEN)
    return _spellings(filter(_TOKEN.fullmatch, named))


def _spellings(tokens: Iterable[str]) -> list[str]:
    spellings = {each for token in tokens for each in (token, unquote(token), quote(unquote(token), safe=""))}
    return sorted(spellings, key=lambda token: (-len(token), token))


def _tokens_in(value: str) -> list[str]:
    """What looks like a token: the whole value or, of a URL, its password, a part of its path or a query's value."""
    parts = [value]
    if "://" in value:
        path, _, query = value.partition("?")
        parts = re.findall(r":([^:/@]+)@", path) + re.findall(r"=([^&#]+)", query)
        *folders, last = path.rstrip("/").split("/")
        parts += [last.partition(".")[0], *(each for each in folders if not _NUMBERED_NAME.fullmatch(each))]
    return [part for part in parts if _TOKEN.fullmatch(part)]


def without_tokens(text: str, tokens: Iterable[str]) -> str:
    for token in tokens:
        text = text.replace(token, "***")
    return text
