"""The optional parts of the report: tests of lists, the real world, and analogies."""

from collections.abc import Iterator

from monitor.measures.metric import VectorMetric
from monitor.measures.registry import metric_named, metrics_of
from monitor.report.views import PageData, Views, records

_PAIRS_SHOWN = 8


def list_tests(views: Views) -> Iterator[PageData]:
    """A figure for each metric that only lists have."""
    names = ["weat", *(name for name, metric in metrics_of(VectorMetric).items() if metric.unsigned)]
    rows = views["group_trend"]
    rows = rows[rows.metric.isin(names)].fillna({"against_group": ""})
    columns = ["bias", "toward", "metric", "word_group", "against_group"]
    for key, _ in rows.groupby(columns):
        bias, toward, metric_name, name, against = key
        metric = metric_named(metric_name)
        title, caption = f"{metric.title} of '{name}'", metric.caption
        if against:
            title, caption = f"'{name}' against '{against}'", f"{metric.title}, toward {toward}. {metric.caption}"
        where = dict(zip(columns, (value or None for value in key), strict=True))
        chart = {"spec": "estimate", "view": "group_trend", "where": where}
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
