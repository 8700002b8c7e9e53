"""The series of the distances that verdicts on drift rest on."""

from collections.abc import Iterator
from dataclasses import replace

from monitor.embedding.align import align
from monitor.enums import Reference, Status
from monitor.findings.shifts import BY_CONTEXTS, BY_ENCODER, measure_shifts
from monitor.results.records import DriftValue
from monitor.series.drift import no_drift
from monitor.study.prepare import Prepared
from monitor.study.study import Study
from monitor.tasks.workspace import Task
from monitor.text.stored import StoredPeriod


class Shifts:
    def __init__(self, study: Study) -> None:
        self._study, self._words = study, study.lexicon.tracked_tokens
        self._periods = {} if study.settings.vectors else {BY_CONTEXTS: study.chain}
        if study.settings.encoder and not study.settings.vectors:
            self._periods[BY_ENCODER] = study.with_text
        self._turns: list[Task] = []
        self.tasks: dict[tuple[str, str], dict[Reference, Task]] = {}
        for metric, periods in self._periods.items():
            for at, now in enumerate(periods):
                previous = self._task(metric, periods[at - 1], now) if at else None
                first = self._task(metric, periods[0], self._laid_on(periods[0], now, metric)) if at > 1 else previous
                self.tasks[metric, now.label] = (
                    dict(zip(Reference, (previous, first), strict=True)) if previous and first else {}
                )

    def complete(self) -> "Shifts":
        self._study.workers.complete("Aligning with the first period", self._turns)
        self._study.workers.complete("Comparing uses", (task for each in self.tasks.values() for task in each.values()))
        return self

    def values(self, period: Prepared) -> Iterator[DriftValue]:
        label = period.period.label
        for metric in self._periods:
            if not (tasks := self.tasks.get((metric, label))):
                yield from no_drift(
                    [metric], self._words, label, period.lack if tasks is None else Status.NO_EARLIER_PERIOD
                )
                continue
            for reference, task in tasks.items():
                values = self._study.workers.workspace.read_as(task.name, "drift", list[DriftValue])
                yield from (replace(value, reference=reference) for value in values)

    def _laid_on(self, first: StoredPeriod, now: StoredPeriod, metric: str) -> StoredPeriod:
        """Straight on the first period, so that the periods between are not read."""
        if metric == BY_ENCODER:
            return now
        self._turns.append(turn := Task(align, first.model, now.model, ()))
        return replace(now, turn=turn.name)

    def _task(self, metric: str, then: StoredPeriod, now: StoredPeriod) -> Task:
        question = self._study.about_meaning([then, now])
        question = self._study.with_readings(question) if metric == BY_ENCODER else question
        return Task(measure_shifts, question, self._words, cost=1 + then.tokens.size + now.tokens.size)
