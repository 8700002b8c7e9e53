"""Experiments with a known answer: dates shuffled, so nothing changed, then changes planted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from monitor.enums import LensName
from monitor.findings.comparison import ANY_WORD, Comparison, Question
from monitor.findings.discounting import settle_tracked
from monitor.findings.examine import Background, Examination
from monitor.findings.lenses import MEANING, Lenses
from monitor.findings.outcomes import Outcome, settle
from monitor.stats.bands import mean_rate
from monitor.stats.design import Design
from monitor.stats.false_discoveries import benjamini_hochberg
from monitor.stats.meaning import meaning_test
from monitor.stats.scored import Score, ScoredUses
from monitor.tasks.workspace import Members, Workspace

SWAPPED_SHARES = (0.25, 0.5, 1.0)
_PLANTED_SHARE = 0.1
_BIAS_SHUFFLES_PER_DRIFT = 4  # the test of meaning costs more


@dataclass(frozen=True)
class Plant:
    share: float
    uses: int
    effect: float
    detectable: float | None
    found: bool


@dataclass(frozen=True)
class Tried:
    bias_alarms: list[bool] = field(default_factory=list)
    drift_alarms: list[bool] = field(default_factory=list)
    covered: list[bool] = field(default_factory=list)
    plants: list[Plant] = field(default_factory=list)


class Trials:
    """Reruns an examination's tests under other dates. The stored models keep supplying the leans."""

    def __init__(self, examination: Examination) -> None:
        self.examination = examination
        self._comparison = comparison = examination.comparison
        self._rate = comparison.question.rules.false_discovery_rate
        self._direct = Score(LensName.DIRECT, comparison.question.contrasts[0])
        self._meanings: dict[int, ScoredUses] = {}

    def shuffled(self, random: np.random.Generator) -> Design:
        design = self._comparison.design
        return replace(design, level_of_unit=random.permutation(design.level_of_unit))

    def bias_family(self, design: Design, uses: ScoredUses | None = None, size: int | None = None) -> list[Outcome]:
        outcomes = self.examination.bias_outcomes(Background(), design, uses)
        return settle(outcomes, self._rate, size).outcomes

    def drift_alarm(self, design: Design) -> bool:
        """By the test alone. The floor on its size can only remove alarms."""
        p = []
        for subject in np.flatnonzero(self.examination.slopes(design).enough).tolist():
            if not (self.examination.is_encoded(subject) or self.examination.lenses.models.measures_drift):
                continue
            if subject not in self._meanings:
                self._meanings[subject] = self.examination.meanings(subject)
            p.append(meaning_test(self._meanings[subject], MEANING, design).p)
        return bool((benjamini_hochberg(np.array(p)) <= self._rate).any())

    def covered(self, design: Design) -> Iterator[bool]:
        """Whether each word's `cooccurrence` bands cover the difference between before and after."""
        table = self.examination.by_unit
        after = design.level_of(table.document) == design.levels - 1
        order = np.argsort(table.word, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(table.word[order])) + 1):
            sides = table[rows[~after[rows]]], table[rows[after[rows]]]
            if min(side.count.sum() for side in sides) >= self._comparison.limits.uses:
                rates = (mean_rate([(side.document, side.count, side.scores[self._direct])]) for side in sides)
                (one, margin), (other, other_margin) = rates
                yield bool(abs(one - other) <= np.hypot(margin, other_margin))

    def planted(
        self,
        design: Design,
        subjects: Sequence[int],
        share: float,
        random: np.random.Generator,
        family_size: int | None = None,
    ) -> Iterator[Plant]:
        """Turn the other concepts' words into the first concept's, around `share` of these words' later uses."""
        examination, old = self.examination, self.examination.by_unit
        uses = examination.uses[np.isin(examination.uses.word, subjects)]
        swapped = (design.level_of(uses.document) == design.levels - 1) & (random.random(len(uses)) < share)
        uses.context[swapped] = self._swaps()[uses.context[swapped]]
        scores = {name: values.copy() for name, values in old.scores.items()}
        for name, values in examination.scored(uses).by_unit(design).scores.items():
            scores[name][np.isin(old.word, subjects)] = values
        new = old.with_scores(scores)
        effect_before, effect_after = (examination.slopes(design, each).of[self._direct].effect for each in (old, new))
        # `detectable` is in the unit of the stronger lens, and the planted effect in that of the direct one.
        direct_only = {name: values * (name.lens != LensName.THEMATIC) for name, values in old.scores.items()}
        before = self.bias_family(design, old.with_scores(direct_only), family_size)
        after = self.bias_family(design, new, family_size)
        for subject in subjects:
            yield Plant(
                share=share,
                uses=int(old.count[old.word == subject].sum()),
                effect=float(effect_after[subject] - effect_before[subject]),
                detectable=before[subject].detectable,
                found=after[subject].changed and (after[subject].effect or 0) > 0,
            )

    def _swaps(self) -> np.ndarray:
        comparison = self._comparison
        contrast, concepts = comparison.question.contrasts[0], comparison.question.concepts
        into = comparison.numbered(concepts[contrast.toward])
        others = comparison.numbered([word for name in contrast.others for word in concepts[name]])
        swaps = np.arange(len(comparison.words), dtype=np.int32)
        swaps[others[others > 0]] = max(into[into > 0], key=comparison.totals.__getitem__, default=0)
        return swaps


def trial(
    workspace: Workspace, question: Question, words: list[str], lists: dict[str, list[str]], shuffles: int, seed: int
) -> Members:
    lenses = Lenses(Comparison(workspace, question))
    trials, random = Trials(Examination(lenses, [*words, ANY_WORD], lists)), np.random.default_rng(seed)
    tried, measures_drift = Tried(), lenses.models.measures_drift or bool(question.readings)
    for number in range(shuffles):
        design = trials.shuffled(random)
        family = trials.bias_family(design)
        tried.bias_alarms.append(any(outcome.changed for outcome in family))
        if measures_drift and number % _BIAS_SHUFFLES_PER_DRIFT == 0:
            tried.drift_alarms.append(trials.drift_alarm(design))
        if not question.trend:
            tried.covered.extend(trials.covered(design))
            subjects = random.choice(len(words), max(1, round(_PLANTED_SHARE * len(words))), replace=False)
            size = sum(outcome.p_value is not None for outcome in family)
            size += measures_drift * size // len(question.contrasts)
            share = SWAPPED_SHARES[number % len(SWAPPED_SHARES)]
            tried.plants.extend(trials.planted(design, subjects.tolist(), share, random, size))
    yield "tried", tried


def bias_verdicts(workspace: Workspace, question: Question, words: list[str], lists: dict[str, list[str]]) -> Members:
    """Without evidence, and without setting aside what follows the corpus. It needs no models."""
    examination = Examination(Lenses(Comparison(workspace, question)), words, lists)
    yield "outcomes", settle_tracked(examination, examination.bias_outcomes(Background())).outcomes
