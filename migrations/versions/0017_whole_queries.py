"""Clears what was stored of an address's password or query: all after a space or quote, and a query with no `=`."""

import json
import re
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"

_ADDRESSES = ("workspace", "vectors", "path", "queries", "examples", "table")
_CREDENTIALS = re.compile(r"(?<=://)([^/?:@]*:(?!\d*([/?]|$))[^@]*|[^/?]*)@([^/?]*@)?")
_PROSE = {"runs": "message", "alerts": "body", "failing": "message"}


def upgrade() -> None:
    recorded = op.get_bind().execute(sa.text("SELECT DISTINCT settings FROM monitor_runs")).scalars().all()
    addresses = {address for settings in recorded for address in _addresses_in(json.loads(settings or "{}"))}
    for address in sorted(addresses, key=len, reverse=True):
        if (shown := _hidden(address)) == address:
            continue
        _replace("runs", "settings", *(json.dumps(each, ensure_ascii=False) for each in (address, shown)))
        for table, column in _PROSE.items():
            _replace(table, column, address, shown)
        op.get_context().config.attributes["cleared_secrets"] = True  # type: ignore[union-attr]


def _addresses_in(section: Any) -> Iterator[str]:
    for key, value in section.items() if isinstance(section, dict) else enumerate(section):
        if isinstance(value, dict | list):
            yield from _addresses_in(value)
        elif key in _ADDRESSES and isinstance(value, str):
            yield value


def _hidden(address: str) -> str:
    place, mark, query = _CREDENTIALS.sub("***@", address, count=1).partition("?")
    is_query = place.lower().startswith(("http://", "https://")) or "=" in query or query.startswith("***")
    return place + mark + ("***" if query and is_query else query)


def _replace(table: str, column: str, secret: str, shown: str) -> None:
    replaced = f"replace({column}, :secret, :shown)"
    query = f"UPDATE monitor_{table} SET {column} = {replaced} WHERE {column} <> {replaced}"
    op.get_bind().execute(sa.text(query), {"secret": secret, "shown": shown})
