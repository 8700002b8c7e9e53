"""Fills the report's template."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from importlib.resources import files

import altair as alt
import jinja2
from markupsafe import Markup

from monitor.measures.metric import BiasMetric, Metric, Need
from monitor.measures.registry import metrics_of
from monitor.report import charts, optional, plain_words, word_lists
from monitor.report.cards import Card, Cards, with_folded
from monitor.report.figures import GAP_KEY, MOST_GAPS_DRAWN, figures_of
from monitor.report.folding import fold_alike, fold_gaps, fold_tracked, not_told_by
from monitor.report.method import method_paragraphs
from monitor.report.probes import Probes, probe_notes
from monitor.report.senses import legend_notes, senses_of
from monitor.report.series import Series
from monitor.report.summary import Summary, summarise
from monitor.report.tables import DOWNLOADS, packed_views
from monitor.report.vega import vega_bundle
from monitor.report.views import PageData, Views, records
from monitor.text.lexicon import Contrast

_SCRIPTS = ("tables", "drawing", "figures", "subject", "taking", "address")
# These keep the file small enough to mail. The downloads hold the rest.
_MOST_STORIES, _MOST_GAPS, _MOST_DISCOVERIES = 100, 30, 120
_DISCOVERIES_OF_A_KIND = 10
_MOST_REPEATS = 300


@dataclass(frozen=True)
class Discovered:
    period: str | None  # None for the whole span
    cards: list[Card]
    in_full: bool


def render(views: Views, stamp: str) -> str:
    series, cards = Series(views), Cards(views)
    stories, gaps = fold_tracked(cards.tracked(), series.labels), fold_gaps(cards.gaps())
    discovered = _discovered(cards, series.labels)
    without_card = with_folded(stories[_MOST_STORIES:])
    listed = [card for card in without_card if card.is_story]  # a link to a story must always lead to it
    of_stories = [*with_folded(stories[:_MOST_STORIES]), *listed]
    found = with_folded(card for group in discovered if group.in_full for card in group.cards)
    by_word = [*of_stories, *with_folded(gaps[:_MOST_GAPS]), *not_told_by(of_stories, found)]
    summary = summarise(views, stories)
    assets = files("monitor.report") / "assets"
    scripts = "\n".join((assets / f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS)
    environment = _environment()
    environment.globals |= {"views": views, "figures_of": partial(figures_of, views=views, series=series)}
    return environment.get_template("page.html").render(
        stamp=stamp,
        periods=records(views["period_stats"]),
        summary=summary,
        stories=stories,
        listed=listed,
        unlisted=len(without_card) - len(listed),
        gaps=gaps,
        most_stories=_MOST_STORIES,
        most_gaps=_MOST_GAPS,
        discovered=discovered,
        senses=senses_of(views, cards),
        health=records(views["corpus_health"].sort_values(["period_start", "aspect"])),
        word_lists=word_lists,
        repeated=_repeated(views),
        method=method_paragraphs(views),
        versions=json.loads(views.run["versions"]),
        metrics=metrics_of(BiasMetric, views.metrics),
        drift_metrics=_drift_metrics(views),
        lenses=_lenses(views),
        list_tests=list(optional.list_tests(views)),
        world=optional.world_table(views),
        analogies=optional.analogy_tables(views),
        probes=list(Probes(views, series.periods).figures()),
        probe_notes=probe_notes(views),
        quality=records(views["concept_quality"].query("words > 0").sort_values(["bias", "concept", "period_start"])),
        downloads=DOWNLOADS,
        tables=packed_views(views),
        data=_embedded(_data(views, series, by_word, summary)),
        style=Markup((assets / "page.css").read_text(encoding="utf-8")),
        script=Markup(scripts),
        vega=vega_bundle(),
    )


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("monitor.report", "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": "{:,.0f}".format, "figure": "{:.2g}".format, "score": plain_words.figure}
    environment.filters["zip"] = zip
    environment.tests["digits"] = str.isdigit
    environment.globals["plain"] = plain_words
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment


def _drift_metrics(views: Views) -> list[Metric]:
    """The chart draws the noise floor beneath a distance, so a metric that has it taken out is not offered."""
    stored = set(views["drift_trend"].dropna(subset="value").metric) | {"displacement"}
    return [each for each in metrics_of(Metric).values() if each.name in stored and Need.HALF_MODELS not in each.needs]


def _lenses(views: Views) -> dict[str, str]:
    names = {"direct": "the concepts' own words", "thematic": "words related to them"}
    return {lens: name for lens, name in names.items() if (views["score_trend"].lens == lens).any()}


def _discovered(cards: Cards, labels: list[str]) -> list[Discovered]:
    """The whole span first, then the periods from the latest back."""
    by_period: dict[str | None, list[Card]] = defaultdict(list)
    for card in cards.discovered(_DISCOVERIES_OF_A_KIND):
        by_period[None if card.course == plain_words.TREND else card.period].append(card)
    groups, room = [], _MOST_DISCOVERIES
    for period in (None, *reversed(labels)):
        if found := by_period.get(period):
            groups.append(Discovered(period, fold_alike(found), in_full=room > 0))
            room -= len(groups[-1].cards)
    return groups


@lru_cache(maxsize=128)
def _template(name: str, axis: str, contrast: Contrast | None = None) -> PageData:
    """A chart with no rows, for the periods in the JSON `axis`. Altair takes a tenth of a second or more for each."""
    periods = json.loads(axis)
    if contrast:
        return {"bias": charts.bias, "heat": charts.heat_map}[name]([], periods, contrast).to_dict(validate=False)
    makers: dict[str, Callable[[], alt.TopLevelMixin]] = {
        "drift": partial(charts.drift, [], periods),
        "frequency": partial(charts.frequency, [], periods),
        "size": partial(charts.corpus_size, [], periods),
        "path": partial(charts.path, []),
        "context": partial(charts.context_words, []),
        "panels": partial(charts.panels, [], periods),
        "forest": partial(charts.forest, []),
        "senses": partial(charts.senses, [], periods),
        "estimate": partial(charts.estimate, [], periods),
        "level": partial(charts.estimate, [], periods, zero=False),
        "compared": partial(charts.compared, [], periods),
        "class_gaps": partial(charts.class_gaps, []),
    }
    return makers[name]().to_dict(validate=False)


def _data(views: Views, series: Series, cards: list[Card], summary: Summary) -> PageData:
    periods, metrics = series.periods, metrics_of(BiasMetric, views.metrics)
    names = ["drift", "frequency", "size", "path", "context", "panels", "forest"]
    names += ["senses"] if views.words_with_senses else []
    names += ["estimate", "level"] if len(views["world_trend"]) or any(optional.list_tests(views)) else []
    names += ["compared", "class_gaps"] if len(views["downstream_trend"]) else []
    axis = json.dumps([{key: each[key] for key in ("period", "start", "end", "x")} for each in periods])
    specs = {name: _template(name, axis) for name in names}
    for number, contrast in enumerate(views.contrasts):
        specs |= {f"{name}{number}": _template(name, axis, contrast) for name in ("bias", "heat")}
    contrasts = [
        {"bias": each.bias, "toward": each.toward, "others": plain_words.others_of(each)}
        | {"units": {lens: plain_words.score_unit(each, lens) for lens in ("direct", "thematic")}}
        for each in views.contrasts
    ]
    return {
        "corpus": views.corpus,
        "source": views.source_line,
        "periods": periods,
        "words": views.words,
        "unmoved": summary.steady,
        "unjudged": summary.unjudged if summary.tests else [],
        "lists": list(views.lists),
        "discovered": sorted(set(views["discoveries"].word) - set(views.words)),
        "contrasts": contrasts,
        "metrics": [[name, f"{each.title}. {each.caption} Unit: {each.unit}."] for name, each in metrics.items()],
        "cards": [{"id": card.id, "headline": card.headline} | vars(card.topic) for card in cards],
        "senseNotes": legend_notes(views),
        "statuses": plain_words.STATUSES,
        "courses": plain_words.COURSES,
        "fewestUses": views.fewest_uses,
        "mostGaps": MOST_GAPS_DRAWN,
        "gapKey": GAP_KEY,
        "conceptWords": sorted(set(views["concept_words"].word)),
        "specs": specs,
    }


def _embedded(data: PageData) -> Markup:
    # With no "<" left, no text can close the script element or open a comment.
    return Markup(json.dumps(data, allow_nan=False, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"))


def _repeated(views: Views) -> list[PageData]:
    """Each period's largest repeats, the latest period first."""
    rows = views["repeated_text"].sort_values(["period_start", "rank"], ascending=[False, True])
    return records(rows.head(_MOST_REPEATS))
