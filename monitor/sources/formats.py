"""Reads each format into rows, with its usual library."""

import io
import json
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial
from itertools import chain, islice
from typing import Any

from monitor.errors import InputError, suggestion
from monitor.settings.schema import Source
from monitor.sources import limits
from monitor.sources.columns import NotATable, names_text_and_date
from monitor.sources.dates import BadDate, date_in_path
from monitor.sources.delimited import HEADER_WITHIN, IsHeader, bounded_lines, read_delimited
from monitor.sources.files import File
from monitor.sources.rows import Row, record_row, table_rows

FORMATS = {
    **dict.fromkeys([".csv", ".tsv", ".tab"], "csv"),
    **dict.fromkeys([".jsonl", ".ndjson"], "jsonl"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    **dict.fromkeys([".txt", ".text", ".md"], "text"),
    **dict.fromkeys([".xml", ".rss", ".atom"], "feed"),
    ".json": "json",
    ".xlsx": "xlsx",
}
SUPPORTED = (
    "The formats supported are CSV, TSV, JSON, JSON Lines, Parquet, xlsx, plain text (.txt), RSS and Atom, "
    "also inside gz, bz2, xz or zip. Convert it, or set `format` if only its name is unusual."
)
_BLOCK_TAGS = ["p", "div", "li", "tr", "blockquote", "pre", "figcaption", "h1", "h2", "h3", "h4", "h5", "h6"]


def format_of(file: File, source: Source) -> str:
    if kind := source.format or FORMATS.get(file.suffix):
        return kind
    raise NotATable(f"{file.name} is not in a format that can be read. {SUPPORTED}")


def read_rows(file: File, source: Source, is_header: IsHeader | None = None) -> Iterator[Row]:
    """By default, a header is a row that names the source's text and date."""
    return _READERS[format_of(file, source)](file, source, is_header or partial(names_text_and_date, source=source))


def _csv(file: File, source: Source, is_header: IsHeader) -> Iterator[Row]:
    with file.text(source.encoding) as stream:
        yield from read_delimited(stream, file.name, is_header)


def _jsonl(file: File, source: Source, is_header: IsHeader) -> Iterator[Row]:
    with file.text(source.encoding) as stream:
        for number, line in enumerate(bounded_lines(stream, file.name), 1):
            if line.isspace():
                continue
            try:
                yield record_row(number, json.loads(line.lstrip("\ufeff"), strict=False))
            except RecursionError:
                yield Row(number, problem=f"nested deeper than the limit of {limits.JSON_DEPTH} levels")
            except ValueError as error:
                yield Row(number, problem=f"not valid JSON ({getattr(error, 'msg', error)})", raw=line)


def _json(file: File, source: Source, is_header: IsHeader) -> Iterator[Row]:
    """A list of records, an object that holds one such list, a single record, or JSON Lines misnamed."""
    with file.text(source.encoding) as stream:
        text = stream.read(limits.WHOLE_FILE_CHARACTERS)
    if len(text) == limits.WHOLE_FILE_CHARACTERS:
        raise InputError(f"{file.name} is over the limit of 1 GB for JSON. Save it as JSON Lines.")
    try:
        found = json.loads(text, strict=False)
    except RecursionError:
        raise InputError(f"{file.name} is nested deeper than the limit of {limits.JSON_DEPTH} levels.") from None
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise InputError(f"{file.name}, line {error.lineno}: not valid JSON ({error.msg}).") from None
        yield from _jsonl(file, source, is_header)
        return
    yield from (record_row(number, record) for number, record in enumerate(_records_in(found, is_header), 1))


def _records_in(found: Any, is_header: IsHeader) -> list[Any]:
    if not isinstance(found, dict):
        return found if isinstance(found, list) else [found]
    if is_header([name for name, cell in record_row(0, found).cells.items() if not isinstance(cell, list)]):
        return [found]
    inner = [_records_in(value, is_header) for value in found.values() if isinstance(value, dict | list)]
    tables = [rows for rows in inner if any(is_header(record_row(0, row).cells) for row in rows[:1000])]
    return list(chain.from_iterable(tables)) or max(inner, key=len, default=[found])


def _parquet(file: File, source: Source, is_header: IsHeader) -> Iterator[Row]:
    import pyarrow
    import pyarrow.parquet

    with file.opener() as stream:
        try:
            batches = pyarrow.parquet.ParquetFile(stream).iter_batches(batch_size=200)
            records = chain.from_iterable(batch.to_pylist() for batch in batches)
            yield from (record_row(number, record) for number, record in enumerate(records, 1))
        except pyarrow.ArrowException:
            raise InputError(f"{file.name} is not a whole Parquet file. Export it again.") from None


def _xlsx(file: File, source: Source, is_header: IsHeader) -> Iterator[Row]:
    """Every sheet that has the columns, or the one named."""
    import openpyxl

    with file.archive() as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise NotATable(f"{file.name} is not an xlsx workbook. {SUPPORTED}")
    with file.opener() as stream:
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        if source.sheet and source.sheet not in book.sheetnames:
            raise InputError(f"{file.name} has no sheet '{source.sheet}'. {suggestion(source.sheet, book.sheetnames)}")
        sheets = [book[source.sheet]] if source.sheet else book.worksheets
        for sheet in sheets:
            sheet.reset_dimensions()  # some programs record a wrong size, which would cut the sheet short
        for sheet, at in _header_rows(sheets, is_header):
            rows = islice(enumerate(sheet.values, 1), at, None)
            _, header = next(rows)
            padded = ((line, (*row, *[None] * (len(header) - len(row)))) for line, row in rows)
            yield from table_rows(header, padded, file.name)


def _header_rows(sheets: list[Any], is_header: IsHeader) -> list[tuple[Any, int]]:
    """Each sheet that has a header, with its row. Failing that, the first row anywhere that could be one."""
    found, guesses = [], []
    for sheet in sheets:
        top = list(islice(sheet.values, HEADER_WITHIN))
        found += [(sheet, at) for at, row in enumerate(top) if is_header(row)][:1]
        guesses += [(sheet, at) for at, row in enumerate(top) if sum(map(bool, row)) > 1]
    return found or guesses[:1]


def _text(file: File, source: Source, is_header: IsHeader) -> Iterator[Row]:
    """One document, dated by its path."""
    try:
        with file.text(source.encoding) as stream:
            text = stream.read(limits.DOCUMENT_CHARACTERS + 1)
        date = date_in_path(file.name, source.date_format) or date_in_path(file.folder, source.date_format)
    except (BadDate, InputError, UnicodeError) as error:
        yield Row(None, problem=str(error).rstrip("."))
        return
    if date is None:
        yield Row(None, problem='no date in the file\'s name or folder (if it is a table, set format = "csv")')
        return
    folder, _, name = file.name.rpartition("/")
    yield Row(None, {"text": text, "date": date, "id": file.name, "file": name, "folder": folder})


def _feed(file: File, source: Source, is_header: IsHeader) -> Iterator[Row]:
    import feedparser

    with file.binary() as stream:
        data = stream.read(limits.FEED_BYTES + 1)
    if len(data) > limits.FEED_BYTES:
        raise InputError(f"{file.name} is over the limit of {limits.FEED_BYTES // 2**20} MB for a feed.")
    feed = feedparser.parse(io.BytesIO(data.lstrip()))
    if not feed.get("version"):
        raise NotATable(f"{file.name} is not an RSS or Atom feed. {SUPPORTED}")
    for number, entry in enumerate(feed.entries, 1):
        moment = entry.get("published_parsed") or dict(entry).get("updated_parsed")
        title = _plain(entry.get("title_detail"))
        content = _plain((entry.get("content") or [entry.get("summary_detail")])[0])
        cells = {
            "text": f"{title}\n\n{content}",
            "date": datetime(*moment[:6]).replace(tzinfo=UTC) if moment else entry.get("published"),
            "id": entry.get("id") or entry.get("link") or title,
            "title": title,
            "content": content,
            "author": entry.get("author"),
            "link": entry.get("link"),
        }
        yield Row(number, cells)


def _plain(detail: Any) -> str:
    from bs4 import BeautifulSoup

    if not detail or "html" not in detail["type"]:
        return detail["value"] if detail else ""
    page = BeautifulSoup(f"<div>{detail['value']}</div>", "html.parser")
    for tag in page.find_all([*_BLOCK_TAGS, "br", "td", "th"]):
        gap = "\n\n" if tag.name in _BLOCK_TAGS else " "
        tag.insert_before(gap)
        tag.insert_after(gap)
    paragraphs = (" ".join(paragraph.split()) for paragraph in page.get_text().split("\n\n"))
    return "\n\n".join(filter(None, paragraphs))


_READERS: dict[str, Callable[[File, Source, IsHeader], Iterator[Row]]] = {
    "csv": _csv,
    "jsonl": _jsonl,
    "json": _json,
    "parquet": _parquet,
    "xlsx": _xlsx,
    "text": _text,
    "feed": _feed,
}
