"""Uses as an encoder reads them. Two are alike if they lie within a reach, which suits that encoder's scale."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from monitor.stats.capping import use_weights

_REACH = 1.13  # times the usual distance between two uses of one word
_LEAST_REACH = 0.2  # of that between two words; text from templates has almost no usual distance
_LEAST_GAP = 0.4  # of the reach, between the centres of two senses
_RISE_FACTOR, _RISE_POINTS = 4, 0.5
_MOST_USES = 1000  # of a side, since every pair is compared


@dataclass(frozen=True)
class Scale:
    """Mean distances between two uses from different units, as one minus a cosine."""

    pairs: int = 0  # of uses of one word
    one_word: float = 0.0
    two_words: float = 0.0

    @classmethod
    def of(cls, vectors: np.ndarray, words: np.ndarray, units: np.ndarray) -> "Scale":
        distances = 1 - vectors @ vectors.T
        counts = np.isfinite(distances) & (units[:, None] != units)
        same, different = (distances[counts & ((words[:, None] == words) == is_same)] for is_same in (True, False))
        if not (len(same) and len(different)):
            return cls()
        return cls(len(same) // 2, float(same.mean()), float(different.mean()))


def reach_of(scales: Sequence[Scale]) -> float:
    """Over some periods. With nothing to go by, all uses are alike."""
    if not any(pairs := [each.pairs for each in scales]):
        return np.inf
    reaches = [max(_REACH * each.one_word, _LEAST_REACH * each.two_words) for each in scales]
    return float(np.average(reaches, weights=pairs))


@dataclass(frozen=True)
class Yardstick:
    """Tells whether a part of a word's uses is another sense than the rest."""

    reach: float
    by_centres: bool = False  # only for vectors from a sense map: without one, tight groups are mostly grammar

    def sets_apart(self, vectors: np.ndarray, units: np.ndarray, part: np.ndarray) -> bool:
        if self.by_centres:
            return gap_between_centres(vectors, units, part) >= _LEAST_GAP * self.reach
        return mean_distance(vectors, units, part, ~part) >= self.reach


def gap_between_centres(vectors: np.ndarray, units: np.ndarray, part: np.ndarray) -> float:
    """One minus the cosine of the centres of a part and of the rest, as endless uses would give them.

    The mean distance between their uses is large for any cut of a loose group, and small for two tight ones.
    """
    squared_lengths = [1 - mean_distance(vectors, units, side, side) for side in (part, ~part)]
    if min(squared_lengths) <= 0:  # uses with nothing in common have no centre
        return 0.0
    product = 1 - mean_distance(vectors, units, part, ~part)
    return float(1 - product / np.sqrt(np.prod(squared_lengths)))


def mean_distance(vectors: np.ndarray, units: np.ndarray, one: np.ndarray, other: np.ndarray) -> float:
    """Between the uses under two masks, as one minus a cosine. Two uses of one unit are alike for other reasons."""
    apart = units[one, None] != units[other]
    return float(np.mean(1 - (vectors[one] @ vectors[other].T)[apart])) if apart.any() else np.nan


def moved_share(vectors: np.ndarray, units: np.ndarray, after: np.ndarray, reach: float) -> float:
    """The share of the uses that the kinds which rose have gained or, if it is larger, that those which fell have lost.

    A use's kind is all that are like it. It rose if it became four times as common, or gained half of the uses. A new
    style moves every use a little, and leaves it like those before it.
    """
    sides = np.flatnonzero(~after), np.flatnonzero(after)
    kept = np.concatenate([side[:: -(-len(side) // _MOST_USES)] for side in sides])
    vectors, units, after = vectors[kept], units[kept], after[kept]
    apart = units[:, None] != units
    alike = (1 - vectors @ vectors.T < reach) & apart
    weights = use_weights(np.sum(~apart & (after[:, None] == after), axis=1), len(units))
    early, late = (weights * side / (weights @ side) for side in (~after, after))
    then, now = (alike @ side / np.maximum(apart @ side, 1e-9) for side in (early, late))
    return float(max(_rose(then, now) @ (late - early), _rose(now, then) @ (early - late)))


def _rose(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """A use has no say in whether its own kind rose, so chance adds as much to one side as to the other."""
    return (new > _RISE_FACTOR * old) | (new - old > _RISE_POINTS)
