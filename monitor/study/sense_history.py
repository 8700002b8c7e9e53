"""A word's shares in several periods, sorted by the same senses so that they can be compared."""

from collections.abc import Sequence
from functools import cache, partial

from monitor.senses.shares import Share
from monitor.study.senses import shares_before, shares_in, told_apart_in
from monitor.study.study import Study


class SenseHistory:
    def __init__(self, study: Study) -> None:
        study.find_senses()
        self._told_apart_in = cache(partial(told_apart_in, study))
        self._own, self._before = (cache(partial(read, study)) for read in (shares_in, shares_before))

    def stored(self, word: str, periods: Sequence[str]) -> list[Share]:
        return [each for label in periods for each in self._own(label) if each.word == word]

    def divided_within(self, word: str, periods: Sequence[str]) -> str | None:
        """The last of these periods in which the word gained a sense, unless that is the first."""
        own = self.stored(word, periods)
        period = self._told_apart_in(word, own[-1].sense) if own else None
        return period if period in periods[1:] else None

    def alike(self, word: str, periods: Sequence[str]) -> list[Share]:
        """By the senses of the last of these periods. One that is too long before those were told apart is left out."""
        if not (own := self.stored(word, periods)):
            return []
        last = own[-1]
        with_every_sense = {each.period for each in own if each.sense == last.sense}
        shares = [each for each in own if each.period in with_every_sense]
        if len(with_every_sense) == len(periods):
            return own
        sorted_back = self._before(self._told_apart_in(word, last.sense))
        return [each for each in sorted_back if each.word == word and each.period in periods] + shares
