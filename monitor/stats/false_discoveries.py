"""Control of the false discovery rate."""

import numpy as np


def benjamini_hochberg(p: np.ndarray, family_size: int | None = None) -> np.ndarray:
    """q-values. Tests of the family that are not given count as p = 1."""
    order = np.argsort(p, kind="stable")
    scaled = p[order] * (family_size or len(p)) / np.arange(1, len(p) + 1)
    q = np.empty(len(p))
    q[order] = np.minimum(1, np.minimum.accumulate(scaled[::-1])[::-1])
    return q
