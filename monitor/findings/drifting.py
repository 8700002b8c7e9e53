"""Runs the tests of meaning on words, lists and the corpus as a whole."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from monitor.enums import LensName, Scope, Shortage
from monitor.findings.examine import Examination
from monitor.findings.lenses import MEANING
from monitor.findings.outcomes import Lack, Outcome
from monitor.stats.design import Design
from monitor.stats.likeness import moved_share
from monitor.stats.meaning import Shift, meaning_test
from monitor.stats.power import SharePower, ShiftPower
from monitor.stats.scored import ScoredUses
from monitor.stats.slope import Slopes, slope_test, split_among
from monitor.text.uses import Uses


def floor_of_a_word(least: float, typical: float) -> float:
    """Without an encoder, a word must move by `least` more than the corpus's median word, whose excess is `typical`."""
    return least + max(float(np.nan_to_num(typical)), 0.0)


class Drifting:
    """A change of meaning must be both sure, by the test on units, and large."""

    def __init__(self, examination: Examination) -> None:
        self._examination, self._comparison = examination, examination.comparison
        self._design, self._models = examination.comparison.design, examination.lenses.models
        self._floor = self._comparison.question.rules.min_displacement

    def outcomes(self, typical: float) -> Iterator[Outcome]:
        """`typical` is the excess of the corpus's median word."""
        examination = self._examination
        slopes = self._sizes()
        for at, subject in enumerate(examination.subjects):
            split, units = int(slopes.of[MEANING].split[at]), int(slopes.clusters[at])
            outcome = Outcome(subject=subject, contrast=None, split=split, units=units)
            if examination.is_encoded(at):
                yield self._by_encoder(outcome, examination.encoded(at))
            elif not self._models.measures_drift:
                yield replace(outcome, lack=Lack(self._models.shortage))
            elif not slopes.enough[at]:
                yield replace(outcome, lack=examination.lack(slopes, at, self._design))
            else:
                yield self._by_contexts(outcome, examination.meanings(at), slopes.allowed[at], typical)

    def with_data_enough(self) -> list[ScoredUses]:
        return [self._examination.meanings(at) for at in np.flatnonzero(self._sizes().enough).tolist()]

    def median_excess(self, meanings: Iterable[ScoredUses]) -> float:
        only_the_last = np.arange(1, self._design.levels) == self._design.levels - 1
        shifts = (self._tested(each, only_the_last)[2] for each in meanings)
        excesses = [shift.excess for shift in shifts if shift.null.mean]
        return float(np.median(excesses)) if excesses else np.nan

    def effect_of(self, uses: Uses, split: int) -> float:
        """What a word's or a list's effect would be with these uses alone."""
        after = self._design.level_of(uses.document) >= split
        if after.all() or not after.any():
            return 0.0
        if MEANING in uses.scores:  # the encoder's vectors
            clusters = self._design.cluster_of(uses.document)
            return moved_share(uses.scores[MEANING], clusters, after, self._comparison.reach)
        meanings = self._examination.lenses.meanings(uses, self._design)
        return meaning_test(meanings, MEANING, self._step_at(split)).excess

    def _sizes(self) -> Slopes:
        """With a score of nothing, this tells which subjects have data enough, and a split that the limits allow."""
        uses = self._examination.uses
        return self._examination.slopes(uses=uses.with_scores({MEANING: np.zeros(len(uses))}))

    def _by_contexts(self, outcome: Outcome, meanings: ScoredUses, allowed: np.ndarray, typical: float) -> Outcome:
        if not meanings.scores[MEANING].any():
            return replace(outcome, lack=Lack(Shortage.NO_VECTOR))
        p, split, step = self._tested(meanings, allowed)
        typical, scope = float(np.nan_to_num(typical)), outcome.subject.scope
        effect = typical if scope is Scope.CORPUS else step.excess
        needed = self._floor if scope is Scope.CORPUS else floor_of_a_word(self._floor, typical)
        with_corpus = needed > effect >= self._floor and typical >= self._floor
        p = p if effect >= needed or with_corpus else 1.0
        if scope is Scope.GROUP and p < 1:
            p = max(p, self._p_without_strongest(meanings, split, step, self._floor if with_corpus else needed))
        power = ShiftPower(step.null, step.to_displacement, needed)
        outcome = replace(outcome, lens=LensName.CONTEXT, split=split, effect=effect, p_value=p)
        return replace(outcome, with_corpus=with_corpus, power=power)

    def _by_encoder(self, outcome: Outcome, uses: Uses) -> Outcome:
        sample = replace(uses, word=np.zeros(len(uses), int), scores={MEANING: np.zeros(len(uses))})
        sizes = slope_test([sample.by_unit(self._design)], self._design, self._comparison.limits, words=1)
        outcome = replace(outcome, split=int(sizes.of[MEANING].split[0]), units=int(sizes.clusters[0]))
        if not sizes.enough[0]:
            return replace(outcome, lack=self._examination.lack(sizes, 0, self._design))
        p, split, _ = self._tested(self._examination.lenses.meanings(uses, self._design), sizes.allowed[0])
        clusters, after = self._design.cluster_of(uses.document), self._design.level_of(uses.document) >= split
        effect = self.effect_of(uses, split)
        power = SharePower(min(len(np.unique(clusters[side])) for side in (after, ~after)), self._floor)
        p = p if effect >= self._floor else 1.0
        return replace(outcome, lens=LensName.ENCODER, split=split, effect=effect, p_value=p, power=power)

    def _tested(self, meanings: ScoredUses, allowed: np.ndarray) -> tuple[float, int, Shift]:
        """The p-value, the first period after the change, and the step between the two sides.

        `allowed` marks the splits that the limits allow before the uses are capped.
        """
        shift = meaning_test(meanings, MEANING, self._design)
        if not self._design.trend:
            return shift.p, int(np.flatnonzero(allowed)[-1]) + 1, shift
        split = self._split_along(meanings, shift.direction, allowed)
        return shift.p, split, meaning_test(meanings, MEANING, self._step_at(split))

    def _step_at(self, split: int) -> Design:
        return self._design.step_at(split) if self._design.trend else self._design

    def _p_without_strongest(self, meanings: ScoredUses, split: int, step: Shift, needed: float) -> float:
        """One word alone is no finding about a list."""
        words, sides = np.unique(meanings.word), self._step_at(split)
        if len(words) < 2:
            return 1.0
        pulls = [meaning_test(meanings[meanings.word == word], MEANING, sides).direction for word in words]
        rest = meanings[meanings.word != words[np.argmax(np.array(pulls) @ step.direction)]]
        if meaning_test(rest, MEANING, sides).excess < needed:
            return 1.0
        return meaning_test(rest, MEANING, self._design).p

    def _split_along(self, meanings: ScoredUses, direction: np.ndarray, allowed: np.ndarray) -> int:
        """Where the words' company, pooled, moved most clearly in one direction."""
        along = {MEANING: meanings.scores[MEANING] @ direction}
        pooled = replace(meanings, word=np.zeros(len(meanings), int), scores=along)
        slopes = slope_test([pooled], self._design, self._comparison.limits, words=1)
        if slopes.enough[0]:
            return int(slopes.of[MEANING].split[0])
        return split_among(pooled, self._design, allowed)  # capping left too few uses for any split
