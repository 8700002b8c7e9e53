"""Each sense's share of a word's uses in one period."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from monitor.stats.intervals import share_of_units

UNLABELLED = "(no telling words)"


@dataclass(frozen=True)
class Share:
    period: str
    word: str
    sense: int  # from 0
    label: str
    share: float
    low: float
    high: float
    uses: int
    words_near: str | None = None  # those that set it apart in this period
    outgrew_label: bool = False


def shares_of(period: str, word: str, labels: Sequence[str], senses: np.ndarray, units: np.ndarray) -> Iterator[Share]:
    """`senses` and `units` have an entry for each use."""
    for sense, label in enumerate(labels):
        counts = np.bincount(units, senses == sense)
        estimate = share_of_units(counts, np.bincount(units))
        yield Share(period, word, sense, label, *estimate, uses=int(counts.sum()))
