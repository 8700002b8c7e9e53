"""A linear map for the default encoder, which keeps what tells senses apart and drops most of grammar and style.

benchmarks/learn_sense_map.py learns it from SemCor.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from monitor.measures.space import unit

FILE = Path(__file__).with_suffix(".npz")


@dataclass(frozen=True)
class SenseMap:
    fingerprint: np.ndarray  # of the network that it was learnt on
    centre: np.ndarray
    matrix: np.ndarray

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return (unit(vectors) - self.centre) @ self.matrix


def map_for(network: Any) -> SenseMap | None:
    """It goes by the weights and not the name: a copy in a folder has the map, and a model tuned from it has none."""
    return _shipped() if np.array_equal(fingerprint_of(network), _shipped().fingerprint) else None


def fingerprint_of(network: Any) -> np.ndarray:
    *_, last_weights = network.parameters()
    return last_weights.detach().float().cpu().numpy()


@cache
def _shipped() -> SenseMap:
    with np.load(FILE) as arrays:
        return SenseMap(**{name: array.astype(np.float32) for name, array in arrays.items()})
