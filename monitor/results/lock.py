"""The lock that keeps the runs of a corpus apart. It dies with its process, and can be lost before that."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import sqlalchemy as sa

from monitor.errors import AlreadyRunning, DatabaseError
from monitor.tasks.hashing import text_digest

IsHeld = Callable[[], bool]
_STAY_WHILE_IDLE = "SELECT set_config(name, '0', false) FROM pg_settings WHERE name = 'idle_session_timeout'"


@contextmanager
def corpus_lock(engine: sa.Engine, corpus: str, patience: float) -> Iterator[IsHeld]:
    busy = AlreadyRunning(f"Another run of '{corpus}' is already in progress, so this one stops here.")
    hold = _file_lock if engine.dialect.name == "sqlite" else _advisory_lock
    with hold(engine, _key(corpus), patience, busy) as is_held:
        yield is_held


def take_turn(connection: sa.Connection, corpus: str) -> None:
    """One writer of a corpus at a time, as on SQLite. Whoever takes over a lost lock then waits for a write to end."""
    if connection.dialect.name == "postgresql":
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(-int(_key(corpus), 16))))


def _key(corpus: str) -> str:
    return text_digest(corpus)[:15]


@contextmanager
def _file_lock(engine: sa.Engine, key: str, patience: float, busy: AlreadyRunning) -> Iterator[IsHeld]:
    from filelock import FileLock, Timeout

    path = f"{engine.url.database}.{key}.lock"
    try:
        held = FileLock(path).acquire(timeout=patience)
    except Timeout:
        raise busy from None
    except OSError as error:
        raise DatabaseError(f"The lock file {path} cannot be opened ({error.strerror}). Check who may.") from None
    with held:
        original = os.stat(path)
        yield lambda: os.path.exists(path) and os.path.samestat(os.stat(path), original)


@contextmanager
def _advisory_lock(engine: sa.Engine, key: str, patience: float, busy: AlreadyRunning) -> Iterator[IsHeld]:
    holder = engine.execution_options(isolation_level="AUTOCOMMIT").connect()

    def is_held() -> bool:
        with suppress(sa.exc.DBAPIError):
            return not holder.invalidated and bool(holder.scalar(sa.select(1)))
        return False

    try:
        holder.exec_driver_sql(_STAY_WHILE_IDLE)
        deadline = time.monotonic() + patience
        while not holder.scalar(sa.select(sa.func.pg_try_advisory_lock(int(key, 16)))):
            if time.monotonic() > deadline:
                raise busy
            time.sleep(0.1)
        yield is_held
    finally:
        with suppress(sa.exc.DBAPIError):
            holder.close()
