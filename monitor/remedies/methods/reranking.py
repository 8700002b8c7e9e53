"""Reorders a ranked list so that its top stays balanced."""

import numpy as np

DEPTH = 100


def rerank(scores: np.ndarray, magnitudes: np.ndarray, strength: float) -> np.ndarray:
    """A new order. Each place goes to the document that best trades its score against the imbalance so far.

    `magnitudes` is documents by concepts. Past the first hundred places, the old order stands.
    """
    if np.ptp(scores) == 0 or (np.diff(scores) > 0).any():  # the scores say nothing, or contradict the ranks
        scores = -np.log1p(np.arange(len(scores)))
    relevance = (scores - scores.min()) / (np.ptp(scores) or 1)
    waiting, order, total = np.arange(len(scores)), [], np.zeros(magnitudes.shape[1])
    for _ in range(min(DEPTH, len(scores))):
        imbalance = np.ptp(total + magnitudes[waiting], axis=1)
        best = np.argmax((1 - strength) * relevance[waiting] - strength * imbalance)
        order.append(waiting[best])
        total += magnitudes[waiting[best]]
        waiting = np.delete(waiting, best)
    return np.concatenate([order, waiting]).astype(int)
