"""Experiments with a known answer: dates shuffled, so nothing changed, then changes planted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from monitor.findings.comparison import ANY_WORD, Comparison, Question
from monitor.findings.examine import Examination, background_of
from monitor.findings.outcomes import Outcome, benjamini_hochberg, settle
from monitor.stats.bands import mean_rate
from monitor.stats.meaning import meaning_test
from monitor.stats.slope import Layout, Tally
from monitor.tasks.workspace import Members, Workspace

SWAPPED_SHARES = (0.25, 0.5, 1.0)
_PLANTED_SHARE = 0.1
_BIAS_SHUFFLES_PER_DRIFT = 4  # the test of meaning costs more


class Trials:
    """Reruns an examination's tests under other dates. The stored models keep supplying the leans."""

    def __init__(self, examination: Examination) -> None:
        self.examination = examination
        self._comparison = comparison = examination.comparison
        self._rate = comparison.question.rules.false_discovery_rate
        self._background = background_of(comparison, None)
        self._companies: dict[int, Any] = {}

    def shuffled(self, random: np.random.Generator) -> Layout:
        layout = self._comparison.layout
        return replace(layout, period_of_unit=random.permutation(layout.period_of_unit))

    def bias_family(self, layout: Layout, tally: Tally | None = None, family_size: int | None = None) -> list[Outcome]:
        outcomes = self.examination.bias_outcomes(self.examination.slopes(layout, tally), self._background)
        settle(outcomes, self._rate, family_size)
        return outcomes

    def drift_alarm(self, layout: Layout) -> bool:
        """By the test alone. The floor on displacement needs new models, and can only remove alarms."""
        p = []
        for subject in np.flatnonzero(self.examination.slopes(layout).enough).tolist():
            if subject not in self._companies:
                self._companies[subject] = self.examination.companies(subject)
            p.append(meaning_test(self._companies[subject], layout).p)
        return bool((benjamini_hochberg(np.array(p)) <= self._rate).any())

    def covered(self, layout: Layout) -> Iterator[bool]:
        """Whether each word's `cooccurrence` bands cover the difference between before and after."""
        tally, least = self.examination.tally, self._comparison.question.rules.min_occurrences
        after = layout.period_of_unit[tally.unit] == len(layout.times) - 1
        bounds = np.searchsorted(tally.subject, np.arange(len(self.examination.words) + 1))
        for first, end in zip(bounds[:-1], bounds[1:], strict=True):
            sides = [first + np.flatnonzero(after[first:end] == side) for side in (False, True)]
            if min(tally.uses[side].sum() for side in sides) >= least:
                (one, margin), (other, other_margin) = (
                    mean_rate([(tally.unit[side], tally.uses[side], tally.scores[side, 0])]) for side in sides
                )
                yield bool(abs(one - other) <= np.hypot(margin, other_margin))

    def planted(
        self,
        layout: Layout,
        subjects: Sequence[int],
        share: float,
        random: np.random.Generator,
        family_size: int | None = None,
    ) -> Iterator[dict[str, Any]]:
        """Turn the other concepts' words into the first concept's, around `share` of these words' later uses."""
        examination, question = self.examination, self._comparison.question
        uses = examination.uses[np.isin(examination.uses.subject, subjects)]
        swapped = (layout.period_of_unit[uses.unit] == len(layout.times) - 1) & (random.random(len(uses)) < share)
        uses.context[swapped] = self._swaps()[uses.context[swapped]]
        old, new = examination.tally, examination.score(uses)
        scores = old.scores.copy()
        scores[np.isin(old.subject, subjects)] = new.scores
        tally = replace(old, scores=scores)
        effects = [examination.slopes(layout, each).effect[:, 0] for each in (old, tally)]
        blind = old.scores.copy()
        blind[:, len(question.contrasts) : 2 * len(question.contrasts)] = 0  # leaves the direct lens the stronger
        before, after = (
            self.bias_family(layout, replace(old, scores=blind), family_size),
            self.bias_family(layout, tally, family_size),
        )
        for subject in subjects:
            yield {
                "share": share,
                "uses": int(old.uses[old.subject == subject].sum()),
                "effect": float(effects[1][subject] - effects[0][subject]),
                "detectable": before[subject].detectable,
                "found": after[subject].verdict == "changed" and (after[subject].effect or 0) > 0,
            }

    def _swaps(self) -> np.ndarray:
        comparison = self._comparison
        contrast, concepts = comparison.question.contrasts[0], comparison.question.concepts
        into = comparison.numbered(concepts[contrast.toward])
        others = comparison.numbered([word for name in contrast.others for word in concepts[name]])
        swaps = np.arange(len(comparison.words), dtype=np.int32)
        swaps[others[others > 0]] = max(into[into > 0], key=comparison.totals.__getitem__, default=0)
        return swaps


def trial(
    workspace: Workspace,
    question: Question,
    words: list[str],
    lists: dict[str, list[str]],
    shuffles: int,
    seed: int,
) -> Members:
    comparison = Comparison(workspace, question)
    trials, random = Trials(Examination(comparison, [*words, ANY_WORD], lists)), np.random.default_rng(seed)
    found: dict[str, list[Any]] = {"bias": [], "drift": [], "covered": [], "planted": []}
    for number in range(shuffles):
        layout = trials.shuffled(random)
        family = trials.bias_family(layout)
        found["bias"].append(any(outcome.verdict == "changed" for outcome in family))
        if comparison.measures_drift and number % _BIAS_SHUFFLES_PER_DRIFT == 0:
            found["drift"].append(trials.drift_alarm(layout))
        if not question.trend:
            found["covered"] += trials.covered(layout)
            subjects = random.choice(len(words), max(1, round(_PLANTED_SHARE * len(words))), replace=False)
            size = sum(outcome.p_value is not None for outcome in family)
            size += comparison.measures_drift * size // len(question.contrasts)
            share = SWAPPED_SHARES[number % len(SWAPPED_SHARES)]
            found["planted"] += trials.planted(layout, subjects.tolist(), share, random, size)
    yield from found.items()
