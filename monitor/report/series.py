"""Series in a compact form: one array a column, with a place for every period.

The page and the notebook charts both draw from these, so they cannot disagree.
"""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from monitor.report.views import PageData, Views, records

_NEIGHBOURS_SHOWN = 8
_SCORE_KEY = ["bias", "toward", "lens", "word", "word_group"]


@dataclass(frozen=True)
class PackedView:
    keys: list[str]
    columns: list[str]
    levels: dict[str, list[Any]]  # the values of each text column, which its cells number
    series: dict[tuple[Any, ...], list[list[Any]]]

    @classmethod
    def of(
        cls, frame: pd.DataFrame, labels: list[str], keys: list[str], numbers: list[str], texts: list[str]
    ) -> "PackedView":
        key_of_row = list(zip(*(frame[key].fillna("") for key in keys), strict=True))
        number, distinct = pd.factorize(pd.Series(key_of_row, dtype=object))
        period = pd.Index(labels).get_indexer(frame.period)
        levels, grids = {}, []
        for column in numbers + texts:
            grid = np.full((len(distinct), len(labels)), None)
            if column in texts:
                codes, found = pd.factorize(frame[column])
                levels[column] = list(found)
                grid[number, period] = [None if code < 0 else code for code in codes.tolist()]
            else:
                grid[number, period] = list(map(rounded, frame[column].astype(float).tolist()))
            grids.append(grid.tolist())
        ordered = sorted(enumerate(distinct), key=lambda pair: pair[1])
        return cls(keys, numbers + texts, levels, {key: [grid[row] for grid in grids] for row, key in ordered})

    def rows(self, key: tuple[Any, ...], periods: list[PageData]) -> list[PageData]:
        rows = [dict(period) for period in periods]
        for column, cells in zip(self.columns, self.series.get(key, []), strict=False):
            for row, cell in zip(rows, cells, strict=True):
                row[column] = self.levels[column][cell] if column in self.levels and cell is not None else cell
        return rows

    def plain(self) -> PageData:
        return {
            "keys": self.keys,
            "columns": self.columns,
            "levels": self.levels,
            "series": list(self.series.items()),
        }


class Series:
    def __init__(self, views: Views) -> None:
        self._views = views
        self.labels = list(views["period_stats"].period)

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

    @cached_property
    def packed(self) -> dict[str, PackedView]:
        views, labels, contrast = self._views, self.labels, ["bias", "toward"]
        band, verdict = ["value", "low", "high"], ["effect", "detectable", "units", "p_value", "q_value"]
        words = views["bias_trend"].drop_duplicates(["word", "period"])
        near = views["neighbours"].query(f"rank <= {_NEIGHBOURS_SHOWN}").sort_values("rank")
        joined: dict[tuple[str, str], list[str]] = {}
        for word, period, neighbour in zip(
            *(near[key].tolist() for key in ("word", "period", "neighbour")), strict=True
        ):
            joined.setdefault((word, period), []).append(neighbour)
        words = words.assign(
            neighbours=[", ".join(joined.get(key, [])) for key in zip(words.word, words.period, strict=True)]
        )
        bias = self._marked(views["bias_trend"], "bias", [*contrast, "word"])
        groups = self._marked(views["group_trend"], "bias", [*contrast, "word_group"])
        groups.loc[groups.metric.isin(["weat", "direct_bias"]), "verdict"] = None  # verdicts are on a list's mean
        world = [*band, "words", "mean_bias", "mean_share"]
        drift = self._marked(views["drift_trend"], "drift", ["word", "reference"])
        subject = ["test", "kind", "scope", *contrast, "word", "word_group"]
        group_keys = [*contrast, "metric", "word_group", "against_group"]
        return {
            "bias": PackedView.of(bias, labels, [*contrast, "metric", "word"], band, ["status", "verdict"]),
            "lists": PackedView.of(groups, labels, group_keys, [*band, "p_value", "words"], ["status", "verdict"]),
            "drift": PackedView.of(
                drift,
                labels,
                ["metric", "reference", "word"],
                ["value", "noise_floor"],
                ["status", "verdict"],
            ),
            "world": PackedView.of(views["world_trend"], labels, [*contrast, "metric"], world, ["status"]),
            "associations": PackedView.of(
                views["association_trend"], labels, ["concept", "word"], ["value"], ["status"]
            ),
            "words": PackedView.of(words, labels, ["word"], ["occurrences"], ["neighbours"]),
            "scores": PackedView.of(self._scores(), labels, _SCORE_KEY, [*band, "uses"], ["status", "verdict"]),
            "verdicts": PackedView.of(views["changes"], labels, subject, verdict, ["lens", "verdict"]),
        }

    @cached_property
    def paths(self) -> dict[str, list[list[Any]]]:
        """For each word: [period's position, neighbour or None, x, y]."""
        position = {label: number for number, label in enumerate(self.labels)}
        paths: dict[str, list[list[Any]]] = {word: [] for word in self._views.words}
        for row in records(self._views["word_paths"]):
            paths[row["word"]].append(
                [position[row["period"]], row["neighbour"], round(row["x"], 3), round(row["y"], 3)]
            )
        return {word: sorted(points, key=lambda point: (point[0], point[1] or "")) for word, points in paths.items()}

    def _scores(self) -> pd.DataFrame:
        """The series that have a finding, marked where it is."""
        tests = pd.concat(
            [self._views[name][[*_SCORE_KEY, "period", "verdict"]] for name in ("changes", "discoveries")]
        )
        found = tests[tests.verdict == "changed"].fillna("").drop_duplicates()
        scores = self._views["score_trend"].fillna({"word": "", "word_group": ""})
        scores = scores.merge(found[_SCORE_KEY].drop_duplicates())
        return scores.merge(found, how="left", on=[*_SCORE_KEY, "period"])

    def _marked(self, frame: pd.DataFrame, kind: str, subject: list[str]) -> pd.DataFrame:
        changes, keys = self._views["changes"], [*subject, "period"]
        found = changes[(changes.kind == kind) & (changes.verdict == "changed") & changes.repeats.isna()]
        found = found.assign(reference=found.test.map({"period": "previous", "trend": "first"}))
        marks = set(zip(*(found[key] for key in keys), strict=True))
        return frame.assign(
            verdict=[
                "changed" if key in marks else None for key in zip(*(frame[k].tolist() for k in keys), strict=True)
            ]
        )


def rounded(value: float) -> float | int | None:
    """Whole numbers as they are, and others to four significant digits."""
    return None if value != value else int(value) if value.is_integer() else float(f"{value:.4g}")
