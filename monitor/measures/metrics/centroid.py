"""Cosines with each concept's mean unit vector (Garg et al.)."""

import numpy as np

from monitor.measures.bias import Sides, mean_vector, weighted
from monitor.measures.metric import VectorMetric
from monitor.measures.space import Space, unit


def centroid(space: Space, sides: Sides) -> np.ndarray:
    return weighted(sides, lambda words: space.units @ unit(mean_vector(space, space.units, words)))


METRIC = VectorMetric(
    name="centroid",
    title="Similarity to the centre",
    unit="difference of cosines",
    caption="How much closer the word is to one concept's mean than to the other's.",
    lean=centroid,
)
