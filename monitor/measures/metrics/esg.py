"""The model's probability that a concept's words stand near each word (Rekabsaz et al.)."""

import numpy as np
from scipy.special import expit

from monitor.measures.bias import Sides, row_means, weighted
from monitor.measures.metric import Need, VectorMetric
from monitor.measures.space import Space


def esg(space: Space, sides: Sides) -> np.ndarray:
    contexts = space.contexts
    assert contexts is not None
    return weighted(sides, lambda words: row_means(expit(space.vectors @ contexts[space.known_rows(words)].T)))


METRIC = VectorMetric(
    name="esg",
    title="Predicted nearby",
    unit="difference of probabilities",
    caption="How much likelier the model finds one concept's words beside the word.",
    lean=esg,
    needs=Need.CONTEXT_VECTORS,
)
