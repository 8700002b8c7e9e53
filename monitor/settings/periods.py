"""Periods: half-open spans of days whose boundaries never depend on the data."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12, "decade": 120}
_DAYS_IN = {"day": 1, "week": 7}
_ONE_DAY = timedelta(days=1)


@dataclass(frozen=True, order=True)
class Period:
    index: int
    label: str
    start: date
    end: date  # the first day after the period

    def is_provisional(self, now: datetime, close_after: timedelta, zone: ZoneInfo) -> bool:
        return now - close_after < datetime.combine(self.end, time(), zone)


class TooCoarse(ValueError):
    """A date that spans more than one period."""


class Calendar:
    """Places dates in the periods that the `period` setting describes."""

    def __init__(self, period: str | Sequence[str], timezone: str = "UTC") -> None:
        self.zone = ZoneInfo(timezone)
        self.kind = period if isinstance(period, str) else "boundaries"
        self.boundaries: list[date] = []
        self.months = _MONTHS_IN.get(self.kind, 0)
        if not isinstance(period, str):
            self.boundaries = _boundaries(period)
        elif years := re.fullmatch(r"([1-9]\d{0,2})y", period):
            self.months = 12 * int(years[1])
        elif not self.months and period not in _DAYS_IN:
            raise ValueError(
                f"'{period}' is not a period. Use day, week, month, quarter, year, decade, "
                'a number of years such as "20y", or boundaries such as ["1840", "1880", "1921"]'
            )

    def place(self, stamp: str) -> Period | None:
        """The period of an ISO date of any precision; None if it is outside the boundaries."""
        first, last = days_of(stamp, self.zone)
        period = self.containing(first)
        if last != first and period != self.containing(last):
            raise TooCoarse(
                f"the date {stamp} is too coarse for these periods; give a fuller date or a longer `period`"
            )
        return period

    def containing(self, day: date) -> Period | None:
        if self.boundaries:
            index = bisect_right(self.boundaries, day) - 1
            if not 0 <= index < len(self.boundaries) - 1:
                return None
            start, end = self.boundaries[index : index + 2]
        elif self.months:
            index = (day.year * 12 + day.month - 1) // self.months
            start, end = _month_start(index * self.months), _month_start((index + 1) * self.months)
        else:
            days = _DAYS_IN[self.kind]
            index = (day.toordinal() - 1) // days  # day 1 is a Monday
            start = date.fromordinal(index * days + 1)
            end = start + timedelta(days=days)
        return Period(index, self._label(start, end), start, end)

    def _label(self, start: date, end: date) -> str:
        match self.kind:
            case "day":
                return start.isoformat()
            case "week":
                return "{:04d}-W{:02d}".format(*start.isocalendar())
            case "month":
                return start.isoformat()[:7]
            case "quarter":
                return f"{start.year:04d}-Q{(start.month + 2) // 3}"
            case "decade":
                return f"{start.year // 10 * 10}s"
        if (start.month, start.day, end.month, end.day) != (1, 1, 1, 1):
            return f"{start}..{end - _ONE_DAY}"
        return str(start.year) if end.year == start.year + 1 else f"{start.year}-{end.year - 1}"


def _boundaries(stamps: Sequence[str]) -> list[date]:
    try:
        days = [days_of(stamp, ZoneInfo("UTC"))[0] for stamp in stamps]
    except ValueError:
        raise ValueError("write each boundary as YYYY, YYYY-MM or YYYY-MM-DD") from None
    if len(days) < 2 or days != sorted(set(days)):
        raise ValueError("give two or more boundaries, earliest first")
    return days


def _month_start(months: int) -> date:
    year, month = divmod(months, 12)
    return date.min if year < 1 else date(year, month + 1, 1)


def days_of(stamp: str, zone: ZoneInfo) -> tuple[date, date]:
    """The first and last local day that an ISO date covers."""
    if len(stamp) <= 4:
        return date(int(stamp), 1, 1), date(int(stamp), 12, 31)
    if len(stamp) == 7:
        first = date.fromisoformat(f"{stamp}-01")
        return first, _month_start(first.year * 12 + first.month) - _ONE_DAY
    moment = datetime.fromisoformat(stamp)
    day = (moment.astimezone(zone) if moment.tzinfo else moment).date()
    return day, day
