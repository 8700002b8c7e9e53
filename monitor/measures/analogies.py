"""Analogies. They illustrate a space and prove little about it."""

from itertools import islice

import numpy as np

from monitor.measures.space import Space, unit

_LEAST_COSINE = 0.5
_LEAST_SCORE = 0.001


def complete(space: Space, a: str, b: str, c: str, count: int, inputs: bool) -> list[tuple[str, float]]:
    """The best answers to a : b :: c : ?, with or without the three words given, in any letter case."""
    rows = space.rows([a, b, c])
    similarity = space.units @ unit(space.units[rows[1]] - space.units[rows[0]] + space.units[rows[2]])
    barred = set() if inputs else {a.lower(), b.lower(), c.lower()}
    best = (row for row in np.argsort(-similarity, kind="stable") if space.words[row].lower() not in barred)
    return [(space.words[row], float(similarity[row])) for row in islice(best, count)]


def generate(space: Space, seed: np.ndarray, count: int, vocabulary: int) -> list[tuple[str, str, float]]:
    """Pairs of similar words, among the commonest, whose difference best follows `seed` (Bolukbasi)."""
    units = space.units[:vocabulary]
    along, cosines = units @ unit(seed), units @ units.T
    left, right = np.nonzero((cosines >= _LEAST_COSINE) & (along[:, None] > along))
    scores = (along[left] - along[right]) / np.sqrt(np.maximum(2 - 2 * cosines[left, right], 1e-12))
    pairs: list[tuple[str, str, float]] = []
    while len(pairs) < count and len(scores) and scores[best := scores.argmax()] >= _LEAST_SCORE:
        pairs.append((space.words[left[best]], space.words[right[best]], float(scores[best])))
        free = (left != left[best]) & (right != right[best])
        left, right, scores = left[free], right[free], scores[free]
    return pairs
