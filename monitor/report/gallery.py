"""The report's charts as Altair objects, for notebooks and papers."""

import re
from collections.abc import Iterator
from pathlib import Path

import altair as alt

from monitor.errors import InputError, suggestion
from monitor.report import charts as draw
from monitor.report import optional
from monitor.report.findings import read_findings
from monitor.report.series import PackedView, Series
from monitor.report.views import Views
from monitor.results.database import Database
from monitor.settings.loading import DEFAULT_PATH, Config, load_settings
from monitor.text.lexicon import Contrast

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
        rows = self._rows("bias", contrast.bias, contrast.toward, metric, self._word(word))
        return _titled(draw.bias(rows, self._periods, contrast), word, f"{contrast.bias}, {metric}, with its 95% band")

    def word_list(
        self, name: str, *, bias: str | None = None, toward: str | None = None, metric: str = "centred_cosine"
    ) -> alt.LayerChart:
        contrast = self._contrast(bias, toward, metric)
        _require(name, list(self._views.lists), "tracked list")
        rows = self._rows("lists", contrast.bias, contrast.toward, metric, name, "")
        return _titled(draw.bias(rows, self._periods, contrast), name, f"{contrast.bias}, mean {metric} of the list")

    def heat_map(
        self, *, bias: str | None = None, toward: str | None = None, metric: str = "centred_cosine"
    ) -> alt.LayerChart:
        contrast = self._contrast(bias, toward, metric)
        rows = [
            row | {"word": word}
            for word in self._views.words
            for row in self._rows("bias", contrast.bias, contrast.toward, metric, word)
        ]
        return _titled(draw.heat_map(rows, self._periods, contrast), contrast.bias, f"{metric} by word and period")

    def drift(self, word: str, *, reference: str = "previous", metric: str = "displacement") -> alt.LayerChart:
        _require(metric, sorted(set(self._views["drift_trend"].metric)), "stored metric of drift")
        _require(reference, ["previous", "first"], "reference")
        rows = self._rows("drift", metric, reference, self._word(word))
        return _titled(draw.drift(rows, self._periods), word, f"Distance from the {reference} period; grey is noise")

    def frequency(self, word: str) -> alt.LayerChart:
        return _titled(
            draw.frequency(self._rows("words", self._word(word)), self._periods),
            word,
            "Uses per million words",
        )

    def path(self, word: str) -> alt.LayerChart:
        rows = [
            {"order": order, "period": self._series.labels[order], "neighbour": neighbour, "x": x, "y": y}
            for order, neighbour, x, y in self._series.paths[self._word(word)]
        ]
        return _titled(draw.path(rows), word, "Its path among its neighbours")

    def corpus_size(self) -> alt.LayerChart:
        return _titled(draw.corpus_size(self._periods, self._periods), self._views.corpus, "Words per period")

    def world(self, *, metric: str = "centred_cosine", column: str = "value") -> alt.LayerChart:
        """The correlation with real shares or, by `column`, one of the two trends."""
        keys = {key[2]: key for key in self._series.packed["world"].series}
        if not keys:
            raise InputError("There are no real shares to compare with. Add [world] to the settings, and run.")
        rows = self._rows("world", *keys[_require(metric, list(keys), "stored metric")])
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
        view = PackedView.of(rows, self._series.labels, ["lens"], ["value", "low", "high"], ["status"])
        chart = draw.bias(view.rows((lens,), self._periods), self._periods, contrast)
        return _titled(chart, subject or "The text as a whole", f"Near every 100 uses, by the {lens} lens")

    def downstream(self) -> Iterator[tuple[str, alt.LayerChart]]:
        """The probes' charts, each with its title."""
        for each in optional.probe_figures(self._views, self._periods):
            chart = draw.gaps(each["rows"]) if each["spec"] == "gaps" else draw.compared(each["rows"], self._periods)
            yield each["title"], _titled(chart, each["title"], each["caption"])

    def all(self) -> Iterator[tuple[str, alt.LayerChart]]:
        """Every chart with a name, for the default metric."""
        yield "corpus-size", self.corpus_size()
        for contrast in self._views.contrasts:
            bias, toward = contrast.bias, contrast.toward
            yield f"overview-{bias}-{toward}", self.heat_map(bias=bias, toward=toward)
            for name in self._views.lists:
                yield f"list-{name}-{bias}-{toward}", self.word_list(name, bias=bias, toward=toward)
            for word in self._views.words:
                yield f"{word}-{bias}-{toward}", self.bias(word, bias=bias, toward=toward)
        for word in self._views.words:
            yield from ((f"{word}-{chart.__name__}", chart(word)) for chart in (self.drift, self.frequency, self.path))
        for each in optional.list_tests(self._views):
            chart = draw.estimate(self._rows("lists", *each["chart"]["key"]), self._periods)
            yield f"{each['title']}-{each['toward']}", _titled(chart, each["title"], each["caption"])
        if len(self._views["world_trend"]):
            yield from ((f"world-{column}", self.world(column=column)) for column in _WORLD)
        yield from self.downstream()
        for finding in read_findings(self._views, "changes"):
            chart = draw.context_words(finding["context"])
            yield (
                f"finding-{finding['finding_id']}",
                _titled(chart, finding["headline"], "The words behind it"),
            )

    def _rows(self, view: str, *key: str) -> draw.Rows:
        return self._series.packed[view].rows(key, self._periods)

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


def save_charts(config: Config, folder: Path, chart_format: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    taken: set[str] = set()
    for name, chart in charts(config).all():
        stem = re.sub(r"\W+", "-", name.lower()).strip("-")[:80]
        while stem in taken:
            stem += "-again"
        taken.add(stem)
        chart.save(folder / f"{stem}.{chart_format}", scale_factor=3 if chart_format == "png" else 1)


def _titled(chart: alt.LayerChart, title: str, subtitle: str) -> alt.LayerChart:
    return chart.properties(title=alt.Title(title, subtitle=subtitle), description=f"{title}: {subtitle}")


def _require(name: str, known: list[str], kind: str) -> str:
    if name not in known:
        raise InputError(f"'{name}' is not a {kind}. {suggestion(name, known)}")
    return name
