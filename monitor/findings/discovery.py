"""Scans the whole vocabulary for change, as one family of tests."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import ndtri

from monitor.findings.comparison import Comparison
from monitor.findings.examine import Background, Examination, has_concept, testable_words
from monitor.findings.outcomes import Outcome, detectable_slope, follows_corpus, settle
from monitor.stats.slope import Layout, Slopes, Tally, slope_test
from monitor.text.counts import read_tallies

_DRIFT_CANDIDATES = 300
_CELLS_AT_ONCE = 2_000_000  # words x periods


def discover(comparison: Comparison, background: Background) -> tuple[list[Outcome], float]:
    """The words that changed most, strongest first within each kind, and the p-value they had to reach."""
    rules, numbers = comparison.question.rules, testable_words(comparison)
    outcomes: list[Outcome] = []
    tests = 0
    for shard in np.array_split(numbers, 1 + len(numbers) * len(comparison.periods) // _CELLS_AT_ONCE):
        if len(shard):
            found, count = _bias_candidates(comparison, shard, background)
            outcomes += found
            tests += count
    if comparison.measures_drift:
        found, count = _drift_candidates(comparison, numbers, background.typical_excess)
        outcomes += found
        tests += count
    threshold = settle(outcomes, rules.false_discovery_rate, tests)
    changed = [outcome for outcome in outcomes if outcome.verdict == "changed"]
    kept, seen = [], Counter[int | None]()
    for outcome in sorted(changed, key=partial(_sure_effect, threshold), reverse=True):
        seen[outcome.contrast] += 1
        if seen[outcome.contrast] <= rules.discoveries:
            kept.append(outcome)
    return kept, threshold


def direct_slopes(comparison: Comparison, numbers: np.ndarray, layout: Layout) -> Slopes:
    """The direct lens on many words at once, from stored counts. Scores run: direct, then rates."""
    subject_of = np.full(len(comparison.words), -1)
    subject_of[numbers] = np.arange(len(numbers))
    weightings = [contrast.weights for contrast in comparison.question.contrasts]
    weightings += [dict.fromkeys(each, 1.0) for each in weightings]

    def parts() -> Iterator[Tally]:
        for number, period in enumerate(comparison.periods):
            local = subject_of[comparison.renumbering[number]]
            for tally in read_tallies(comparison.workspace, period.tally, local, weightings):
                yield replace(tally, unit=tally.unit + comparison.first_unit[number])

    return slope_test(parts, len(numbers), layout, comparison.question.rules)


def _bias_candidates(comparison: Comparison, numbers: np.ndarray, background: Background) -> tuple[list[Outcome], int]:
    question = comparison.question
    slopes = direct_slopes(comparison, numbers, comparison.layout)
    outcomes, tests = [], 0
    for column, contrast in enumerate(question.contrasts):
        if not all(has_concept(comparison, concept) for concept in contrast.weights):
            continue
        own_words = [word for concept in contrast.weights for word in question.concepts[concept]]
        tested = slopes.enough & ~np.isin(numbers, comparison.numbered(own_words))
        tests += int(tested.sum())
        effect, error, p = (values[:, column] for values in (slopes.effect, slopes.error, slopes.p))
        rate = slopes.mean[:, len(question.contrasts) + column]
        with_corpus = follows_corpus(effect, error, rate, background.lines[column])
        for word in np.flatnonzero(tested & ~with_corpus & (p <= question.rules.false_discovery_rate)):
            name, split = comparison.words[numbers[word]], int(slopes.split[word, column])
            outcome = Outcome("bias", "word", name, column, split, int(slopes.units[word]), "direct")
            outcome.effect, outcome.p_value = float(effect[word]), float(p[word])
            outcome.detectable_at = partial(detectable_slope, float(error[word]), 0.0)
            outcomes.append(outcome)
    return outcomes, tests


def _drift_candidates(comparison: Comparison, numbers: np.ndarray, typical: float) -> tuple[list[Outcome], int]:
    """Only the words that moved furthest are tested. The others stay in the family, with p = 1."""
    numbers = numbers[np.isfinite(comparison.excess[numbers])]
    furthest = numbers[np.argsort(-comparison.excess[numbers], kind="stable")[:_DRIFT_CANDIDATES]]
    furthest = furthest[comparison.excess[furthest] >= comparison.question.rules.min_displacement + max(typical, 0)]
    if not len(furthest):
        return [], len(numbers)
    examination = Examination(comparison, [comparison.words[number] for number in furthest])
    unscored = examination.uses.tally(np.zeros(len(examination.uses)))  # only to see which words have data enough
    return examination.drift_outcomes(examination.slopes(tally=unscored), typical), len(numbers)


def _sure_effect(threshold: float, outcome: Outcome) -> float:
    """The effect, less the share of it that luck at the threshold could supply. Rare words sink."""
    assert outcome.effect is not None and outcome.p_value is not None
    return abs(outcome.effect) * (1 - ndtri(threshold / 2) / ndtri(max(outcome.p_value, 1e-300) / 2))
