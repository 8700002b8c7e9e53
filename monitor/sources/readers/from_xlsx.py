"""Excel workbooks."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from monitor.errors import InputError, suggestion
from monitor.settings.schema import Source
from monitor.sources.columns import NotATable
from monitor.sources.delimited import HEADER_WITHIN, IsHeader
from monitor.sources.files import File
from monitor.sources.formats import SUPPORTED
from monitor.sources.rows import Row, table_rows


def read(file: File, source: Source, is_header: IsHeader) -> Iterator[Row]:
    """Every sheet that has the columns, or the one named."""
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
            padded = ((line, (*map(_unescaped, row), *[None] * (len(header) - len(row)))) for line, row in rows)
            yield from (replace(row, day_zero=book.epoch) for row in table_rows(header, padded, file.name))


def _header_rows(sheets: list[Any], is_header: IsHeader) -> list[tuple[Any, int]]:
    """Each sheet that has a header, with its row. Failing that, the first row anywhere that could be one."""
    found, guesses = [], []
    for sheet in sheets:
        top = list(islice(sheet.values, HEADER_WITHIN))
        found += [(sheet, at) for at, row in enumerate(top) if is_header(row)][:1]
        guesses += [(sheet, at) for at, row in enumerate(top) if sum(map(bool, row)) > 1]
    return found or guesses[:1]


def _unescaped(cell: Any) -> Any:
    """Excel writes a carriage return as _x000D_."""
    return unescape(cell) if isinstance(cell, str) else cell
