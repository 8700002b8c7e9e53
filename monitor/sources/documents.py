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
from functools import cached_property, partial
from itertools import chain
from typing import Any

from backports import zstd

from monitor.errors import InputError
from monitor.settings.schema import Source
from monitor.sources import limits
from monitor.sources.columns import LINK_NAMES, TITLE_NAMES, Columns, Damaged, NotATable, find_columns, normal
from monitor.sources.dates import BadDate, DateReader, DayOrder
from monitor.sources.files import File
from monitor.sources.formats import FORMATS, TABLES, format_of, is_json_feed, read_rows, require_a_header
from monitor.sources.markup import TooDeep, plain_text, repaired
from monitor.sources.rows import NO_TEXT, UNPUBLISHED, Naming, Row, cited_as, key_without_id
from monitor.sources.secrets import Secrets
from monitor.sources.typed_cells import NotText, as_id, as_text
from monitor.tasks.hashing import text_digest
from monitor.text.tokens import lacks_spaces

_SAMPLE_ROWS = 1000
_SAMPLE_CHARACTERS = 5_000_000
_FIELD_CHARACTERS = 200
_CITING, _CITING_CHARACTERS = {*LINK_NAMES, *TITLE_NAMES}, 2000
_UNPACKING_ERRORS = (lzma.LZMAError, zlib.error, zipfile.BadZipFile, zstd.ZstdError)
_SINGLE = ("text", "docx", "html", "pdf")  # the formats of one document, dated by its path
_REMOVED = ("[removed]", "[deleted]")
_LONGEST_CUT = 5000
_CUT_SHORT = re.compile(r"(…|\.\.\.)( ?https?://\S+)?$")
_RETWEET = re.compile(r"^RT @\w+: ")
_FULL_TEXT = re.compile(r"(.*\.)?(full.?text|note_tweet\.text|retweeted_status\.text)")
A_COPY = "is taken to be a copy of"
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
    former_key: str | None = None  # under which it was stored before markup was taken out, or its id changed
    naming: Naming = Naming.ID
    is_dated_by_edit: bool = False
    day_order: DayOrder | None = None

    def without_id(self) -> "Document":
        key = key_without_id(self.date, self.text_digest)
        return replace(self, key=key, id=cited_as(key))


@dataclass(frozen=True)
class Rejection:
    file: str
    line: int | None
    reason: str
    content: str = ""
    key: str | None = None
    whole_file: bool = False
    damaged: bool = False
    from_feed: bool = False

    @property
    def is_malformed(self) -> bool:
        """Rows with no text, and drafts, are common in sound exports."""
        return not self.reason.startswith((NO_TEXT, UNPUBLISHED))


Item = Document | Rejection


@dataclass(frozen=True)
class Siblings:
    """All the files of a source."""

    files: Sequence[File]

    @cached_property
    def members(self) -> list[File]:
        found: list[File] = []
        for file in self.files:
            with suppress(Damaged), read_errors(file.name):
                found += file.members()
        return found

    @cached_property
    def mostly_dated_documents(self) -> bool:
        kinds = [(FORMATS.get(member.suffix), member.name) for member in self.members]
        dated = sum(kind in _SINGLE and bool(re.search(r"\d{4}", name)) for kind, name in kinds)
        return dated > sum(kind not in (*_SINGLE, None) for kind, _ in kinds)

    @cached_property
    def _plainest(self) -> dict[str, File]:
        order = list(FORMATS)
        documents = (each for each in self.members if FORMATS.get(each.suffix) in _SINGLE)
        return {_stem(each): each for each in sorted(documents, key=lambda each: -order.index(each.suffix))}

    def plainer_copy(self, file: File) -> str | None:
        """A PDF often lies beside the text that was made from it."""
        other = self._plainest.get(_stem(file), file)
        return other.name if FORMATS.get(other.suffix) != FORMATS.get(file.suffix) else None


def _stem(file: File) -> str:
    return file.name.rpartition(".")[0]


def read_file(file: File, source: Source, siblings: Siblings) -> Iterator[Item]:
    """The documents of a file, or of every file in a zip. `siblings` can settle day and month order."""
    shared_dates = DateReader(file.name, source, lambda: [_date_values(siblings.files, source)])
    try:
        with read_errors(file.name):
            for member in file.members():
                try:
                    with read_errors(member.name):
                        yield from _read_member(member, source, siblings, shared_dates)
                except NotATable as error:
                    yield _set_aside(member, error, is_alone=len(siblings.files) == 1 and len(siblings.members) < 2)
    except Damaged as error:
        yield _set_aside(file, error, is_alone=len(siblings.files) == 1)


def _set_aside(file: File, error: NotATable, is_alone: bool) -> Rejection:
    if isinstance(error, Damaged) and is_alone:
        raise InputError(clean(str(error))) from None
    return Rejection(clean(file.name), None, clean(str(error)), whole_file=True, damaged=isinstance(error, Damaged))


def _read_member(file: File, source: Source, siblings: Siblings, shared_dates: DateReader) -> Iterator[Item]:
    kind = format_of(file, source)
    if kind in (*TABLES, "feed") and not source.format and siblings.mostly_dated_documents:
        raise NotATable(f"{file.name} is taken to describe the text files around it. To read it, make it a source.")
    if kind in _SINGLE and not source.format and (copy := siblings.plainer_copy(file)):
        raise NotATable(f"{file.name} {A_COPY} {copy}. To read both, rename one.")
    is_feed = kind == "feed" or is_json_feed(file, source)
    if is_feed or kind not in TABLES:
        source = source.model_copy(update={"id": source.id or "id"})
    dates = DateReader(file.name, source, lambda: (_date_values(f, source) for f in ([file], siblings.files)))
    secrets = Secrets.of(source)
    rows = (secrets.hidden_in(row, is_feed) for row in read_rows(file, source))
    if is_feed and kind == "json":
        rows = (replace(row, naming=Naming.GUID) for row in rows)
    has_rows = False
    for item in documents_in(rows, source, clean(file.name), shared_dates if kind in _SINGLE else dates):
        has_rows = True
        yield replace(item, from_feed=True) if is_feed else item
    if kind == "csv" and not has_rows:
        require_a_header(file, source)


