"""Dates as people write them, read into ISO text that keeps their precision and offset."""

import logging
import re
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import takewhile
from typing import Any

from dateutil import parser

from monitor.errors import InputError
from monitor.settings.schema import Source
from monitor.sources.columns import DATE_PARTS

log = logging.getLogger(__name__)

_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_YEAR_MONTH = re.compile(r"(\d{4})[-/](\d\d?)|(\d\d?)[-/.](\d{4})")
_DAY_AND_MONTH = re.compile(r"(?:[A-Za-z]+,? )?(\d\d?) ?[-/. ] ?(\d\d?) ?[-/. ] ?(\d{4}|\d\d)(?!\d)")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LAST_YEAR, _LONGEST = 2200, 80
_UNREADABLE = (ValueError, ArithmeticError, re.error, parser.UnknownTimezoneWarning)
# Nexis goes on after the weekday, with an edition or a time in any zone.
_AFTER_WEEKDAY = re.compile(r"(?<=\d{4}),? (?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b.*")
_NAMES_BY_HOURS = {  # not IST, which is India's, Ireland's and Israel's
    -8: "PST",
    -7: "PDT MST",
    -6: "MDT CST",
    -5: "CDT EST",
    -4: "EDT",
    0: "UT UTC WET",
    1: "CET BST WEST",
    2: "CEST EET SAST",
    3: "EEST",
    8: "HKT SGT AWST",
    9: "JST KST",
    10: "AEST",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
ZONE_SECONDS = {name: hours * 3600 for hours, names in _NAMES_BY_HOURS.items() for name in names.split()}

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_YEAR = r"(?:1\d|20)\d\d"
_IN_PATHS = [  # the most precise first
    rf"({_YEAR})[-_./](\d\d?)[-_./](\d\d?)",
    rf"({_YEAR})(0\d|1[0-2])([0-3]\d)(?:\d{{4}}|\d{{6}})?",
    rf"(\d\d?)[-_.](\d\d?)[-_.]({_YEAR})",
    rf"(\d\d?)[-_. ]*({_MONTH})[-_., ]*({_YEAR})",
    rf"(?<![a-z])({_MONTH})[-_. ]*(\d\d?)[-_., ]+({_YEAR})",
    rf"(?<![a-z])({_MONTH})[-_., ]*({_YEAR})",
    rf"({_YEAR})(?:-|/(?=\d\d/))(0[1-9]|1[0-2])",  # 2020/03.txt is more likely a third file than March
    rf"({_YEAR})(?!s\b)",
]
_FORMAT_CODES = {"%Y": r"\d{4}", "%B": "[a-z]+", "%b": "[a-z]{3}", "%j": r"\d{3}"}
ONE_ORDER_TO_A_SOURCE = "Write the dates one way, or give each order a source of its own, with its `date_format`."


class BadDate(ValueError):
    """One value cannot be read. The rest of its column may be fine."""


@dataclass(frozen=True)
class DayOrder:
    day_first: bool
    is_borrowed: bool  # from other files

    @property
    def name(self) -> str:
        return "day-first" if self.day_first else "month-first"


class DateReader:
    """Reads one column. If day and month order comes up, `columns` supplies its values, and then those of others."""

    def __init__(self, place: str, source: Source, columns: Callable[[], Iterable[Iterable[Any]]]) -> None:
        self._place, self._format, self._columns = place, source.date_format, columns
        self._origin = source.date_origin and datetime.combine(source.date_origin, time())
        self.order: DayOrder | None = None
        self._has_guessed_origin = False

    def read(self, value: Any, day_zero: datetime | None = None) -> str:
        """`day_zero` is the origin of day counts, where the file itself knows it."""
        if not (text := _spelled(value)):
            raise BadDate("no date")
        try:
            stamp = _iso(value) if isinstance(value, date) else self._parse(text, day_zero)
        except BadDate:
            raise
        except _UNREADABLE:
            fix = f"it does not match date_format {self._format}" if self._format else "set `date_format`"
            raise BadDate(f"'{text[:60]}' is not a date that can be read; correct it, or {fix}") from None
        if not 100 <= int(stamp[:4]) <= _LAST_YEAR:
            raise BadDate(f"'{text[:60]}' is not between the years 100 and {_LAST_YEAR}")
        return stamp

    def joined(self, parts: dict[str, Any]) -> Any:
        """A date that is split over these columns, as one value."""
        if len(parts) == 1:
            return next(iter(parts.values()))
        spelled = {name: _spelled(value) for name, value in parts.items()}
        if not self._format:  # year, month, day, in whatever order they were named
            spelled = dict(sorted(spelled.items(), key=lambda part: _place_of_part(part[0])))
        values = list(takewhile(lambda value: value not in ("", "NA"), spelled.values()))
        return ("-" if not self._format and all(map(str.isdecimal, values)) else " ").join(values)

    def _parse(self, text: str, day_zero: datetime | None) -> str:
        if len(text) > _LONGEST and not self._format:
            raise ValueError
        if not self._format and _NUMBER.fullmatch(text):
            return self._from_days(text, day_zero) or _from_number(text)
        try:
            return self._as_written(text)
        except _UNREADABLE:
            if not re.search(r"[^\W\d_]", text):
                raise
            from monitor.sources.month_names import in_english

            english = in_english(_AFTER_WEEKDAY.sub("", text))
            try:
                return self._as_written(english)
            except BadDate as error:  # it must quote what the user wrote
                raise BadDate(str(error).replace(f"'{english}'", f"'{text}'")) from None

    def _from_days(self, text: str, day_zero: datetime | None) -> str | None:
        if not (self._origin or 10_000 <= float(text) < 100_000):
            return None
        stamp = _iso((self._origin or day_zero or _SPREADSHEET_EPOCH) + timedelta(seconds=round(float(text) * 86400)))
        if not (self._origin or day_zero or self._has_guessed_origin):
            self._has_guessed_origin = True
            stata, r = (f"{datetime(year, 1, 1) + timedelta(float(text)):%Y-%m-%d}" for year in (1960, 1970))
            log.warning(
                "%s: dates are counts of days, and are read as a spreadsheet's, so %s is %s. In Stata it would be %s, "
                'and in R %s. For those, set date_origin = "1960-01-01" or "1970-01-01" in [[sources]].',
                *(self._place, text, stamp[:10], stata, r),
            )
        return stamp

    def _as_written(self, text: str) -> str:
        if self._format:
            return _by_format(text, self._format)
        if month := _YEAR_MONTH.fullmatch(text):
            return date(int(month[1] or month[4]), int(month[2] or month[3]), 1).isoformat()[:7]
        try:
            return _iso(datetime.fromisoformat(text))
        except ValueError:
            return self._in_words(text)

    def _in_words(self, text: str) -> str:
        numeric = _DAY_AND_MONTH.match(text)
        day_first = bool(numeric and numeric[1].lstrip("0") != numeric[2].lstrip("0") and self._settle_order(text))
        # dateutil reads GMT+2 as POSIX does, as two hours behind; people mean ahead.
        text = re.sub(r"\b(?:GMT|UTC) ?(?=[+-]\d)| ?\([A-Za-z ]+\)$", "", text)
        with warnings.catch_warnings():
            warnings.simplefilter("error", parser.UnknownTimezoneWarning)
            # What the text leaves out shows as a difference between two defaults.
            one, other = (
                parser.parse(text, default=default, dayfirst=day_first, tzinfos=ZONE_SECONDS)
                for default in (datetime(4, 1, 1), datetime(8, 3, 15))
            )
        if one.year != other.year:
            raise BadDate(f"the date '{text}' has no year")
        if str(one.year) not in text:
            raise BadDate(f"the year in '{text}' has two digits; write four, or set `date_format` with %y")
        if numeric and one.day != int(numeric[1 if day_first else 2]):
            raise ValueError
        if one.month != other.month:
            if one.day == other.day:
                raise ValueError
            return one.isoformat()[:4]
        return one.isoformat()[:7] if one.day != other.day else _iso(one)

    def _settle_order(self, text: str) -> bool:
        self.order = self.order or self._find_order(text)
        return self.order.day_first

    def _find_order(self, text: str) -> DayOrder:
        doubt = f"{self._place}: '{text}' could be day/month or month/day, and the column"
        for at, orders in enumerate(map(_orders_shown, self._columns())):
            if len(orders) > 1:
                raise InputError(f"{doubt} mixes day-first and month-first dates. {ONE_ORDER_TO_A_SOURCE}")
            if orders:
                return DayOrder(day_first=orders.pop(), is_borrowed=at > 0)
        raise InputError(
            f"{doubt} does not show which comes first. "
            'Set `date_format` in [[sources]], such as "%d/%m/%Y" or "%m/%d/%Y".'
        )


def date_in_path(path: str, date_format: str | None) -> str | None:
    """The part of a file's path that spells a date. Several different ones are returned together."""
    if date_format:
        parts = re.split("(%.)", date_format)
        pattern = "".join(_FORMAT_CODES.get(part, r"\d\d?") if part[:1] == "%" else re.escape(part) for part in parts)
        # A date does not begin or end inside a number, but a mark around it may touch one.
        before, after = "" if parts[0] else r"(?<!\d)", "" if parts[-1] else r"(?!\d)"
        return next(reversed(re.findall(before + pattern + after, path, re.IGNORECASE)), None)
    for pattern in _IN_PATHS:
        found = {"-".join(match.groups()) for match in re.finditer(rf"(?<!\d){pattern}(?!\d)", path, re.IGNORECASE)}
        if len(found) > 1:
            raise BadDate(f"the path holds several dates ({', '.join(sorted(found))}); set `date_format`")
        if found:
            return found.pop()
    return None


def years_in_path(path: str) -> list[int]:
    return [int(year) for year in re.findall(rf"(?<!\d){_YEAR}(?!\d)", path)]


def _spelled(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else " ".join(str(value).split())


def _place_of_part(name: str) -> int:
    return next(
        (at for at, part in enumerate(DATE_PARTS) if re.fullmatch(f"(.*[ _.])?({part})", name)), len(DATE_PARTS)
    )


def _orders_shown(values: Iterable[Any]) -> set[bool]:
    """True for each value that must be day first, and False for each that must be month first."""
    matches = filter(None, (_DAY_AND_MONTH.match(value.strip()) for value in values if isinstance(value, str)))
    pairs = ((int(match[1]), int(match[2])) for match in matches)
    return {first > second for first, second in pairs if 0 < min(first, second) <= 12 < max(first, second) <= 31}


def _by_format(text: str, date_format: str) -> str:
    if not re.search("%[YyGcx]", date_format):
        raise InputError(f"date_format '{date_format}' has no year. Add %Y.")
    moment = datetime.strptime(text, date_format)
    if re.search("%[djuwcx]", date_format):
        return _iso(moment)
    return moment.isoformat()[: 7 if re.search("%[mbB]", date_format) else 4]


def _from_number(text: str) -> str:
    number = float(text)
    digits = len(str(abs(int(number))))
    if number > 0 and number.is_integer() and digits in (3, 4):
        return f"{int(number):04d}"
    if text.isdigit() and digits == 6:
        return date(int(text[:4]), int(text[4:]), 1).isoformat()[:7]
    if text.isdigit() and digits in (8, 14):
        return _iso(datetime.strptime(text.ljust(14, "0"), "%Y%m%d%H%M%S"))
    if per_second := {9: 1, 10: 1, 12: 1e3, 13: 1e3, 15: 1e6, 16: 1e6, 18: 1e9, 19: 1e9}.get(digits):
        return _iso(_UNIX_EPOCH + timedelta(seconds=number / per_second))
    raise ValueError


def _iso(moment: date) -> str:
    if not isinstance(moment, datetime):
        return moment.isoformat()
    if moment.tzinfo is None and moment.time() == time():
        return moment.date().isoformat()
    return moment.isoformat(timespec="seconds")
