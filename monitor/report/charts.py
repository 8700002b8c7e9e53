"""Every chart, as a function from rows to an Altair chart.

Words are only ever values in the data. They are never field names or parts of an expression.
"""

import json
from typing import Any, TypeVar

import altair as alt

from monitor.text.lexicon import Contrast

Rows = list[dict[str, Any]]
AnyChart = TypeVar("AnyChart", alt.LayerChart, alt.FacetChart)

INK, MUTED, RULE, LINE, ACCENT = "#1d2228", "#5c6570", "#d9dcdf", "#14665f", "#a84b00"
_SCALE = ["#b35806", "#f1a340", "#f7f7f7", "#998ec3", "#542788"]
_SERIES = ["#1d2228", "#009e73", "#d55e00", "#8c6bb1", "#b8a100", "#0072b2", "#cc79a7", "#56b4e9"]
_SENSES = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#8a929b"]
_SHARE = (("share", "share"), ("low", "95% from"), ("high", "95% to"))
_FONT = "system-ui, -apple-system, 'Segoe UI', Helvetica, Arial, sans-serif"
CONFIG = {
    "font": _FONT,
    "view": {"stroke": None},
    "axis": {"labelColor": MUTED, "labelFontSize": 11, "titleColor": MUTED, "titleFontWeight": "normal"}
    | {"domainColor": RULE, "tickColor": RULE, "gridColor": "#eef0f1"},
    "axisY": {"domain": False, "ticks": False, "labelPadding": 6},
    "legend": {"labelColor": MUTED, "titleColor": MUTED, "titleFontWeight": "normal", "orient": "top"},
    "title": {"anchor": "start", "color": INK, "subtitleColor": MUTED},
}
_MOST_TICKS = 12
_FEW_PERIODS = 25
_PROVISIONAL = "datum.provisional"
_CHANGED = "datum.verdict === 'changed'"
_SAID = alt.Tooltip("said:N", title="note")
_UNJUDGED = "datum.unjudged || !isValid(datum.value)"
_WHEN = "datum.period + (datum.provisional ? ' (provisional)' : '')"
_INTERVAL = [
    alt.Tooltip(f"{field}:Q", title=title, format=".3~f")
    for field, title in (("value", "value"), ("low", "95% from"), ("high", "95% to"))
]


def bias(rows: Rows, periods: Rows, contrast: Contrast) -> alt.LayerChart:
    """A value with its band, on an axis whose ends are named after the concepts."""
    y = alt.Y("value:Q", title=None, axis=alt.Axis(tickCount=4), scale=alt.Scale(zero=True, padding=20, nice=False))
    tooltip = [*_INTERVAL, _SAID]
    band = {"x": _time(periods), "y": alt.Y("from:Q", title=None), "y2": "to:Q"}
    other = " and ".join(contrast.others)
    chart = _finish(
        rows,
        *_course(periods),
        alt.Chart().mark_area(color=LINE, opacity=0.13, aria=False).encode(detail="stretch:N", **band),
        alt.Chart().mark_rule(color=LINE, opacity=0.25, aria=False).encode(**band),
        _zero(),
        _end_label(f"▲ toward {contrast.toward}", 0, "top"),
        _end_label(f"▼ toward {other}", "height", "bottom"),
        *_line(periods, y, tooltip),
    )
    return _with_bands_cut(chart)


def estimate(rows: Rows, periods: Rows, zero: bool = True) -> alt.LayerChart:
    """Any value by period, with its interval if it has one."""
    # Without a format, the axis of a single value rounds it to a whole number.
    y = alt.Y("value:Q", title=None, axis=alt.Axis(tickCount=4, format=".3~r"), scale=alt.Scale(zero=zero, padding=10))
    bar = alt.Chart().mark_rule(color=LINE, opacity=0.3, strokeWidth=4, aria=False)
    bars = [bar.encode(x=_time(periods), y="low:Q", y2="high:Q"), _zero()] if zero else []
    return _finish(rows, *bars, *_line(periods, y, [*(_INTERVAL if zero else [_tip("value")]), _SAID]))


