"""CSV and TSV as people save them."""

import csv
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import IO

from monitor.corpus import limits
from monitor.corpus.rows import Row, table_rows
from monitor.errors import InputError

HEADER_WITHIN = 50
_SEPARATORS = ",;\t|"


def bounded_lines(stream: IO[str], place: str) -> Iterator[str]:
    while line := stream.readline(limits.LINE_CHARACTERS):
        if len(line) == limits.LINE_CHARACTERS:
            raise InputError(f"{place} has a line over the limit of {limits.LINE_CHARACTERS:,} characters.")
        yield line


def read_delimited(stream: IO[str], place: str, is_header: Callable[[list[str]], bool]) -> Iterator[Row]:
    """The header is the first row that `is_header` accepts or, failing that, the first of two or more names."""
    csv.field_size_limit(limits.LINE_CHARACTERS)
    lines = bounded_lines(stream, place)
    top = list(islice(lines, HEADER_WITHIN))
    splits = [
        (
            number,
            separator,
            next(csv.reader([line[:100_000].replace("\0", "")], delimiter=separator, skipinitialspace=True), []),
        )
        for number, line in enumerate(top)
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True)
    ]
    found = chain(
        (split for split in splits if is_header(split[2])),
        (split for split in splits if sum(map(bool, split[2])) > 1),
        splits,
    )
    for number, separator, header in islice(found, 1):
        yield from table_rows(header, records(chain(top[number + 1 :], lines), separator, number + 2), place)


def records(lines: Iterator[str], separator: str, number: int) -> Iterator[tuple[int, list[str]] | Row]:
    """Each record with its first line. A stray quote costs one line, not all that it would swallow."""
    waiting: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := waiting.popleft() if waiting else next(lines, ""):
            taken.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=True):
                yield number, cells
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            if separator == "\t":  # most programs write TSV without quoting, so there a quote is text
                yield number, taken[0].rstrip("\n").split("\t")
            else:
                yield Row(
                    number,
                    problem='a quote is not closed; inside a quoted cell, write "" for "',
                    raw=taken[0],
                )
            waiting.extendleft(reversed(taken[1:]))
            taken.clear()
            number += 1
