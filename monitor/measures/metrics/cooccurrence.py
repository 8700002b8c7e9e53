"""The mean score of a word's uses through the direct lens."""

from monitor.measures.metric import BiasMetric, Need

METRIC = BiasMetric(
    name="cooccurrence",
    title="Words nearby",
    unit="concept words per use",
    caption="Words of one concept less words of the other, within ten words of each use.",
    needs=Need.SCORED_USES,
)