def compared(rows: Rows, periods: Rows) -> alt.LayerChart:
    """Several series by period, each with its intervals."""
    legend = alt.Legend(title=None, columns=3, labelLimit=140)
    names = alt.ExprRef("names")  # one domain for colour and shape, or each gets its own legend
    colour = alt.Color("series:N", scale=alt.Scale(domain=names, range=_SERIES), legend=legend)
    base = alt.Chart().encode(x=_time(periods), color=colour)
    y = alt.Y("value:Q", title=None, axis=alt.Axis(tickCount=4))
    return _finish(
        rows,
        _zero(),
        base.mark_rule(opacity=0.55, strokeWidth=1.5, aria=False).encode(y="low:Q", y2="high:Q"),
        base.mark_point(filled=True, size=55).encode(
            y=y,
            shape=alt.Shape("series:N", scale=alt.Scale(domain=names), legend=legend),
            opacity=alt.condition(_PROVISIONAL, alt.value(0.5), alt.value(1)),
            tooltip=[alt.Tooltip("when:N", title="period"), "series:N", *_INTERVAL],
        ),
    ).add_params(alt.param(name="names", value=list(dict.fromkeys(row["series"] for row in rows))))


def class_gaps(rows: Rows) -> alt.LayerChart:
    """Each class's gap in true-positive rate, against its imbalance."""
    share = alt.X(
        "share:Q", title=None, axis=alt.Axis(format="%", tickCount=5), scale=alt.Scale(zero=False, padding=40)
    )
    base, y = alt.Chart().encode(x=share), alt.Y("value:Q", title=None, axis=alt.Axis(tickCount=4))
    return _finish(
        rows,
        _zero(),
        base.mark_rule(color=LINE, opacity=0.3, aria=False).encode(y="low:Q", y2="high:Q"),
        base.mark_circle(color=LINE, size=50, opacity=1).encode(y=y, tooltip=["word:N", _tip("share"), *_INTERVAL]),
        base.mark_text(color=INK, align="left", dx=6, fontSize=10, aria=False).encode(y=y, text="word:N"),
    )


def drift(rows: Rows, periods: Rows) -> alt.LayerChart:
    """The line leaves out distances that rest on few uses, since chance makes those the largest."""
    y = alt.Y("sound:Q", title=None, axis=alt.Axis(tickCount=4), scale=alt.Scale(zero=True))
    tooltip = [_tip("value", "distance"), _tip("noise_floor", "noise alone"), _SAID]
    scant = alt.Chart().transform_filter("datum.scant")
    cross = scant.mark_point(color=MUTED, shape="cross", angle=45, filled=True, size=80)
    floor = {"x": _time(periods), "y": alt.Y("noise_floor:Q", title=None), "detail": "stretch:N"}
    chart = _finish(
        rows,
        *_course(periods),
        alt.Chart().mark_area(color=MUTED, opacity=0.14, aria=False).encode(**floor),
        alt.Chart().mark_tick(color=MUTED, orient="horizontal", size=6, aria=False).encode(**floor),
        *_line(periods, y, tooltip),
        cross.encode(x=_time(periods), y="value:Q", tooltip=[alt.Tooltip("when:N", title="period"), *tooltip]),
    )
    return chart.transform_calculate(
        sound="datum.scant ? null : datum.value", said="datum.scant ? 'Too few uses' : datum.said"
    )


def senses(rows: Rows, periods: Rows) -> alt.LayerChart:
    legend = alt.Legend(title=None, direction="vertical", labelLimit=280, labelExpr="split(datum.label, '; ')")
    shares = [alt.Tooltip(f"{name}:Q", title=title, format=".0%") for name, title in _SHARE]
    near = alt.Tooltip("near:N", title="words near it")
    bars = alt.Chart().mark_rect(stroke="white", strokeWidth=1 if len(periods) <= _FEW_PERIODS else 0)
    chart = bars.transform_stack(["from", "to"], "share", ["period"], sort=[alt.SortField("sense")]).encode(
        x=_time(periods, "start"),
        x2="end:Q",
        y=alt.Y("from:Q", title=None, axis=alt.Axis(format="%", tickCount=4), scale=alt.Scale(domain=[0, 1])),
        y2="to:Q",
        color=alt.Color("key:N", scale=alt.Scale(range=_SENSES), legend=legend),
        opacity=alt.condition(_PROVISIONAL, alt.value(0.55), alt.value(1)),
        tooltip=[alt.Tooltip("name:N", title="sense"), alt.Tooltip("when:N", title="period"), *shares, near],
    )
    told_apart = alt.Chart().transform_filter("datum.sense === 1 && isValid(datum.share_before)")
    divide = told_apart.mark_rule(color=INK, strokeWidth=2, strokeDash=[5, 3], aria=False)
    name = "datum.sense + '. ' + datum.label + (datum.note ? '; ' + datum.note : '')"
    layered = _finish(rows, chart, divide.encode(x=_time(periods, "start")))
    return layered.transform_calculate(name=name, key=_as_label("name"), near="datum.words_near || ''")


