"""Scans the whole vocabulary for change, as one family of tests."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from scipy.special import ndtri

from monitor.enums import LensName, Scope
from monitor.findings.comparison import Comparison
from monitor.findings.discounting import is_a_discovery
from monitor.findings.drifting import Drifting
from monitor.findings.evidence import with_evidence
from monitor.findings.examine import Background, Examination, power_of
from monitor.findings.lenses import Lenses, concept_weights
from monitor.findings.names import rests_on_a_name
from monitor.findings.outcomes import Outcome, Settled, Subject, settle
from monitor.stats.scored import Score, ScoredUses
from monitor.stats.slope import slope_test
from monitor.text.counts import counted_uses
from monitor.text.lexicon import Contrast

_FEWEST_CANDIDATES, _DRIFT_CANDIDATES = 20, 300  # and between those, one word in twenty
_SPARE = 3  # times as many are looked into as are kept, since some rest on echoes
_CELLS_AT_ONCE = 2_000_000  # words x periods x strata


@dataclass(frozen=True)
class _Candidates:
    """The outcomes that might become findings, of so many tests."""

    outcomes: list[Outcome] = field(default_factory=list)
    tests: int = 0


@dataclass(frozen=True)
class _StoredCounts:
    """The scored uses of many words at once, read a part at a time, as often as a test needs."""

    comparison: Comparison
    numbers: np.ndarray

    def __iter__(self) -> Iterator[ScoredUses]:
        comparison, scores = self.comparison, concept_weights(self.comparison.question.contrasts)
        number_of = np.full(len(comparison.words), -1)
        number_of[self.numbers] = np.arange(len(self.numbers))
        for at, period in enumerate(comparison.periods):
            for part in counted_uses(comparison.workspace, period, number_of[comparison.renumbering[at]], scores):
                yield replace(part, document=part.document + comparison.first_document[at])


def discover(lenses: Lenses, background: Background) -> list[Outcome]:
    """The words that changed most, strongest first within each kind, with their evidence."""
    comparison = lenses.comparison
    if not comparison.question.rules.discoveries:
        return []
    rules, numbers = comparison.question.rules, comparison.testable_words()
    concept_words = comparison.numbered([word for words in comparison.question.concepts.values() for word in words])
    numbers = numbers[~comparison.says_nothing[numbers] & ~np.isin(numbers, concept_words)]
    cells = len(comparison.periods) * comparison.design.strata
    shards = np.array_split(numbers, 1 + len(numbers) * cells // _CELLS_AT_ONCE)
    found = [each for shard in shards if len(shard) for each in _bias_candidates(comparison, shard, background)]
    if lenses.models.measures_drift:
        found.append(_drift_candidates(lenses, numbers, background.typical_excess))
    outcomes = [outcome for each in found for outcome in each.outcomes]
    settled = settle(outcomes, rules.false_discovery_rate, sum(each.tests for each in found))
    changed = [outcome for outcome in settled.outcomes if outcome.changed]
    changed.sort(key=partial(_sure_effect, settled.threshold), reverse=True)
    looked_at = _first_of_each_kind(changed, _SPARE * rules.discoveries)
    if not looked_at:
        return []
    examination = Examination(lenses, sorted({outcome.subject.name for outcome in looked_at}))
    is_sound = partial(is_a_discovery, examination, threshold=settled.threshold)
    kept = _first_of_each_kind(looked_at, rules.discoveries, is_sound)
    shown = with_evidence(examination, Settled(kept, settled.threshold))
    return [each for each in shown if each.evidence and not rests_on_a_name(each.evidence)]


def _first_of_each_kind(
    outcomes: Iterable[Outcome], count: int, passes: Callable[[Outcome], bool] = lambda _: True
) -> list[Outcome]:
    kept, taken = [], Counter[Contrast | None]()
    for outcome in outcomes:
        if taken[outcome.contrast] < count and passes(outcome):
            taken[outcome.contrast] += 1
            kept.append(outcome)
    return kept


def _bias_candidates(comparison: Comparison, numbers: np.ndarray, background: Background) -> Iterator[_Candidates]:
    question = comparison.question
    slopes = slope_test(_StoredCounts(comparison, numbers), comparison.design, comparison.limits, len(numbers))
    for contrast in question.contrasts:
        if not all(map(comparison.has_concept, contrast.weights)):
            continue
        tested = slopes.enough
        slope = slopes.of[Score(LensName.DIRECT, contrast)]
        with_corpus = background.accounts_for(slopes, LensName.DIRECT, contrast)
        outcomes = [
            Outcome(
                subject=Subject(Scope.WORD, comparison.words[numbers[at]]),
                contrast=contrast,
                split=int(slope.split[at]),
                units=int(slopes.clusters[at]),
                lens=LensName.DIRECT,
                effect=float(slope.effect[at]),
                p_value=float(slope.p[at]),
                power=power_of(slopes, Score(LensName.DIRECT, contrast), at, comparison.design),
            )
            for at in np.flatnonzero(tested & ~with_corpus & (slope.p <= question.rules.false_discovery_rate)).tolist()
        ]
        yield _Candidates(outcomes, int(tested.sum()))


def _drift_candidates(lenses: Lenses, numbers: np.ndarray, typical: float) -> _Candidates:
    """Only the words that moved furthest are tested. The others stay in the family, with p = 1."""
    furthest = lenses.models.moved_furthest(numbers, min(_DRIFT_CANDIDATES, _FEWEST_CANDIDATES + len(numbers) // 20))
    if not len(furthest):
        return _Candidates(tests=len(numbers))
    examination = Examination(lenses, [lenses.comparison.words[number] for number in furthest])
    return _Candidates(list(Drifting(examination).outcomes(typical)), len(numbers))


def _sure_effect(threshold: float, outcome: Outcome) -> float:
    """The effect, less the share of it that luck at the threshold could supply. Rare words sink."""
    assert outcome.effect is not None and outcome.p_value is not None
    return abs(outcome.effect) * (1 - ndtri(threshold / 2) / ndtri(max(outcome.p_value, 1e-300) / 2))
