"""Finds the text, date and other columns of a table."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from monitor.errors import InputError, suggestion
from monitor.redact import redact
from monitor.settings.schema import Source
from monitor.sources.markup import plain_text

# The first tier with a match decides, and it must match one column alone.
TEXT_NAMES = (
    "text",
    r"content(\.rendered)?|body(text)?|full.?text|article|transcript|speech|.*[ _]text|.*[ _]body",
    "extract|message|review|comment|tweet|selftext",
    "abstract|description|summary",
    "lead.?paragraph|post",
)
_DATE_NAMES = (
    "date",
    "published(.?(at|on|date))?|pub(lication|lish)?.?date|date.?published",
    "created(.?(at|on|utc))?|timestamp|date.?time|datum|fecha|.*[ _]date|date[ _].*",
    "year|jahr|month|.*[ _]year",
    "time|day|when",
    ".*pub(lication|lish(ed)?).?(date|at|time)|.*timestamp.*|created.*|creation.*",
)
DATE_PARTS = ("year|jahr", "month|monat", "day|tag")
LINK_NAMES = ("link", "url", "permalink", "weburl", "web_url", "source_url", "href", "uri")
TITLE_NAMES = ("title", "headline", "webtitle", "heading", "subject")
_PROSE_WORDS = 5
_TWINS_SHARE = 0.9


class NotATable(InputError):
    """A file is of another kind, or lacks the columns. In a folder, it is set aside."""


class Damaged(NotATable):
    """A file is cut short, broken or over a limit. Among others it is rejected, and tried again at the next ingest."""


@dataclass(frozen=True)
class Column:
    """How to find one column of a table."""

    usual: Sequence[str]  # patterns of its name, the likeliest first
    given: str | None = None
    option: str = ""  # what names it
    required: bool = True

    def among(self, names: Iterable[str]) -> list[str]:
        """The names that match the first pattern to match any."""
        names = list(names)
        for pattern in [re.escape(normal(self.given))] if self.given else self.usual:
            if matches := [name for name in names if re.fullmatch(pattern, name)]:
                return matches
        return []

    def only(self, role: str, matches: list[str], names: list[str], place: str) -> str:
        if len(matches) == 1:
            return matches[0]
        listed = ", ".join(redact(name)[:40] for name in (matches or names)[:25])  # a cut token would not be known
        absent = f"no column '{self.given}' is among" if self.given else f"no {role} column was found among"
        cause = f"several columns could hold the {role}" if matches else absent
        fix = f"Name it with {self.option}." if self.option else f"Call it '{role}'."
        raise NotATable(f"{place}: {cause}: {listed}. {fix}")


def _of_a_source(key: str, tiers: Sequence[str]) -> Column:
    top_level_then_nested = [pattern for tier in tiers for pattern in (tier, rf".*\.({tier})")]
    option = f'{key} = "..." in [[sources]] or, if the command names the file, with --{key}'
    return Column(top_level_then_nested, option=option)


_TEXT, _DATE = _of_a_source("text", TEXT_NAMES), _of_a_source("date", _DATE_NAMES)


@dataclass(frozen=True)
class Columns:
    text: tuple[str, ...]
    date: tuple[str, ...]
    id: str | None
    passed_over: tuple[str, ...] = field(default=(), compare=False)  # the others that could give either


def normal(name: Any) -> str:
    return " ".join(str("" if name is None else name).replace("\ufeff", "").split()).casefold()


def names_text_and_date(cells: Iterable[Any], source: Source) -> bool:
    names = list(map(normal, cells))
    has_text = all(normal(name) in names for name in source.text) if source.text else _TEXT.among(names)
    return bool(has_text) and names_date(names, source)


def names_date(cells: Iterable[Any], source: Source) -> bool:
    names = list(map(normal, cells))
    return all(normal(name) in names for name in source.dates) if source.date else bool(_DATE.among(names))


def is_named_like_a_date(name: str) -> bool:
    return bool(_DATE.among([name]))


def find_columns(sample: Sequence[dict[str, Any]], source: Source, place: str) -> Columns:
    names = list(dict.fromkeys(name for row in sample for name in row))
    given = [("text", name) for name in source.text] + [("where", name) for name in source.where]
    given += [("date", name) for name in source.dates]
    given += [(key, name) for key in ("id", "cluster", "link", "title") if (name := getattr(source, key))]
    for key, name in given:
        if normal(name) not in names:
            raise NotATable(f"{place} has no column '{name}' (set as `{key}`). {suggestion(name, names)}")
    filled = [name for name in names if any(row.get(name) not in (None, "") for row in sample)]
    text, twins = tuple(map(normal, source.text)), []
    if not text and {"title", "selftext"} <= set(names) and "text" not in names:
        text = "title", "selftext"  # most of Reddit's posts are a title alone
    elif not text:
        twins = _TEXT.among(filled) or _prose(sample) or _TEXT.among(names)
        text = (_TEXT.only("text", _without_twins(twins, sample), names, place),)
    date = tuple(map(normal, source.dates)) or _date_columns(names, place)
    passed_over = tuple(name for name in filled if name not in (*text, *twins, *date) and _could_serve(name, sample))
    return Columns(text, date, normal(source.id) or None, passed_over)


def _could_serve(name: str, sample: Sequence[dict[str, Any]]) -> bool:
    cells = (row.get(name) for row in sample)
    is_prose = any(isinstance(cell, str) and cell.count(" ") >= _PROSE_WORDS for cell in cells)
    return is_prose or bool(_TEXT.among([name])) or is_named_like_a_date(name)


def _without_twins(matches: list[str], sample: Sequence[dict[str, Any]]) -> list[str]:
    """Of columns that hold the same words, the shortest: it has no markup."""
    if len(matches) < 2:
        return matches
    texts = {name: "\n\n".join(str(row.get(name) or "")[:100_000] for row in sample[:20]) for name in matches}
    words = {name: set(re.findall(r"\w+", plain_text(text))) for name, text in texts.items()}
    plainest = min(matches, key=lambda name: len(texts[name]))
    alike = (len(each & words[plainest]) > _TWINS_SHARE * len(each | words[plainest]) for each in words.values())
    return [plainest] if all(alike) else matches


def _date_columns(names: list[str], place: str) -> tuple[str, ...]:
    matches = _DATE.among(names)
    year, month, day = ([name for name in names if re.fullmatch(part, name)][:1] for part in DATE_PARTS)
    if year and month and year[0] in matches:
        return *year, *month, *day
    return (_DATE.only("date", matches, names, place),)


def _prose(sample: Sequence[dict[str, Any]]) -> list[str]:
    """The columns that read as running text, unless one is far the longest."""
    spaces: dict[str, float] = {}
    for row in sample:
        for name, value in row.items():
            if isinstance(value, str):
                spaces[name] = spaces.get(name, 0) + value.count(" ") / len(sample)
    longest = max(spaces.values(), default=0)
    return [name for name, count in spaces.items() if count >= max(_PROSE_WORDS, longest / 3)]