def frequency(rows: Rows, periods: Rows) -> alt.LayerChart:
    tooltip = [alt.Tooltip("rate:Q", title="per million words", format=",.1f"), _count("occurrences", "uses")]
    chart = _finish(rows, _columns(periods, "rate", tooltip))
    return chart.transform_calculate(rate="1e6 * datum.occurrences / max(datum.tokens, 1)")


def corpus_size(rows: Rows, periods: Rows) -> alt.LayerChart:
    return _finish(rows, _columns(periods, "tokens", [_count("tokens", "words"), _count("documents", "documents")]))


def heat_map(rows: Rows, periods: Rows, contrast: Contrast) -> alt.LayerChart:
    other = contrast.others[0] if len(contrast.others) == 1 else "the others"
    legend = alt.Legend(title=f"← {other}   ·   {contrast.toward} →", gradientLength=180, titleLimit=260, format=".2~r")
    colour = alt.Color(
        "value:Q",
        legend=legend,
        scale=alt.Scale(range=_SCALE, domain=alt.ExprRef("[-reach, reach]"), interpolate="lab"),
    )
    word = alt.Y("label:N", title=None, sort=None, axis=alt.Axis(labelLimit=110, labelColor=INK, labelFontSize=12))
    tooltip: list[Any] = ["word:N", alt.Tooltip("when:N", title="period"), _tip("value"), _SAID]
    start, middle = _time(periods, "start", "top"), _time(periods, "x", "top")
    cell = alt.Chart().encode(x=start, x2="end:Q", y=word, tooltip=tooltip)
    chart = _finish(
        rows,
        cell.mark_rect(color="white", cursor="pointer", aria=False),
        cell.transform_filter(f"!({_UNJUDGED})")
        .mark_rect(stroke="white", strokeWidth=1, cursor="pointer", aria=False)
        .encode(color=colour, opacity=alt.condition(_PROVISIONAL, alt.value(0.55), alt.value(1))),
        alt.Chart()
        .transform_filter(_UNJUDGED)
        .mark_text(text="·", color=MUTED, fontWeight="bold", aria=False)
        .encode(x=middle, y=word, tooltip=tooltip),
        alt.Chart()
        .transform_filter(_CHANGED)
        .mark_point(shape="diamond", fill="white", stroke=INK, size=40, opacity=1, aria=False)
        .encode(x=middle, y=word, tooltip=tooltip),
    )
    padding: Any = {"left": 5, "top": 5, "bottom": 5, "right": 14}  # room for half of the last label
    sizes = (abs(row["value"] or 0) for row in rows if not row.get("unjudged"))
    reach = alt.param(name="reach", value=max(sizes, default=0) or 1)
    return (
        chart.transform_calculate(label=_as_label("word"))
        .add_params(reach)
        .properties(height=alt.Step(19), padding=padding)
    )


def path(rows: Rows) -> alt.LayerChart:
    """A word's position in each period, among its neighbours."""
    x = alt.X("x:Q", axis=None, scale=alt.Scale(zero=False, padding=48, nice=False))
    y = alt.Y("y:Q", axis=None, scale=alt.Scale(zero=False, padding=22, nice=False))
    own = alt.Chart().transform_filter("!isValid(datum.neighbour)").encode(x=x, y=y)
    near = alt.Chart().transform_filter("isValid(datum.neighbour)").encode(x=x, y=y)
    ends = own.transform_joinaggregate(first="min(order)", last="max(order)").transform_filter(
        "datum.order === datum.first || datum.order === datum.last"
    )
    return _finish(
        rows,
        near.mark_circle(color=MUTED, size=22).encode(
            tooltip=["neighbour:N", alt.Tooltip("period:N", title="near in")]
        ),
        near.mark_text(color=MUTED, dy=-9, fontSize=11, aria=False).encode(text="neighbour:N"),
        own.mark_line(color=LINE, strokeWidth=1.5, aria=False).encode(order="order:Q"),
        own.mark_circle(color=LINE, size=45, opacity=1).encode(tooltip=["period:N"]),
        ends.mark_text(color=LINE, dy=13, fontWeight="bold").encode(text="period:N"),
    ).properties(height=280)


