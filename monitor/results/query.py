"""Runs SQL that a user wrote, read-only."""

import re
import sqlite3
from collections.abc import Iterator
from concurrent.futures import wait
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from monitor.errors import InputError
from monitor.results.engine import first_line, translated
from monitor.threads import in_spare_thread

_SECONDS_TO_CANCEL = 5
_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}


@dataclass
class Canceller:
    """Ends a query from another thread. A server would go on with it, even once this process has gone."""

    connection: Any = None

    def cancel(self) -> None:
        if stop := getattr(self.connection, "cancel_safe", None) or getattr(self.connection, "interrupt", None):
            wait([in_spare_thread(stop)], timeout=_SECONDS_TO_CANCEL)


def read_only(
    engine: sa.Engine, query: str, where_names_are: str = "Check the name.", canceller: Canceller | None = None
) -> Iterator[tuple[Any, ...]]:
    """Yields the column names, then each row. The transaction is never committed."""
    with translated(engine.url), engine.connect() as connection:
        raw: Any = connection.connection.driver_connection
        if canceller:
            canceller.connection = raw
        try:
            with closing(_reading_cursor(engine, raw, query)) as cursor:
                cursor.execute(query)
                yield tuple(column[0] for column in cursor.description or ())
                while rows := cursor.fetchmany(500):
                    yield from map(tuple, rows)
        except engine.dialect.loaded_dbapi.Error as error:
            connection.invalidate()  # rolling back a broken one would print tracebacks
            raise InputError(f"The query failed: {first_line(error)}. {_fix(engine, error, where_names_are)}") from None


def _reading_cursor(engine: sa.Engine, raw: Any, query: str) -> Any:
    if engine.dialect.name == "postgresql":
        from monitor.results.postgres_query import prepare

        prepare(raw, query)
        # A server-side cursor streams, and takes a single SELECT, so nothing can end the transaction.
        return raw.cursor("monitor_query")
    if engine.dialect.name == "sqlite":
        raw.execute("PRAGMA query_only = ON")
        raw.set_authorizer(_only_reading)
    return raw.cursor()


def _fix(engine: sa.Engine, error: Exception, where_names_are: str) -> str:
    if re.search("no such (table|column)|does not exist", cause := first_line(error)):
        return where_names_are
    if "invalid byte sequence" in cause:
        return "Name the encoding in the address, as with ?client_encoding=latin1."
    if engine.dialect.name == "postgresql" and isinstance(error, engine.dialect.loaded_dbapi.OperationalError):
        return "The server ended it, or was lost. Try again."
    return "Give one read-only SELECT."


def _only_reading(action: int, name: str | None, *_: Any) -> int:
    # json_each and its kin register themselves in sqlite_master; `query_only` stops real writes.
    allowed = action in _READING or (action, name) in {
        (sqlite3.SQLITE_UPDATE, "sqlite_master"),
        (sqlite3.SQLITE_PRAGMA, "table_info"),
        (sqlite3.SQLITE_PRAGMA, "data_version"),  # full-text tables ask for these two
        (sqlite3.SQLITE_PRAGMA, "page_size"),
    }
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY
