"""Takes a bias out of word vectors. Each function returns new unit vectors."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.linalg import orth

from monitor.measures.space import Space, unit

_MOST_ROUNDS = 50
_NEAR_CHANCE = 0.05


def bias_subspace(space: Space, entries: Sequence[Sequence[str]]) -> np.ndarray:
    """Rows that span the main differences within the entries: one fewer than there are concepts."""
    members = np.array([space.units[space.rows(entry)] for entry in entries], np.float64)
    centred = (members - members.mean(axis=1, keepdims=True)).reshape(-1, members.shape[2])
    return np.linalg.svd(centred, full_matrices=False)[2][: members.shape[1] - 1].astype(space.units.dtype)


def hard(space: Space, subspace: np.ndarray, keep: Iterable[str], equalise: Iterable[Sequence[str]]) -> np.ndarray:
    """Bolukbasi et al. 2016: neutralise all words but `keep`, then make each entry differ only in the subspace."""
    vectors = unit(space.units - space.units @ subspace.T @ subspace)
    kept = space.known_rows(keep)
    vectors[kept] = space.units[kept]
    for entry in equalise:
        rows = space.rows(entry)
        middle = vectors[rows].mean(axis=0)
        shared = middle - middle @ subspace.T @ subspace
        apart = unit((space.units[rows] - space.units[rows].mean(axis=0)) @ subspace.T @ subspace)
        vectors[rows] = shared + np.sqrt(max(0.0, 1 - shared @ shared)) * np.nan_to_num(apart)
    return vectors


def inlp(vectors: np.ndarray, rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Ravfogel et al. 2020: remove what a linear probe of these rows finds, until it finds nothing."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_score

    found, examples = np.zeros((0, vectors.shape[1])), vectors[rows].astype(np.float64)
    chance = np.bincount(groups).max() / len(groups)
    for _ in range(min(_MOST_ROUNDS, vectors.shape[1] // (2 * groups.max()))):
        remaining = examples - examples @ found.T @ found
        if cross_val_score(LogisticRegression(), remaining, groups, cv=3).mean() <= chance + _NEAR_CHANCE:
            break
        found = orth(np.vstack([found, LogisticRegression().fit(remaining, groups).coef_]).T, rcond=1e-6).T
    found = found.astype(vectors.dtype)
    return unit(vectors - vectors @ found.T @ found)


def leace(vectors: np.ndarray, rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return unit(erase(vectors, rows, groups))


def erase(vectors: np.ndarray, rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Belrose et al. 2023: the least change that gives the groups of these rows one mean."""
    from sklearn.covariance import ledoit_wolf

    examples = vectors[rows].astype(np.float64)
    mean, members = examples.mean(axis=0), np.eye(groups.max() + 1)[groups]
    # Shrunk, because a few hundred words cannot fix the covariance of a few hundred dimensions.
    variances, axes = np.linalg.eigh(ledoit_wolf(examples)[0])
    whiten, restore = (axes * variances**power @ axes.T for power in (-0.5, 0.5))
    basis = orth(whiten @ (examples - mean).T @ members, rcond=1e-6)
    return (vectors - (vectors - mean) @ (whiten @ basis) @ (basis.T @ restore)).astype(vectors.dtype)
