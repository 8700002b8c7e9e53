"""Keeps text from running as a formula when a CSV file is opened in a spreadsheet."""

import re
from typing import Any

_FORMULA = re.compile(r"(?!-\d+$)[=+\-@\t\r]")


def inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
