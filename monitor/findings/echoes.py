"""Finds uses that say again what another use has said, in words too different to count as repeated text.

A speaker's stock line comes out a little differently each time, and a hundred tellings are not a hundred witnesses.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from monitor.findings.comparison import Comparison
from monitor.text.hashes import first_and_previous, row_hashes
from monitor.text.uses import Uses

_RUN, _PHRASE = 4, 2  # words beside the use itself
_RAREST, _SHARED = 7, 3
_USES_AT_ONCE = 20_000
_RETOLD_SHARE = 0.2


@dataclass(frozen=True)
class Echoes:
    """Masks of the uses that share a run of five words, or three telling words, with another use in the period."""

    later: np.ndarray
    any_copy: np.ndarray  # with the first of each


def echoes(comparison: Comparison, uses: Uses) -> Echoes:
    found = Echoes(*np.zeros((2, len(uses)), bool))
    place = uses.word.astype(np.int64) * comparison.design.levels + comparison.design.level_of(uses.document)
    # Echoes keep to one word in one period, so those can be taken a few at a time.
    batch = (np.cumsum(np.bincount(place)) // _USES_AT_ONCE)[place]
    for rows in (np.flatnonzero(batch == each) for each in np.unique(batch)):
        part = uses[rows]
        for tables in (_runs(part), _telling_words(comparison.rarity, part)):
            later, first = _pairs(place[rows], tables)
            found.later[rows[later]] = found.any_copy[rows[later]] = found.any_copy[rows[first]] = True
    return found


def _pairs(place: np.ndarray, tables: Iterator[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The rows that have some words of an earlier row, in any of the tables; and for each, the first such row."""
    words = np.stack(list(tables), axis=1)
    row, table = np.nonzero(words.all(axis=2))
    first, _ = first_and_previous(row_hashes(np.column_stack([place[row], words[row, table]])))
    again = row[first] < row
    return row[again], row[first][again]


def retellings(comparison: Comparison, uses: Uses) -> np.ndarray:
    """A mask of those in a document that is largely repeats. What is left of a stump speech is still that speech."""
    is_retold = np.zeros(comparison.first_document[-1], bool)
    for period, first in zip(comparison.periods, comparison.first_document, strict=False):
        if period.counted:
            shares = comparison.workspace.read(period.sifted, "repeated_share")
            # A header on every page makes no document a retelling.
            is_retold[first : first + len(shares)] = shares > np.quantile(shares, 0.25) + _RETOLD_SHARE
    return is_retold[uses.document]


def in_set_phrase(uses: Uses, pull: np.ndarray) -> np.ndarray:
    """A mask of the uses in that run of three words which adds most to a finding, as "win the future" does."""
    phrases = np.column_stack([row_hashes(np.column_stack([uses.word, table])) for table in _runs(uses, _PHRASE)])
    distinct, phrase = np.unique(phrases.ravel(), return_inverse=True)
    strongest = distinct[np.argmax(np.bincount(phrase, np.repeat(pull, phrases.shape[1])))]
    return np.any(phrases == strongest, axis=1)


def _runs(uses: Uses, size: int = _RUN) -> Iterator[np.ndarray]:
    before, after = uses.context[:, 0::2], uses.context[:, 1::2]
    for leading in range(size + 1):
        yield np.hstack([np.full((len(uses), 1), leading + 1), before[:, :leading], after[:, : size - leading]])


def _telling_words(rarity: np.ndarray, uses: Uses) -> Iterator[np.ndarray]:
    """Each choice of three among the seven rarest words nearby; 0 where there are too few."""
    nearby = np.sort(rarity[uses.context], axis=1)
    nearby[:, :-1][np.diff(nearby, axis=1) == 0] = 0
    rarest = np.sort(nearby, axis=1)[:, -_RAREST:]
    return (rarest[:, chosen] for chosen in combinations(range(_RAREST), _SHARED))
