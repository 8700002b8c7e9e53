"""Opens a source of any kind as a list of inputs, each of which can be skipped when unchanged."""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from monitor.errors import DatabaseError, InputError
from monitor.redact import expand
from monitor.results.engine import create_engine, parse_url
from monitor.results.query import read_only
from monitor.settings.schema import Source
from monitor.sources.documents import Item, Siblings, clean, read_file, read_records
from monitor.sources.files import locate
from monitor.sources.rows import Row, frame_rows, table_rows

if TYPE_CHECKING:
    import pandas as pd

WEB = "(web)"


@dataclass(frozen=True)
class Input:
    location: str
    stamp: str | None
    read: Callable[[], Iterator[Item]]


@contextmanager
def open_inputs(source: Source, folder: Path, stamps: Mapping[str, str | None]) -> Iterator[list[Input]]:
    """`stamps` holds what each location's stamp was when it was last read under the same settings."""
    if source.query:
        yield [
            Input(
                "(query)",
                None,
                partial(read_records, partial(_query_rows, source, folder), source, "the query"),
            )
        ]
    elif source.path and is_web(source):
        from monitor.sources.web import fetch

        with tempfile.TemporaryDirectory(prefix="monitor-") as downloads:
            file = fetch(source.path, stamps.get(WEB), Path(downloads))
            yield [Input(WEB, file.stamp, partial(read_file, file, source, Siblings([file])))]
    else:
        siblings = Siblings(files := locate(source.path or "", folder))
        yield [Input(clean(file.name), file.stamp, partial(read_file, file, source, siblings)) for file in files]


def is_web(source: Source) -> bool:
    return expand(source.path or "").lower().startswith(("http://", "https://"))


def frame_input(frame: "pd.DataFrame", source: Source) -> Input:
    if not hasattr(frame, "to_dict"):
        raise InputError(f"`frame` takes a pandas DataFrame, not a {type(frame).__name__}. Pass pd.DataFrame(records).")
    rows = partial(frame_rows, frame)
    return Input("(DataFrame)", None, partial(read_records, rows, source, "the DataFrame"))


def _query_rows(source: Source, folder: Path) -> Iterator[Row]:
    url = parse_url(source.database or "", folder)
    if url.get_backend_name() == "sqlite" and not Path(str(url.database)).is_file():
        raise InputError(f"Source '{source.name}': there is no database at {url.database}. Correct `database`.")
    try:
        rows = read_only(create_engine(url), source.query or "")
        yield from table_rows(next(rows), enumerate(rows, 1), "The query")
    except DatabaseError as error:
        raise InputError(f"Source '{source.name}': {error}") from None
