"""A linear map for the default encoder, which keeps what tells senses apart and drops most of grammar and style.

benchmarks/learn_sense_map.py learns it from SemCor.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from monitor.measures.space import unit

_SAMPLED_WEIGHTS = 4  # of each layer, since tuning may leave some layers alone


@dataclass(frozen=True)
class SenseMap:
    fingerprint: np.ndarray  # of the network that it was learnt on
    centre: np.ndarray
    matrix: np.ndarray

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return (unit(vectors) - self.centre) @ self.matrix


def map_for(network: Any) -> SenseMap | None:
    """It goes by the weights and not the name: a copy in a folder has the map, and a model tuned from it has none."""
    own, shipped = fingerprint_of(network), _shipped()
    is_same = own.shape == shipped.fingerprint.shape and np.allclose(own, shipped.fingerprint, rtol=1e-3, atol=1e-6)
    return shipped if is_same else None


def fingerprint_of(network: Any) -> np.ndarray:
    samples = (weights.detach().flatten()[:_SAMPLED_WEIGHTS] for weights in network.parameters())
    return np.concatenate([each.float().cpu().numpy() for each in samples])


@cache
def _shipped() -> SenseMap:
    with np.load(Path(__file__).with_suffix(".npz")) as arrays:
        return SenseMap(**{name: array.astype(np.float32) for name, array in arrays.items()})
