"""Picks the uses that a finding quotes."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from monitor.enums import Pick, Scope, Side
from monitor.findings.case import Case
from monitor.findings.echoes import retellings
from monitor.findings.outcomes import Mover
from monitor.findings.passages import Spot

_PASSAGES_PER_SIDE, _TYPICAL_PER_SIDE = 3, 2
_CANDIDATES = 200
_ALIKE = 0.5
_LEAST_PART = 0.2  # of a change; a headline names no concept with less


class Picker:
    def __init__(self, case: Case) -> None:
        self._case, self._uses, self._comparison = case, case.uses, case.comparison
        self._is_of_corpus = case.finding.subject.scope is Scope.CORPUS

    def spots(self) -> Iterator[Spot]:
        """The uses that show the change best, then some drawn at random. No two are from one document."""
        case = self._case
        roles = {mover.token: "context" for mover in case.movers}
        roles |= {word: concept for concept, words in case.counted.items() for word in words}
        sides = {Side.BEFORE: ~case.after, Side.AFTER: case.after}
        clearest = {side: self._clearest(side, chosen) for side, chosen in sides.items()}
        typical = {side: self._typical(chosen, clearest[side]) for side, chosen in sides.items()}
        for choice, picked in ((Pick.CLEAREST, clearest), (Pick.TYPICAL, typical)):
            for side, uses in picked.items():
                for document, offset in zip(self._uses.document[uses], self._uses.offset[uses], strict=True):
                    yield Spot(side, int(document), int(offset), roles, not self._is_of_corpus, choice)

    def _clearest(self, side: Side, chosen: np.ndarray) -> list[int]:
        """Those that hold the words which came or went: the lowest scores before, and the highest after."""
        case = self._case
        fullness = (self._uses.context != 0).mean(axis=1)
        toward_side = 1 if side is Side.AFTER else -1
        if not case.counted:
            # A mean over two or three words is extreme by luck, and such a scrap tells a reader little.
            telling = (case.scores - case.scores.mean()) * toward_side * fullness
            shown = np.sign(self._movers_shown(side, case.movers))
        elif (moved := self._moved * case.lens.values * toward_side > 0).any():
            telling = case.scores * toward_side
            shown = self._movers_shown(side, [each for each in case.movers if moved[self._number_of(each)]])
            shown[replace(case.lens, values=moved.astype(np.float32)).scores(self._uses) == 0] = -1
        else:
            telling = -replace(case.lens, values=np.abs(case.lens.values)).scores(self._uses)
            shown = np.zeros(len(self._uses))
        of_carriers = np.isin(case.words, case.carriers or case.words)[self._uses.word]
        # Shuffled, or every tie would go to the earliest period.
        candidates = np.random.default_rng(0).permutation(np.flatnonzero(chosen & of_carriers))
        keys = np.array([-fullness, -telling, -shown, self._told_again])
        return self._unalike(self._one_a_document(candidates[np.lexsort(keys[:, candidates])]))

    @cached_property
    def _moved(self) -> np.ndarray:
        """A mask of the counted words, less those of any concept that has little part in the change."""
        parts = self._case.parts
        moved = np.zeros(len(parts), bool)
        for words in self._case.counted.values():
            numbers = self._comparison.numbered(words)
            numbers = numbers[numbers > 0]
            moved[numbers] |= parts[numbers].sum() >= _LEAST_PART * parts.sum()
        return moved

    def _movers_shown(self, side: Side, movers: list[Mover]) -> np.ndarray:
        """For each use, how much of the change is due to the words near it that are commoner on this side."""
        nearby, shown = self._uses.context[:, : 2 * self._case.lens.reach], np.zeros(len(self._uses))
        for each in movers:
            if (each.rates.after > each.rates.before) == (side is Side.AFTER):
                shown += each.share * (nearby == self._number_of(each)).any(axis=1)
        return shown

    def _number_of(self, mover: Mover) -> int:
        return self._comparison.numbers[mover.token]

    @cached_property
    def _told_again(self) -> np.ndarray:
        """A stock line is often the clearest use, but a finding has to stand without it."""
        again = retellings(self._comparison, self._uses)
        if not self._is_of_corpus:  # whose uses are a sample of all words, and echo nothing
            again |= self._case.echoes.any_copy
        return again & self._comparison.question.repeats_once

    def _typical(self, chosen: np.ndarray, quoted: list[int]) -> list[int]:
        unquoted = np.flatnonzero(chosen & ~np.isin(self._uses.document, self._uses.document[quoted]))
        return self._one_a_document(np.random.default_rng(0).permutation(unquoted))[:_TYPICAL_PER_SIDE].tolist()

    def _one_a_document(self, ranked: np.ndarray) -> np.ndarray:
        return ranked[np.sort(np.unique(self._uses.document[ranked], return_index=True)[1])]

    def _unalike(self, ranked: np.ndarray) -> list[int]:
        """The first few that are not one stock sentence told again."""
        kept: dict[int, set[int]] = {}
        for use in ranked[:_CANDIDATES].tolist():
            words = set(self._uses.context[use].tolist())
            if all(len(words & other) < _ALIKE * len(words | other) for other in kept.values()):
                kept[use] = words
            if len(kept) == _PASSAGES_PER_SIDE:
                break
        return list(kept)
