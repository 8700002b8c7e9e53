"""Sets the measured leans against real shares."""

from collections.abc import Iterable, Iterator, Mapping
from statistics import fmean

import numpy as np

from monitor.measures.world import FEWEST_WORDS, agreement, percent_difference
from monitor.results.database import StoredRow
from monitor.series.leaning import USABLE
from monitor.series.shares import Shares
from monitor.settings.periods import Period

_ABSENT = ("word_too_rare", "word_missing")


def world_rows(shares: Shares, measured: Mapping[Period, list[StoredRow]], least_uses: int) -> Iterator[StoredRow]:
    """`measured` holds each period's rows of bias, by token."""
    contrast = shares.contrast
    key = {"bias": contrast.bias, "toward": contrast.toward}
    by_metric: dict[str, dict[Period, list[StoredRow]]] = {}
    for period, rows in measured.items():
        for row in rows:
            if key.items() <= row.items():
                by_metric.setdefault(row["metric"], {}).setdefault(period, []).append(row)
    real = {period: shares.during(period) for period in measured}
    for metric, periods in by_metric.items():
        points = {period: matched(rows, real[period], least_uses) for period, rows in periods.items()}
        # As in Garg et al., the two trends follow the same words throughout.
        sets = [set(each) for each in points.values() if len(each) >= FEWEST_WORDS]
        steady = sorted(set.intersection(*sets)) if sets else []
        for period, pairs in points.items():
            row = key | {"metric": metric, "period": period.label} | correlation(pairs, periods[period], real[period])
            if steady and row["status"] == "ok":
                lean, share = (fmean(column) for column in zip(*map(pairs.__getitem__, steady), strict=True))
                row |= {"mean_bias": lean, "mean_share": share, "steady_words": len(steady)}
            yield row


def matched(rows: Iterable[StoredRow], shares: Mapping[str, float], least_uses: int) -> dict[str, tuple[float, float]]:
    return {
        row["word"]: (row["value"], shares[row["word"]])
        for row in rows
        if "value" in row and row["word"] in shares and (row.get("occurrences") or least_uses) >= least_uses
    }


def correlation(
    points: Mapping[str, tuple[float, float]], rows: list[StoredRow], shares: Mapping[str, float]
) -> StoredRow:
    leans, real = np.array(list(points.values())).reshape(-1, 2).T
    if found := agreement(leans, percent_difference(real)):
        numbers = {"value": found.r, "low": found.low, "high": found.high, "p_value": found.p_value}
        return numbers | {"slope": found.slope, "words": len(points), "status": "ok"}
    causes = [row["status"] for row in rows if row["status"] not in (*USABLE, *_ABSENT, "no_band")]
    causes += [] if shares else ["no_world_data"]
    return {"words": len(points), "status": [*causes, "too_few_words" if len(real) < FEWEST_WORDS else "no_spread"][0]}
