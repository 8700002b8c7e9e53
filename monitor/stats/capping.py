"""Keeps one long book from drowning the others in a test of meaning. The weights are blind to dates."""

from dataclasses import replace

import numpy as np

from monitor.stats.design import Design
from monitor.stats.scored import ScoredUses

_HEAVIEST_UNIT = 1 / 40  # of a word's uses


def capped(rows: ScoredUses) -> ScoredUses:
    """`rows` has a row for each unit and word. The heaviest of each word are scaled down."""
    weights = use_weights(rows.count, np.bincount(rows.word, rows.count)[rows.word])
    scores = {name: sums * weights[:, None] for name, sums in rows.scores.items()}
    return replace(rows, count=rows.count * weights, scores=scores)


def weights_of_uses(uses: ScoredUses, design: Design) -> np.ndarray:
    """`uses` has a row for each use."""
    row = np.unique(uses.unit_keys(design), return_inverse=True)[1]
    return use_weights(np.bincount(row)[row], np.bincount(uses.word)[uses.word])


def use_weights(in_unit: np.ndarray, in_all: np.ndarray | int) -> np.ndarray:
    """A book keeps to one sense, so its further uses of a word add little."""
    most = np.maximum(1, _HEAVIEST_UNIT * in_all)
    return most / np.maximum(in_unit, most)
