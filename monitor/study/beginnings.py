"""The findings of single periods, and which of those about meaning begin a story."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from monitor.enums import Scope
from monitor.findings.further import find_further
from monitor.findings.outcomes import Outcome, Subject
from monitor.stats.courses import Event
from monitor.study.study import Answer, Study
from monitor.tasks.workspace import Task


@dataclass(frozen=True)
class Found:
    """Its periods are places in `Study.with_text`."""

    outcome: Outcome
    period: int
    baseline: int
    scanned: str

    def event(self, row: int) -> Event:
        sign = 1 if (self.outcome.effect or 0) > 0 else -1
        return Event(row, self.period, self.baseline, sign, self.outcome.q_value or 0.0)


def found_in(study: Study, answers: Sequence[Answer]) -> list[Found]:
    place = {period.label: at for at, period in enumerate(study.with_text)}
    found = []
    for answer in answers:
        if not answer.question.trend:
            first, *_, last = (place[period.label] for period in answer.question.periods)
            outcomes = study.workers.workspace.read_as(answer.judged, "findings", list[Outcome])
            found += [Found(outcome, last, first, answer.scanned) for outcome in outcomes]
    return found


def beginnings_of_meaning(study: Study, found: Sequence[Found]) -> dict[int, list[Found]]:
    """By period. One change keeps showing while it is in the baseline, so a finding there must prove to be another."""
    by_period: dict[int, list[Found]] = defaultdict(list)
    for each in found:
        by_period[each.period].append(each)
    latest: dict[Subject, Found] = {}
    beginnings = {}
    for period, findings in by_period.items():
        firsts, in_doubt = [], defaultdict(list)
        for each in findings:
            earlier = latest.get(each.outcome.subject)
            if earlier is None or earlier.period < each.baseline:
                firsts.append(each)
            elif each.outcome.subject.scope is not Scope.CORPUS:
                in_doubt[earlier.baseline, earlier.period].append(each)
        if firsts := firsts + _further(study, in_doubt):
            beginnings[period] = firsts
            latest |= {each.outcome.subject: each for each in firsts}
    return beginnings


def _further(study: Study, in_doubt: dict[tuple[int, int], list[Found]]) -> list[Found]:
    """Of one period's findings, which come by the baseline and the period of the change before them."""
    tasks = []
    for (baseline, start), findings in in_doubt.items():
        question = study.with_readings(study.asking(study.with_text[baseline : findings[0].period + 1]))
        tasks.append(Task(find_further, question, start - baseline, findings[0].scanned, subjects_of(study, findings)))
    study.workers.complete("Following", tasks)
    further = []
    for task, findings in zip(tasks, in_doubt.values(), strict=True):
        answers = study.workers.workspace.read(task.name, "further")
        further += [each for each, is_further in zip(findings, answers, strict=True) if is_further]
    return further


def subjects_of(study: Study, findings: Sequence[Found]) -> list[tuple[Subject, list[str]]]:
    return [(each.outcome.subject, each.outcome.subject.words(study.lexicon)) for each in findings]
