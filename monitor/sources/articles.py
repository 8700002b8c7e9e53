"""A file's text as one document or, if it is a batch from Nexis or Factiva, as its articles."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from monitor.settings.schema import Source
from monitor.sources.dates import BadDate, date_in_path
from monitor.sources.files import File
from monitor.sources.rows import Row
from monitor.tasks.hashing import text_digest

_NEXIS_START = re.compile(
    r"(?m)^[ \t]*(?:\d+ (?:of|von|de) \d+ DO[CK]UMENT\w*|Do[ck]ument \d+ (?:of|von|de) \d+)[ \t]*$"
)
_NEXIS_END = re.compile(r"(?m)^[ \t]*End of Document[ \t]*$")
_FACTIVA_END = re.compile(r"(?m)^[ \t]*Do[ck]ument\w* [A-Za-z0-9]{25}[ \t]*$")
_LABEL = re.compile(r"([A-ZÄÖÜ][A-ZÄÖÜ-]{2,24}|Section|Length|Byline|Dateline|Highlight|Load-Date):\s*(.*)", re.DOTALL)
_OPENING = {"BYLINE", "SECTION", "LENGTH", "DATELINE", "HIGHLIGHT", "AUTOR", "RUBRIK", "LÄNGE", "NAME", "SERIES"}
_CLOSING = {"LOAD-DATE", "LANGUAGE", "GRAPHIC", "PUBLICATION-TYPE", "URL", "UPDATE", "SPRACHE", "CORRECTION-DATE"}
_DATE = re.compile(r"(?:[^\W\d]+,? )??((?:\d\d?\.? (?:de )?)?[^\W\d]{3,12}\.? (?:\d\d?,? |de )?\d{4})\b")
_WORD_COUNT = re.compile(r"\d[\d,. ]{0,9} (?:words|Wörter|mots|palabras|parole|woorden|palavras)", re.IGNORECASE)
_TIME = re.compile(r"\d\d?[:.]\d\d\b")
_COPYRIGHT = re.compile(r"(Copyright|\(c\)|©)", re.IGNORECASE)


@dataclass(frozen=True)
class Article:
    date: str | None
    outlet: str
    headline: str
    byline: str
    body: Sequence[str]

    def row(self, number: int) -> Row:
        """Its id follows from its content, so two batches that overlap share it."""
        content = "\n\n".join(self.body)
        cells = {"text": f"{self.headline}\n\n{content}", "date": self.date, "outlet": self.outlet}
        cells |= {"id": text_digest(f"{self.outlet} {self.date} {cells['text']}")[:16]}
        return Row(number, cells | {"headline": self.headline, "byline": self.byline})


def document_rows(file: File, source: Source, text: str, **fields: str | None) -> Iterator[Row]:
    """A `date` among the fields serves if the path has none."""
    if articles := _batch(text.replace("\xa0", " ")):
        yield from (article.row(number) for number, article in enumerate(articles, 1))
        return
    try:
        date = date_in_path(file.name, source.date_format) or date_in_path(file.folder, source.date_format)
    except BadDate as error:
        yield Row(None, problem=str(error))
        return
    if not (date := date or fields.get("date")):
        yield Row(None, problem='no date in the file\'s name or folder (if it is a table, set format = "csv")')
        return
    folder, _, name = file.name.rpartition("/")
    yield Row(None, fields | {"text": text, "date": date, "id": file.name, "file": name, "folder": folder})


def _batch(text: str) -> list[Article]:
    """A text may hold one of these marks by chance, so some part must have a date where an article would."""
    for marker, parts, read in (
        (_NEXIS_START, slice(1, None), _old_nexis),
        (_NEXIS_END, slice(-1), _nexis),
        (_FACTIVA_END, slice(-1), _factiva),
    ):
        articles = list(map(read, marker.split(text)[parts]))
        if any(article.date for article in articles):
            return articles
    return []


def _old_nexis(text: str) -> Article:
    """Outlet, date, headline, labelled lines, the body, and more labelled lines."""
    parts = [" ".join(part.split()) for part in re.split(r"\n[ \t]*\n", text) if part.strip()]
    dated = next((at for at, part in enumerate(parts[:5]) if at and _date_in(part)), None)
    if dated is None:
        return Article(None, "", "", "", parts)
    rest = parts[dated + 1 :]
    labels = list(map(_label, rest))
    opening = [at for at, label in enumerate(labels[:10]) if label in _OPENING]
    headline_end = min(opening, default=1)
    start = max(opening, default=0) + 1
    end = next((at for at in range(start, len(rest)) if labels[at] in _CLOSING), len(rest))
    body = [part for part in rest[start:end] if not (part is rest[-1] and _COPYRIGHT.match(part))]
    return Article(_date_in(parts[dated]), parts[dated - 1], " ".join(rest[:headline_end]), _byline(rest[:start]), body)


def _nexis(text: str) -> Article:
    """Headline, outlet, date, labelled lines, then the word Body. The first article follows the list of contents."""
    lines = _lines(text)
    start = lines.index("Body") if "Body" in lines else 0
    dated = next((at for at in reversed(range(2, start)) if _date_in(lines[at])), None)
    if dated is None:
        return Article(None, "", "", "", lines)
    rest = lines[start + 1 :]
    ends = (at for at, line in enumerate(rest) if line in ("Classification", "Graphic") or _label(line) == "LOAD-DATE")
    byline = _byline(lines[dated:start])
    return Article(_date_in(lines[dated]), lines[dated - 1], lines[dated - 2], byline, rest[: next(ends, None)])


def _factiva(text: str) -> Article:
    lines = _lines(text)
    counted = next((at for at, line in enumerate(lines) if _WORD_COUNT.fullmatch(line)), 0)
    top = lines[max(0, counted - 4) : counted]
    byline = next((line for line in top if line.startswith("By ")), "")
    start = next((at + 1 for at in range(counted, len(lines)) if _COPYRIGHT.match(lines[at])), counted + 3)
    return factiva_article(
        lines, max(set(top) - {byline}, key=lambda line: (len(line), line), default=""), byline, lines[start:]
    )


def factiva_article(head: Sequence[str], headline: str, byline: str, body: Sequence[str]) -> Article:
    """After the count of words come the date, perhaps a time, and the outlet."""
    counted = next((at for at, line in enumerate(head) if _WORD_COUNT.fullmatch(line)), len(head))
    date, outlet, *_ = *(line for line in head[counted + 1 :] if not _TIME.match(line)), "", ""
    return Article(_date_in(date), outlet, headline, byline.removeprefix("By "), body)


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _date_in(line: str) -> str | None:
    found = _DATE.match(line[:80]) or re.match(r"(\d{4}年 ?\d\d? ?月 ?\d\d? ?日)", line)
    return found[1] if found and not _COPYRIGHT.match(line) else None


def _label(line: str) -> str | None:
    found = _LABEL.match(line)
    return found[1].upper() if found else None


def _byline(lines: Sequence[str]) -> str:
    return next((line.partition(":")[2].strip() for line in lines if _label(line) in ("BYLINE", "AUTOR")), "")
