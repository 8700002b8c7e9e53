"""The chart of a remedy's sweep: bias against usefulness."""

from pathlib import Path
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from monitor.report.charts import ACCENT, CONFIG, INK, LINE, MUTED
from monitor.writing import replacing

_LABEL_ROOM = np.array([0.1, 0.06])  # shares of the width and height


def trade_off(rows: pd.DataFrame, bias: str, usefulness: str, max_loss: float) -> alt.LayerChart:
    """`rows` is what a `debias_*` function returns."""
    biased, useful = (rows[rows.metric == name] for name in (bias, usefulness))
    start = {"strength": 0, "bias": biased.before.iloc[0], "usefulness": useful.before.iloc[0], "role": "untouched"}
    points = [start | {"label": "untouched"}] + [
        {"strength": each.strength, "bias": each.after, "usefulness": after}
        | (
            {"role": "chosen", "label": f"chosen: {each.strength:g}"}
            if each.chosen
            else {"role": "tried", "label": f"{each.strength:g}"}
        )
        for each, after in zip(biased.itertuples(), useful.after, strict=True)
    ]
    _thin_labels(points)
    floor = start["usefulness"] - max_loss * abs(start["usefulness"])
    base = alt.Chart(alt.Data(values=points)).encode(
        x=alt.X("bias:Q", title=f"← less bias ({bias})", scale=alt.Scale(zero=False, padding=40)),
        y=alt.Y("usefulness:Q", title=f"more useful ({usefulness}) →", scale=alt.Scale(zero=False, padding=25)),
    )
    roles = ["untouched", "tried", "chosen"]
    limit = alt.Chart(alt.Data(values=[{"usefulness": floor}])).encode(y="usefulness:Q")
    title = f"What {rows.method.iloc[0]} gains and costs, by strength"
    return alt.LayerChart(
        layer=[
            limit.mark_rule(color=MUTED, strokeDash=[4, 4]),
            limit.mark_text(text=f"{100 * max_loss:g}% loss", x="width", align="right", dy=-7, color=MUTED),
            base.mark_line(color=LINE).encode(order="strength:Q"),
            base.mark_point(filled=True, size=90, opacity=1).encode(
                color=alt.Color("role:N", scale=alt.Scale(domain=roles, range=[INK, LINE, ACCENT]), legend=None),
                shape=alt.Shape(
                    "role:N", scale=alt.Scale(domain=roles, range=["square", "circle", "diamond"]), legend=None
                ),
                tooltip=["strength:Q", alt.Tooltip("bias:Q", format=".4f"), alt.Tooltip("usefulness:Q", format=".4f")],
            ),
            base.mark_text(dy=-12, color=INK, fontSize=11).encode(text="label:N"),
        ],
        config=CONFIG,
        width=560,
        height=340,
        title=title,
        description=f"{title}: {bias} against {usefulness}",
    )


def _thin_labels(points: list[dict[str, Any]]) -> None:
    """A tried point gives up its label if it would cover another."""
    places = np.array([[point["bias"], point["usefulness"]] for point in points])
    labelled = [number for number, point in enumerate(points) if point["role"] != "tried"]
    for number, point in enumerate(points):
        if point["role"] == "tried":
            if (np.abs(places[labelled] - places[number]) <= _LABEL_ROOM * np.ptp(places, axis=0)).all(axis=1).any():
                point["label"] = ""
            else:
                labelled.append(number)


def save_trade_off(rows: pd.DataFrame, bias: str, usefulness: str, max_loss: float, path: Path) -> None:
    kind: Any = path.suffix.lower()[1:]
    with replacing(path) as partial:
        trade_off(rows, bias, usefulness, max_loss).save(partial, kind, inline=kind == "html", scale_factor=2)
