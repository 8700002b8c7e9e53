"""Runs the tests of bias on words, lists and the corpus as a whole."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from monitor.embedding.reading import reading_of
from monitor.enums import LensName, Scope, Shortage
from monitor.findings.comparison import ANY_WORD, Comparison
from monitor.findings.echoes import Echoes
from monitor.findings.lenses import MEANING, Lenses, mentions
from monitor.findings.outcomes import Lack, Outcome, Subject
from monitor.stats.corpus_shift import CorpusShift
from monitor.stats.design import Design
from monitor.stats.levels import cells_of, linked
from monitor.stats.power import SlopePower
from monitor.stats.scored import Score, ScoredUses
from monitor.stats.slope import Slopes, slope_test
from monitor.text.lexicon import Contrast
from monitor.text.uses import Uses, scored

_SHIFT_LEVEL = 0.05
_DISAGREES = 0.05
_DECISIVE = 1e-5
_NO_LEVERAGE = 1e-6


@dataclass(frozen=True)
class Background:
    """How the corpus as a whole moved."""

    shifts: list[tuple[LensName, Contrast, CorpusShift]] = field(default_factory=list)
    typical_excess: float = np.nan
    typical_capped_excess: float = np.nan

    def accounts_for(self, slopes: Slopes, lens: LensName, contrast: Contrast) -> np.ndarray:
        """For each subject, whether it only went along with the corpus."""
        shifts = {(each, of): shift for each, of, shift in self.shifts}
        slope, rate = slopes.of[Score(lens, contrast)], slopes.of[mentions(lens, contrast)].mean
        return shifts.get((lens, contrast), CorpusShift()).accounts_for(slope.effect, slope.error, rate)


@dataclass(frozen=True)
class _Tested:
    table: ScoredUses
    design: Design
    slopes: Slopes


def stronger_lens(p: Mapping[LensName, float]) -> LensName:
    """The direct lens is the easier to check by reading, so it speaks whenever it is sure."""
    return min(p, key=lambda lens: max(p[lens], _DECISIVE))


def lenses_disagree(slopes: Slopes, contrast: Contrast, subject: int) -> bool:
    """Whether the concepts' own words went against their related words, as when "war" gives way to "conflicts"."""
    direct, thematic = (slopes.of[Score(lens, contrast)] for lens in (LensName.DIRECT, LensName.THEMATIC))
    undone = -direct.effect[subject] * np.sign(thematic.effect[subject])
    return bool(direct.p[subject] < _DISAGREES and undone > abs(thematic.effect[subject]) / 2)


