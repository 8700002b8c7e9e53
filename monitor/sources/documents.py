"""Turns rows into documents, or into rejections that say why."""

import json
import lzma
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

from monitor.errors import InputError
from monitor.settings.schema import Source
from monitor.sources import limits
from monitor.sources.columns import LINK_NAMES, TITLE_NAMES, Columns, NotATable, find_columns, normal
from monitor.sources.dates import BadDate, DateReader
from monitor.sources.files import File
from monitor.sources.formats import FORMATS, format_of, read_rows
from monitor.sources.rows import Row
from monitor.tasks.hashing import text_digest
from monitor.text.tokens import lacks_spaces

NO_TEXT = "no text"
_SAMPLE_ROWS = 1000
_SAMPLE_CHARACTERS = 5_000_000
_FIELD_CHARACTERS = 200
_CITING, _CITING_CHARACTERS = {*LINK_NAMES, *TITLE_NAMES}, 2000
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Document:
    file: str
    line: int | None
    key: str  # its identity within the source
    id: str  # how it is cited
    date: str
    text: str
    text_digest: str
    fields: dict[str, str]
    columns: Columns
    from_feed: bool = False


@dataclass(frozen=True)
class Rejection:
    file: str
    line: int | None
    reason: str
    content: str = ""
    key: str | None = None
    whole_file: bool = False


Item = Document | Rejection


@dataclass(frozen=True)
class Siblings:
    """All the files of a source."""

    files: Sequence[File]

    @cached_property
    def mostly_dated_texts(self) -> bool:
        kinds = [(FORMATS.get(member.suffix), member.name) for file in self.files for member in file.members()]
        dated = sum(kind == "text" and bool(re.search(r"\d{4}", name)) for kind, name in kinds)
        return dated > sum(kind not in ("text", None) for kind, _ in kinds)


def read_file(file: File, source: Source, siblings: Siblings) -> Iterator[Item]:
    """The documents of a file, or of every file in a zip. `siblings` can settle day and month order."""
    shared_dates = DateReader(file.name, source.date_format, lambda: [_date_values(siblings.files, source)])
    with read_errors(file.name):
        for member in file.members():
            try:
                with read_errors(member.name):
                    yield from _read_member(member, source, siblings, shared_dates)
            except NotATable as error:
                yield Rejection(clean(member.name), None, str(error), whole_file=True)


def _read_member(file: File, source: Source, siblings: Siblings, shared_dates: DateReader) -> Iterator[Item]:
    kind = format_of(file, source)
    if kind != "text" and not source.format and siblings.mostly_dated_texts:
        raise NotATable(f"{file.name} is taken to describe the text files around it. To read it, make it a source.")
    if kind in ("text", "feed"):
        source = source.model_copy(update={"id": source.id or "id"})
    dates = DateReader(
        file.name, source.date_format, lambda: (_date_values(f, source) for f in ([file], siblings.files))
    )
    for item in documents_in(
        read_rows(file, source), source, clean(file.name), shared_dates if kind == "text" else dates
    ):
        yield replace(item, from_feed=True) if kind == "feed" and isinstance(item, Document) else item


def read_records(rows: Callable[[], Iterator[Row]], source: Source, place: str) -> Iterator[Item]:
    """The documents of a query or a DataFrame."""
    dates = DateReader(place, source.date_format, lambda: [_date_column(rows(), source, place)])
    return documents_in(rows(), source, place, dates)


