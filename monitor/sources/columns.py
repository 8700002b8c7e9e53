"""Finds the text, date and other columns of a table."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from monitor.errors import InputError, suggestion
from monitor.settings.schema import Source

# The first tier with a match decides, and it must match one column alone.
TEXT_NAMES = (
    "text",
    "content|body|full.?text|article|transcript|speech|.*[ _]text|.*[ _]body",
    "extract|message|review|comment|tweet|selftext",
    "abstract|description|summary",
)
_DATE_NAMES = (
    "date",
    "published(.?(at|on|date))?|pub(lication|lish)?.?date|date.?published",
    "created(.?(at|on|utc))?|timestamp|date.?time|datum|fecha|.*[ _]date|date[ _].*",
    "year|jahr|month|.*[ _]year",
    "time|day|when",
)
LINK_NAMES = ("link", "url", "permalink", "weburl", "web_url", "source_url", "href", "uri")
TITLE_NAMES = ("title", "headline", "webtitle", "heading", "subject")
_PROSE_WORDS = 5


class NotATable(InputError):
    """A file is of another kind, or lacks the columns. In a folder, it is set aside."""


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
        listed = ", ".join(name[:40] for name in (matches or names)[:25])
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
    date: str
    id: str | None


def normal(name: Any) -> str:
    return " ".join(str("" if name is None else name).replace("\ufeff", "").split()).casefold()


def names_text_and_date(cells: Iterable[Any], source: Source) -> bool:
    names = list(map(normal, cells))
    has_text = all(normal(name) in names for name in source.text) if source.text else _TEXT.among(names)
    has_date = normal(source.date) in names if source.date else _DATE.among(names)
    return bool(has_text and has_date)


def find_columns(sample: Sequence[dict[str, Any]], source: Source, place: str) -> Columns:
    names = list(dict.fromkeys(name for row in sample for name in row))
    given = [("text", name) for name in source.text] + [("where", name) for name in source.where]
    given += [(key, name) for key in ("date", "id", "cluster", "link", "title") if (name := getattr(source, key))]
    for key, name in given:
        if normal(name) not in names:
            raise NotATable(f"{place} has no column '{name}' (set as `{key}`). {suggestion(name, names)}")
    text = list(map(normal, source.text)) or [_TEXT.only("text", _TEXT.among(names) or _prose(sample), names, place)]
    date = normal(source.date) or _DATE.only("date", _DATE.among(names), names, place)
    return Columns(tuple(text), date, normal(source.id) or None)


def _prose(sample: Sequence[dict[str, Any]]) -> list[str]:
    """The columns that read as running text, unless one is far the longest."""
    spaces: dict[str, float] = {}
    for row in sample:
        for name, value in row.items():
            if isinstance(value, str):
                spaces[name] = spaces.get(name, 0) + value.count(" ") / len(sample)
    longest = max(spaces.values(), default=0)
    return [name for name, count in spaces.items() if count >= max(_PROSE_WORDS, longest / 3)]
