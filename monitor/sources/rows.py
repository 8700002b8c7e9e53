"""A row of any format."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

from monitor.errors import InputError
from monitor.sources import limits
from monitor.sources.columns import normal
from monitor.tasks.hashing import text_digest

if TYPE_CHECKING:
    import pandas as pd

NO_TEXT, UNPUBLISHED = "no text", "not a published post"


class Naming(Enum):
    """How far a row's id can be trusted to name one document."""

    ID = auto()
    ROLLING = auto()  # a rolling table's, which may only be the number of its row
    GUID = auto()  # a feed's own, which it may use again
    LINK = auto()  # a feed's entry has only a link or title, which a later entry may have too
    SHARED = auto()  # another entry of the feed has it


@dataclass(frozen=True)
class Row:
    line: int | None
    cells: dict[str, Any] = field(default_factory=dict)
    problem: str | None = None
    raw: str = ""
    is_plain: bool = False  # its reader has taken the markup out
    day_zero: datetime | None = None  # where a workbook's serial numbers start
    naming: Naming = Naming.ID
    is_dated_by_edit: bool = False  # a feed's entry gives only the time of its last edit


def key_without_id(date: str, digest_of_text: str) -> str:
    return text_digest(date + digest_of_text)


def cited_as(key: str) -> str:
    """The id that stands for such a key."""
    return key[:12]


def frame_rows(frame: "pd.DataFrame") -> Iterator[Row]:
    table = frame.reset_index() if any(frame.index.names) and frame.index.name not in frame else frame
    records = table.astype(object).where(table.notna(), None).to_dict("records")
    return (record_row(number, record) for number, record in enumerate(records, 1))


def record_row(line: int, record: Any) -> Row:
    """Nested fields get dotted names."""
    if not isinstance(record, Mapping):
        return Row(line, problem="not an object with named fields", raw=str(record)[:200])
    try:
        return Row(line, dict(_flat(record, "", 1)))
    except RecursionError:
        return Row(line, problem=f"nested deeper than the limit of {limits.JSON_DEPTH} levels")


def table_rows(header: Sequence[Any], lines: Iterable[tuple[int, Sequence[Any]] | Row], place: str) -> Iterator[Row]:
    """Rows under a header. Empty rows and repeats of the header are no data."""
    names = list(map(normal, header))
    width = max((position + 1 for position, name in enumerate(names) if name), default=0)
    named = [name for name in names if name]
    if repeated := [name for name in named if named.count(name) > 1]:
        raise InputError(f"{place} has two columns named '{repeated[0]}'. Rename one.")
    for line in lines:
        if isinstance(line, Row):
            yield line
            continue
        number, cells = line
        if not any(map(_filled, cells)) or list(cells) == list(header):
            continue
        if len(cells) < width or any(map(_filled, cells[len(names) :])):
            problem = f"{len(cells)} fields where the header has {width}; check its separators and quotes"
            yield Row(number, problem=problem, raw=", ".join(map(str, cells)))
        else:
            yield Row(number, {name: cell for name, cell in zip(names, cells, strict=False) if name})


def _filled(cell: Any) -> bool:
    return cell is not None and not (isinstance(cell, str) and (not cell or cell.isspace()))


def _is_rich_text(pieces: list[Any]) -> bool:
    """Plain runs with styled ones between them, as Telegram writes."""
    styled = sum(isinstance(piece, Mapping) and "text" in piece for piece in pieces)
    return 0 < styled < len(pieces) == styled + sum(isinstance(piece, str) for piece in pieces)


def _joined(pieces: list[Any]) -> str:
    return "".join(str(piece.get("text", "") if isinstance(piece, Mapping) else piece) for piece in pieces)


def _flat(value: Any, name: str, depth: int) -> Iterator[tuple[str, Any]]:
    if depth > limits.JSON_DEPTH:
        raise RecursionError
    if isinstance(value, Mapping):
        for key, inner in value.items():
            inner = _joined(inner) if key == "text" and isinstance(inner, list) and "text_entities" in value else inner
            yield from _flat(inner, f"{name}.{normal(key)}" if name else normal(key), depth + 1)
    elif isinstance(value, list) and _is_rich_text(value):
        yield name, _joined(value)
    elif isinstance(value, list):
        gathered: dict[str, list[Any]] = {}
        for item in value:
            for key, inner in _flat(item, name, depth + 1):
                gathered.setdefault(key, []).append(inner)
        yield from gathered.items()
    else:
        yield name, value
