"""The distance between a word's mean contexts in two periods, with both in one space."""

from monitor.measures.metric import Need, ShiftMetric

METRIC = ShiftMetric(
    name="context_displacement",
    title="Distance between its contexts",
    unit="about one minus a cosine",
    caption="How far the words around it moved, on average.",
    needs=Need.SCORED_USES,
)
