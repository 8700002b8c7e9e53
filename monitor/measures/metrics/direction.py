"""The cosine with the main axis between paired words (Bolukbasi et al.)."""

import numpy as np

from monitor.measures.bias import Sides
from monitor.measures.metric import Need, VectorMetric
from monitor.measures.space import Space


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


METRIC = VectorMetric(
    name="direction",
    title="Along the pairs",
    unit="cosine",
    caption="The word's place on the main axis between paired words, such as she and he.",
    lean=direction,
    needs=Need.PAIRS,
)
