"""CSV and TSV as people save them."""

import csv
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import IO, Any

from monitor.errors import InputError
from monitor.sources import limits
from monitor.sources.rows import Row, table_rows

HEADER_WITHIN = 50
_SEPARATORS = ",;\t|"
IsHeader = Callable[[Iterable[Any]], bool]


def bounded_lines(stream: IO[str], place: str) -> Iterator[str]:
    while line := stream.readline(limits.LINE_CHARACTERS):
        if len(line) == limits.LINE_CHARACTERS:
            raise InputError(f"{place} has a line over the limit of {limits.LINE_CHARACTERS:,} characters.")
        yield line


def read_delimited(stream: IO[str], place: str, is_header: IsHeader) -> Iterator[Row]:
    """The header is the first row that `is_header` accepts or, failing that, the first of two or more names."""
    csv.field_size_limit(limits.LINE_CHARACTERS)
    lines = bounded_lines(stream, place)
    top = list(islice(lines, HEADER_WITHIN))
    splits = _splits(top)
    found = chain(
        (split for split in splits if is_header(split[2])),
        (split for split in splits if sum(map(bool, split[2])) > 1),
        splits,
    )
    for number, separator, header in islice(found, 1):
        yield from table_rows(header, records(chain(top[number + 1 :], lines), separator, number + 2), place)


def header_line(top: list[str], is_header: IsHeader) -> int | None:
    return next((number for number, _, cells in _splits(top) if is_header(cells)), None)


def read_headerless(top: list[str], rest: Iterator[str]) -> Iterator[tuple[int, list[str]]]:
    """A record on each line. The separator is a tab if most lines have one, and else the one that comes first."""
    csv.field_size_limit(limits.LINE_CHARACTERS)
    firsts = Counter(
        "\t" if "\t" in line else next((c for c in line if c in ",;|"), "") for line in top if line.strip()
    )
    separator = max(firsts, key=firsts.__getitem__, default="")
    for number, line in enumerate(chain(top, rest), 1):
        if line.strip(f"{separator} \n") and not line.startswith(("# ", "#\n")):
            plain = line.split(separator) if separator else [line]
            cells = next(csv.reader([line], delimiter=separator)) if separator.strip() and '"' in line else plain
            yield number, [cell.strip() for cell in cells]


def _splits(top: list[str]) -> list[tuple[int, str, list[str]]]:
    """Each line under each separator, its likeliest first."""
    return [
        (
            n,
            separator,
            next(csv.reader([line[:100_000].replace("\0", "")], delimiter=separator, skipinitialspace=True), []),
        )
        for n, line in enumerate(top)
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True)
    ]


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
                if separator == "\t" and _are_whole_rows(taken, len(cells)):
                    yield from enumerate((line.rstrip("\n").split("\t") for line in taken), number)
                else:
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


def _are_whole_rows(lines: list[str], width: int) -> bool:
    """Whether a quote that was only text has joined several rows, each with all its tabs."""
    return len(lines) > 1 and width > 1 and all(line.count("\t") == width - 1 for line in lines)
