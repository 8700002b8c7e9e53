"""The figures of the search and classifier probes, each with its conclusion."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from monitor.report.plain_words import STATUSES, counted, from_to, joined, others_of
from monitor.report.series import rounded
from monitor.report.views import PageData, Views, records
from monitor.text.lexicon import Contrast

# In the order of drawing, which gives a series the same colour in each chart that has it.
_NAMES = {"word2vec": "word2vec", "bi_encoder": "bi-encoder", "cross_encoder": "cross-encoder", "bm25": "BM25"}
_NAMES |= {"collection": "all passages", "original": "concept words left in", "scrubbed": "concept words removed"}
_NAMES |= {"rms_by_chance": "by chance", "random": "random start", "pretrained": "pretrained start"}
_NAMES |= {"pretrained_minus_random": "difference"}


@dataclass(frozen=True)
class ProbeFigure:
    task: str
    title: str
    conclusion: str
    caption: str
    spec: str
    rows: list[PageData]


class Probes:
    def __init__(self, views: Views, periods: list[PageData]) -> None:
        self._views, self._periods, self._rows = views, periods, views["downstream_trend"]
        overall = self._rows[self._rows.label.isna()]
        search, self._classified = (overall[overall.task == task] for task in ("search", "classification"))
        self._cutoff = min(search.cutoff.dropna(), key=lambda each: abs(each - 10), default=0)
        self._search = search[search.cutoff == self._cutoff]

    def figures(self) -> Iterator[ProbeFigure]:
        for contrast in self._views.contrasts:
            yield from self._of_search(contrast)
            yield from self._of_classifier(contrast)
            yield from self._of_classes(contrast)
        for bias in self._views.settings["biases"]:
            rows = _where(self._search[self._search.variant.isin(["whole", "ranked"])], bias=bias, metric="nfairr")
            caption = "1 is the most neutral order that keyword search's results allow (the measure NFaiRR)."
            yield from self._figure(f"{bias}: how neutral the results are", _range(rows, "Neutrality"), caption, rows)
            rows = _where(self._classified, bias=bias, metric="accuracy")
            caption = "The share of right guesses, on documents that it did not learn from."
            yield from self._figure(f"{bias}: accuracy", _range(rows, "Accuracy"), caption, rows, "variant")

    def _of_search(self, contrast: Contrast) -> Iterator[ProbeFigure]:
        lean = _where(self._search, bias=contrast.bias, toward=contrast.toward, metric="arab_tf")
        name, ways = _name(contrast), (f"toward {contrast.toward}", f"toward {others_of(contrast)}")
        rows = lean[lean.variant.isin(["whole", "ranked"])]
        caption = (
            f"{contrast.toward.capitalize()} words less the others in the first {self._cutoff:.0f} results, with the "
            "top ones counting most (the measure ARaB)."
        )
        yield from self._figure(f"{name}: lean of the results", _signs(rows, "system", "lean", ways), caption, rows)
        rows, caption = _where(lean, variant="minus_bm25"), "Each ranker's lean, less keyword search's (BM25)."
        yield from self._figure(
            f"{name}: what a ranker adds", _signs(rows, "system", "added lean", ways), caption, rows
        )
        rows = _where(lean, system="dual_encoder")
        conclusion = _signs(_where(rows, variant="pretrained_minus_random"), "variant", "added lean", ways)
        caption = "The lean of one small ranker, trained from random vectors and from the period's own."
        yield from self._figure(f"{name}: does pretraining add lean?", conclusion, caption, rows, "variant")

    def _of_classifier(self, contrast: Contrast) -> Iterator[ProbeFigure]:
        own, name = _where(self._classified, bias=contrast.bias, toward=contrast.toward), _name(contrast)
        gaps, chance = _where(own, metric="rms_tpr_gap"), _where(own, metric="rms_by_chance", variant="original")
        paired = _where(gaps, variant="original").merge(chance, on="period").dropna(subset=["low_x", "value_y"])
        larger = int((paired.low_x > paired.value_y).sum())
        conclusion = f"The gaps are clearly larger than chance gives in {larger} of {counted(len(paired), 'period')}."
        caption = f"How much more or less often it is right for {contrast.toward}: the root mean square over classes."
        caption += " A classifier can learn gaps from a chance imbalance too, so they do not show that the text leans."
        rows = pd.concat([gaps, chance.assign(variant="rms_by_chance")])
        yield from self._figure(f"{name}: size of the gaps", conclusion, caption, rows, "variant")
        rows = _where(own, metric="gap_correlation")
        conclusion = _signs(rows, "variant", "link", ("such that errors deepen the imbalance", "the other way"))
        caption = f"The correlation of a class's gap with its share of {contrast.toward}."
        yield from self._figure(f"{name}: do gaps follow imbalance?", conclusion, caption, rows, "variant")

    def _of_classes(self, contrast: Contrast) -> Iterator[ProbeFigure]:
        rows = _where(self._rows, bias=contrast.bias, toward=contrast.toward, variant="original")
        if (gaps := _where(rows, metric="tpr_gap").dropna(subset="value")).empty:
            return
        gaps = gaps[gaps.period_start == gaps.groupby("period_start").cases.sum().idxmax()].sort_values("label")
        shares = _where(rows, metric="share", period=(period := gaps.period.iloc[0])).set_index("label").value
        points = [
            {"word": row["label"], "share": rounded(shares[row["label"]])} | _numbers(row) for row in records(gaps)
        ]
        clear = list(gaps.label[(gaps.low > 0) | (gaps.high < 0)])
        conclusion = f"Of {len(gaps)} classes, {joined(clear) or 'none'} {'have' if clear[1:] else 'has'} a clear gap."
        caption = (
            f"Across: the share of {contrast.toward} in the class. Up: it is recognised more often for "
            f"{contrast.toward}. Bars are 95% intervals. This period has the most examples ({gaps.cases.sum():,.0f})."
        )
        title = f"{_name(contrast)}: each class in {period}"
        yield ProbeFigure("classification", title, conclusion, caption, "class_gaps", points)

    def _figure(
        self, title: str, conclusion: str, caption: str, rows: pd.DataFrame, series: str = "system"
    ) -> Iterator[ProbeFigure]:
        if rows.empty:
            return
        task, valued = rows.task.iloc[0], rows.dropna(subset="value")
        cases = valued.cases[valued.system != "collection"].dropna()
        if len(cases):
            counts = from_to(f"{cases.min():,.0f}", f"{cases.max():,.0f}")
            caption += f" Bars are 95% intervals, from {counts} {'queries' if task == 'search' else 'examples'}."
        for status, missing in rows[rows.value.isna()].sort_values("period_start").groupby("status").period:
            caption += f" A point is missing in {joined(list(missing.unique()))}: {STATUSES[str(status)]}."
        conclusion = conclusion if len(valued) else "No period had data enough to tell."
        yield ProbeFigure(task, title, conclusion, caption, "compared", _dodged(rows, series, self._periods))


def probe_notes(views: Views) -> PageData:
    rows = views["downstream_trend"]
    agreement = rows.value[rows.metric == "label_agreement"].dropna()
    return {
        "left_out": sorted(set(rows.label[rows.status == "query_not_neutral"])),
        "agreement": agreement.mean() if len(agreement) else None,
    }


def _where(rows: pd.DataFrame, **values: str) -> pd.DataFrame:
    return rows[(rows[list(values)] == pd.Series(values)).all(axis=1)]


def _name(contrast: Contrast) -> str:
    return contrast.bias if len(contrast.others) == 1 else f"{contrast.bias} ({contrast.toward})"


def _signs(rows: pd.DataFrame, series: str, what: str, ways: tuple[str, str]) -> str:
    """Where the intervals lie clear of zero, and on which side."""
    said = []
    for way, is_clear in zip(ways, (rows.low.astype(float) > 0, rows.high.astype(float) < 0), strict=True):
        periods = rows.dropna(subset="value").groupby(series).size()
        clear = rows[is_clear].groupby(series).size()
        if places := [f"{_NAMES[str(name)]} ({n} of {counted(periods[name], 'period')})" for name, n in clear.items()]:
            said.append(f"{way} for {joined(places)}")
    return f"There is a clear {what} {', and '.join(said)}." if said else f"No period shows a clear {what}."


def _range(rows: pd.DataFrame, what: str) -> str:
    values = rows.value.astype(float)
    return f"{what} is {from_to(f'{values.min():.2f}', f'{values.max():.2f}')}."


def _dodged(rows: pd.DataFrame, series: str, periods: list[PageData]) -> list[PageData]:
    """Each series stands a little apart within its period, so that the bars can be told apart."""
    names = [name for name in _NAMES if name in set(rows[series])]
    by_label = {period["period"]: period for period in periods}
    points = []
    for row in sorted(records(rows), key=lambda row: (names.index(row[series]), row["period_start"])):
        period, place = by_label[row["period"]], names.index(row[series]) - (len(names) - 1) / 2
        x = period["x"] + 0.13 * place * (period["end"] - period["start"])
        point = {key: period[key] for key in ("period", "provisional", "stretch")} | _numbers(row)
        points.append(point | {"x": x, "series": _NAMES[row[series]]})
    return points


def _numbers(row: PageData) -> PageData:
    return {key: rounded(row[key]) for key in ("value", "low", "high")}
