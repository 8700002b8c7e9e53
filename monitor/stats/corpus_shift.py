"""A shift of the whole corpus moves each word in proportion to the rate of concept words near it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

_DEPARTURE = float(ndtri(1 - 0.01 / 2))


@dataclass(frozen=True)
class CorpusShift:
    per_rate: float = 0.0

    @classmethod
    def fit(cls, effect: np.ndarray, error: np.ndarray, rate: np.ndarray) -> "CorpusShift":
        """The line through many words' effects, each weighted by its precision."""
        known = error > 0
        return cls(float(np.linalg.lstsq((rate[known] / error[known])[:, None], effect[known] / error[known])[0][0]))

    def accounts_for(self, effect: np.ndarray, error: np.ndarray, rate: np.ndarray) -> np.ndarray:
        """Whether each word went the corpus's way, and no further beyond it than chance allows at p < 0.01."""
        expected = self.per_rate * rate
        return (expected * effect > 0) & ((effect - expected) * np.sign(effect) < _DEPARTURE * error)
