"""Database addresses and engines, with no password in any message."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

import sqlalchemy as sa

from monitor.errors import DatabaseError, SettingsError
from monitor.redact import expand, redact

_BUSY_SECONDS = 60
_PASSWORD_IN_A_VARIABLE = re.compile(r"(?<=:)\$\{\w+\}(?=@)")
_POSTGRES_OPTION_OF_FREE_TEXT = (
    r"(user|password|passfile|host|dbname|options|requirepeer|krbsrvname|\w*application_name|(service|ssl|oauth)\w*)="
)


def parse_url(written: str, folder: Path) -> sa.URL:
    text = expand(_PASSWORD_IN_A_VARIABLE.sub(_escaped, written, count=1))
    try:
        url = sa.make_url("postgresql" + text[8:] if text.startswith("postgres://") else text)
        if url.get_backend_name() != "sqlite" and _has_a_bare_at(url, text):
            raise ValueError
    except (sa.exc.ArgumentError, ValueError):
        raise SettingsError(
            "The database address cannot be read. Write sqlite:///monitor.db or "
            "postgresql://user:password@host/name, with any @ in the password as %40."
        ) from None
    if url.get_backend_name() == "sqlite":
        if url.database in (None, "", ":memory:"):
            raise SettingsError("A SQLite database needs a file, such as sqlite:///monitor.db.")
        url = url.set(database=str(folder / str(url.database)))
    return url


def _escaped(variable: re.Match[str]) -> str:
    """A password with a bare @ cannot have been escaped already."""
    password = expand(variable[0])
    return quote(password, safe="") if "@" in password else variable[0]


def _has_a_bare_at(url: sa.URL, text: str) -> bool:
    """The rest of the password would pass for a host, a database or an option, and be shown in errors."""
    after_password = re.sub(r"^[^:]*://[^:/]*:[^@]*@", "", text)
    options = after_password.partition("?")[2].split("&")
    is_ambiguous = url.password and url.drivername in ("postgresql", "postgresql+psycopg", "postgresql+psycopg2")
    named = _POSTGRES_OPTION_OF_FREE_TEXT if is_ambiguous else r"[\w.]+="
    strays = [option for option in options if not re.match(named, option)]
    return any("@" in part for part in (url.host or "", url.database or "", *strays))


def create_engine(url: sa.URL) -> sa.Engine:
    waits = {"sqlite": {"timeout": _BUSY_SECONDS}, "postgresql": {"connect_timeout": 20}}
    try:
        engine = sa.create_engine(
            url,
            poolclass=sa.NullPool,
            hide_parameters=True,
            connect_args=waits.get(url.get_backend_name(), {}),
        )
    except (ImportError, sa.exc.NoSuchModuleError):
        raise SettingsError(
            f"No driver for '{url.drivername}' is installed. For PostgreSQL, install the `postgres` extra."
        ) from None
    if url.get_backend_name() == "sqlite":
        sa.event.listen(engine, "connect", _leave_transactions_to_us)
        sa.event.listen(engine, "begin", _begin)
    elif url.get_driver_name() == "psycopg":
        sa.event.listen(engine, "connect", _ask_for_text, insert=True)
    return engine


@contextmanager
def translated(url: sa.URL) -> Iterator[None]:
    """Turn the driver's errors into one line."""
    try:
        yield
    except sa.exc.DBAPIError as error:
        cause = first_line(error.orig)
        if cause == "disk I/O error":  # all that SQLite says when there is no room for its shared-memory file
            cause += ". Check that its disk has room."
        raise DatabaseError(f"The database {redact(str(url))} failed: {cause}") from None


def first_line(error: BaseException | None) -> str:
    return redact(str(error).strip().partition("\n")[0])


def _ask_for_text(connection: Any, _: Any) -> None:
    """A SQL_ASCII database answers in bytes, unless the session names an encoding."""
    if connection.info.parameter_status("client_encoding") == "SQL_ASCII":
        connection.execute("SET client_encoding = utf8")
        connection.commit()


def _leave_transactions_to_us(connection: Any, _: Any) -> None:
    # By itself, sqlite3 opens no transaction for DDL, so a failed migration would leave its tables behind.
    connection.isolation_level = None
    connection.execute("PRAGMA cache_size = -64000")
    connection.execute("PRAGMA secure_delete = ON")  # or a cleared token would stay in the file's free pages


def _begin(connection: sa.Connection) -> None:
    # A transaction that reads first and writes later fails at once if another has written meanwhile.
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")
