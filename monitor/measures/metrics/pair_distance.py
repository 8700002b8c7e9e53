"""The mean distance between a use in one period and a use in another, as a pretrained encoder reads them."""

from monitor.measures.metric import Need, ShiftMetric

METRIC = ShiftMetric(
    name="pair_distance",
    title="Distance between its uses",
    unit="one minus a cosine",
    caption="How far apart its uses in two periods are, as a pretrained model reads them.",
    needs=Need.ENCODER,
)
