"""Finds uses that are only a piece of a word which the text has cut in two, as in "gene rally" or "non- aligned"."""

import numpy as np

from monitor.findings.comparison import Comparison
from monitor.text.uses import Uses

STRAY_PIECES = 0.05  # of some uses; any text has a few, and some only by the look of them


def pieces(comparison: Comparison, uses: Uses, words: list[str]) -> np.ndarray:
    """A mask of the uses that, with the word before or after, spell a word commoner than that neighbour.

    So "rally" is a piece after "gene" where "generally" is commoner, and "round" is none after "a".
    """
    is_piece, size = np.zeros(len(uses), bool), len(comparison.words)
    for follows, neighbours in enumerate(uses.context[:, :2].T):
        pairs, pair = np.unique(uses.word.astype(np.int64) * size + neighbours, return_inverse=True)
        word, neighbour = np.divmod(pairs, size)
        halves = ((words[own], comparison.words[other]) for own, other in zip(word, neighbour, strict=True))
        whole = comparison.numbered([own + other if follows else other + own for own, other in halves])
        is_broken = (neighbour > 0) & (whole > 0) & (comparison.totals[whole] > comparison.totals[neighbour])
        is_piece |= is_broken[pair]
    return is_piece


def without_pieces(comparison: Comparison, uses: Uses, words: list[str]) -> Uses:
    """One word's uses, less its pieces in each period where they are more than strays."""
    is_piece, period = pieces(comparison, uses, words), comparison.design.level_of(uses.document)
    shares = np.bincount(period, is_piece) / np.maximum(np.bincount(period), 1)
    return uses[~is_piece | (shares[period] < STRAY_PIECES)]
