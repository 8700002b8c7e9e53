"""Alignment, displacement and neighbours."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from monitor.measures.space import Space, unit


@dataclass(frozen=True)
class Alignment:
    rotation: np.ndarray | None  # None: fewer shared words than dimensions, so it is not determined
    shared_words: int
    quality: float | None  # the mean cosine of shared words afterwards


@dataclass(frozen=True)
class Standing:
    """Where some words stand in one period: a row for each, NaN if it has no vector."""

    words: list[str]
    vectors: np.ndarray
    half_mean: np.ndarray  # of the half-models' unit vectors
    noise: np.ndarray
    load_space: Callable[[], Space]


@dataclass(frozen=True)
class Distances:
    values: np.ndarray
    noise_floor: np.ndarray


def procrustes(base: Space, other: Space) -> Alignment:
    """The orthogonal map that best lays `other` on `base`, fitted on the unit vectors of shared words."""
    rows = base.rows(other.words)
    fixed = base.units[rows[rows >= 0]].astype(np.float64)
    moving = other.units[rows >= 0].astype(np.float64)
    if len(fixed) < base.vectors.shape[1]:
        return Alignment(None, len(fixed), None)
    left, singular_values, right = np.linalg.svd(moving.T @ fixed)
    return Alignment(left @ right, len(fixed), float(singular_values.sum() / len(fixed)))


def displacement(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """One minus the cosine, row by row, of vectors in one space."""
    return 1 - np.sum(unit(before) * unit(after), axis=-1)


def nearest(units: np.ndarray, row: int, candidates: np.ndarray, count: int) -> list[tuple[int, float]]:
    """The rows nearest to `row`, without it, among those that the mask `candidates` allows."""
    similarity = np.where(candidates, np.nan_to_num(units @ units[row], nan=-np.inf), -np.inf)
    similarity[row] = -np.inf
    best = np.argpartition(-similarity, min(count, len(similarity) - 1))[:count]
    best = best[np.argsort(-similarity[best], kind="stable")]
    return [(int(other), float(similarity[other])) for other in best if np.isfinite(similarity[other])]


def flatten(path: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """Both sets of vectors on the two axes along which they spread most.

    Each set is centred alone. Otherwise the first axis would only tell the word from its neighbours.
    """
    points = np.vstack([each - each.mean(axis=0, dtype=np.float64) for each in (path, landmarks)])
    flat = points @ np.linalg.svd(points, full_matrices=False)[2][:2].T
    return flat * np.where(flat[0] > 0, -1, 1)  # an axis's sign is arbitrary: start at the lower left
