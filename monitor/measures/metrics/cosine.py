"""The mean cosine with one concept's words, less that with the others'."""

import numpy as np

from monitor.measures.bias import Sides, axis
from monitor.measures.metric import VectorMetric
from monitor.measures.space import Space


def cosine(space: Space, sides: Sides) -> np.ndarray:
    return space.units @ axis(space, space.units, sides)


METRIC = VectorMetric(
    name="cosine",
    title="Similarity, raw",
    unit="difference of cosines",
    caption="The same without centring. The size of a period shifts it, so compare periods with care.",
    lean=cosine,
)
