"""Which reader a file gets."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from itertools import islice

from monitor.settings.schema import Source
from monitor.sources.columns import NotATable, names_date, names_text_and_date
from monitor.sources.delimited import HEADER_WITHIN, IsHeader, bounded_lines, header_line
from monitor.sources.files import File
from monitor.sources.rows import Row


@dataclass(frozen=True)
class Format:
    name: str  # the value of `format`; its module in `readers` is from_NAME
    suffixes: str
    is_table: bool = False  # the others name their own text, date and id
    root: bytes = b""  # for XML: a pattern that its start has


# Of two files that differ only in their ending, the earlier here is read.
_FORMATS = (
    Format("csv", ".csv .tsv .tab", is_table=True),
    Format("jsonl", ".jsonl .ndjson", is_table=True),
    Format("json", ".json .js", is_table=True),
    Format("parquet", ".parquet .pq", is_table=True),
    Format("xlsx", ".xlsx", is_table=True),
    Format("stata", ".dta", is_table=True),
    Format("text", ".txt .text .md .vrt"),
    Format("tei", ".tei", root=rb"<(\w+:)?(TEI|teiCorpus)\b"),
    Format("wordpress", ".wxr", root=rb"wordpress\.org/export/"),
    Format("feed", ".xml .rss .atom"),
    Format("docx", ".docx"),
    Format("html", ".html .htm .xhtml"),
    Format("pdf", ".pdf"),
)
FORMATS = {suffix: each.name for each in _FORMATS for suffix in each.suffixes.split()}
TABLES = {each.name for each in _FORMATS if each.is_table}
SUPPORTED = (
    "The formats supported are CSV, TSV, JSON, JSON Lines, Parquet, xlsx, Stata, plain text, PDF, Word (.docx), HTML, "
    "TEI, WordPress, RSS and Atom, also inside gz, bz2, xz, zst or zip. Convert it, or set `format` if only its name "
    "is unusual."
)
_ROOT_WITHIN = 8192
_JSON_FEED = re.compile(rb'"version"\s*:\s*"https?:[\\/]+jsonfeed\.org')


def format_of(file: File, source: Source) -> str:
    kind = source.format or FORMATS.get(file.suffix)
    if not kind and not file.suffix and file.name.lower().endswith(".zst"):
        return "jsonl"  # as Reddit's dumps are named
    if not kind:
        raise NotATable(f"{file.name} is not in a format that can be read. {SUPPORTED}")
    if kind != "feed":
        return kind
    with file.binary() as stream:
        start = stream.read(_ROOT_WITHIN).replace(b"\0", b"")
    head = re.split(rb"<(?:item|entry)\b", start)[0]  # a feed's entries may talk of anything
    return next((each.name for each in _FORMATS if each.root and re.search(each.root, head)), kind)


def is_json_feed(file: File, source: Source) -> bool:
    """It is read as any JSON is, but drops its older entries as any feed does."""
    if (source.format or FORMATS.get(file.suffix)) != "json":
        return False
    with file.binary() as stream:
        return bool(_JSON_FEED.search(stream.read(_ROOT_WITHIN)))


def read_rows(file: File, source: Source, is_header: IsHeader | None = None) -> Iterator[Row]:
    """By default, a header is a row that names the source's text and date."""
    reader = import_module(f"monitor.sources.readers.from_{format_of(file, source)}")
    return reader.read(file, source, is_header or partial(names_text_and_date, source=source))


def require_a_header(file: File, source: Source) -> None:
    """Of a CSV without rows. It may have nothing new, or be an error message that came in place of the table."""
    with file.text(source.encoding) as stream:
        top = list(islice(bounded_lines(stream, file.name), HEADER_WITHIN))
    # The text's column may have any name, since its prose shows which it is.
    header = header_line(top, lambda cells: len(names := list(cells)) > 1 and names_date(names, source))
    if header is None and any(map(str.strip, top)):
        raise NotATable(
            f"{file.name} has no rows, and no header that names a date. Open it: it may ask for a login, "
            "or say that a token has expired."
        )
