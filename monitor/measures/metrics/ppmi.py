"""The mean positive PMI with a concept's words, from counts."""

import numpy as np

from monitor.measures.bias import Sides, row_means, weighted
from monitor.measures.metric import Need, VectorMetric
from monitor.measures.space import Space


def ppmi(space: Space, sides: Sides) -> np.ndarray:
    nearby = space.nearby
    assert nearby is not None
    table = ppmi_table(nearby.counts, nearby.word_totals, nearby.context_shares)
    return weighted(sides, lambda words: row_means(table[:, np.isin(nearby.contexts, list(words))]))


def ppmi_table(counts: np.ndarray, word_totals: np.ndarray, context_shares: np.ndarray, shift: float = 1) -> np.ndarray:
    """`counts` is words by contexts. A pair that was never seen scores 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        information = np.log(counts / word_totals[:, None] / context_shares / shift)
    return np.where(counts > 0, np.maximum(information, 0), 0)


METRIC = VectorMetric(
    name="ppmi",
    title="Nearby beyond chance",
    unit="nats",
    caption="Positive mutual information with one concept's words, less the other's.",
    lean=ppmi,
    needs=Need.NEARBY_COUNTS,
)
