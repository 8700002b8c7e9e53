"""The parts that the metrics of bias share. A positive lean is toward the first concept."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from monitor.measures.space import Space

# Each concept's words and weight: 1 for the concept leant toward, and -1 shared among the others.
Sides = Sequence[tuple[Sequence[str], float]]

CONTEXT_SMOOTHING = 0.75  # as word2vec draws its negative samples


def sides_of(weights: Mapping[str, float], concepts: Mapping[str, Sequence[str]]) -> Sides:
    return [(concepts[name], weight) for name, weight in weights.items()]


def association(space: Space, words: Sequence[str]) -> np.ndarray:
    return space.units @ mean_vector(space, space.units, words)


def axis(space: Space, vectors: np.ndarray, sides: Sides) -> np.ndarray:
    """The weighted sum of the concepts' mean vectors; NaN if a concept has no word here."""
    return weighted(sides, lambda words: mean_vector(space, vectors, words))


def mean_vector(space: Space, vectors: np.ndarray, words: Sequence[str]) -> np.ndarray:
    rows = space.known_rows(words)
    return vectors[rows].mean(axis=0) if len(rows) else np.full(vectors.shape[1], np.nan, vectors.dtype)


def weighted(sides: Sides, of_concept: Callable[[Sequence[str]], np.ndarray]) -> np.ndarray:
    return np.sum([weight * of_concept(words) for words, weight in sides], axis=0)


def row_means(table: np.ndarray) -> np.ndarray:
    return table.mean(axis=1) if table.shape[1] else np.full(len(table), np.nan)
