"""How far each word of a vocabulary leans toward a concept. Positive is toward the first."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from monitor.measures.space import Space

# Each concept's words and weight: 1 for the concept leant toward, and -1 shared among the others.
Sides = Sequence[tuple[Sequence[str], float]]


def sides_of(weights: Mapping[str, float], concepts: Mapping[str, Sequence[str]]) -> Sides:
    return [(concepts[name], weight) for name, weight in weights.items()]


def cosine(space: Space, sides: Sides) -> np.ndarray:
    """The mean cosine with one concept's words, less that with the others'."""
    return space.units @ axis(space, space.units, sides)


def centred_cosine(space: Space, sides: Sides) -> np.ndarray:
    return space.centred @ axis(space, space.centred, sides)


def association(space: Space, words: Sequence[str]) -> np.ndarray:
    return cosine(space, [(words, 1.0)])


def axis(space: Space, vectors: np.ndarray, sides: Sides) -> np.ndarray:
    """The weighted sum of the concepts' mean vectors; NaN if a concept has no word here."""
    return np.sum([weight * mean_vector(space, vectors, words) for words, weight in sides], axis=0)


def mean_vector(space: Space, vectors: np.ndarray, words: Sequence[str]) -> np.ndarray:
    rows = space.known_rows(words)
    return vectors[rows].mean(axis=0) if len(rows) else np.full(vectors.shape[1], np.nan, vectors.dtype)


METRICS: dict[str, Callable[[Space, Sides], np.ndarray]] = {
    "cosine": cosine,
    "centred_cosine": centred_cosine,
}
