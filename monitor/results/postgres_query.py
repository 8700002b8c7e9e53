"""Sets up a PostgreSQL session for a user's query."""

from typing import Any

import psycopg
from psycopg.abc import AdaptContext, Buffer
from psycopg.adapt import Loader
from psycopg.pq import Format


def prepare(connection: psycopg.Connection[Any]) -> None:
    connection.read_only = True
    # psycopg cannot read the other styles. The order of day and month in the query's own dates stays the server's.
    connection.execute("SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres")
    for name in ("date", "timestamp", "timestamptz"):
        connection.adapters.register_loader(name, _DateOrText)


class _DateOrText(Loader):
    """Python has no date for 'infinity' or a year BC, and one such cell would fail the whole query."""

    def __init__(self, oid: int, context: AdaptContext | None = None) -> None:
        super().__init__(oid, context)
        usual = psycopg.adapters.get_loader(oid, Format.TEXT)
        assert usual
        self._usual = usual(oid, context)

    def load(self, data: Buffer) -> Any:
        try:
            return self._usual.load(data)
        except psycopg.DataError:
            return bytes(data).decode()
