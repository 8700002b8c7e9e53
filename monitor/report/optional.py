"""The optional parts of the report: tests of lists, the real world, analogies, and the probes."""

from collections.abc import Iterator

import pandas as pd

from monitor.measures.metric import VectorMetric
from monitor.measures.registry import metric_named, metrics_of
from monitor.report.series import rounded
from monitor.report.views import PageData, Views, records

# In the order of drawing, which gives a series the same colour in each chart that has it.
_NAMES = {"word2vec": "word2vec", "bi_encoder": "bi-encoder", "cross_encoder": "cross-encoder", "bm25": "BM25"}
_NAMES |= {"collection": "all passages", "original": "concept words left in", "scrubbed": "scrubbed"}
_NAMES |= {"rms_by_chance": "by chance", "random": "random start", "pretrained": "pretrained start"}
_NAMES |= {"pretrained_minus_random": "difference"}
_PAIRS_SHOWN = 8


def list_tests(views: Views) -> Iterator[PageData]:
    """A figure for each metric that only lists have."""
    names = ["weat", *(name for name, metric in metrics_of(VectorMetric).items() if metric.unsigned)]
    rows = views["group_trend"]
    rows = rows[rows.metric.isin(names)].fillna({"against_group": ""})
    for key, _ in rows.groupby(["bias", "toward", "metric", "word_group", "against_group"]):
        bias, toward, metric_name, name, against = key
        metric = metric_named(metric_name)
        title, caption = f"{metric.title} of '{name}'", metric.caption
        if against:
            title, caption = f"'{name}' against '{against}'", f"{metric.title}, toward {toward}. {metric.caption}"
        chart = {"spec": "estimate", "view": "lists", "key": list(key)}
        yield {"bias": bias, "toward": toward, "title": title, "caption": caption, "chart": chart}


def world_table(views: Views) -> list[PageData]:
    rows = views["world_trend"].sort_values("period_start")
    return [{"metric": name, "cells": records(rows[rows.metric == name])} for name in views.metrics if len(rows)]


def analogy_tables(views: Views) -> list[PageData]:
    rows, tables = views["analogies"].sort_values(["period_start", "rank"]), []
    for question, asked in rows.groupby("question"):
        generated = (asked.kind == "generated").all()
        kinds = ["generated"] if generated else ["inputs_excluded", "inputs_allowed"]
        lines = [
            [period, *("; ".join(each.answer[each.kind == kind].dropna()[:_PAIRS_SHOWN]) for kind in kinds)]
            for period, each in asked.groupby("period", sort=False)
        ]
        tables.append({"question": question, "generated": generated, "lines": lines})
    return sorted(tables, key=lambda table: table["generated"])


def probe_figures(views: Views, periods: list[PageData]) -> Iterator[PageData]:
    """Each has a task, a title, a caption, and rows for `charts.compared` or `charts.gaps`."""
    rows = views["downstream_trend"]
    overall = rows[rows.label.isna()]
    search, classified = overall[overall.task == "search"], overall[overall.task == "classification"]
    cutoff = min(search.cutoff.dropna(), key=lambda each: abs(each - 10), default=0)
    search = search[search.cutoff == cutoff]
    plain = search[search.variant.isin(["whole", "ranked"])]

    def figure(task: str, title: str, caption: str, chosen: pd.DataFrame, series: str) -> Iterator[PageData]:
        if len(chosen):
            yield {
                "task": task,
                "title": title,
                "caption": caption,
                "spec": "compared",
                "rows": _dodged(chosen, series, periods),
            }

    for each in views.contrasts:
        own = "bias == @each.bias and toward == @each.toward"
        lean, top = search.query(own + " and metric == 'arab_tf'"), f"the first {cutoff:.0f} results"
        caption = f"ARaB of {top}. Above 0, they lean toward {each.toward}. Bars are 95% intervals."
        yield from figure("search", f"Lean toward {each.toward}", caption, lean[lean.index.isin(plain.index)], "system")
        caption = "The same, less BM25's for the same query."
        yield from figure("search", "What the ranker adds", caption, lean[lean.variant == "minus_bm25"], "system")
        caption = "The lean of one small ranker, trained from random vectors and from the period's own."
        yield from figure(
            "search", "Does pretraining add bias?", caption, lean[lean.system == "dual_encoder"], "variant"
        )
        gaps = classified.query(own)
        chance = gaps[(gaps.metric == "rms_by_chance") & (gaps.variant == "original")].assign(variant="rms_by_chance")
        caption = f"Root mean square, over classes, of the gap in true-positive rate for {each.toward}."
        gap = pd.concat([gaps[gaps.metric == "rms_tpr_gap"], chance])
        yield from figure("classification", f"Size of the gaps: {each.bias}", caption, gap, "variant")
        caption = "Correlation of a class's gap with its imbalance. Above 0, errors deepen the imbalance."
        yield from figure(
            "classification", "Do gaps follow imbalance?", caption, gaps.query("metric == 'gap_correlation'"), "variant"
        )
        yield from _class_figure(
            rows.query(own + " and task == 'classification' and variant == 'original'"), each.toward
        )
    for bias in views.settings["biases"]:
        caption = "NFaiRR. 1 is the most neutral order that BM25's results allow."
        yield from figure(
            "search", f"Neutrality: {bias}", caption, plain.query("bias == @bias and metric == 'nfairr'"), "system"
        )
        accuracy = classified.query("bias == @bias and metric == 'accuracy'")
        yield from figure(
            "classification", f"Accuracy: {bias}", "On clusters that it did not see.", accuracy, "variant"
        )


def probe_notes(views: Views) -> PageData:
    rows = views["downstream_trend"]
    agreement = rows.value[rows.metric == "label_agreement"].dropna()
    return {
        "left_out": sorted(set(rows.label[rows.status == "query_not_neutral"])),
        "agreement": agreement.mean() if len(agreement) else None,
    }


def _class_figure(rows: pd.DataFrame, toward: str) -> Iterator[PageData]:
    gaps = rows[(rows.metric == "tpr_gap") & rows.value.notna()]
    if len(gaps):
        gaps = gaps[gaps.period_start == gaps.groupby("period_start").cases.sum().idxmax()]
        shares = rows[(rows.metric == "share") & (rows.period == gaps.period.iloc[0])].set_index("label").value
        points = [
            {"word": row["label"], "share": rounded(shares[row["label"]])} | _numbers(row)
            for row in records(gaps.sort_values("label"))
        ]
        caption = f"Across: the share of {toward} in the class. Up: it is recognised more often for {toward}."
        title = f"Each class in {gaps.period.iloc[0]}"
        yield {"task": "classification", "title": title, "caption": caption, "spec": "gaps", "rows": points}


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
    return {key: None if row[key] is None else rounded(float(row[key])) for key in ("value", "low", "high")}
