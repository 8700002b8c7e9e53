"""As `cosine`, on the mean vectors that a pretrained encoder gives each word's uses."""

from monitor.measures.metric import Need, VectorMetric
from monitor.measures.metrics.cosine import cosine

METRIC = VectorMetric(
    name="contextual_cosine",
    title="Similarity in context",
    unit="difference of cosines",
    caption="From a pretrained model that read the word's sentences. It includes that model's own bias.",
    lean=cosine,
    needs=Need.ENCODER,
)
