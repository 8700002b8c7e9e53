"""Runs the tests of bias and of meaning on words, lists and the corpus as a whole."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from monitor.enums import LensName, Scope
from monitor.findings.comparison import ANY_WORD, Comparison
from monitor.findings.lenses import MEANING, Lenses, mentions
from monitor.findings.outcomes import Outcome, Subject
from monitor.measures.space import take
from monitor.stats.corpus_shift import CorpusShift
from monitor.stats.design import Design
from monitor.stats.meaning import meaning_test
from monitor.stats.power import ShiftPower, SlopePower
from monitor.stats.scored import Score, ScoredUses
from monitor.stats.slope import Slopes, slope_test
from monitor.text.lexicon import Contrast
from monitor.text.uses import Uses, scored

_SHIFT_LEVEL = 0.05
_DECISIVE = 1e-5


@dataclass(frozen=True)
class Background:
    """How the corpus as a whole moved."""

    shifts: list[tuple[LensName, Contrast, CorpusShift]] = field(default_factory=list)
    typical_excess: float = np.nan

    def accounts_for(self, slopes: Slopes, lens: LensName, contrast: Contrast) -> np.ndarray:
        """For each subject, whether it only went along with the corpus."""
        shifts = {(each, of): shift for each, of, shift in self.shifts}
        slope, rate = slopes.of[Score(lens, contrast)], slopes.of[mentions(lens, contrast)].mean
        return shifts.get((lens, contrast), CorpusShift()).accounts_for(slope.effect, slope.error, rate)


class Examination:
    """The uses of some words, and the tests of them. Subjects are numbered: the words, then the lists."""

    def __init__(self, lenses: Lenses, words: Sequence[str], lists: Mapping[str, Sequence[str]] | None = None) -> None:
        self.lenses, self.words = lenses, list(words)
        self.comparison: Comparison = lenses.comparison
        position = {word: number for number, word in enumerate(words)}
        self.lists = {name: np.array([position[word] for word in members]) for name, members in (lists or {}).items()}
        self.subjects = [Subject(Scope.CORPUS if word == ANY_WORD else Scope.WORD, word) for word in words]
        self.subjects += [Subject(Scope.GROUP, name) for name in self.lists]
        self.uses = self.comparison.find(self.words)

    def scored(self, uses: Uses) -> Uses:
        return scored(uses, self.lenses.of_bias)

    @cached_property
    def by_unit(self) -> ScoredUses:
        return self.scored(self.uses).by_unit(self.comparison.design)

    def slopes(self, design: Design | None = None, uses: ScoredUses | None = None) -> Slopes:
        """By default, of the lenses of bias over the comparison's periods."""
        design = design or self.comparison.design
        if uses is None:
            same_units = design.unit_of_document is self.comparison.design.unit_of_document
            uses = self.by_unit if same_units else self.scored(self.uses)
        return slope_test([uses], design, self.comparison.limits, len(self.words), list(self.lists.values()))

    def members(self, subject: int) -> np.ndarray:
        found = self.subjects[subject]
        return self.lists[found.name] if found.scope is Scope.GROUP else np.array([subject])

    def uses_of(self, subject: int) -> Uses:
        order, bounds = self._by_word
        return self.uses[np.concatenate([order[bounds[word] : bounds[word + 1]] for word in self.members(subject)])]

    def meanings(self, subject: int) -> ScoredUses:
        return self.lenses.meaning.by_unit(self.uses_of(subject), self.comparison.design)

    def bias_outcomes(self, slopes: Slopes, background: Background) -> list[Outcome]:
        contrasts = self.comparison.question.contrasts
        return [outcome for contrast in contrasts for outcome in self._bias_outcomes(contrast, slopes, background)]

    def _bias_outcomes(self, contrast: Contrast, slopes: Slopes, background: Background) -> Iterator[Outcome]:
        """A test for each subject: the stronger lens, with its p doubled if there are two."""
        through = {lens: slopes.of[Score(lens, contrast)] for lens in self.lenses.names(contrast)}
        with_corpus = {lens: background.accounts_for(slopes, lens, contrast) for lens in self.lenses.names(contrast)}
        corpus_p = [slope.p[self.words.index(ANY_WORD)] for slope in through.values() if ANY_WORD in self.words]
        corpus_shifted = min(corpus_p, default=1) < _SHIFT_LEVEL
        present = all(map(self.comparison.has_concept, contrast.weights))
        span = float(np.ptp(self.comparison.design.positions))
        for at, subject in enumerate(self.subjects):
            # The direct lens is the easier to check by reading, so it speaks whenever it is sure.
            lens = min(through, key=lambda lens: max(through[lens].p[at], _DECISIVE))
            slope = through[lens]
            outcome = Outcome(
                subject=subject, contrast=contrast, split=int(slope.split[at]), units=int(slopes.clusters[at])
            )
            if not (present and slopes.enough[at]):
                yield outcome
                continue
            one_use = span / 2 / float(slopes.leverage[at])
            yield replace(
                outcome,
                lens=lens,
                effect=float(slope.effect[at]),
                lenses_tried=len(through),
                p_value=min(1.0, len(through) * float(slope.p[at])),
                power=SlopePower(float(slope.error[at]), one_use),
                with_corpus=bool(corpus_shifted and subject.scope is not Scope.CORPUS and with_corpus[lens][at]),
            )

    def drift_outcomes(self, slopes: Slopes, typical: float) -> Iterator[Outcome]:
        """A change in meaning must be both large, by the half-models, and sure, by the test on units."""
        comparison, floor = self.comparison, self.comparison.question.rules.min_displacement
        excess = take(self.lenses.models.excess, comparison.numbered(self.words))
        any_slope = next(iter(slopes.of.values()))  # its split is at least one that the limits allow
        for at, subject in enumerate(self.subjects):
            split, whole = int(any_slope.split[at]), subject.scope is Scope.CORPUS
            outcome = Outcome(subject=subject, contrast=None, split=split, units=int(slopes.clusters[at]))
            values = np.array([typical]) if whole else excess[self.members(at)]
            if not slopes.enough[at] or np.isnan(values).all():
                yield outcome
                continue
            meanings = self.meanings(at)
            shift = meaning_test(meanings, MEANING, comparison.design)
            effect, needed = float(np.nanmean(values)), floor if whole else floor + max(typical, 0.0)
            with_corpus = needed > effect >= floor and typical >= floor
            p = shift.p if effect >= needed or with_corpus else 1.0
            if comparison.question.trend and p < 1:
                split = self._split_along(meanings, shift.direction)
            power = ShiftPower(shift.null, shift.to_displacement, needed)
            outcome = replace(outcome, lens=LensName.CONTEXT, split=split, effect=effect, p_value=p)
            yield replace(outcome, with_corpus=with_corpus, power=power)

    def _split_along(self, meanings: ScoredUses, direction: np.ndarray) -> int:
        """Where the words' company, pooled, moved most clearly in one direction."""
        along = {MEANING: meanings.scores[MEANING] @ direction}
        pooled = replace(meanings, word=np.zeros(len(meanings), int), scores=along)
        return int(slope_test([pooled], self.comparison.design, self.comparison.limits, words=1).of[MEANING].split[0])

    @cached_property
    def _by_word(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self.uses.word, kind="stable")
        return order, np.searchsorted(self.uses.word[order], np.arange(len(self.words) + 1))
