"""Brings a database's tables up to this version, all or nothing."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import sqlalchemy as sa

from monitor.errors import DatabaseError

_MIGRATION_LOCK = 0x6D6F6E69746F72


def migrations_folder() -> Path:
    package = Path(__file__).resolve().parents[1]
    return package / "_migrations" if (package / "_migrations").is_dir() else package.parent / "migrations"


def migrate(engine: sa.Engine) -> None:
    # Files are named NNNN_subject.py, so that the usual start need not import Alembic.
    known = sorted(path.name[:4] for path in (migrations_folder() / "versions").glob("[0-9]*.py"))
    with engine.connect() as connection:
        versioned = sa.inspect(connection).has_table("monitor_version")
        found = connection.scalar(sa.text("SELECT version_num FROM monitor_version")) if versioned else None
    if found == known[-1]:
        return
    if found and found not in known:
        raise DatabaseError(
            f"The database was written by a newer corpus-monitor (format {found}; this one reads up to "
            f"{known[-1]}). Upgrade corpus-monitor. The database was left as it is."
        )
    from alembic import command
    from alembic.config import Config

    if engine.dialect.name == "sqlite":
        with closing(engine.raw_connection()) as raw:
            raw.cursor().execute("PRAGMA journal_mode = WAL")  # readers then never block a run
    with engine.execution_options(writes=True).begin() as connection:
        if engine.dialect.name == "postgresql":
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(migrations_folder()).replace("%", "%%"))
        command.upgrade(config, "head")
    if config.attributes.get("cleared_secrets") and engine.dialect.name == "sqlite":
        # Old values stay in the file's free pages. A reader can hold this up, which is no reason to fail.
        with closing(engine.raw_connection()) as raw, suppress(sqlite3.OperationalError):
            raw.cursor().executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