def power_of(slopes: Slopes, score: Score, subject: int, design: Design) -> SlopePower:
    one_use = np.ptp(design.positions) / 2 / max(slopes.leverage[subject], 1e-9)
    return SlopePower(float(slopes.of[score].error[subject]), float(one_use))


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
        self.is_over_time = True
        self.known_echoes: dict[tuple[Subject, bool], Echoes] = {}  # by subject, and whether they are of a sample

    @classmethod
    def of_one(cls, lenses: Lenses, subject: Subject, words: list[str]) -> "Examination":
        """Of a word, or of a list with these words."""
        return cls(lenses, words, {subject.name: words} if subject.scope is Scope.GROUP else None)

    def under(self, design: Design) -> "Examination":
        """The same uses, for evidence of a contrast other than time."""
        other = copy(self)
        other.comparison = copy(self.comparison)
        other.comparison.design, other.is_over_time, other.known_echoes = design, False, {}
        return other

    def scored(self, uses: Uses) -> Uses:
        return scored(uses, self.lenses.of_bias)

    @cached_property
    def by_unit(self) -> ScoredUses:
        return self.scored(self.uses).by_unit(self.comparison.design)

    def slopes(self, design: Design | None = None, uses: ScoredUses | None = None) -> Slopes:
        """By default, of the lenses of bias over the comparison's periods."""
        design = design or self.comparison.design
        table = self._table(design) if uses is None else uses
        return slope_test([table], design, self.comparison.limits, len(self.words), list(self.lists.values()))

    def _table(self, design: Design) -> ScoredUses:
        same_units = design.unit_of_document is self.comparison.design.unit_of_document
        return self.by_unit if same_units else self.scored(self.uses)

    def members(self, subject: int) -> np.ndarray:
        found = self.subjects[subject]
        return self.lists[found.name] if found.scope is Scope.GROUP else np.array([subject])

    def uses_of(self, subject: int) -> Uses:
        order, bounds = self._by_word
        return self.uses[np.concatenate([order[bounds[word] : bounds[word + 1]] for word in self.members(subject)])]

    def rows_of(self, uses: Uses) -> np.ndarray:
        """The places in `self.uses` of some uses of one word."""
        order, bounds = self._by_word
        rows = order[bounds[uses.word[0]] : bounds[uses.word[0] + 1]] if len(uses) else order[:0]
        return rows[
            np.searchsorted(_keys(self.uses.document[rows], self.uses.offset[rows]), _keys(uses.document, uses.offset))
        ]

    def is_encoded(self, subject: int) -> bool:
        return bool(self.comparison.question.readings) and self.subjects[subject].scope is Scope.WORD

    def encoded(self, word: int) -> Uses:
        """The sample of its uses that the encoder read, with their vectors as the score of meaning."""
        comparison, uses = self.comparison, self.uses_of(word)
        keys, rows, vectors = _keys(uses.document, uses.offset), [np.zeros(0, int)], []
        for period, first in zip(comparison.periods, comparison.first_document, strict=False):
            if read := reading_of(comparison.workspace, comparison.question.readings[period.label], self.words[word]):
                sampled = _keys(read.document + first, read.offset)
                _, row, kept = np.intersect1d(keys, sampled, assume_unique=True, return_indices=True)
                rows.append(row)
                vectors.append(read.vectors[kept])
        return uses[np.concatenate(rows)].with_scores({MEANING: np.vstack(vectors or [np.zeros((0, 1))])})

    def meanings(self, subject: int) -> ScoredUses:
        uses = self.encoded(subject) if self.is_encoded(subject) else self.uses_of(subject)
        return self.lenses.meanings(uses, self.comparison.design)

    def bias_outcomes(
        self, background: Background, design: Design | None = None, uses: ScoredUses | None = None
    ) -> list[Outcome]:
        design = design or self.comparison.design
        table = self._table(design) if uses is None else uses
        tested = _Tested(table, design, self.slopes(design, table))
        contrasts = self.comparison.question.contrasts
        return [outcome for contrast in contrasts for outcome in self._bias_outcomes(contrast, tested, background)]

    def _bias_outcomes(self, contrast: Contrast, tested: _Tested, background: Background) -> Iterator[Outcome]:
        """A test for each subject: the stronger lens, with its p doubled if there are two."""
        slopes, lenses = tested.slopes, self.comparison.question.lenses(contrast)
        with_corpus = {lens: self._follows_corpus(background, slopes, lens, contrast) for lens in lenses}
        corpus = [self.words.index(ANY_WORD)] if ANY_WORD in self.words else []
        corpus_shifted = any((slopes.of[Score(lens, contrast)].p[corpus] < _SHIFT_LEVEL).any() for lens in lenses)
        absent = next((concept for concept in contrast.weights if not self.comparison.has_concept(concept)), "")
        for at, subject in enumerate(self.subjects):
            p = {lens: self._p(at, Score(lens, contrast), tested) for lens in lenses}
            if LensName.THEMATIC in p and lenses_disagree(slopes, contrast, at):
                p[LensName.THEMATIC] = 1.0
            lens = stronger_lens(p)
            slope = slopes.of[Score(lens, contrast)]
            split, units = int(slope.split[at]), int(slopes.clusters[at])
            outcome = Outcome(subject=subject, contrast=contrast, split=split, units=units)
            if absent or not slopes.enough[at] or slopes.leverage[at] < _NO_LEVERAGE:
                lack = (
                    Lack(Shortage.CONCEPT_MISSING, concept=absent) if absent else self.lack(slopes, at, tested.design)
                )
                yield replace(outcome, lack=lack)
                continue
            yield replace(
                outcome,
                lens=lens,
                effect=float(slope.effect[at]),
                lenses_tried=len(lenses),
                p_value=min(1.0, len(lenses) * p[lens]),
                power=power_of(slopes, Score(lens, contrast), at, tested.design),
                with_corpus=bool(corpus_shifted and subject.scope is not Scope.CORPUS and with_corpus[lens][at]),
            )

    def lack(self, slopes: Slopes, subject: int, design: Design) -> Lack:
        """For a trend, at its most even split."""
        running = np.cumsum(slopes.level_uses[subject])
        smaller_side = np.minimum(running, running[-1] - running)[:-1]
        split = int(np.argmax(smaller_side)) if design.trend else int(np.argmax(design.positions)) - 1
        few_uses = smaller_side[split] < self.comparison.limits.uses
        shortage = Shortage.TOO_FEW_USES if few_uses else Shortage.TOO_FEW_UNITS
        shortage = Shortage.NOTHING_IN_COMMON if slopes.enough[subject] else shortage
        return Lack(shortage, int(running[split]), int(running[-1] - running[split]))

    def _follows_corpus(self, background: Background, slopes: Slopes, lens: LensName, contrast: Contrast) -> np.ndarray:
        """A word that holds most of the corpus's shift does not follow it, but is its cause."""
        follows = background.accounts_for(slopes, lens, contrast)
        if not follows.any():
            return follows
        counts = np.array([self.comparison.counts(period) for period in range(len(self.comparison.periods))])
        sizes = counts[:, 1:].sum(axis=1)
        rates = counts @ self.lenses.counting(lens, contrast, contrast.weights).values / sizes
        whole = np.polyfit(self.comparison.design.positions, rates, 1, w=np.sqrt(sizes))[0] * sizes.sum()
        own = slopes.of[Score(lens, contrast)].effect * slopes.level_uses.sum(axis=1)
        is_word = np.arange(len(own)) < len(self.words)
        return follows & ~(is_word & (own * np.sign(whole) > abs(whole) / 2))

    def _p(self, subject: int, score: Score, tested: _Tested) -> float:
        """A list must change without its strongest word too, and a trend must show across its split."""
        slopes, slope, members = tested.slopes, tested.slopes.of[score], self.members(subject)
        p, sign = float(slope.p[subject]), np.sign(slope.effect[subject])
        if p > self.comparison.question.rules.false_discovery_rate:
            return p
        if tested.design.trend:
            baseline = self.comparison.question.rules.baseline_periods
            own = tested.table[np.isin(tested.table.word, members)]
            cells = cells_of(
                replace(own, word=np.searchsorted(np.sort(members), own.word)), score, tested.design, len(members)
            )
            drawn = np.nan_to_num(linked(*cells, baseline))
            uses = slopes.level_uses[subject]
            residuals = uses * (drawn - np.average(drawn, weights=uses))
            if sign * residuals[slope.split[subject] :].sum() <= 0:
                return 1.0
        if self.subjects[subject].scope is not Scope.GROUP:
            return p
        rest = np.delete(members, np.argmax(sign * slope.effect[members] * slopes.leverage[members]))
        table = tested.table.with_scores({score: tested.table.scores[score]})[np.isin(tested.table.word, rest)]
        without = slope_test([table], tested.design, self.comparison.limits, len(self.words), [rest])
        holds = without.enough[-1] and sign * without.of[score].effect[-1] > 0
        return max(p, float(without.of[score].p[-1])) if holds else 1.0

    @cached_property
    def _by_word(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self.uses.word, kind="stable")
        return order, np.searchsorted(self.uses.word[order], np.arange(len(self.words) + 1))


def _keys(document: np.ndarray, offset: np.ndarray) -> np.ndarray:
    return document.astype(np.int64) << 32 | offset
