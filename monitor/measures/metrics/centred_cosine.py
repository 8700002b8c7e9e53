"""As `cosine`, once the mean of the commonest words' vectors is taken out."""

import numpy as np

from monitor.measures.bias import Sides, axis
from monitor.measures.metric import VectorMetric
from monitor.measures.space import Space


def centred_cosine(space: Space, sides: Sides) -> np.ndarray:
    return space.centred @ axis(space, space.centred, sides)


METRIC = VectorMetric(
    name="centred_cosine",
    title="Similarity, centred",
    unit="difference of cosines",
    caption="How much closer the word is to one concept than to the other, once what all words share is taken out.",
    lean=centred_cosine,
    centred=True,
)
