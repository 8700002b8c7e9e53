"""Withdraws the findings that rest on echoes."""

from dataclasses import replace

from monitor.enums import Scope
from monitor.findings.case import Case
from monitor.findings.examine import Examination
from monitor.findings.outcomes import Outcome, Settled, settle


def settle_tracked(examination: Examination, outcomes: list[Outcome]) -> Settled:
    """Where echoes give over a third of a finding, it keeps only the p-value that it has without them."""
    rate = examination.comparison.question.rules.false_discovery_rate
    first = settle(outcomes, rate)
    return settle([discounted(examination, each) if each.changed else each for each in first.outcomes], rate)


def discounted(examination: Examination, finding: Outcome) -> Outcome:
    # The corpus's uses are a sample of all words, and echo nothing.
    if finding.subject.scope is Scope.CORPUS or not examination.comparison.question.repeats_once:
        return finding
    rest = Case(examination, finding).without_echoes()
    return replace(finding, p_value=max(rest.p, finding.p_value or 0)) if rest.lost_share > 1 / 3 else finding


def is_a_discovery(examination: Examination, finding: Outcome, threshold: float) -> bool:
    """Among thousands of words some always stand in a stock line, so a discovery must do without echoes altogether."""
    if not examination.comparison.question.repeats_once:
        return True
    rest = Case(examination, finding).without_echoes()
    return rest.p <= threshold and rest.lost_share < 1 / 2
