"""Whether a concept's words hang together, and how much results rest on any one of them."""

from collections.abc import Sequence

import numpy as np

from monitor.measures.bias import Sides, axis
from monitor.measures.space import Space


def coherence(space: Space, words: Sequence[str]) -> float:
    """The mean centred cosine between the words. Unrelated words give about 0."""
    vectors = space.centred[space.known_rows(words)]
    return float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean()) if len(vectors) > 1 else np.nan


def leave_one_out(space: Space, sides: Sides, rows: np.ndarray) -> dict[str, np.ndarray]:
    """For each concept word that can be spared, the centred cosine of `rows` without it."""
    known = [([word for word in words if word in space.index], weight) for words, weight in sides]
    return {
        word: space.centred[rows]
        @ axis(space, space.centred, [([other for other in side if other != word], weight) for side, weight in known])
        for words, _ in known
        for word in words
        if len(words) > 1
    }
