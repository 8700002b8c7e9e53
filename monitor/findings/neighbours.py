"""A word's nearest neighbours before and after a change, from one period on each side."""

import numpy as np

from monitor.enums import Scope
from monitor.findings.examine import Examination
from monitor.findings.outcomes import Outcome
from monitor.measures.drift import nearest
from monitor.measures.space import unit

_NEIGHBOURS = 10


class Neighbourhoods:
    def __init__(self, examination: Examination, findings: list[Outcome]) -> None:
        self._comparison = comparison = examination.comparison
        self._measured = examination.lenses.models.measured
        self._lists: dict[tuple[int, int], list[int]] = {}
        wanted: dict[int, set[int]] = {}
        for finding in findings:
            for period in self._periods(finding):
                wanted.setdefault(period, set()).add(comparison.numbers[finding.subject.name])
        for period, words in wanted.items():
            frequent = comparison.counts(period) >= comparison.question.rules.min_occurrences
            numbers = np.union1d(np.flatnonzero(frequent), list(words))
            vectors = unit(examination.lenses.models.mean_vectors([period], numbers))
            for word in words:
                found = nearest(vectors, int(np.searchsorted(numbers, word)), frequent[numbers], 3 * _NEIGHBOURS)
                self._lists[period, word] = [int(numbers[row]) for row, _ in found]

    def turnover(self, finding: Outcome) -> tuple[list[str], list[str]]:
        """Those gained and those lost: among the ten nearest on one side, and not the thirty nearest on the other."""
        if not (periods := self._periods(finding)):
            return [], []
        word = self._comparison.numbers[finding.subject.name]
        before, after = (self._lists[period, word] for period in periods)
        if not (before and after):  # it has no vector on one side
            return [], []
        spell = self._comparison.spell
        gained = [spell(word) for word in after[:_NEIGHBOURS] if word not in before]
        return gained, [spell(word) for word in before[:_NEIGHBOURS] if word not in after]

    def _periods(self, finding: Outcome) -> list[int]:
        """On each side, the measured period that uses the word most; none if a side has no model."""
        sides = (
            [at for at in self._measured if at < finding.split],
            [at for at in self._measured if at >= finding.split],
        )
        if finding.subject.scope is not Scope.WORD or not all(sides):
            return []
        counts = self._comparison.counts_by_period(self._comparison.numbers[finding.subject.name])
        return [max(side, key=counts.__getitem__) for side in sides]