def read_records(rows: Callable[[], Iterator[Row]], source: Source, place: str) -> Iterator[Item]:
    """The documents of a query or a DataFrame."""
    dates = DateReader(place, source, lambda: [_date_column(rows(), source, place)])
    return documents_in(rows(), source, place, dates)


def documents_in(rows: Iterator[Row], source: Source, place: str, dates: DateReader) -> Iterator[Item]:
    columns, rows = _with_columns(rows, source, place)
    needed = {normal(name) for name in (source.cluster, source.link, source.title, *source.where) if name}
    for row in rows:
        if row.problem or columns is None:
            yield Rejection(place, row.line, clean(row.problem or NO_TEXT), clean(row.raw[:300]), row.cells.get("id"))
            continue
        fields, text = _fields(row, columns, needed), ""
        given_id = row.cells.get(columns.id) if columns.id else None
        key = cell_text(as_id(given_id)) if columns.id else None
        try:
            prose = [_prose(as_text(row.cells.get(name), source.encoding)) for name in columns.text]
            text = "\n\n".join(filter(None, map(partial(_text, row), columns.text, prose)))
            if problem := _problem(text, key):
                raise BadDate(problem)
            date = dates.read(dates.joined({name: row.cells.get(name) for name in columns.date}), row.day_zero)
        except (BadDate, NotText, TooDeep) as error:
            content = json.dumps(fields | {"text": text[:120]}, ensure_ascii=False)[:400]
            yield Rejection(place, row.line, clean(str(error)), content, key)
            continue
        digest = text_digest(text)
        identity = key or key_without_id(date, digest)
        cited = key or fields.get("id") or cited_as(identity)
        written = text if key else "\n\n".join(filter(None, prose))
        former = None if written == text else key_without_id(date, text_digest(written))
        if isinstance(given_id, bytes) and (once_decoded := cell_text(given_id)) != key:
            former = once_decoded
        yield Document(
            file=place,
            line=row.line,
            key=identity,
            id=cited,
            date=date,
            text=text,
            text_digest=digest,
            fields=fields,
            columns=columns,
            former_key=former,
            naming=Naming.ROLLING if key and source.rolling and row.naming is Naming.ID else row.naming,
            is_dated_by_edit=row.is_dated_by_edit,
            day_order=dates.order,
        )


def _fields(row: Row, columns: Columns, needed: set[str]) -> dict[str, str]:
    # A post's title is part of its text, and still its title.
    used = {*columns.text, *columns.date} - set(TITLE_NAMES if len(columns.text) > 1 else ())
    return {
        clean(name): value if name == "id" else repaired(value)
        for name, cell in row.cells.items()
        if (name in needed or name not in used)
        and (value := cell_text(cell))
        and (name in needed or len(value) <= (_CITING_CHARACTERS if name in _CITING else _FIELD_CHARACTERS))
    }


def own_words(text: str) -> str:
    """Without the mark of a retweet, or of a text that was cut short."""
    return _CUT_SHORT.sub("", _RETWEET.sub("", text)).strip()


def _text(row: Row, column: str, text: str) -> str:
    """What a column's text, as it was written, comes to."""
    if text in _REMOVED:
        return ""
    if len(text) < _LONGEST_CUT and _CUT_SHORT.search(text):
        opening = own_words(text)[:30]
        others = (cell for name, cell in row.cells.items() if name != column and _FULL_TEXT.fullmatch(name))
        fuller = [clean(cell) for cell in others if isinstance(cell, str) and opening in cell]
        text = max(fuller, key=lambda each: (not _CUT_SHORT.search(each), len(each)), default=text)
    if len(text) > limits.DOCUMENT_CHARACTERS:
        return text
    plain = repaired(text) if row.is_plain else plain_text(text)
    return text if plain == text else clean(plain)


def clean(text: str) -> str:
    """Text that both databases can hold, the same however its lines end or its accents are composed."""
    text = text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        text = unicodedata.normalize("NFC", _without_surrogates(text).removeprefix("\ufeff"))
    return text.strip()


def _without_surrogates(text: str) -> str:
    try:
        text.encode("utf-16")  # ten times as fast as the search
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text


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
    sample = [row.cells for row in head if row.cells and not row.problem]
    return find_columns(sample, source, place) if sample else None, chain(head, rows)


def _date_column(rows: Iterator[Row], source: Source, place: str) -> Iterator[Any]:
    columns, rows = _with_columns(rows, source, place)
    return (row.cells.get(columns.date[0]) for row in rows) if columns else iter(())


def _date_values(files: Iterable[File], source: Source) -> Iterator[Any]:
    for file in files:
        with suppress(Damaged), read_errors(file.name):
            for member in file.members():
                with suppress(NotATable), read_errors(member.name):
                    yield from _date_column(read_rows(member, source), source, member.name)


@contextmanager
def read_errors(place: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise Damaged(
            f"{place} is not all in one encoding that can be recognised. Save it as UTF-8, or set `encoding`."
        ) from None
    except MemoryError:
        raise Damaged(f"{place} does not fit in memory. Split it, or save it as JSON Lines or CSV.") from None
    except (OSError, EOFError, NotImplementedError, SyntaxError, *_UNPACKING_ERRORS) as error:
        raise Damaged(f"{place} cannot be read ({error}). If it is cut short, export it again.") from None
