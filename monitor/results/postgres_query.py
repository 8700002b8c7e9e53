"""Sets up a PostgreSQL session for a user's query."""

from typing import Any

import psycopg
from psycopg.abc import AdaptContext, Buffer
from psycopg.adapt import Loader
from psycopg.pq import Format


def prepare(connection: psycopg.Connection[Any], query: str) -> None:
    connection.read_only = True
    # Only where it must: the style also decides how the query's own casts spell a date.
    is_iso = (connection.info.parameter_status("DateStyle") or "").startswith("ISO")
    if not is_iso and _gives_times_with_zones(connection, query):
        connection.execute("SET LOCAL DateStyle = ISO")
    for name in ("date", "timestamp", "timestamptz", "interval"):
        connection.adapters.register_loader(name, _DateOrText)


def _gives_times_with_zones(connection: psycopg.Connection[Any], query: str) -> bool:
    """psycopg reads those in ISO style alone. The query is planned here, and not run."""
    kind = connection.adapters.types["timestamptz"]
    with connection.cursor("monitor_columns") as cursor:
        cursor.execute(query.encode(connection.info.encoding))
        return any(column.type_code in (kind.oid, kind.array_oid) for column in cursor.description or ())


class _DateOrText(Loader):
    """Python has no date for 'infinity' or a year BC. One such cell, or an odd interval, would fail the query."""

    def __init__(self, oid: int, context: AdaptContext | None = None) -> None:
        super().__init__(oid, context)
        usual = psycopg.adapters.get_loader(oid, Format.TEXT)
        assert usual
        self._usual = usual(oid, context)

    def load(self, data: Buffer) -> Any:
        try:
            return self._usual.load(data)
        except (psycopg.DataError, NotImplementedError):
            return bytes(data).decode()
