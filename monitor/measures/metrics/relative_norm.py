"""The distance to the others' mean unit vector, less that to the concept's (Garg et al.)."""

from collections.abc import Sequence

import numpy as np

from monitor.measures.bias import Sides, mean_vector, weighted
from monitor.measures.metric import VectorMetric
from monitor.measures.space import Space


def relative_norm(space: Space, sides: Sides) -> np.ndarray:
    def distances(words: Sequence[str]) -> np.ndarray:
        return np.linalg.norm(space.units - mean_vector(space, space.units, words), axis=1)

    return -weighted(sides, distances)


METRIC = VectorMetric(
    name="relative_norm",
    title="Relative distance",
    unit="difference of distances",
    caption="The distance to the other concept's mean, less that to this one's.",
    lean=relative_norm,
)
