"""Cosines with each concept's mean vector, unscaled (Rekabsaz et al.)."""

import numpy as np

from monitor.measures.bias import Sides, mean_vector, weighted
from monitor.measures.metric import VectorMetric
from monitor.measures.space import Space, unit


def centroid_raw(space: Space, sides: Sides) -> np.ndarray:
    return weighted(sides, lambda words: space.units @ unit(mean_vector(space, space.vectors, words)))


METRIC = VectorMetric(
    name="centroid_raw",
    title="Similarity to the raw centre",
    unit="difference of cosines",
    caption="The same, with the concepts' vectors averaged unscaled.",
    lean=centroid_raw,
)
