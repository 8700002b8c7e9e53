"""Finds the records in a page of JSON, at any depth."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

from monitor.sources import limits
from monitor.sources.delimited import IsHeader
from monitor.sources.rows import Row, record_row

_LOOKED_AT = 1000


class Records:
    def __init__(self, is_header: IsHeader) -> None:
        self._is_header = lru_cache(maxsize=1000)(is_header)  # a dump has few shapes, and many lines

    def rows(self, line: int, found: Any) -> Iterator[Row]:
        """The record itself or, if it is only a page of others, those."""
        row = record_row(line, found)
        inner = [] if self._is_record(row) else self.inside(found)
        yield from [record_row(line, each) for each in inner] or [row]

    def inside(self, found: Any, depth: int = 0) -> list[Any]:
        """The items of every list of records, sound or not."""
        if depth > limits.JSON_DEPTH or not isinstance(found, dict | list):
            return []
        if isinstance(found, list) and any(self._is_record(record_row(0, each)) for each in found[:_LOOKED_AT]):
            return found
        values = found.values() if isinstance(found, dict) else found
        return list(chain.from_iterable(self._in_value(value, depth + 1) for value in values))

    def _in_value(self, value: Any, depth: int) -> list[Any]:
        is_record = isinstance(value, dict) and self._is_record(record_row(0, value))
        return [value] if is_record else self.inside(value, depth)

    def _is_record(self, row: Row) -> bool:
        """A list of words or paragraphs can be a text, but a list of dates belongs to other records."""
        single = tuple(name for name, cell in row.cells.items() if not isinstance(cell, list))
        return self._is_header(single)

    def in_file(self, found: Any) -> list[Any]:
        """Where no list has the usual columns, the longest is the likeliest."""
        if not isinstance(found, dict) or self._is_record(record_row(0, found)):
            return found if isinstance(found, list) else [found]
        lists = (self.in_file(value) for value in found.values() if isinstance(value, dict | list))
        return self.inside(found) or max(lists, key=len, default=[found])
