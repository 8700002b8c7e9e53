"""The distance between two periods' half-models, less that between the halves of one period."""

import numpy as np

from monitor.measures.drift import Distances, Standing
from monitor.measures.metric import DriftMetric, Need


def distance(then: Standing, now: Standing) -> Distances:
    floor = (then.noise + now.noise) / 2
    return Distances(1 - np.sum(then.half_mean * now.half_mean, axis=1) - floor, floor)


METRIC = DriftMetric(
    name="excess_displacement",
    title="Distance beyond noise",
    unit="one minus a cosine",
    caption="How much further its use moved than noise alone moves it.",
    distance=distance,
    needs=Need.ALIGNMENT | Need.HALF_MODELS,
)
