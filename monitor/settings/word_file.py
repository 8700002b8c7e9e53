"""A user's own word list, as a text editor or a spreadsheet saves it."""

import logging
import re
from itertools import takewhile
from pathlib import Path

from monitor.encoding import read_text

log = logging.getLogger(__name__)

_HEADINGS = ("word", "words", "term", "terms")
_LONGEST_TITLE = 4  # rows, with the empty ones
# A comment, the fence of a pasted code block, or Excel's hint at the separator.
_NOT_WORDS = re.compile(r'\s*(#|```|"?sep=)', re.IGNORECASE)
_COMMENT = re.compile(r"\s#\s.*")
_INDEX = re.compile(r'\s*(?:"?\d+"?[,;\t]|"\d+" )\s*')
_NUMBERED = re.compile(r"\s*(?P<number>\d{1,6})[.)]\s+(?P<word>.+)")
_MARKUP = re.compile(r"</?[a-z][^<>]*>|&#?\w+;|\x1b\[", re.IGNORECASE)

Row = list[str]


def read_words(path: Path, name: str) -> list[str]:
    """`name` is the file as the settings spell it."""
    written = [_COMMENT.sub("", line) for line in read_text(path).splitlines() if not _NOT_WORDS.match(line)]
    lines = _without_numbering(_without_index(written, name), name)
    if marked := next(filter(_MARKUP.search, lines), None):
        log.warning("%s: %r holds markup, which is read as part of the word. Keep the plain words alone.", name, marked)
    rows = list(map(_cells, lines))
    header = _header_row(rows, name) if path.suffix.lower() == ".csv" and lines == written else None
    rows = [row for row in rows[header:] if row]
    names_columns = header is not None and len(rows[0]) > 1
    if len(rows) > 1 and (names_columns or min(map(len, rows)) > 1):
        raise ValueError(f"{name} has several columns. Keep the words alone, one on each line")
    terms = [term for row in rows for term in row]
    return terms if header is None else terms[1:]


def _without_index(lines: list[str], name: str) -> list[str]:
    """Of a table from pandas or R. The lines above its first number are its title and header."""
    filled = list(filter(_cells, lines))
    above = list(takewhile(lambda line: not _INDEX.match(line), filled))
    rows = filled[len(above) :]
    is_a_table = len(rows) > 1 or (rows and above and above[-1].startswith((",", '""')))
    words = [_INDEX.sub("", row, count=1) for row in rows]
    has_numbers_alone = any(word.strip('",; ').isdecimal() for word in words)
    if not is_a_table or has_numbers_alone or not all(map(_INDEX.match, rows)):
        return lines
    if len(above) > _LONGEST_TITLE:
        raise ValueError(f"{name} has numbered rows under {len(above)} others. Keep the words alone, one on each line")
    if len(above) > 1:
        log.warning("%s: the %d lines above the numbered rows are dropped, as a title and a header.", name, len(above))
    return words


def _without_numbering(lines: list[str], name: str) -> list[str]:
    """Of a list that counts from 1. "1. Mai, 3. Oktober" and "1. Weltkrieg, 2. Weltkrieg" may be words."""
    filled = list(filter(_cells, lines))
    numbered = list(filter(None, map(_NUMBERED.fullmatch, filled)))
    numbers, words = [int(each["number"]) for each in numbered], [each["word"] for each in numbered]
    if numbers == list(range(1, len(filled) + 1)) and len(set(words)) > 1:
        return words
    if len(numbered) > max(1, len(filled) / 2):
        log.warning(
            "%s: numbers are read as part of the words, as in '%s'. If they only count the lines, delete them.",
            name,
            numbered[0][0].strip(),
        )
    return lines


def _cells(line: str) -> Row:
    cells = (cell.strip('" ') for cell in re.split(r"[,;\t]", line))
    return [cell for cell in cells if cell]


def _header_row(rows: list[Row], name: str) -> int | None:
    """Only an empty row tells a title and its header from a list that holds the word "word"."""
    for at, row in enumerate(rows):
        if not row or row[0].lower() not in _HEADINGS:
            continue
        if not any(rows[:at]):
            return at
        if at <= _LONGEST_TITLE and not rows[at - 1]:
            log.info("%s: '%s' is read as the header, and what is above it as a title.", name, row[0])
            return at
        log.warning(
            "%s: '%s' and what is above it are read as words. If they are a header and a title, delete the title. "
            "If not, put the header 'word' in the first row.",
            name,
            row[0],
        )
        break
    return None
