"""Fills the report's template."""

import base64
import json
import zlib
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
import vl_convert
from markupsafe import Markup

from monitor.measures.metric import BiasMetric, DriftMetric, Need
from monitor.measures.registry import metrics_of
from monitor.report import charts, optional
from monitor.report.findings import pieces, read_findings, read_gaps, read_stories, split_leading
from monitor.report.series import Series
from monitor.report.views import PageData, Views, records
from monitor.settings import wordlists
from monitor.text.pairs import lopsided_biases

_LEADING = 8
# These keep the file small enough to mail. The database holds the rest.
_MOST_STORIES = 100
_MOST_FINDINGS = 300
_MOST_DISCOVERIES = 300
_DISCOVERIES_PER_TABLE = 10
_MOST_REPEATS, _REPEATS_PER_PERIOD = 300, 15


def render(views: Views, stamp: str) -> str:
    series = Series(views)
    findings = read_findings(views, "changes")
    leading, rest = split_leading(findings, _LEADING)
    rest, discoveries = rest[:_MOST_FINDINGS], _discovery_tables(views)
    discovered = [row for group in discoveries for rows in group["kinds"].values() for row in rows]
    stories = read_stories(views)
    for finding in [*stories[:_MOST_STORIES], *leading, *rest, *(row for row in discovered if row["kind"] == "bias")]:
        # Results that an earlier release stored have no scores until the next run.
        finding["chart"] = (
            _chart_of(finding, views) if finding["kind"] == "drift" or len(views["score_trend"]) else None
        )
    assets = files("monitor.report") / "assets"
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("monitor.report", "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"pieces": pieces, "number": "{:,.0f}".format, "figure": "{:.2g}".format}
    return environment.get_template("page.html").render(
        views=views,
        stamp=stamp,
        periods=records(views["period_stats"]),
        stories=stories,
        gaps=read_gaps(views),
        most_stories=_MOST_STORIES,
        findings=findings,
        leading=leading,
        rest=rest,
        discoveries=discoveries,
        tested=_tested(views),
        health=records(views["corpus_health"].sort_values(["period_start", "aspect"])),
        concepts=_concepts(views),
        lopsided=_lopsided(views),
        related=_related(views),
        repeated=_repeated(views),
        versions=json.loads(views.run["versions"]),
        metrics=metrics_of(BiasMetric, views.metrics),
        drift_metrics=_drift_metrics(views),
        list_tests=list(optional.list_tests(views)),
        world=optional.world_table(views),
        analogies=optional.analogy_tables(views),
        probes=list(optional.probe_figures(views, series.periods)),
        probe_notes=optional.probe_notes(views),
        quality=records(views["concept_quality"].query("words > 0").sort_values(["bias", "concept", "period_start"])),
        list_notes=_list_notes(views),
        data=_embedded(_data(views, series, leading + rest)),
        style=Markup((assets / "page.css").read_text(encoding="utf-8")),
        script=Markup((assets / "page.js").read_text(encoding="utf-8")),
        vega=vega_bundle(),
    )


@cache
def vega_bundle() -> Markup:
    return Markup(vl_convert.javascript_bundle())  # type: ignore[call-arg]  # its stub wrongly wants a snippet


def _drift_metrics(views: Views) -> list[DriftMetric]:
    """The chart draws the noise floor beneath a distance, so a metric that has it taken out is not offered."""
    stored = set(views["drift_trend"].metric)
    drawn = (metric for metric in metrics_of(DriftMetric).values() if Need.HALF_MODELS not in metric.needs)
    return [metric for metric in drawn if metric.name in stored]


def _data(views: Views, series: Series, findings: list[PageData]) -> PageData:
    periods = series.periods
    specs = {"drift": charts.drift([], periods), "frequency": charts.frequency([], periods)}
    specs |= {
        "size": charts.corpus_size([], periods),
        "path": charts.path([]),
        "context": charts.context_words([]),
    }
    if len(views["world_trend"]) or any(optional.list_tests(views)):
        specs |= {"estimate": charts.estimate([], periods), "level": charts.estimate([], periods, zero=False)}
    if len(views["downstream_trend"]):
        specs |= {"compared": charts.compared([], periods), "gaps": charts.gaps([])}
    probed = views["downstream_trend"].drop(columns=["period_start"])
    probed = probed[(probed.task != "search") | probed.label.isna()]
    for number, contrast in enumerate(views.contrasts):
        specs[f"bias{number}"] = charts.bias([], periods, contrast)
        specs[f"heat{number}"] = charts.heat_map([], periods, contrast)
    discovered = views["discoveries"].sort_values(["test", "period_start", "kind", "bias", "toward", "rank"])
    discovered = discovered[["test", "period", "kind", "bias", "toward", "rank", "word", "effect", "q_value"]]
    return {
        "corpus": views.corpus,
        "periods": periods,
        "words": views.words,
        "contrasts": [[contrast.bias, contrast.toward] for contrast in views.contrasts],
        "views": _packed({name: view.plain() for name, view in series.packed.items()}),
        "paths": list(series.paths.items()),
        "findings": [[row["word"], row["finding_id"], row["headline"]] for row in findings if row["word"]],
        "tables": {
            name: [list(rows.columns), *(list(row.values()) for row in records(rows))]
            for name, rows in (("discoveries", discovered), ("downstream", probed))
        },
        "specs": {name: chart.to_dict(validate=False) for name, chart in specs.items()},
    }


def _packed(data: PageData) -> str:
    """The series are nearly all of a large page, and shrink to a third."""
    text = json.dumps(data, allow_nan=False, separators=(",", ":"))
    return base64.b64encode(zlib.compress(text.encode(), level=4)).decode()


def _embedded(data: PageData) -> Markup:
    # With no "<" left, no text can close the script element or open a comment.
    return Markup(json.dumps(data, allow_nan=False, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"))


def _chart_of(finding: PageData, views: Views) -> PageData | None:
    """The series that shows a finding, where there is one."""
    if finding["kind"] == "drift":
        reference = "first" if finding["test"] == "trend" else "previous"
        caption = f"Distance from its use in the {reference} period. Grey is what noise alone gives."
        key = ["displacement", reference, finding["word"]]
        return finding["word"] and {"spec": "drift", "view": "drift", "key": key, "caption": caption}
    number = [(each.bias, each.toward) for each in views.contrasts].index((finding["bias"], finding["toward"]))
    contrast = views.contrasts[number]
    counted = "{} words" if finding["lens"] == "direct" else "words related to {}"
    others = contrast.others[0] if len(contrast.others) == 1 else " or ".join(contrast.others)
    mean = "" if len(contrast.others) == 1 else "the mean of "
    caption = f"Near every 100 uses: {counted.format(contrast.toward)}, less {mean}{counted.format(others)}."
    key = [finding[name] or "" for name in ("bias", "toward", "lens", "word", "word_group")]
    return {
        "spec": f"bias{number}",
        "view": "scores",
        "key": key,
        "caption": f"{caption} This is the score that was tested.",
    }


def _discovery_tables(views: Views) -> list[PageData]:
    """The whole span first, then the periods from the latest back."""
    starts = dict(zip(views["period_stats"].period, views["period_stats"].period_start, strict=True))
    tables: dict[tuple[str, str], list[PageData]] = {}
    for row in read_findings(views, "discoveries"):
        if row["rank"] <= _DISCOVERIES_PER_TABLE:
            what = "Use and meaning" if row["kind"] == "drift" else f"{row['bias']}: {row['toward']}"
            tables.setdefault(("" if row["test"] == "trend" else row["period"], what), []).append(row)
    groups, room = [], _MOST_DISCOVERIES
    for period in sorted({when for when, _ in tables}, key=lambda when: starts.get(when, "~"), reverse=True):
        kinds = {
            what: sorted(rows, key=lambda row: row["rank"])
            for (when, what), rows in sorted(tables.items())
            if when == period
        }
        groups.append({"period": period, "kinds": kinds, "in_full": room > 0})
        room -= sum(map(len, kinds.values()))
    return groups


def _tested(views: Views) -> dict[str, Any]:
    changes = views["changes"]
    words = changes[(changes.scope == "word") & (changes.verdict == "no_evidence")]
    limits = {lens: rows.astype(float).median() for lens, rows in words.groupby("lens").detectable}
    return {"verdicts": changes.verdict.value_counts().to_dict(), "total": len(changes), "limits": limits}


def _concepts(views: Views) -> list[PageData]:
    rows = views["concept_words"].sort_values(["position", "word"]).groupby(["bias", "concept"], sort=False)
    return [
        {
            "bias": bias,
            "concept": concept,
            "used": list(each.word[each.used]),
            "left_out": list(each.word[~each.used]),
        }
        for (bias, concept), each in rows
    ]


def _lopsided(views: Views) -> list[str]:
    words = {str(concept): list(each) for concept, each in views["concept_words"].groupby("concept").word}
    return lopsided_biases(views.settings["biases"], words) if views.has_text else []


def _related(views: Views) -> list[PageData]:
    rows = views["related_words"].sort_values(["bias", "concept", "rank"]).astype({"used": bool})
    return [
        {"concept": concept, "used": list(each.word[each.used]), "struck": list(each.word[~each.used])}
        for (_, concept), each in rows.groupby(["bias", "concept"])
    ]


def _repeated(views: Views) -> list[PageData]:
    """Each period's largest repeats, the latest period first."""
    rows = views["repeated_text"].query(f"rank <= {_REPEATS_PER_PERIOD}")
    return records(rows.sort_values(["period_start", "rank"], ascending=[False, True]).head(_MOST_REPEATS))


def _list_notes(views: Views) -> dict[wordlists.WordList, None]:
    """The built-in lists in use, once for each origin."""
    settings = views.settings
    given = [tuple(words) for words in (*settings["concepts"].values(), *settings["track"].values())]
    named = {name for names in settings["biases"].values() for name in names} - settings["concepts"].keys()
    used = (entry for name, entry in wordlists.built_in().items() if name in named or entry.words in given)
    return dict.fromkeys(wordlists.WordList((), entry.origin, entry.limits) for entry in used)
