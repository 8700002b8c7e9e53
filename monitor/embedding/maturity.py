"""Tells a model that has learnt something from one that is still mostly its random start."""

import numpy as np

from monitor.embedding.store import load_space
from monitor.measures.space import COMMON_WORDS
from monitor.tasks.workspace import Members, Workspace

ENOUGH_GROWTH = 2.0  # below it, the random start is over half of what tells a typical word from the others
_FEWEST_USES = 10


def assess(workspace: Workspace, model: str) -> Members:
    space = load_space(workspace, model)
    assert space.counts is not None
    common = min(COMMON_WORDS, max(2, int(np.sum(space.counts >= _FEWEST_USES))))
    yield "growth", growth(space.vectors[:common])


def growth(vectors: np.ndarray) -> float:
    """The median squared length, as a multiple of that at the start.

    Training first moves all words one way, by their frequency. That says nothing of meaning, and is left out.
    """
    shared = np.linalg.eigh(vectors.T @ vectors)[1][:, -1]
    own = vectors - np.outer(vectors @ shared, shared)
    at_start = 1 / (3 * vectors.shape[1])  # gensim draws each number evenly within 1 / dimensions of zero
    return float(np.median(np.sum(own**2, axis=1)) / at_start)
