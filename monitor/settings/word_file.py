"""A user's own word list, as a text editor or a spreadsheet saves it."""

import re
from pathlib import Path

from monitor.encoding import read_text

_HEADINGS = ("word", "words", "term", "terms")


def read_words(path: Path, name: str) -> list[str]:
    """`name` is the file as the settings spell it."""
    lines = [line for line in read_text(path).splitlines() if not line.lstrip().startswith("#")]
    cells = ([term.strip('" ') for term in re.split(r"[,;\t]", line)] for line in lines)
    rows = [list(filter(None, row)) for row in cells if any(row)]
    if len(rows) > 1 and min(map(len, rows)) > 1:
        raise ValueError(f"{name} has several columns. Keep the words alone, one on each line")
    terms = [term for row in rows for term in row]
    return terms[1:] if path.suffix.lower() == ".csv" and terms and terms[0].lower() in _HEADINGS else terms
