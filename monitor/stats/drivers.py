"""Splits a change in a mean score among segments: each one's own change, and its changed weight."""

from dataclasses import dataclass

import numpy as np

_LEAST_EARLIER_USES = 20


@dataclass(frozen=True)
class Parts:
    """Each array has a value for each segment. `within` and `mix` together sum to the unadjusted effect."""

    within: np.ndarray
    mix: np.ndarray
    uses: np.ndarray
    growth: np.ndarray  # of its share of the uses, per step of position


def parts_of(word: np.ndarray, segment: np.ndarray, position: np.ndarray, score: np.ndarray, segments: int) -> Parts:
    """From a row for each use.

    A use departs from its word's mean by its departure from its segment's old level, plus that level's from the word's.
    The effect is linear in those departures, so it splits exactly. A segment on one side only is all `mix`.
    """
    x = position - mean_by(word, position)
    old_level, leverage = _old_level(word.astype(np.int64) * segments + segment, x, score), max(float(x @ x), 1e-12)
    within, mix, growth = (
        np.bincount(segment, x * part, segments) / leverage
        for part in (score - old_level, old_level - mean_by(word, score), 1)
    )
    return Parts(within, mix, np.bincount(segment, minlength=segments), growth)


def _old_level(groups: np.ndarray, x: np.ndarray, score: np.ndarray) -> np.ndarray:
    """For each row, its group's mean on the earlier side, so that a segment which changes as it grows is no new mix.

    Too few earlier uses would give noise, and then the mean of both sides stands in.
    """
    group, weight = np.unique(groups, return_inverse=True)[1], np.maximum(-x, 0)
    earlier = np.bincount(group, weight * score) / np.maximum(np.bincount(group, weight), 1e-12)
    is_known = np.bincount(group, x < 0) >= _LEAST_EARLIER_USES
    return np.where(is_known[group], earlier[group], mean_by(groups, score))


def mean_by(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each row, the mean of its group."""
    group = np.unique(groups, return_inverse=True)[1]
    return (np.bincount(group, values) / np.bincount(group))[group]
