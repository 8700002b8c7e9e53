"""Finds uses that say again what another use has said, in words too different to count as repeated text.

A speaker's stock line comes out a little differently each time, and a hundred tellings are not a hundred witnesses.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from monitor.findings.comparison import Comparison
from monitor.text.hashes import first_and_previous, row_hashes
from monitor.text.uses import Uses

_RUN = 4  # words beside the use itself
_RAREST, _SHARED = 7, 3
_USES_AT_ONCE = 20_000
_RETOLD_SHARE = 0.2
_COMMON_SHARE = 0.002  # of the text; commoner words meet by chance


def echoes(comparison: Comparison, uses: Uses, with_originals: bool = False) -> np.ndarray:
    """A mask of those that share a run of five words, or three telling words, with an earlier use in the period."""
    found, level = np.zeros(len(uses), bool), comparison.design.level_of(uses.document)
    rarity, place = _rarity(comparison), uses.word.astype(np.int64) * comparison.design.levels + level
    # Echoes keep to one word in one period, so those can be taken a few at a time.
    batch = (np.cumsum(np.bincount(place)) // _USES_AT_ONCE)[place]
    for rows in (np.flatnonzero(batch == each) for each in np.unique(batch)):
        found[rows] = _echoes(uses[rows], place[rows, None], rarity, with_originals)
    return found


def _echoes(uses: Uses, place: np.ndarray, rarity: np.ndarray, with_originals: bool) -> np.ndarray:
    found = np.zeros(len(uses), bool)
    for tables in (_runs(uses), _telling_words(rarity, uses)):
        rows, keys = [], []
        for words in tables:
            complete = np.flatnonzero(words.all(axis=1))
            rows.append(complete)
            keys.append(row_hashes(np.hstack([place[complete], words[complete]])))
        row = np.concatenate(rows)
        order = np.argsort(row, kind="stable")
        first, _ = first_and_previous(np.concatenate(keys)[order])
        row = row[order]
        again = row[first] < row
        found[row[again]] = True
        if with_originals:
            found[row[first][again]] = True
    return found


def retellings(comparison: Comparison, uses: Uses) -> np.ndarray:
    """A mask of those in a document that is largely repeats. What is left of a stump speech is still that speech."""
    is_retold = np.zeros(comparison.first_document[-1], bool)
    for period, first in zip(comparison.periods, comparison.first_document, strict=False):
        if period.counted:
            shares = comparison.workspace.read(period.sifted, "repeated_share")
            # A header on every page makes no document a retelling.
            is_retold[first : first + len(shares)] = shares > np.quantile(shares, 0.25) + _RETOLD_SHARE
    return is_retold[uses.document]


def _runs(uses: Uses) -> Iterator[np.ndarray]:
    before, after = uses.context[:, 0::2], uses.context[:, 1::2]
    for leading in range(_RUN + 1):
        yield np.hstack([np.full((len(uses), 1), leading + 1), before[:, :leading], after[:, : _RUN - leading]])


def _rarity(comparison: Comparison) -> np.ndarray:
    """Each word's rank from the commonest, or 0 if it tells nothing."""
    common = comparison.totals > _COMMON_SHARE * comparison.totals.sum()
    totals = np.where(comparison.says_nothing | common, 0, comparison.totals)
    rarity = np.empty(len(totals), np.int32)
    rarity[np.argsort(-totals, kind="stable")] = np.arange(1, len(totals) + 1)
    return np.where(totals > 0, rarity, 0)


def _telling_words(rarity: np.ndarray, uses: Uses) -> Iterator[np.ndarray]:
    """Each choice of three among the seven rarest words nearby; 0 where there are too few."""
    nearby = np.sort(rarity[uses.context], axis=1)
    nearby[:, :-1][np.diff(nearby, axis=1) == 0] = 0
    rarest = np.sort(nearby, axis=1)[:, -_RAREST:]
    return (rarest[:, chosen] for chosen in combinations(range(_RAREST), _SHARED))
