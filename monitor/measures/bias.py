"""How far each word of a vocabulary leans toward a concept. Positive is toward the first."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from scipy.special import expit

from monitor.measures.space import Space, unit

# Each concept's words and weight: 1 for the concept leant toward, and -1 shared among the others.
Sides = Sequence[tuple[Sequence[str], float]]

CONTEXT_SMOOTHING = 0.75  # as word2vec draws its negative samples


def sides_of(weights: Mapping[str, float], concepts: Mapping[str, Sequence[str]]) -> Sides:
    return [(concepts[name], weight) for name, weight in weights.items()]


def cosine(space: Space, sides: Sides) -> np.ndarray:
    """The mean cosine with one concept's words, less that with the others'."""
    return space.units @ axis(space, space.units, sides)


def centred_cosine(space: Space, sides: Sides) -> np.ndarray:
    return space.centred @ axis(space, space.centred, sides)


def centroid(space: Space, sides: Sides, raw: bool = False) -> np.ndarray:
    """Cosines with each concept's mean unit vector (Garg) or, if `raw`, its mean vector (Rekabsaz)."""
    vectors = space.vectors if raw else space.units
    return weighted(sides, lambda words: space.units @ unit(mean_vector(space, vectors, words)))


def centroid_raw(space: Space, sides: Sides) -> np.ndarray:
    return centroid(space, sides, raw=True)


def relative_norm(space: Space, sides: Sides) -> np.ndarray:
    """The distance to the others' mean unit vector, less that to the concept's."""
    return -weighted(sides, lambda words: np.linalg.norm(space.units - mean_vector(space, space.units, words), axis=1))


def direction(space: Space, pairs: Sides) -> np.ndarray:
    return space.units @ principal_direction(space, pairs)[0]


def principal_direction(space: Space, pairs: Sides) -> tuple[np.ndarray, np.ndarray]:
    """The first component of the pairs' differences, and each component's share of their variance.

    The sides run in parallel: their n-th words make the n-th pair.
    """
    rows = np.array([space.rows(words) for words, _ in pairs])
    rows = rows[:, (rows >= 0).all(axis=0)]
    if not rows.size:
        return np.full(space.vectors.shape[1], np.nan), np.array([np.nan])
    differences = np.tensordot([weight for _, weight in pairs], space.units[rows], axes=1)
    _, strengths, components = np.linalg.svd(differences, full_matrices=False)
    # A component's sign is arbitrary, and would otherwise flip from one period to the next.
    first = components[0] * np.sign(differences.sum(axis=0) @ components[0])
    return first.astype(space.units.dtype), strengths**2 / np.sum(strengths**2)


def direct_bias(projections: np.ndarray, strictness: float = 1) -> float:
    return float(np.mean(np.abs(projections) ** strictness))


def esg(space: Space, sides: Sides) -> np.ndarray:
    """The model's probability that a concept's words stand near each word. It needs the context vectors."""
    contexts = space.contexts
    assert contexts is not None
    return weighted(sides, lambda words: row_means(expit(space.vectors @ contexts[space.known_rows(words)].T)))


def ppmi(space: Space, sides: Sides) -> np.ndarray:
    """The mean positive PMI with a concept's words, from counts."""
    nearby = space.nearby
    assert nearby is not None
    table = ppmi_table(nearby.counts, nearby.word_totals, nearby.context_shares)
    return weighted(sides, lambda words: row_means(table[:, np.isin(nearby.contexts, list(words))]))


def ppmi_table(counts: np.ndarray, word_totals: np.ndarray, context_shares: np.ndarray, shift: float = 1) -> np.ndarray:
    """`counts` is words by contexts. A pair that was never seen scores 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        information = np.log(counts / word_totals[:, None] / context_shares / shift)
    return np.where(counts > 0, np.maximum(information, 0), 0)


def association(space: Space, words: Sequence[str]) -> np.ndarray:
    return cosine(space, [(words, 1.0)])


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


METRICS: dict[str, Callable[[Space, Sides], np.ndarray]] = {
    metric.__name__: metric
    for metric in (cosine, centred_cosine, centroid, centroid_raw, direction, relative_norm, esg, ppmi)
}