def context_words(rows: Rows) -> alt.LayerChart:
    """The words behind a finding: their rates near the word, before and after."""
    word = alt.Y("label:N", title=None, sort=None, axis=alt.Axis(labelLimit=110, labelColor=INK, labelFontSize=12))
    axis = alt.Axis(tickCount=4, title="times near 100 uses")
    colours = alt.Scale(domain=["before", "after"], range=["#b4bac0", LINE])
    dots = alt.Chart().transform_fold(["before", "after"], as_=["side", "rate"]).mark_circle(size=90, opacity=1)
    return (
        _finish(
            rows,
            alt.Chart()
            .mark_rule(color=RULE, strokeWidth=3, aria=False)
            .encode(x=alt.X("before:Q", axis=axis), x2="after:Q", y=word),
            dots.encode(
                x=alt.X("rate:Q", axis=axis),
                y=word,
                color=alt.Color("side:N", scale=colours, title=None),
                tooltip=["word:N", "side:N", alt.Tooltip("rate:Q", format=".1f")],
            ),
        )
        .transform_calculate(label=_as_label("word"))
        .properties(height=alt.Step(22))
    )


def forest(rows: Rows) -> alt.LayerChart:
    """Each segment's gap from the others, with its interval."""
    name = alt.Y("label:N", title=None, sort=None, axis=alt.Axis(labelLimit=120, labelColor=INK, labelFontSize=12))
    axis = alt.Axis(tickCount=4, title="more or fewer, near 100 uses")
    point = alt.Chart().mark_point(size=70, stroke=LINE, opacity=1)
    chart = _finish(
        rows,
        _once().mark_rule(color=MUTED, aria=False).encode(x=alt.datum(0)),
        alt.Chart().mark_rule(color=LINE, aria=False).encode(x=alt.X("low:Q", axis=axis), x2="high:Q", y=name),
        point.encode(
            x=alt.X("value:Q", axis=axis),
            y=name,
            fill=alt.condition("datum.differs", alt.value(LINE), alt.value("white")),
            tooltip=[alt.Tooltip("word:N", title="segment"), *_INTERVAL],
        ),
    )
    return chart.transform_calculate(label=_as_label("word")).properties(height=alt.Step(22))


def panels(rows: Rows, periods: Rows) -> alt.FacetChart:
    """Small multiples on one scale: a panel for each `panel`, and a line with its band for each `series`."""
    colour = alt.Color(
        "line:N", sort=None, scale=alt.Scale(range=[LINE, *_SERIES[2:]]), legend=alt.Legend(title=None, symbolOpacity=1)
    )
    base = alt.Chart().encode(x=_time(periods), color=colour)
    y = alt.Y("value:Q", title=None, axis=alt.Axis(tickCount=4))
    tooltip: list[Any] = [
        "panel:N",
        "series:N",
        alt.Tooltip("when:N", title="period"),
        *_INTERVAL,
        _count("uses", "uses"),
    ]
    layers = alt.layer(
        base.mark_area(opacity=0.13, aria=False).encode(y="from:Q", y2="to:Q", detail="stretch:N"),
        base.mark_line(strokeWidth=1.5, aria=False).encode(y=y, detail="stretch:N"),
        base.mark_circle(size=30 if len(periods) <= _FEW_PERIODS else 10, opacity=1).encode(y=y, tooltip=tooltip),
        data={"values": rows},
    )
    by_size = alt.EncodingSortField("uses", op="sum", order="descending")
    header = alt.Header(title=None, labelColor=INK, labelFontSize=12, labelFontWeight="bold", labelAnchor="start")
    chart = layers.properties(width=220, height=130).facet(
        alt.Facet("heading:N", sort=by_size, header=header), columns=3
    )
    chart = chart.transform_calculate(when=_WHEN, heading=_as_label("panel"), line=_as_label("series"))
    return _with_bands_cut(chart).resolve_axis(x="independent").properties(config=CONFIG)


def _with_bands_cut(chart: AnyChart) -> AnyChart:
    """Adds `from` and `to`. A period with a handful of uses has a band so wide that it would flatten the line."""
    chart = chart.transform_calculate(span="isValid(datum.low) ? datum.high - datum.low : null")
    chart = chart.transform_joinaggregate(top="max(value)", bottom="min(value)", usual="median(span)")
    room = "max(datum.usual, (datum.top - datum.bottom) / 2)"
    ends = {"from": f"max(datum.low, datum.bottom - {room})", "to": f"min(datum.high, datum.top + {room})"}
    for name, end in ends.items():
        chart = chart.transform_calculate(as_=name, calculate=f"isValid(datum.low) ? {end} : null")
    return chart


