"""Withdraws the findings that rest on echoes or broken words, and the trends that rest on one period."""

from dataclasses import replace

from monitor.enums import Doubt, Scope
from monitor.findings.case import Case
from monitor.findings.examine import Examination
from monitor.findings.outcomes import Outcome, Settled, settle

_FEWEST_FOR_A_SPIKE = 4  # periods; with fewer, a spike and a step look alike
_STILL_SHOWS = 0.01


def settle_tracked(examination: Examination, outcomes: list[Outcome]) -> Settled:
    rate = examination.comparison.question.rules.false_discovery_rate
    first = settle(outcomes, rate)
    outcomes = [discounted(examination, each, first.threshold) if each.changed else each for each in first.outcomes]
    return settle(outcomes, rate)


def discounted(examination: Examination, finding: Outcome, threshold: float) -> Outcome:
    """Where echoes give over a third of a finding of bias, it keeps only the p-value that it has without them."""
    case = Case(examination, finding)
    if _is_one_spike(case):
        return replace(finding, p_value=1.0, doubt=Doubt.ONE_PERIOD)
    if case.rests_on_pieces(threshold):
        return replace(finding, p_value=1.0, doubt=Doubt.BROKEN_WORDS)
    # The corpus's uses are a sample of all words, and echo nothing.
    if finding.subject.scope is Scope.CORPUS or not examination.comparison.question.repeats_once:
        return finding
    if not finding.contrast:
        return _without_echoes(finding, _p_of_drift_without_stock_lines(case), threshold)
    rest = case.without_echoes()
    return _without_echoes(finding, rest.p, threshold) if rest.lost_share > 1 / 3 else finding


def is_a_discovery(examination: Examination, finding: Outcome, threshold: float) -> bool:
    """Among thousands of words some always stand in a stock line, so a discovery must do without all that is retold."""
    case = Case(examination, finding)
    if _is_one_spike(case) or case.rests_on_pieces(threshold):
        return False
    if not examination.comparison.question.repeats_once:
        return True
    if not finding.contrast and _p_of_drift_without_stock_lines(case) > threshold:
        return False
    rest = case.without_stock_lines(or_set_phrase=True)
    return rest.p <= threshold and rest.lost_share < 1 / 2


def _p_of_drift_without_stock_lines(case: Case) -> float:
    """A stock line moves all the words around a use at once, so a few tellings can pass for a change of meaning.

    On much text the other uses are sure to have moved a little, so their p alone would let it through.
    """
    rest = case.without_stock_lines()
    is_slight = rest.lost_share > 1 / 3 and case.is_slight_without(case.is_stock)
    return 1.0 if is_slight else rest.p


def _without_echoes(finding: Outcome, p: float, threshold: float) -> Outcome:
    """One that still passes may yet fall because others do, and then the doubt is not its own."""
    p = max(p, finding.p_value or 0)
    return replace(finding, p_value=p, doubt=Doubt.ECHOES if p > threshold else None)


def _is_one_spike(case: Case) -> bool:
    is_long_trend = case.design.trend and case.design.levels >= _FEWEST_FOR_A_SPIKE
    return is_long_trend and case.p_without_strongest_period() > _STILL_SHOWS
