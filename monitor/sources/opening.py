"""Opens a source of any kind as a list of inputs, each of which can be skipped when unchanged."""

import pickle
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, starmap
from pathlib import Path
from typing import TYPE_CHECKING

from monitor.errors import DatabaseError, InputError
from monitor.redact import expand, redact_address
from monitor.results.engine import create_engine, parse_url
from monitor.results.query import Canceller, read_only
from monitor.settings.schema import Source
from monitor.sources import limits
from monitor.sources.deadline import Deadline
from monitor.sources.documents import Document, Item, Siblings, clean, read_errors, read_file, read_records
from monitor.sources.files import File, locate
from monitor.sources.rows import Row, frame_rows, table_rows
from monitor.sources.secrets import is_web

if TYPE_CHECKING:
    import pandas as pd

WEB, QUERY = "(web)", "(query)"  # in the place of a file's name
IsNew = Callable[[list[Document]], bool]  # whether a feed's page has an entry that is not stored
_BLOCK_BYTES = 2**18


@dataclass(frozen=True)
class Input:
    location: str
    stamp: str | None
    read: Callable[[], Iterator[Item]]


@contextmanager
def open_inputs(
    source: Source, folder: Path, stamps: Mapping[str, str | None], is_new: IsNew = lambda entries: True
) -> Iterator[list[Input]]:
    """Whatever comes over a network is on this disk first, so that storing it never waits for a server."""
    with tempfile.TemporaryDirectory(prefix="monitor-", ignore_cleanup_errors=True) as downloads:
        if source.query:
            yield [_query_input(source, folder, Path(downloads))]
        elif is_web(source):
            yield [_web_input(source, stamps.get(WEB), is_new, Path(downloads))]
        else:
            files = _files_at_hand(source, folder, stamps, Path(downloads))
            siblings = Siblings(files)
            yield [Input(clean(file.name), file.stamp, partial(read_file, file, source, siblings)) for file in files]


def _web_input(source: Source, stamp: str | None, is_new: IsNew, downloads: Path) -> Input:
    from monitor.sources.web import Download

    def read(file: File) -> Iterator[Item]:
        return read_file(file, source, Siblings([file]))

    deadline = _deadline(source)
    download = Download(source, downloads, deadline)
    pages = deadline.keep(lambda: download.pages(stamp, read, is_new))
    return Input(WEB, pages[0].stamp, lambda: chain.from_iterable(map(read, pages)))


def _files_at_hand(source: Source, folder: Path, stamps: Mapping[str, str | None], downloads: Path) -> list[File]:
    if "://" not in expand(source.path or ""):
        return locate(source.path or "", folder)
    deadline = _deadline(source)

    def at_hand(number: int, file: File) -> File:
        if not file.is_remote or (file.stamp and stamps.get(clean(file.name)) == file.stamp):
            return file
        target = downloads / str(number)
        with read_errors(file.name), file.opener() as remote, target.open("wb") as copy:
            while block := remote.read(_BLOCK_BYTES):
                deadline.arrived(copy.write(block))
        return replace(file, opener=lambda: target.open("rb"))

    return deadline.keep(lambda: list(starmap(at_hand, enumerate(locate(source.path or "", folder)))))


def _deadline(source: Source) -> Deadline:
    return Deadline(redact_address(source.path or ""), source.deadline, to_begin=2 * limits.HTTP_SECONDS)


def _query_input(source: Source, folder: Path, downloads: Path) -> Input:
    """The rows wait in a file of this process's own, which alone is ever unpickled."""
    deadline, spool = Deadline("The query", source.deadline, to_begin=limits.QUERY_SECONDS), downloads / "rows"
    canceller = Canceller()

    def save() -> None:
        with spool.open("wb") as out:
            for row in _query_rows(source, folder, canceller):
                deadline.arrived(out.write(pickle.dumps(row)))

    def saved() -> Iterator[Row]:
        with spool.open("rb") as rows:
            while rows.peek(1):
                yield pickle.load(rows)

    try:
        deadline.keep(save)
    except BaseException:
        canceller.cancel()
        raise
    return Input(QUERY, None, partial(read_records, saved, source, "the query"))


def frame_input(frame: "pd.DataFrame", source: Source) -> Input:
    if not hasattr(frame, "to_dict"):
        raise InputError(f"`frame` takes a pandas DataFrame, not a {type(frame).__name__}. Pass pd.DataFrame(records).")
    rows = partial(frame_rows, frame)
    return Input("(DataFrame)", None, partial(read_records, rows, source, "the DataFrame"))


def _query_rows(source: Source, folder: Path, canceller: Canceller) -> Iterator[Row]:
    url = parse_url(source.database or "", folder)
    if url.get_backend_name() == "sqlite" and not Path(str(url.database)).is_file():
        raise InputError(f"Source '{source.name}': there is no database at {url.database}. Correct `database`.")
    try:
        rows = read_only(create_engine(url), source.query or "", canceller=canceller)
        yield from table_rows(next(rows), enumerate(rows, 1), "The query")
    except DatabaseError as error:
        raise InputError(f"Source '{source.name}': {error}") from None
