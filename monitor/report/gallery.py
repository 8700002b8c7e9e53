"""The report's charts as Altair objects, for notebooks and papers."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from textwrap import wrap

import altair as alt

from monitor.errors import InputError, suggestion
from monitor.report import charts as draw
from monitor.report import optional
from monitor.report.cards import Cards
from monitor.report.figures import figures_of
from monitor.report.probes import Probes
from monitor.report.senses import legend_notes
from monitor.report.series import Series
from monitor.report.views import PageData, Views, records
from monitor.results.database import Database
from monitor.settings.loading import DEFAULT_PATH, Config, load_settings
from monitor.text.lexicon import Contrast

Chart = alt.LayerChart | alt.FacetChart
_LINE = 90
_WORLD = {"value": "Correlation with real shares", "mean_bias": "Mean lean", "mean_share": "Mean real share"}


class Gallery:
    """Each method returns an Altair chart. `bias` and `toward` default to the first that is configured."""

    def __init__(self, views: Views) -> None:
        self._views, self._series = views, Series(views)
        self._periods = self._series.periods

    def bias(
        self, word: str, *, bias: str | None = None, toward: str | None = None, metric: str = "centred_cosine"
    ) -> alt.LayerChart:
        contrast = self._contrast(bias, toward, metric)
        rows = self._leans(contrast, metric, self._word(word))
        return _titled(draw.bias(rows, self._periods, contrast), word, f"{contrast.bias}, {metric}, with its 95% band")

    def word_list(
        self, name: str, *, bias: str | None = None, toward: str | None = None, metric: str = "centred_cosine"
    ) -> alt.LayerChart:
        contrast = self._contrast(bias, toward, metric)
        _require(name, list(self._views.lists), "tracked list")
        rows = self._series.rows("group_trend", **_key(contrast), metric=metric, word_group=name, against_group=None)
        return _titled(draw.bias(rows, self._periods, contrast), name, f"{contrast.bias}, mean {metric} of the list")

    def heat_map(
        self, *, bias: str | None = None, toward: str | None = None, metric: str = "centred_cosine"
    ) -> alt.LayerChart:
        contrast = self._contrast(bias, toward, metric)
        rows = [row for word in self._views.words for row in self._judged(contrast, metric, word)]
        return _titled(draw.heat_map(rows, self._periods, contrast), contrast.bias, f"{metric} by word and period")

    def drift(self, word: str, *, reference: str = "previous", metric: str = "displacement") -> alt.LayerChart:
        _require(metric, sorted(set(self._views["drift_trend"].metric)), "stored metric of drift")
        _require(reference, ["previous", "first"], "reference")
        rows = self._series.drift(self._word(word), metric, reference)
        subtitle = f"Distance from the {reference} period; grey is noise, and a cross rests on too few uses"
        return _titled(draw.drift(rows, self._periods), word, subtitle)

    def senses(self, word: str) -> alt.LayerChart:
        shares, periods = self._views["senses"], {each["period"]: each for each in self._periods}
        tracked = self._word(word)
        notes = {each["sense"]: each["note"] for each in self._sense_notes if each["word"] == tracked}
        rows = [
            row | periods[row["period"]] | {"note": notes.get(row["sense"])}
            for row in records(shares[shares.word == tracked])
        ]
        return _titled(
            draw.senses(rows, self._periods),
            word,
            "Its senses, as shares of its uses. At a dashed line, one was told apart from the others.",
        )

    @cached_property
    def _sense_notes(self) -> list[PageData]:
        return legend_notes(self._views)

    def frequency(self, word: str) -> alt.LayerChart:
        return _titled(
            draw.frequency(self._leans(self._contrast(None, None), "centred_cosine", self._word(word)), self._periods),
            word,
            "Uses per million words",
        )

    def path(self, word: str) -> alt.LayerChart:
        paths = self._views["word_paths"]
        rows = records(paths[paths.word == self._word(word)])
        rows = [row | {"order": self._series.labels.index(row["period"])} for row in rows]
        return _titled(draw.path(rows), word, "Its path among its neighbours")

    def corpus_size(self) -> alt.LayerChart:
        return _titled(draw.corpus_size(self._periods, self._periods), self._views.corpus, "Words per period")

    def world(self, *, metric: str = "centred_cosine", column: str = "value") -> alt.LayerChart:
        """The correlation with real shares or, by `column`, one of the two trends."""
        stored = self._views["world_trend"]
        if stored.empty:
            raise InputError("There are no real shares to compare with. Add [world] to the settings, and run.")
        rows = self._series.by_period(stored[stored.metric == _require(metric, list(stored.metric), "stored metric")])
        title = _WORLD[_require(column, list(_WORLD), "column")]
        chart = draw.estimate([row | {"value": row[column]} for row in rows], self._periods, zero=column == "value")
        return _titled(chart, title, metric)

    def score(
        self, subject: str | None = None, *, bias: str | None = None, toward: str | None = None, lens: str = "direct"
    ) -> alt.LayerChart:
        """The tested score of a word or a list; by default, of the text as a whole."""
        contrast, scores = self._contrast(bias, toward), self._views["score_trend"]
        scores = scores[(scores.bias == contrast.bias) & (scores.toward == contrast.toward)]
        scores = scores[scores.lens == _require(lens, list(scores.lens.unique()), "lens")]
        names = scores.word.fillna(scores.word_group).fillna("")
        rows = scores[names == _require(subject or "", list(names.unique()), "word or list")]
        rows = rows[rows.scope == rows.scope.max()]  # a word, if a list has its name too
        chart = draw.bias(self._series.by_period(rows), self._periods, contrast)
        return _titled(chart, subject or "The text as a whole", f"Near every 100 uses, by the {lens} lens")

    def mentions(self, *, bias: str | None = None, by: str | None = None) -> alt.FacetChart:
        """Each concept's share of the mentions, in the whole text or in each segment."""
        bias, by = (
            self._contrast(bias, None).bias,
            by and _require(by, self._views.segmentations, "entry of [segments]"),
        )
        stored = self._series.select("mention_trend", bias=bias, segmentation=by)
        stored = stored.assign(value=100 * stored.share, low=100 * stored.low, high=100 * stored.high)
        rows = [
            row | {"panel": segment, "series": concept, "uses": row["mentions"]}
            for (segment, concept), own in stored.fillna({"segment": "The whole text"}).groupby(["segment", "concept"])
            for row in self._series.by_period(own)
        ]
        return _titled(draw.panels(rows, self._periods), f"{bias}: who is mentioned", "Percent of the mentions")

    def downstream(self) -> Iterator[tuple[str, alt.LayerChart]]:
        """The probes' charts, each with its title."""
        for each in Probes(self._views, self._periods).figures():
            chart = draw.compared(each.rows, self._periods) if each.spec == "compared" else draw.class_gaps(each.rows)
            yield each.title, _titled(chart, each.title, f"{each.conclusion} {each.caption}")

    def main(self) -> Iterator[tuple[str, Chart]]:
        """The charts of the stories and of the whole corpus, each with a name."""
        yield "corpus-size", self.corpus_size()
        for card in Cards(self._views).tracked():
            for figure in figures_of(card, self._views, self._series)[:1]:
                rows, topic = figure.rows(self._periods), card.topic
                if figure.spec == "context":
                    chart = draw.context_words(rows)
                else:
                    chart = draw.bias(rows, self._periods, self._contrast(topic.bias, topic.toward))
                yield f"finding-{card.finding_id}", _titled(chart, figure.title, figure.caption)
        for each in self._views.contrasts:
            yield f"overview-{each.bias}-{each.toward}", self.heat_map(bias=each.bias, toward=each.toward)
        for bias in self._views["mention_trend"].bias.unique():
            yield f"mentions-{bias}", self.mentions(bias=bias)
        for test in optional.list_tests(self._views):
            chart = draw.estimate(self._series.rows("group_trend", **test["chart"]["where"]), self._periods)
            yield f"{test['title']}-{test['toward']}", _titled(chart, test["title"], test["caption"])
        if len(self._views["world_trend"]):
            yield from ((f"world-{column}", self.world(column=column)) for column in _WORLD)
        yield from self.downstream()

    def all(self) -> Iterator[tuple[str, Chart]]:
        """Every chart with a name, for the default metric."""
        yield from self.main()
        for contrast in self._views.contrasts:
            bias, toward = contrast.bias, contrast.toward
            for name in self._views.lists:
                yield f"list-{name}-{bias}-{toward}", self.word_list(name, bias=bias, toward=toward)
            for word in self._views.words:
                yield f"{word}-{bias}-{toward}", self.bias(word, bias=bias, toward=toward)
        for word in self._views.words:
            yield from ((f"{word}-{chart.__name__}", chart(word)) for chart in (self.drift, self.frequency, self.path))
        yield from ((f"{word}-senses", self.senses(word)) for word in self._views.words_with_senses)

    def _leans(self, contrast: Contrast, metric: str, word: str) -> draw.Rows:
        return self._series.rows("bias_trend", **_key(contrast), metric=metric, word=word)

    def _judged(self, contrast: Contrast, metric: str, word: str) -> Iterator[PageData]:
        tests = self._series.rows("changes", **_key(contrast), word=word, test="period")
        for row, test in zip(self._leans(contrast, metric, word), tests, strict=True):
            verdict = None if test["repeats"] else test["verdict"]
            yield row | {"word": word, "verdict": verdict, "unjudged": verdict == "too_little_data"}

    def _word(self, word: str) -> str:
        return _require(word, self._views.words, "tracked word")

    def _contrast(self, bias: str | None, toward: str | None, metric: str = "centred_cosine") -> Contrast:
        _require(metric, self._views.metrics, "stored metric")
        contrasts = self._views.contrasts
        bias = _require(bias or contrasts[0].bias, [each.bias for each in contrasts], "bias")
        sides = {each.toward: each for each in contrasts if each.bias == bias}
        return sides[_require(toward or next(iter(sides)), list(sides), f"`toward` of {bias}")]


