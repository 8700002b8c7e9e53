"""The mean size of a list's leans along the pairs' axis (Bolukbasi et al.)."""

import numpy as np

from monitor.measures.metric import Need, VectorMetric
from monitor.measures.metrics.direction import direction


def direct_bias(projections: np.ndarray, strictness: float = 1) -> float:
    return float(np.mean(np.abs(projections) ** strictness))


METRIC = VectorMetric(
    name="direct_bias",
    title="Direct bias",
    unit="mean size of a cosine",
    caption="How far its words lean, whichever way.",
    lean=direction,
    needs=Need.PAIRS,
    unsigned=True,
)
