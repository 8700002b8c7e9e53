"""Chooses the passages that show a sense: when it is told apart, and again when its company has changed."""

from dataclasses import dataclass

import numpy as np

from monitor.enums import Side
from monitor.findings.comparison import Comparison
from monitor.findings.outcomes import Quotation
from monitor.findings.passages import Spot, quote
from monitor.senses.shares import Share
from monitor.text.uses import Uses

_PASSAGES = 3


@dataclass(frozen=True)
class Example:
    word: str
    sense: int
    quotation: Quotation
    ranks_taken: int  # kept for the sense's passages from earlier periods


@dataclass(frozen=True)
class Shown:
    """A sense's latest passages."""

    tokens: list[str]  # those that set it apart then, the most telling first
    ranks_taken: int = 0
    is_renamed: bool = False  # whether it went by those words then, and not by its label


class Quoting:
    """`shown` is by word and sense, and gains this period's."""

    def __init__(self, comparison: Comparison, shown: dict[str, dict[int, Shown]]) -> None:
        self._comparison, self.shown = comparison, shown
        self._spots: dict[Spot, tuple[str, int]] = {}

    def is_out_of_date(self, share: Share, tokens: list[str]) -> bool:
        """The words that set a sense apart vary by chance, so its passages stay for as long as its label tells of it.

        Those that were chosen for other words stay until the most telling of these has gone.
        """
        if not tokens or (share.word, share.sense) in self._spots.values():
            return False
        shown = self.shown[share.word][share.sense]
        return shown.tokens[0] not in tokens if shown.is_renamed else bool(share.new_company)

    def choose(
        self, word: str, sense: int, uses: Uses, centrality: np.ndarray, tokens: list[str], is_renamed: bool = False
    ) -> None:
        earlier = self.shown.setdefault(word, {}).get(sense)
        self.shown[word][sense] = Shown(tokens, earlier.ranks_taken + _PASSAGES if earlier else 0, is_renamed)
        is_scrap = (uses.context != 0).mean(axis=1) < 1 / 2
        ranked = np.lexsort((-centrality, is_scrap))
        one_a_document = ranked[np.sort(np.unique(uses.document[ranked], return_index=True)[1])]
        for use in one_a_document[:_PASSAGES]:
            spot = Spot(Side.EXAMPLE, int(uses.document[use]), int(uses.offset[use]), dict.fromkeys(tokens, "context"))
            self._spots[spot] = word, sense

    def examples(self) -> list[Example]:
        quotations = quote(self._comparison, self._spots)
        return [
            Example(word, sense, quotations[spot], self.shown[word][sense].ranks_taken)
            for spot, (word, sense) in self._spots.items()
        ]
