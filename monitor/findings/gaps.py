"""The task that sets each segment against the others, as one family of tests."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from monitor.enums import GapTest, Scope
from monitor.findings.comparison import ANY_WORD, Comparison, Question
from monitor.findings.evidence import with_evidence
from monitor.findings.examine import Examination, stronger_lens
from monitor.findings.lenses import Lenses
from monitor.findings.outcomes import Outcome, Settled, settle
from monitor.stats.design import Design
from monitor.stats.gaps import Gaps, GapTests
from monitor.stats.power import SlopePower
from monitor.stats.scored import Score
from monitor.tasks.workspace import Members, Workspace

_MOST_WITH_EVIDENCE = 100


@dataclass(frozen=True)
class GapOutcome:
    segment: str
    test: GapTest
    outcome: Outcome


def find_gaps(
    workspace: Workspace, question: Question, words: list[str], lists: dict[str, list[str]], pair: list[str]
) -> Members:
    """The question's strata are the segments. Given a `pair`, only the second is tested, against the first."""
    examination = Examination(Lenses(Comparison(workspace, question)), [*words, ANY_WORD], lists)
    labels = examination.comparison.segments[str(question.rules.adjust_for)]
    if pair:
        in_pair = np.isin(labels.names, pair)[labels.of_document]
        examination.uses = examination.uses[in_pair[examination.uses.document]]
    family = GapFamily(examination)
    found = [each for name in pair[1:] or labels.names for each in family.outcomes(name, labels.names.index(name))]
    del family, examination.by_unit  # the evidence for a long list needs their memory
    settled = settle([each.outcome for each in found], question.rules.false_discovery_rate)
    found = [replace(each, outcome=outcome) for each, outcome in zip(found, settled.outcomes, strict=True)]

    differing = [at for at, each in enumerate(found) if each.outcome.changed and each.test is GapTest.GAP]
    by_segment = defaultdict(list)
    for at in sorted(differing, key=lambda at: found[at].outcome.p_value or 0)[:_MOST_WITH_EVIDENCE]:
        by_segment[found[at].segment].append(at)
    for name, places in by_segment.items():
        design = _against_the_rest(examination.comparison.design, labels.of_document == labels.names.index(name))
        findings = Settled([found[at].outcome for at in places], settled.threshold)
        for at, outcome in zip(places, with_evidence(examination.under(design), findings), strict=True):
            found[at] = replace(found[at], outcome=outcome)
    yield "gaps", found


def _against_the_rest(design: Design, inside: np.ndarray) -> Design:
    unit = design.unit_of_document
    return Design.of(inside.astype(int), clusters=design.cluster_of_unit[unit], strata=design.level_of_unit[unit])


class GapFamily:
    """The tests of every subject, for the segments that are the strata of the examination's design."""

    def __init__(self, examination: Examination) -> None:
        self._examination, self._comparison = examination, examination.comparison
        question, table = self._comparison.question, examination.by_unit
        self._scores = [Score(lens, contrast) for contrast in question.contrasts for lens in question.lenses(contrast)]
        self._table = table.with_scores({score: table.scores[score] for score in self._scores})
        self._tests = self._tests_of(np.arange(len(examination.words)), list(examination.lists.values()))

    def outcomes(self, name: str, segment: int) -> Iterator[GapOutcome]:
        question = self._comparison.question
        for test, gaps in zip(GapTest, self._tests.of(segment), strict=True):
            for contrast in question.contrasts:
                present, lenses = all(map(self._comparison.has_concept, contrast.weights)), question.lenses(contrast)
                columns = {lens: self._scores.index(Score(lens, contrast)) for lens in lenses}
                for at, subject in enumerate(self._examination.subjects):
                    outcome = Outcome(subject=subject, contrast=contrast, split=1, units=int(gaps.clusters[at]))
                    if present and gaps.enough[at]:
                        p = {lens: self._p(segment, test, gaps, at, column) for lens, column in columns.items()}
                        lens = stronger_lens(p)
                        outcome = replace(
                            outcome,
                            lens=lens,
                            effect=float(gaps.effect[at, columns[lens]]),
                            lenses_tried=len(lenses),
                            p_value=min(1.0, len(lenses) * p[lens]),
                            power=SlopePower(float(gaps.error[at, columns[lens]])),
                        )
                    yield GapOutcome(name, test, outcome)

    def _p(self, segment: int, test: GapTest, gaps: Gaps, subject: int, column: int) -> float:
        """A list must differ without its strongest word too."""
        p, sign = float(gaps.p[subject, column]), np.sign(gaps.effect[subject, column])
        is_list = self._examination.subjects[subject].scope is Scope.GROUP
        if not is_list or p > self._comparison.question.rules.false_discovery_rate:
            return p
        members = self._examination.members(subject)
        rest = np.delete(members, np.argmax(sign * gaps.effect[members, column] * gaps.leverage[members]))
        without = dict(zip(GapTest, self._tests_of(rest, [rest]).of(segment), strict=True))[test]
        holds = without.enough[-1] and sign * without.effect[-1, column] > 0
        return max(p, float(without.p[-1, column])) if holds else 1.0

    def _tests_of(self, words: np.ndarray, lists: list[np.ndarray]) -> GapTests:
        table, comparison = self._table[np.isin(self._table.word, words)], self._comparison
        return GapTests(table, comparison.design, comparison.limits, len(self._examination.words), lists)