def charts(config: Config = DEFAULT_PATH) -> Gallery:
    """The charts of the stored results."""
    with Database(load_settings(config)).reading() as session:
        return Gallery(Views.read(session, quotes=False))


def save_charts(named: Iterable[tuple[str, Chart]], folder: Path, chart_format: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    taken: set[str] = set()
    for name, chart in named:
        stem = re.sub(r"\W+", "-", name.lower()).strip("-")[:80]
        while stem in taken:
            stem += "-again"
        taken.add(stem)
        chart.save(folder / f"{stem}.{chart_format}", scale_factor=3 if chart_format == "png" else 1)


def _key(contrast: Contrast) -> dict[str, str]:
    return {"bias": contrast.bias, "toward": contrast.toward}


def _titled(chart: draw.AnyChart, title: str, subtitle: str) -> draw.AnyChart:
    heading = alt.Title(wrap(title, _LINE) or title, subtitle=wrap(subtitle, _LINE))
    return chart.properties(title=heading, description=f"{title}: {subtitle}")


def _require(name: str, known: list[str], kind: str) -> str:
    if not isinstance(name, str):
        raise InputError(f"Give one {kind} as a string, not a {type(name).__name__}.")
    if name not in known:
        raise InputError(f"'{name}' is not a {kind}. {suggestion(name, known)}")
    return name
