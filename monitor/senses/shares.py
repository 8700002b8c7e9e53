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

    @property
    def new_company(self) -> str | None:
        """The words near it, if its label does not tell of it."""
        return self.words_near if self.outgrew_label or self.label == UNLABELLED else None


def shares_of(period: str, word: str, labels: Sequence[str], senses: np.ndarray, units: np.ndarray) -> Iterator[Share]:
    """`senses` and `units` have an entry for each use."""
    for sense, label in enumerate(labels):
        counts = np.bincount(units, senses == sense)
        estimate = share_of_units(counts, np.bincount(units))
        yield Share(period, word, sense, label, *estimate, uses=int(counts.sum()))