def documents_in(rows: Iterator[Row], source: Source, place: str, dates: DateReader) -> Iterator[Item]:
    columns, rows = _with_columns(rows, source, place)
    needed = {normal(name) for name in (source.cluster, source.link, source.title, *source.where) if name}
    for row in rows:
        if row.problem or columns is None:
            yield Rejection(place, row.line, row.problem or NO_TEXT, clean(row.raw[:300]))
            continue
        text = "\n\n".join(filter(None, (_prose(row.cells.get(name)) for name in columns.text)))
        fields = {
            clean(name): value
            for name, cell in row.cells.items()
            if (name in needed or name not in (*columns.text, columns.date))
            and (value := cell_text(cell))
            and (name in needed or len(value) <= (_CITING_CHARACTERS if name in _CITING else _FIELD_CHARACTERS))
        }
        key = cell_text(row.cells.get(columns.id)) if columns.id else None
        try:
            if problem := _problem(text, key):
                raise BadDate(problem)
            date = dates.read(row.cells.get(columns.date))
        except BadDate as error:
            content = json.dumps(fields | {"text": text[:120]}, ensure_ascii=False)[:400]
            yield Rejection(place, row.line, clean(str(error)), content, key)
            continue
        digest = text_digest(text)
        identity = key or text_digest(date + digest)
        cited = key or fields.get("id") or identity[:12]
        yield Document(place, row.line, identity, cited, date, text, digest, fields, columns)


def clean(text: str) -> str:
    """Text that both databases can hold, the same however its lines end or its accents are composed."""
    text = text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        text = unicodedata.normalize("NFC", _SURROGATE.sub("\ufffd", text).removeprefix("\ufeff"))
    return text.strip()


def _problem(text: str, key: str | None) -> str | None:
    if not text:
        return NO_TEXT
    if len(text) > limits.DOCUMENT_CHARACTERS:
        return f"the text is over the limit of {limits.DOCUMENT_CHARACTERS:,} characters; split it into parts"
    if key == "":
        return "no id; fill it in, or remove `id` from [[sources]]"
    if key and len(key) > limits.ID_CHARACTERS:
        return f"the id is over the limit of {limits.ID_CHARACTERS} characters"
    if lacks_spaces(text):
        return (
            "the text is written without spaces between words; cut it into words first (with jieba or MeCab, "
            "say), and give them separated by spaces or as a JSON list"
        )
    return None


def cell_text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(cell_text, value))
    if isinstance(value, float):
        return "" if value != value else str(int(value)) if value.is_integer() else str(value)
    if isinstance(value, bytes):
        return clean(value.decode(errors="replace"))
    return "" if value is None else str(value).lower() if isinstance(value, bool) else clean(str(value))


def _prose(value: Any) -> str:
    """A list holds either words or paragraphs."""
    if not isinstance(value, list):
        return cell_text(value)
    parts = list(map(_prose, value))
    return ("\n\n" if any(" " in part for part in parts) else " ").join(parts).strip()


def _with_columns(rows: Iterator[Row], source: Source, place: str) -> tuple[Columns | None, Iterator[Row]]:
    head, characters = [], 0
    for row in rows:
        head.append(row)
        characters += sum(len(cell) for cell in row.cells.values() if isinstance(cell, str))
        if len(head) == _SAMPLE_ROWS or characters > _SAMPLE_CHARACTERS:
            break
    sample = [row.cells for row in head if row.cells]
    return find_columns(sample, source, place) if sample else None, chain(head, rows)


def _date_column(rows: Iterator[Row], source: Source, place: str) -> Iterator[Any]:
    columns, rows = _with_columns(rows, source, place)
    return (row.cells.get(columns.date) for row in rows) if columns else iter(())


def _date_values(files: Iterable[File], source: Source) -> Iterator[Any]:
    for member in chain.from_iterable(file.members() for file in files):
        with suppress(NotATable):
            yield from _date_column(read_rows(member, source), source, member.name)


@contextmanager
def read_errors(place: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise InputError(f"{place} is not all in one encoding. Save it as UTF-8, or set `encoding`.") from None
    except (
        OSError,
        EOFError,
        lzma.LZMAError,
        zlib.error,
        zipfile.BadZipFile,
        NotImplementedError,
        SyntaxError,
    ) as error:
        raise InputError(f"{place} cannot be read ({error}). If it is cut short, export it again.") from None
