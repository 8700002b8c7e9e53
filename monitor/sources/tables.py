"""Reads the tables that go beside a corpus (shares, queries, predictions), in any format that a source can have."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from monitor.errors import InputError
from monitor.settings.schema import Source
from monitor.sources.columns import Column, normal
from monitor.sources.delimited import HEADER_WITHIN, bounded_lines, header_line, read_headerless
from monitor.sources.documents import cell_text, read_errors
from monitor.sources.files import File, locate
from monitor.sources.formats import FORMATS, TABLES, read_rows
from monitor.sources.rows import Row

FilePath = str | os.PathLike[str]
_SAMPLE_ROWS = 100
_ALSO_WORDS = ("query", "question", "text")


@dataclass(frozen=True)
class Record:
    """Cells by the role of their column or, in a file with no header, by position in `unnamed`."""

    place: str
    cells: dict[str, str] = field(default_factory=dict)
    unnamed: list[str] = field(default_factory=list)

    def named(self, *roles: str) -> "Record":
        if not self.unnamed:
            return self
        if len(self.unnamed) < len(roles) or any(self.unnamed[len(roles) :]):
            raise self.error(f"expected {len(roles)} fields ({', '.join(roles)}), and found {len(self.unnamed)}")
        return replace(self, cells=dict(zip(roles, self.unnamed, strict=False)))

    def text(self, role: str) -> str:
        if not self.cells.get(role):
            raise self.error(f"the cell for '{role}' is empty; fill it in, or remove the row")
        return self.cells[role]

    def number(self, role: str) -> float:
        """A decimal comma and a per cent sign are understood."""
        written = self.text(role).replace("\u2212", "-")
        try:
            value = float(written.rstrip("% ").replace(",", ".")) / (100 if written.endswith("%") else 1)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(f"the {role} '{written[:40]}' is not a number")
        return value

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.place}: {problem}.")


def files_at(path: FilePath, folder: Path = Path()) -> list[File]:
    return locate(os.fspath(path), folder.resolve(), hint="Correct the path")


def read_table(
    path: FilePath, columns: Mapping[str, Column], folder: Path = Path(), *, header_optional: bool = False
) -> Iterator[Record]:
    empty = True
    for file in files_at(path, folder):
        with read_errors(file.name):
            for member in file.members():
                for record in _records(member, columns, header_optional):
                    empty = False
                    yield record
    if empty:
        raise InputError(f"{Path(path).name} has no rows.")


def read_pairs(path: FilePath, folder: Path) -> Iterator[Record]:
    """Every row of a table of two columns, its header too. Rows of one cell, such as a title, are passed over."""
    for file in files_at(path, folder):
        with read_errors(file.name):
            for line, cells in _all_rows(file):
                record = Record(f"{file.name}, line {line}", unnamed=list(filter(None, cells)))
                if len(record.unnamed) > 2:
                    raise record.error(
                        f"it has {len(record.unnamed)} cells. Keep two columns: a value, and its segment"
                    )
                if len(record.unnamed) == 2:
                    yield record


def _all_rows(file: File) -> Iterator[tuple[int | None, list[str]]]:
    kind = FORMATS.get(file.suffix, "csv")
    if kind == "csv" or kind not in TABLES:
        with file.text(None) as stream:
            lines = bounded_lines(stream, file.name)
            yield from read_headerless(list(islice(lines, HEADER_WITHIN)), lines)
        return
    source = Source.model_validate({"path": file.name, "format": kind})
    for number, row in enumerate(read_rows(file, source, lambda cells: sum(map(bool, cells)) > 1)):
        if not number:
            yield row.line, list(row.cells)
        yield row.line, list(map(cell_text, row.cells.values()))


def _records(file: File, columns: Mapping[str, Column], header_optional: bool) -> Iterator[Record]:
    def is_header(cells: Iterable[Any]) -> bool:
        names = list(map(normal, cells))
        required = [column for column in columns.values() if column.required]
        whole = all(column.among(names) for column in required)
        if not header_optional:
            return whole
        # "id, bio" must not pass for data, nor "7, text" for a header.
        return bool(whole or required[0].among(names[:1])) and not any(map(str.isdecimal, names))

    kind = FORMATS.get(file.suffix, "csv")
    kind = kind if kind in TABLES else "csv"
    if kind == "csv" and header_optional:
        with file.text(None) as stream:
            lines = bounded_lines(stream, file.name)
            top = list(islice(lines, HEADER_WITHIN))
            if (line := header_line(top, is_header)) is None:
                for number, cells in read_headerless(top, lines):
                    yield Record(f"{file.name}, line {number}", unnamed=cells)
                return
            if normal(top[line]) in _ALSO_WORDS and any(map(str.strip, top[:line])):
                raise InputError(
                    f"{file.name}, line {line + 1}: '{top[line].strip()}' could be the header or an entry. "
                    "Put a header on the first line."
                )
    rows = read_rows(file, Source.model_validate({"path": file.name, "format": kind}), is_header)
    sample = list(islice(rows, _SAMPLE_ROWS))
    names = list(dict.fromkeys(name for row in sample for name in row.cells))
    found = {role: _find(role, column, names, file) for role, column in columns.items()} if names else {}
    yield from (_record(row, found, file) for row in chain(sample, rows))


def _record(row: Row, found: Mapping[str, str | None], file: File) -> Record:
    cells = {role: cell_text(row.cells.get(name)) for role, name in found.items() if name}
    record = Record(f"{file.name}, line {row.line}", cells)
    if row.problem:
        raise record.error(row.problem)
    return record


def _find(role: str, column: Column, names: list[str], file: File) -> str | None:
    matches = column.among(names)
    if not (matches or column.required or column.given):
        return None
    return column.only(role, matches, names, file.name)
