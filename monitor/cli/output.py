"""Prints tables. Users' text stays text, in a terminal and in a spreadsheet."""

import csv
import json
import math
import re
import sys
from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from monitor.cli.app import Format
from monitor.spreadsheet import inert

if TYPE_CHECKING:
    import pandas as pd

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")
_WIDEST_CELL = 400


def printable(text: str) -> str:
    return _CONTROL.sub(" ", text)


def say(text: str = "") -> None:
    print(printable(text))


def show(frame: "pd.DataFrame", form: Format, title: str | None = None) -> None:
    rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    show_rows(list(map(str, frame.columns)), rows, form, title)


def show_rows(columns: Sequence[str], rows: Sequence[Sequence[Any]], form: Format, title: str | None = None) -> None:
    rows = [[_plain(cell) for cell in row] for row in rows]
    if form is Format.json:
        print(json.dumps([dict(zip(columns, row, strict=True)) for row in rows], default=str))
    elif form is Format.csv:
        csv.writer(sys.stdout, lineterminator="\n").writerows(map(inert, row) for row in [columns, *rows])
    else:
        _table(columns, rows, title)


def _table(columns: Sequence[str], rows: Sequence[Sequence[Any]], title: str | None) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    numeric = [any(isinstance(row[at], int | float) for row in rows) for at in range(len(columns))]
    headers = (
        Column(printable(name), justify="right" if number else "left", overflow="fold")
        for name, number in zip(columns, numeric, strict=True)
    )
    table = Table(*headers, box=None, pad_edge=False, show_header=any(columns))
    for row in rows:
        table.add_row(*map(_cell, row))
    if title:
        say()
        say(title)
    console = Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 4000)
    with console.capture() as drawn:
        console.print(table)
    print("\n".join(line.rstrip() for line in drawn.get().splitlines()))


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    text = "" if value is None else printable(str(value))
    return text if len(text) <= _WIDEST_CELL else f"{text[:_WIDEST_CELL]}…"


def _plain(value: Any) -> Any:
    value = float(value) if isinstance(value, Decimal) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value
