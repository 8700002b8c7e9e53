"""Finds uses that are only a piece of a word which the text has cut in two, as in "gene rally" or "non- aligned"."""

import numpy as np

from monitor.findings.comparison import Comparison
from monitor.text.uses import Uses

STRAY_PIECES = 0.05  # of some uses; any text has a few, and some only by the look of them


def pieces(comparison: Comparison, uses: Uses, words: list[str], counts: np.ndarray) -> np.ndarray:
    """A mask of the uses that, with the word before or after, spell a word commoner than that neighbour.

    So "rally" is a piece after "gene" where "generally" is commoner, and "round" is none after "a".
    """
    is_piece, size = np.zeros(len(uses), bool), len(comparison.words)
    for follows, neighbours in enumerate(uses.context[:, :2].T):
        pairs, pair = np.unique(uses.word.astype(np.int64) * size + neighbours, return_inverse=True)
        word, neighbour = np.divmod(pairs, size)
        halves = ((words[own], comparison.words[other]) for own, other in zip(word, neighbour, strict=True))
        whole = comparison.numbered([own + other if follows else other + own for own, other in halves])
        is_broken = (neighbour > 0) & (whole > 0) & (counts[whole] > counts[neighbour])
        is_piece |= is_broken[pair]
    return is_piece


def without_pieces(comparison: Comparison, uses: Uses, words: list[str]) -> Uses:
    """One word's uses, less its pieces where they are more than strays.

    Each period goes by its own counts, so that it keeps the same uses alone as among others.
    """
    period, is_kept = comparison.design.level_of(uses.document), np.ones(len(uses), bool)
    for at in np.unique(period):
        own = period == at
        is_piece = pieces(comparison, uses[own], words, comparison.counts(at))
        if is_piece.mean() >= STRAY_PIECES:
            is_kept[own] = ~is_piece
    return uses[is_kept]
