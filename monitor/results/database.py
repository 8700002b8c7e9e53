"""One corpus's part of a database: transactions, and the lock that keeps runs apart."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from enum import Enum
from itertools import groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import sqlalchemy as sa
from pydantic import TypeAdapter

from monitor.errors import LostLock, SettingsError
from monitor.results.engine import create_engine, parse_url, translated
from monitor.results.lock import IsHeld, corpus_lock, take_turn
from monitor.results.migrate import migrate
from monitor.settings.schema import Settings

StoredRow = dict[str, Any]  # of the tables that keep house; results are records
if TYPE_CHECKING:  # defining the records takes longer than an idle run can spare
    from monitor.results.records import Result

R = TypeVar("R", bound="Result")

_BATCH = 5000
_SHAPES: dict[tuple[str, str], sa.Table] = {}  # by dialect and name; every database is migrated before it is read
_LOCK_PATIENCE = 1.0  # seconds; `status` holds the lock for an instant to see whether a run is alive


class Database:
    def __init__(self, settings: Settings) -> None:
        self.corpus = settings.name
        if override := os.environ.get("MONITOR_DATABASE_URL"):
            self.url = parse_url(override, settings.folder)
        else:
            self.url = parse_url(settings.database, settings.folder)
        if self.url.get_backend_name() not in ("sqlite", "postgresql"):
            raise SettingsError("database: use an address that starts with sqlite:/// or postgresql://.")
        self.engine = create_engine(self.url)
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        if self.is_sqlite:
            Path(str(self.url.database)).parent.mkdir(parents=True, exist_ok=True)
        self._is_held: IsHeld | None = None
        self._trial: Session | None = None
        with translated(self.url):
            migrate(self.engine)

    @contextmanager
    def writing(self) -> Iterator["Session"]:
        if self._trial:
            with translated(self.url), self._trial.connection.begin_nested():
                yield self._trial
            return
        with translated(self.url), self.engine.execution_options(writes=True).begin() as connection:
            take_turn(connection, self.corpus)
            if self._is_held and not self._is_held():
                raise LostLock(
                    f"This run of '{self.corpus}' lost its lock, as when the database restarts, and stopped writing. "
                    "Finished models are kept: run again."
                )
            yield Session(connection, self.corpus)

    @contextmanager
    def trying(self) -> Iterator[None]:
        """Every write inside is undone at the end."""
        with self.writing() as self._trial:
            try:
                yield
                self._trial.connection.rollback()
            finally:
                self._trial = None

    @contextmanager
    def reading(self, patience: float | None = None) -> Iterator["Session"]:
        """Every read inside sees one state of the database. `patience` is in seconds, for a table that is locked."""
        engine = self.engine if self.is_sqlite else self.engine.execution_options(isolation_level="REPEATABLE READ")
        with translated(self.url), engine.begin() as connection:
            if patience and not self.is_sqlite:  # SQLite gives up by itself
                connection.exec_driver_sql(f"SET LOCAL lock_timeout = {round(1000 * patience)}")
            yield Session(connection, self.corpus)

    @contextmanager
    def locked(self, patience: float = _LOCK_PATIENCE) -> Iterator[None]:
        """While it is held, every write first makes sure that it still is."""
        with translated(self.url), corpus_lock(self.engine, self.corpus, patience) as self._is_held:
            try:
                yield
            finally:
                self._is_held = None


class Session:
    """A transaction whose reads and writes stay within one corpus. The migrations define the tables."""

    def __init__(self, connection: sa.Connection, corpus: str) -> None:
        self.connection, self.corpus = connection, corpus

    def table(self, name: str) -> sa.Table:
        return self.view(f"monitor_{name}")

    def view(self, name: str) -> sa.Table:
        key = self.connection.dialect.name, name
        if key not in _SHAPES:
            _SHAPES[key] = sa.Table(name, sa.MetaData(), autoload_with=self.connection)
        return _SHAPES[key]

    def matching(self, table: sa.Table, **equal: Any) -> sa.ColumnElement[bool]:
        return sa.and_(
            table.c.corpus == self.corpus, *(table.c[name] == _storable(value) for name, value in equal.items())
        )

    def select(self, name: str, **equal: Any) -> list[StoredRow]:
        table = self.table(name)
        return self.rows(sa.select(table).where(self.matching(table, **equal)))

    def count(self, name: str, **equal: Any) -> int:
        table = self.table(name)
        return self.connection.execute(sa.select(sa.func.count()).where(self.matching(table, **equal))).scalar_one()

    def rows(self, query: sa.Select[Any]) -> list[StoredRow]:
        return [dict(row) for row in self.connection.execute(query).mappings()]

    def insert(self, name: str, rows: Iterable[Mapping[str, Any]]) -> None:
        """A column that a row lacks is NULL, and so is a number that is not finite."""
        table = self.table(name)
        blank = dict.fromkeys(table.c.keys()) | {"corpus": self.corpus}
        for batch in batched(rows, _BATCH):
            values = [blank | {key: _storable(value) for key, value in row.items()} for row in batch]
            if unknown := max(values, key=len).keys() - blank.keys():
                raise KeyError(f"The table {name} has no column {min(unknown)}.")
            self.connection.execute(table.insert(), values)

    def add(self, results: Iterable["Result"], part: str | None = None) -> None:
        """`part` is the start of the period that they are kept with. Without one, the next run writes them again."""
        for name, same_table in groupby(results, key=lambda result: result.table):
            self.insert(name, (result.columns() | {"part": part} for result in same_table))

    def clear(self, name: str, kept_until: str) -> None:
        """Delete a table's results, but for the parts up to this one."""
        table = self.table(name)
        own = table.c.corpus + "" == self.corpus  # or SQLite would take the index of the corpus, and read all its rows
        for unkept in (table.c.part.is_(None), table.c.part > kept_until):
            self.connection.execute(table.delete().where(own, unkept))

    def read(self, kind: type[R], **equal: Any) -> list[R]:
        """For the records that hold no estimate."""
        return list(map(TypeAdapter(kind).validate_python, self.select(kind.table, **equal)))

    def update(self, name: str, values: Mapping[str, Any], **equal: Any) -> None:
        table = self.table(name)
        self.connection.execute(table.update().where(self.matching(table, **equal)).values(values))

    def delete(self, name: str, **equal: Any) -> None:
        table = self.table(name)
        self.connection.execute(table.delete().where(self.matching(table, **equal)))

    def state(self) -> StoredRow:
        """The corpus's counters, and what its published results were made from."""
        fresh = dict.fromkeys(self.table("corpora").c.keys()) | {"revision": 0, "ingests": 0}
        return next(iter(self.select("corpora")), fresh)

    def set_state(self, **values: Any) -> None:
        state = self.state() | values | {"corpus": self.corpus}
        self.delete("corpora")
        self.insert("corpora", [state])


def batched(items: Iterable[Any], size: int) -> Iterator[list[Any]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def _storable(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.value
    return None if isinstance(value, float) and not math.isfinite(value) else value
