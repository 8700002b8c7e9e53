"""Runs the tests of bias and of meaning on words, lists and the corpus as a whole."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from monitor.findings.comparison import ANY_WORD, Comparison
from monitor.findings.outcomes import Outcome, detectable_slope, fit_shift, follows_corpus
from monitor.measures.space import take
from monitor.stats.meaning import Company, Shift, meaning_test
from monitor.stats.slope import Layout, Slopes, Tally, slope_test
from monitor.text.uses import Uses

LENSES = ("direct", "thematic")
_REFERENCE_WORDS = 1000
_REFERENCE_USES = 200_000
_SHIFT_LEVEL = 0.05


@dataclass(frozen=True)
class Background:
    """How the corpus as a whole moved."""

    lines: list[tuple[float, float]]  # for each lens and contrast: the effect to expect from a word's rate
    typical_excess: float


class Examination:
    """The uses of some words, scored through both lenses. Scores run: direct, thematic, then rates."""

    def __init__(
        self, comparison: Comparison, words: Sequence[str], lists: Mapping[str, Sequence[str]] | None = None
    ) -> None:
        self.comparison, self.words = comparison, list(words)
        position = {word: number for number, word in enumerate(words)}
        self.lists = {name: np.array([position[word] for word in members]) for name, members in (lists or {}).items()}
        self.subjects = [("corpus" if word == ANY_WORD else "word", word) for word in words]
        self.subjects += [("group", name) for name in self.lists]
        self.uses = comparison.find(self.words)

    def score(self, uses: Uses) -> Tally:
        weightings = [contrast.weights for contrast in self.comparison.question.contrasts]
        counted = self.comparison.direct_lens(weightings + [dict.fromkeys(each, 1.0) for each in weightings])
        direct, rates = np.hsplit(counted.scores(uses), 2)
        return uses.tally(np.hstack([direct, self.comparison.thematic_lens(weightings).scores(uses), rates]))

    @cached_property
    def tally(self) -> Tally:
        return self.score(self.uses)

    def slopes(self, layout: Layout | None = None, tally: Tally | None = None) -> Slopes:
        parts, lists = [tally or self.tally], list(self.lists.values())
        layout = layout or self.comparison.layout
        return slope_test(lambda: parts, len(self.words), layout, self.comparison.question.rules, lists)

    def members(self, subject: int) -> np.ndarray:
        scope, name = self.subjects[subject]
        return self.lists[name] if scope == "group" else np.array([subject])

    def uses_of(self, subject: int) -> Uses:
        order, bounds = self._by_word
        return self.uses[np.concatenate([order[bounds[word] : bounds[word + 1]] for word in self.members(subject)])]

    def companies(self, subject: int) -> list[Company]:
        by_word = (self.uses_of(word) for word in self.members(subject))
        return [self.comparison.meaning_lens.company(uses) for uses in by_word if len(uses)]

    def bias_outcomes(self, slopes: Slopes, background: Background) -> list[Outcome]:
        """A test for each subject and contrast: the stronger lens, with its p doubled."""
        contrasts = self.comparison.question.contrasts
        span = float(np.ptp(self.comparison.layout.times))
        shifted = np.zeros(len(contrasts), bool)
        if ANY_WORD in self.words:
            p = slopes.p[self.words.index(ANY_WORD), : 2 * len(contrasts)]
            shifted = p.reshape(2, -1).min(axis=0) < _SHIFT_LEVEL
        outcomes = []
        for number, contrast in enumerate(contrasts):
            present = all(has_concept(self.comparison, concept) for concept in contrast.weights)
            for subject, (scope, name) in enumerate(self.subjects):
                lens = int(slopes.p[subject, len(contrasts) + number] < slopes.p[subject, number])
                at = (subject, lens * len(contrasts) + number)
                outcome = Outcome("bias", scope, name, number, int(slopes.split[at]), int(slopes.units[subject]))
                outcomes.append(outcome)
                if not (present and slopes.enough[subject]):
                    continue
                outcome.lens, outcome.effect = LENSES[lens], float(slopes.effect[at])
                outcome.lenses_tried = len(LENSES)
                outcome.p_value = min(1.0, len(LENSES) * float(slopes.p[at]))
                one_use = 0.0 if lens else span / 2 / float(slopes.leverage[subject])
                outcome.detectable_at = partial(_detectable_bias, float(slopes.error[at]), one_use)
                if shifted[number] and scope != "corpus":
                    rate = slopes.mean[subject, 2 * len(contrasts) + number]
                    line = background.lines[at[1]]
                    outcome.with_corpus = bool(follows_corpus(slopes.effect[at], slopes.error[at], rate, line))
        return outcomes

    def drift_outcomes(self, slopes: Slopes, typical: float) -> list[Outcome]:
        """A change in meaning must be both large, by the half-models, and sure, by the test on units."""
        floor = self.comparison.question.rules.min_displacement
        excess = take(self.comparison.excess, self.comparison.numbered(self.words))
        outcomes = []
        for subject, (scope, name) in enumerate(self.subjects):
            outcome = Outcome("drift", scope, name, None, int(slopes.split[subject, 0]), int(slopes.units[subject]))
            outcomes.append(outcome)
            values = np.array([typical]) if scope == "corpus" else excess[self.members(subject)]
            if not slopes.enough[subject] or np.isnan(values).all():
                continue
            companies = self.companies(subject)
            shift = meaning_test(companies, self.comparison.layout)
            needed = floor if scope == "corpus" else floor + max(typical, 0.0)
            outcome.lens, outcome.effect = "context", float(np.nanmean(values))
            outcome.with_corpus = needed > outcome.effect >= floor and typical >= floor
            outcome.p_value = shift.p if outcome.effect >= needed or outcome.with_corpus else 1.0
            outcome.detectable_at = partial(_detectable_drift, shift, needed)
            if self.comparison.question.trend and outcome.p_value < 1:
                projected = self._along(companies, shift.direction)
                outcome.split = int(projected.split[0, 0])
        return outcomes

    def _along(self, companies: list[Company], direction: np.ndarray) -> Slopes:
        """The test of `slope` on the company's position along one direction, pooled over the words."""
        tallies = [
            Tally(
                company.unit,
                np.zeros(len(company.unit), int),
                company.uses,
                company.sums @ direction[:, None],
            )
            for company in companies
        ]
        return slope_test(lambda: tallies, 1, self.comparison.layout, self.comparison.question.rules)

    @cached_property
    def _by_word(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self.uses.subject, kind="stable")
        return order, np.searchsorted(self.uses.subject[order], np.arange(len(self.words) + 1))


