"""Keeps two projects from taking one name in a database unawares."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

import sqlalchemy as sa

from monitor.errors import SettingsError
from monitor.redact import redact
from monitor.results.database import Database, Session
from monitor.settings.schema import Settings
from monitor.tasks.hashing import digest


@dataclass(frozen=True)
class Owner:
    """Beside a SQLite file, paths start at its folder, so that the two can move together."""

    config: str
    reads: list[str]  # a digest of each place that it reads
    as_written: list[str]  # the same, wherever the settings file is


def claim(database: Database, settings: Settings, take_over: bool = False, record: bool = True) -> None:
    """The name is this project's if its file had it before, or it reads what the owner reads, or the owner moved."""
    root = _root(database.url)
    mine = _owner(settings, root)
    with database.reading() as session:
        stored = session.state()["owner"]
    if (theirs := Owner(**json.loads(stored)) if stored else None) == mine:
        return
    if theirs and not take_over and theirs.config != mine.config and set(theirs.reads).isdisjoint(mine.reads):
        path = (root or Path()) / theirs.config
        if path.exists() or set(theirs.as_written).isdisjoint(mine.as_written):
            raise SettingsError(
                f"The name '{settings.name}' belongs to another project in this database, {path.resolve()}. "
                "Give this one its own `name`. If it is the same project, run `monitor ingest --take-over` once."
            )
    if record:
        with database.writing() as session:
            session.set_state(owner=json.dumps(asdict(mine)))


def fuller_under_another_name(session: Session, settings: Settings) -> str | None:
    """The corpus that this settings file stored from the same sources, if it has more documents than this one."""
    mine, corpora = _owner(settings, _root(session.connection.engine.url)), session.table("corpora")
    for row in session.rows(sa.select(corpora).where(corpora.c.corpus != session.corpus, corpora.c.owner.is_not(None))):
        theirs = Owner(**json.loads(row["owner"]))
        is_mine = theirs.config == mine.config and not set(theirs.reads).isdisjoint(mine.reads)
        if is_mine and Session(session.connection, row["corpus"]).count("documents") > session.count("documents"):
            return str(row["corpus"])
    return None


def _root(url: sa.URL) -> Path | None:
    return Path(str(url.database)).resolve().parent if url.get_backend_name() == "sqlite" else None


def _owner(settings: Settings, root: Path | None) -> Owner:
    def spelled(path: Path) -> str:
        is_related = root is not None and root.drive == path.drive
        return os.path.relpath(path.resolve(), root) if is_related else str(path.resolve())

    written = [redact(each.path or each.query or each.name) for each in settings.sources]
    written += filter(None, [settings.vectors])
    is_path = {redact(each.path) for each in settings.sources if each.path} | {settings.vectors}
    reads = [
        spelled(settings.folder / place) if place in is_path and "://" not in place else place for place in written
    ]
    return Owner(spelled(settings.file), sorted(map(digest, reads)), sorted(map(digest, written)))
