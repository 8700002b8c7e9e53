"""Picks the uses that a finding quotes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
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
_SIGN = {Side.BEFORE: -1, Side.AFTER: 1}


@dataclass(frozen=True)
class _Merit:
    """How well each use shows one side of a change. Uses are ranked by `shown`, and then by `telling`."""

    bears_out: np.ndarray
    shown: np.ndarray
    telling: np.ndarray


class Picker:
    def __init__(self, case: Case) -> None:
        self._case, self._uses, self._comparison = case, case.uses, case.comparison
        self._is_of_corpus = case.finding.subject.scope is Scope.CORPUS
        self._moved = {side: self._moved_concepts(side) for side in _SIGN}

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

    @property
    def still_side(self) -> Side | None:
        return next((side for side in _SIGN if self._case.counted and not self._moved[side]), None)

    def _clearest(self, side: Side, chosen: np.ndarray) -> list[int]:
        """Those that hold the words which came or went. Each thing that the sentence says gets one, if it can."""
        case, merit = self._case, self._merit(side)
        of_carriers = np.isin(case.words, case.carriers or case.words)[self._uses.word]
        # Shuffled, or every tie would go to the earliest period.
        candidates = np.random.default_rng(0).permutation(np.flatnonzero(chosen & of_carriers))
        keys = np.array([-self._fullness, -merit.telling, -merit.shown, self._is_unfit])
        ranked = candidates[np.lexsort(keys[:, candidates])]
        fit = ranked[merit.bears_out[ranked] & ~self._is_unfit[ranked]]
        kept: list[int] = []
        for claim in self._claims(side, chosen):
            if not claim[kept].any():
                kept += self._unalike(fit[claim[fit]], kept)[:1]
        kept += self._unalike(ranked, kept)
        return ranked[np.isin(ranked, kept)].tolist()

    def _merit(self, side: Side) -> _Merit:
        case = self._case
        if not case.counted:
            # A mean over two or three words is extreme by luck, and such a scrap tells a reader little.
            telling = (case.scores - case.scores.mean()) * _SIGN[side] * self._fullness
            return _Merit(telling > 0, np.sign(self._movers_shown(side, case.movers)), telling)
        if concepts := self._moved[side]:
            moved = np.any(concepts, axis=0)
            has_one = self._near(moved) > 0
            shown = self._movers_shown(side, [each for each in case.movers if moved[self._number_of(each)]])
            return _Merit(has_one, np.where(has_one, shown, -1), case.scores * _SIGN[side])
        # No concept speaks for this side, so it shows what the word stood near instead.
        concept_words = self._near(case.lens.values != 0)
        return _Merit(concept_words == 0, -concept_words, self._near(self._own_words() * _SIGN[side]))

    def _claims(self, side: Side, chosen: np.ndarray) -> Iterator[np.ndarray]:
        """Masks of the uses that show the phrase, each concept that moved, and the period in which it began."""
        case = self._case
        if case.in_phrase[chosen].mean() > case.in_phrase[~chosen].mean():
            yield case.in_phrase
        for words in self._moved[side]:
            yield self._near(words) > 0
        if side is Side.AFTER:
            yield case.design.level_of(self._uses.document) == case.finding.split

    def _moved_concepts(self, side: Side) -> list[np.ndarray]:
        """Masks of the vocabulary, for the concepts that are stronger on this side and have a part in the change."""
        case, masks = self._case, []
        for words in case.counted.values():
            own = np.zeros(len(case.parts), bool)
            numbers = self._comparison.numbered(words)
            own[numbers[numbers > 0]] = True
            own &= case.lens.values * _SIGN[side] > 0
            if own.any() and case.parts[own].sum() >= _LEAST_PART * case.parts.sum():
                masks.append(own)
        return masks

    def _own_words(self) -> np.ndarray:
        """For each word of the vocabulary, how surely it stands nearby more often after than before."""
        before, after = self._case.exposures
        values = (after - before) / np.sqrt(after + before + 1e-9)
        values[self._comparison.says_nothing] = values[0] = 0
        return values

    def _near(self, values: np.ndarray) -> np.ndarray:
        """For each use, the sum of the values of the words within the lens's reach."""
        return replace(self._case.lens, values=values.astype(np.float32)).scores(self._uses)

    @cached_property
    def _fullness(self) -> np.ndarray:
        return (self._uses.context != 0).mean(axis=1)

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
    def _is_unfit(self) -> np.ndarray:
        """A stock line or a broken word is often the clearest use, but a finding has to stand without it."""
        again = retellings(self._comparison, self._uses)
        if not self._is_of_corpus:  # whose uses are a sample of all words, and echo nothing
            again |= self._case.echoes.any_copy
        return (again & self._comparison.question.repeats_once) | self._case.is_piece

    def _typical(self, chosen: np.ndarray, quoted: list[int]) -> list[int]:
        unquoted = np.flatnonzero(chosen & ~np.isin(self._uses.document, self._uses.document[quoted]))
        return self._one_a_document(np.random.default_rng(0).permutation(unquoted))[:_TYPICAL_PER_SIDE].tolist()

    def _one_a_document(self, ranked: np.ndarray) -> np.ndarray:
        return ranked[np.sort(np.unique(self._uses.document[ranked], return_index=True)[1])]

    def _unalike(self, ranked: np.ndarray, kept: list[int]) -> list[int]:
        """As many as there is room for beside those kept: from other documents, and no stock sentence told again."""
        elsewhere = ranked[~np.isin(self._uses.document[ranked], self._uses.document[kept])]
        words_of = {use: set(self._uses.context[use].tolist()) for use in kept}
        for use in self._one_a_document(elsewhere)[:_CANDIDATES].tolist():
            if len(words_of) == _PASSAGES_PER_SIDE:
                break
            words = set(self._uses.context[use].tolist())
            if all(len(words & other) < _ALIKE * len(words | other) for other in words_of.values()):
                words_of[use] = words
        return list(words_of)[len(kept) :]
