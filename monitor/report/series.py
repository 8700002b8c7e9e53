"""The views as rows for a chart, with one for every period."""

from datetime import date
from functools import cached_property
from typing import Any

import pandas as pd

from monitor.report.views import PageData, Views, records


class Series:
    def __init__(self, views: Views) -> None:
        self._views = views
        self.labels = list(views["period_stats"].period)
        self._indexes: dict[tuple[str, ...], dict[Any, Any]] = {}

    @cached_property
    def periods(self) -> list[PageData]:
        """`x` is the middle day as a plain number, so no time zone can move it. `stretch` rises at a gap."""
        rows, stretch, previous_end = [], 0, None
        for row in records(self._views["period_stats"]):
            start, end = (date.fromisoformat(row[key]).toordinal() for key in ("period_start", "period_end"))
            stretch += previous_end not in (None, start)
            previous_end = end
            rows.append(
                {key: row[key] for key in ("period", "documents", "tokens")}
                | {"start": start, "end": end, "x": (start + end) / 2, "stretch": stretch}
                | {"provisional": bool(row["provisional"]), "measured": row["status"] == "ok"}
            )
        return rows

    def select(self, view: str, **key: str | None) -> pd.DataFrame:
        """None stands for NULL. The key has two columns or more."""
        frame = self._views[view]
        if (index := self._indexes.get((view, *key))) is None:
            index = self._indexes[view, *key] = frame[list(key)].fillna("").groupby(list(key)).indices
        return frame.iloc[index.get(tuple(value or "" for value in key.values()), [])]

    def by_period(self, frame: pd.DataFrame) -> list[PageData]:
        found = {row["period"]: row for row in records(frame)}
        blank = dict.fromkeys(frame.columns)
        return [found.get(each["period"], blank) | each for each in self.periods]

    def rows(self, view: str, **key: str | None) -> list[PageData]:
        return self.by_period(self.select(view, **key))

    def drift(self, word: str | None, metric: str, reference: str) -> list[PageData]:
        """A distance is `scant` if either of its periods has too few uses for a test. As in the page's script."""
        counted = self.select("bias_trend", metric="cooccurrence", word=word)
        scant = set(counted.period[counted.occurrences < self._views.fewest_uses])
        rows = self.rows("drift_trend", metric=metric, reference=reference, word=word)
        return [row | {"scant": not scant.isdisjoint([row["period"], row["compared_with"]])} for row in rows]


def rounded(value: float | None) -> float | None:
    """To four significant digits."""
    return None if value is None else float(f"{value:.4g}")
