"""Linear maps for some encoders, which keep what tells senses apart and drop most of grammar and style.

benchmarks/learn_sense_map.py learns them from SemCor.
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

    def fits(self, fingerprint: np.ndarray) -> bool:
        has_its_shape = fingerprint.shape == self.fingerprint.shape
        return has_its_shape and np.allclose(fingerprint, self.fingerprint, rtol=1e-3, atol=1e-6)


def map_for(network: Any) -> SenseMap | None:
    """It goes by the weights and not the name: a copy in a folder has the map, and a model tuned from it has none."""
    fingerprint = fingerprint_of(network)
    shipped = map(_read, sorted(Path(__file__).with_name("sense_maps").glob("*.npz")))
    return next((each for each in shipped if each.fits(fingerprint)), None)


def fingerprint_of(network: Any) -> np.ndarray:
    """Without the pooler, which is random in a model that was saved without one."""
    read = (weights for name, weights in network.named_parameters() if "pooler" not in name)
    samples = (weights.detach().flatten()[:_SAMPLED_WEIGHTS] for weights in read)
    return np.concatenate([each.float().cpu().numpy() for each in samples])


@cache
def _read(path: Path) -> SenseMap:
    with np.load(path) as arrays:
        return SenseMap(**{name: array.astype(np.float32) for name, array in arrays.items()})