def _course(periods: Rows) -> list[alt.Chart]:
    """Shades the periods of a story, and names it above the first."""
    middle = (periods[0]["start"] + periods[-1]["end"]) / 2
    align = alt.ExprRef(f"datum.x > {middle} ? 'right' : 'left'")
    shade = alt.Chart().transform_filter("datum.inCourse").mark_rect(color="#fdebd3", aria=False)
    label = alt.Chart().transform_filter("isValid(datum.label)")
    label = label.mark_text(color=ACCENT, y=-4, baseline="bottom", align=align, fontWeight="bold")
    return [shade.encode(x=_time(periods, "start"), x2="end:Q"), label.encode(x=_time(periods), text="label:N")]


def _finish(rows: Rows, *layers: Any) -> alt.LayerChart:
    chart = alt.LayerChart(layer=list(layers), data={"values": rows}, width=560, height=200, config=CONFIG)
    return chart.transform_calculate(when=_WHEN, said="datum.said || replace(datum.status || '', /_/g, ' ')")


def _time(periods: Rows, field: str = "x", side: Any = "bottom") -> alt.X:
    ticks = periods[:: -(-len(periods) // _MOST_TICKS)]
    values, labels = [tick["x"] for tick in ticks], [tick["period"] for tick in ticks]
    axis = alt.Axis(
        values=values,
        labelExpr=f"{json.dumps(labels)}[indexof({json.dumps(values)}, datum.value)]",
        labelOverlap="greedy",
        labelSeparation=6,
        labelFlush=False,
        orient=side,
        grid=False,
        title=None,
    )
    scale = alt.Scale(domain=[periods[0]["start"], periods[-1]["end"]], nice=False, zero=False)
    return alt.X(f"{field}:Q", axis=axis, scale=scale)


def _line(periods: Rows, y: alt.Y, tooltip: list[Any]) -> list[alt.Chart]:
    """Broken at gaps, dashed and hollow where provisional, and ringed where there is a finding."""
    base = alt.Chart().encode(x=_time(periods), y=y)
    tips = [alt.Tooltip("when:N", title="period"), *tooltip]
    size = 45 if len(periods) <= _FEW_PERIODS else 16
    return [
        base.mark_line(color=LINE, strokeWidth=1.5, strokeDash=[3, 3], aria=False).encode(detail="stretch:N"),
        base.transform_filter(f"!{_PROVISIONAL}")
        .mark_line(color=LINE, strokeWidth=2, aria=False)
        .encode(detail="stretch:N"),
        base.transform_filter(_CHANGED)
        .mark_point(color=ACCENT, size=230, strokeWidth=2, opacity=1)
        .encode(tooltip=tips),
        base.transform_filter(_CHANGED).mark_text(color=ACCENT, dy=-16, aria=False).encode(text="period:N"),
        base.mark_point(stroke=LINE, size=size, opacity=1).encode(
            fill=alt.condition(_PROVISIONAL, alt.value("white"), alt.value(LINE)), tooltip=tips
        ),
    ]


def _columns(periods: Rows, field: str, tooltip: list[Any]) -> alt.Chart:
    return (
        alt.Chart()
        .mark_rect(stroke="white", strokeWidth=1)
        .encode(
            x=_time(periods, "start"),
            x2="end:Q",
            y=alt.Y(f"{field}:Q", title=None, axis=alt.Axis(tickCount=4, format="~s")),
            y2=alt.datum(0),
            color=alt.condition("datum.measured", alt.value("#6fa39e"), alt.value("#c5c9cd")),
            opacity=alt.condition(_PROVISIONAL, alt.value(0.5), alt.value(1)),
            tooltip=[alt.Tooltip("when:N", title="period"), *tooltip],
        )
    )


def _as_label(field: str) -> str:
    # Vega keeps scale domains in plain objects, so a label such as "constructor" would blank the chart.
    return f"datum.{field} + '\u200b'"


def _once() -> alt.Chart:
    return alt.Chart({"values": [{}]})


def _zero() -> alt.Chart:
    return _once().mark_rule(color=MUTED, aria=False).encode(y=alt.datum(0))


def _end_label(text: str, y: Any, baseline: Any) -> alt.Chart:
    return _once().mark_text(text=text, x=4, y=y, align="left", baseline=baseline, color=MUTED, fontSize=11)


def _tip(field: str, title: str | None = None) -> alt.Tooltip:
    return alt.Tooltip(f"{field}:Q", title=title or field, format=".3~f")


def _count(field: str, title: str) -> alt.Tooltip:
    return alt.Tooltip(f"{field}:Q", title=title, format=",")
