"""Keeps two projects from taking one name in a database unawares."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

import sqlalchemy as sa

from monitor.errors import SettingsError
from monitor.redact import redact, redact_credentials
from monitor.results.database import Database, Session
from monitor.settings.schema import Settings, Source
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
    if theirs and not take_over and theirs.config != mine.config and not _reads_the_same(theirs, mine, settings):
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
        is_mine = theirs.config == mine.config and _reads_the_same(theirs, mine, settings)
        if is_mine and Session(session.connection, row["corpus"]).count("documents") > session.count("documents"):
            return str(row["corpus"])
    return None


def _reads_the_same(theirs: Owner, mine: Owner, settings: Settings) -> bool:
    # Earlier versions knew a query by its text alone, and an address without its query.
    not_local = (source for source in settings.sources if not source.path or "://" in source.path)
    as_once_recorded = [digest(_as_written(source)) for source in not_local]
    return not set(theirs.reads).isdisjoint(mine.reads + as_once_recorded)


def _root(url: sa.URL) -> Path | None:
    return Path(str(url.database)).resolve().parent if url.get_backend_name() == "sqlite" else None


def _owner(settings: Settings, root: Path | None) -> Owner:
    def spelled(path: Path) -> str:
        is_related = root is not None and root.drive == path.drive
        return os.path.relpath(path.resolve(), root) if is_related else str(path.resolve())

    def rows_of(source: Source) -> str:
        database = _without_login(source.database or "").partition("?")[0]
        if not database or database.startswith("sqlite"):
            database = spelled(settings.folder / database.partition(":///")[2])
        return f"{database} {source.query or source.name}"

    paths = [each.path for each in settings.sources if each.path] + list(filter(None, [settings.vectors]))
    reads = [spelled(settings.folder / redact(path)) for path in paths if "://" not in path]
    reads += [address for address in map(_without_login, paths) if "://" in address]
    reads += [rows_of(each) for each in settings.sources if not each.path]
    written = [*map(_as_written, settings.sources), *filter(None, [settings.vectors])]
    return Owner(spelled(settings.file), sorted(map(digest, reads)), sorted(map(digest, written)))


def _without_login(written: str) -> str:
    return redact_credentials(os.path.expandvars(written))


def _as_written(source: Source) -> str:
    return redact(source.path or source.query or source.name)
