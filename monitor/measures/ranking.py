"""Bias in ranked lists (Rekabsaz and Schedl 2020; Rekabsaz, Kopeinik and Schedl 2021).

`counts` is always documents by concepts: how many of each concept's words a document holds.
"""

from collections.abc import Callable

import numpy as np

BACKGROUND_DEPTH = 200
MAGNITUDES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "tf": np.log1p,
    "tc": lambda counts: counts.astype(np.float64),
    "bool": lambda counts: (counts > 0).astype(np.float64),
}


def leans(counts: np.ndarray, toward: int, form: str) -> np.ndarray:
    """Each document's magnitude for one concept, less the mean of the others'."""
    magnitudes = MAGNITUDES[form](counts)
    return magnitudes[:, toward] - np.delete(magnitudes, toward, axis=1).mean(axis=1)


def rab_weights(length: int) -> np.ndarray:
    """RaB is the mean lean of the results up to the cut-off."""
    return np.full(length, 1 / length)


def arab_weights(length: int) -> np.ndarray:
    """ARaB is the mean of RaB at every cut-off so far, so each rank counts in all those below it."""
    return np.cumsum(1 / np.arange(length, 0, -1))[::-1] / length


def neutrality(counts: np.ndarray) -> np.ndarray:
    """1 for a document that names the concepts equally often, or has at most one concept word."""
    totals = counts.sum(axis=1)
    imbalance = np.abs(counts / np.maximum(totals, 1)[:, None] - 1 / counts.shape[1]).sum(axis=1)
    return np.where(totals <= 1, 1.0, 1 - imbalance)


def discounts(length: int) -> np.ndarray:
    return 1 / np.log2(np.arange(2, length + 2))


def fairr(ranked_neutrality: np.ndarray, cutoff: int) -> float:
    top = ranked_neutrality[:cutoff]
    return float(top @ discounts(len(top)))


def nfairr_weights(length: int, background: np.ndarray, cutoff: int) -> np.ndarray:
    """They weigh neutralities against the fairest order of the background. NaN if even that has no fairness."""
    ideal = fairr(np.sort(background[:BACKGROUND_DEPTH])[::-1], cutoff)
    return discounts(length) / (ideal if ideal > 0 else np.nan)