def has_concept(comparison: Comparison, concept: str) -> bool:
    return bool((comparison.numbered(comparison.question.concepts[concept]) > 0).any())


def testable_words(comparison: Comparison) -> np.ndarray:
    """The numbers of the words with uses enough for a test, rarest first."""
    enough = comparison.question.rules.min_occurrences
    last = comparison.counts(len(comparison.periods) - 1)
    sides = comparison.totals // 2 if comparison.question.trend else np.minimum(last, comparison.totals - last)
    numbers = np.flatnonzero(sides >= enough)
    return numbers[np.argsort(comparison.totals[numbers], kind="stable")]


def reference_words(comparison: Comparison) -> list[str]:
    """Up to a thousand words across the range of frequency, less the commonest, which cost the most."""
    concept_words = {word for words in comparison.question.concepts.values() for word in words}
    numbers = np.array([n for n in testable_words(comparison) if comparison.words[n] not in concept_words], int)
    numbers = numbers[:: max(1, round(len(numbers) / _REFERENCE_WORDS))]
    affordable = np.searchsorted(np.cumsum(comparison.totals[numbers]), _REFERENCE_USES)
    return [comparison.words[number] for number in numbers[: max(affordable, 20)]]


def background_of(comparison: Comparison, reference: Slopes | None) -> Background:
    contrasts = len(comparison.question.contrasts)
    lines = [(0.0, 0.0)] * 2 * contrasts
    if reference:
        effect, error, mean = (
            values[reference.enough] for values in (reference.effect, reference.error, reference.mean)
        )
        lines = [
            fit_shift(
                effect[:, score],
                error[:, score],
                mean[:, 2 * contrasts + score % contrasts],
                score >= contrasts,
            )
            for score in range(2 * contrasts)
        ]
    excess = comparison.excess[testable_words(comparison)] if comparison.measures_drift else np.zeros(0)
    return Background(lines, float(np.nanmedian(excess)) if np.isfinite(excess).any() else np.nan)


def _detectable_bias(error: float, one_use: float, level: float) -> float:
    return detectable_slope(error, one_use, level / len(LENSES))


def _detectable_drift(shift: Shift, needed: float, level: float) -> float:
    return max(needed, shift.detectable(level))
