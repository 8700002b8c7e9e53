"""Says which segment each document is in, for each entry of [segments]."""

import logging
from collections.abc import Iterable, Mapping
from pathlib import Path

from monitor.errors import InputError, SettingsError, suggestion
from monitor.results.documents import Described
from monitor.settings.schema import Segmentation, Settings
from monitor.sources.columns import normal
from monitor.sources.tables import read_pairs

log = logging.getLogger(__name__)

NO_SEGMENT = "(none)"
MOST_SEGMENTS = 500


class Divider:
    """Values that differ in letter case or padding are one segment, spelled as in the earliest document."""

    def __init__(self, settings: Settings, documents: Iterable[Described]) -> None:
        """`documents` are all those that count, the earliest first."""
        self._asked = settings.segments
        spellings: dict[str, dict[str, str]] = {name: {} for name in self._asked}
        columns: set[str] = set()
        for document in documents if self._asked else ():
            columns.update(document.fields)
            for name, value in zip(self._asked, self._values(document), strict=True):
                spellings[name].setdefault(normal(value), " ".join(value.split()))
        self._segments = {}
        for name, asked in self._asked.items():
            if asked.column and spellings[name] and normal(asked.column) not in columns:
                raise SettingsError(
                    f"segments.{name}: no document has a value in the column '{asked.column}' (of up to 200 "
                    f"characters, and not its text or date). {suggestion(asked.column, columns)}"
                )
            self._segments[name] = _segments_by_value(name, asked, spellings[name], settings.folder)

    def __call__(self, document: Described) -> tuple[str, ...]:
        values = zip(self._segments.values(), self._values(document), strict=True)
        return tuple(segments.get(normal(value)) or NO_SEGMENT for segments, value in values)

    def _values(self, document: Described) -> list[str]:
        columns = (asked.column for asked in self._asked.values())
        return [document.fields.get(normal(column), "") if column else document.source for column in columns]


def _segments_by_value(name: str, asked: Segmentation, values: dict[str, str], folder: Path) -> dict[str, str]:
    segments = _mapped(asked.table, folder, values) if asked.table else values
    if unmapped := [spelled for value, spelled in values.items() if value and not segments.get(value)]:
        listed = ", ".join(unmapped[:10]) + (f" and {len(unmapped) - 10} more" if len(unmapped) > 10 else "")
        log.warning("segments.%s: %s lacks these values, which are in %s: %s.", name, asked.table, NO_SEGMENT, listed)
    if (count := len({segments.get(value) for value in values})) > MOST_SEGMENTS:
        raise SettingsError(
            f"segments.{name}: there are {count:,} different values, and the limit is {MOST_SEGMENTS}. Choose a "
            f'coarser column, or group them: {name} = {{ column = "{asked.column}", table = "groups.csv" }}.'
        )
    return segments


def _mapped(table: str, folder: Path, values: Mapping[str, str]) -> dict[str, str]:
    """The column that holds more of the documents' values is the key. A header is then just a row that none uses."""
    rows = list(read_pairs(table, folder))
    matches = [len({normal(row.unnamed[side]) for row in rows} & values.keys() - {""}) for side in (0, 1)]
    if not any(matches) and any(values):
        example = next(filter(None, values.values()))
        raise InputError(f"{table} has none of the documents' values, such as '{example}'. Check the column.")
    key = int(matches[1] > matches[0])
    spelled: dict[str, str] = {}
    mapped: dict[str, str] = {}
    for row in rows:
        value, segment = normal(row.unnamed[key]), " ".join(row.unnamed[1 - key].split())
        segment = spelled.setdefault(normal(segment), segment)
        if value and value in values and mapped.setdefault(value, segment) != segment:
            raise row.error(f"'{values[value]}' is in both '{mapped[value]}' and '{segment}'; keep one row for it")
    return mapped
