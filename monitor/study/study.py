"""From models to measures and verdicts. Nothing here touches the database."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from monitor.embedding.align import align
from monitor.findings.comparison import OneSense, Question
from monitor.findings.tasks import judge, scan
from monitor.measures.metric import BiasMetric, DriftMetric, Metric, Need
from monitor.measures.registry import STANDARD, metrics_of
from monitor.senses.tasks import Before, find_senses
from monitor.series.drift import Followed, follow, trace
from monitor.series.leaning import Measuring
from monitor.series.period import Measures, measure, unmeasured
from monitor.settings.schema import Changes, Settings
from monitor.study.concepts import Choice
from monitor.study.prepare import Prepared, count_task, with_artefacts
from monitor.study.reading import Readings, readings_of
from monitor.tasks.workers import Workers
from monitor.tasks.workspace import Task
from monitor.text.lexicon import Lexicon
from monitor.text.stored import StoredPeriod, split_units
from monitor.text.stream import Stream

_SHORT_PERIODS, _LONG_HISTORY = ("day", "week", "month"), 60
_SORTED_BACK = 12  # periods before a new sense; all of them would make one new period cost the whole history


@dataclass(frozen=True)
class Answer:
    question: Question
    scanned: str
    judged: str


@dataclass(frozen=True)
class Study:
    """Aligned periods, with the words and rules to study them by."""

    workers: Workers
    settings: Settings
    lexicon: Lexicon
    choice: Choice
    periods: list[Prepared]
    one_sense: OneSense | None = None

    @classmethod
    def align(
        cls,
        workers: Workers,
        settings: Settings,
        lexicon: Lexicon,
        choice: Choice,
        periods: Sequence[Prepared],
    ) -> "Study":
        linked, tasks, previous = [], [], ""
        for each in periods:
            tally = count_task(each.stored, lexicon)
            if each.measured or each.has_text:
                each = with_artefacts(each, tally=tally.name)
                tasks.append(tally)
            if each.measured:
                tasks.append(turn := Task(align, previous, each.stored.model, each.stored.halves, cost=tally.cost))
                each = with_artefacts(each, turn=turn.name)
                previous = each.stored.model
            linked.append(each)
        workers.complete("Aligning", tasks)
        study = cls(workers, settings, lexicon, choice, linked)
        if settings.changes.adjust_for:
            workers.complete("Dividing", map(study._split_units, study.with_text))
            workers.complete("Counting", (count_task(study._adjusted(each), lexicon) for each in study.with_text))
        return study

    def _split_units(self, period: StoredPeriod) -> Task:
        return Task(split_units, period.units, period.segments[str(self.settings.changes.adjust_for)])

    def _adjusted(self, period: StoredPeriod) -> StoredPeriod:
        """Discovery reads counts by unit, so under `adjust_for` no unit may span two segments."""
        if not (self.settings.changes.adjust_for and period.tally):
            return period
        period = replace(period, units=self._split_units(period).name)
        return replace(period, tally=count_task(period, self.lexicon).name)

    @property
    def chosen(self) -> dict[str, list[str]]:
        return self.choice.concepts

    @cached_property
    def related(self) -> dict[str, dict[str, list[str]]]:
        """The words that the thematic lens counts. What is being measured cannot be part of the measure."""
        struck = {*self.lexicon.tracked_tokens, *map(self.lexicon.rules.token, self.settings.changes.not_related)}
        return {
            bias: {concept: [word for word in words if word not in struck] for concept, words in concepts.items()}
            for bias, concepts in self.choice.related.items()
        }

    @cached_property
    def chain(self) -> list[StoredPeriod]:
        return [each.stored for each in self.periods if each.measured]

    @cached_property
    def with_text(self) -> list[StoredPeriod]:
        """Tests of bias need no model, so they take small periods too."""
        return [each.stored for each in self.periods if each.has_text]

    @cached_property
    def measuring(self) -> Measuring:
        lexicon, settings = self.lexicon, self.settings
        return Measuring(
            lexicon.contrasts,
            lexicon.concepts,
            self.chosen,
            self.choice.pairs,
            lexicon.tracked_tokens,
            lexicon.lists,
            list(dict.fromkeys(settings.weat.values())),
            tuple(self._metrics(BiasMetric)),
            settings.splits > 0,
            settings.changes.min_occurrences,
            settings.training.window,
            settings.training.seed,
        )

    @property
    def drift_metrics(self) -> list[str]:
        return self._metrics(DriftMetric)

    def _metrics(self, kind: type[Metric]) -> list[str]:
        """Those that the settings ask for, and word2vec's models can give."""
        lacking = Need.ENCODER if self.settings.splits else Need.ENCODER | Need.HALF_MODELS
        asked = metrics_of(kind, [*STANDARD, *self.settings.metrics])
        return [name for name, metric in asked.items() if not metric.needs & lacking]

    def measures(self, each: Prepared) -> Measures:
        workspace = self.workers.workspace
        if each.measured:
            return workspace.read_as(self.measure_task(each.stored).name, "measures", Measures)
        return unmeasured(self.measuring, each.period.label, Stream(workspace, each.stored.tokens).count_of, each.lack)

    def measure_task(self, period: StoredPeriod) -> Task:
        return Task(measure, period, self.measuring, cost=1 + period.tokens.size / 4)

    @cached_property
    def follow_tasks(self) -> dict[str, Task]:
        """By period."""
        asked = Followed(self.lexicon.tracked_tokens, self.drift_metrics, self.measuring.neighbour_uses)
        tasks: dict[str, Task] = {}
        first = previous = ""
        for period in self.chain:
            tasks[period.label] = task = Task(follow, period, asked, first, previous, cost=1 + period.tokens.size / 10)
            first, previous = first or task.name, task.name
        return tasks

    @cached_property
    def trace_task(self) -> Task:
        return Task(trace, [task.name for task in self.follow_tasks.values()], self.lexicon.tracked_tokens)

    @cached_property
    def sense_tasks(self) -> dict[str, Task]:
        """By period. Without an encoder, a period that has no trained model is read by the latest that has."""
        tasks: dict[str, Task] = {}
        model, before, latest = "", Before(), deque[StoredPeriod](maxlen=_SORTED_BACK)
        for period in self.with_text:
            model = period.model if period.is_trained and not self.readings else model
            if model or self.readings:
                question = self.with_readings(self.about_meaning([period]))
                question = replace(question, concepts=self.lexicon.concepts, segments=self._segments([period]))
                tasks[period.label] = Task(find_senses, question, self.lexicon.tracked_tokens, model, before)
                latest.append(period)
                before = Before(tasks[period.label].name, self.with_readings(self.about_meaning(latest)))
        return tasks

    def find_senses(self) -> None:
        self.workers.start_in_turn(list(self.sense_tasks.values()))
        self.workers.complete("Finding senses")

    def question(self, compared: Sequence[int], trend: bool = False) -> Question:
        """A comparison of these positions in the chain."""
        first = min(compared)
        question = self.asking(self.chain[first : max(compared) + 1], trend)
        return replace(question, compared=tuple(position - first for position in compared))

    def asking(self, periods: Sequence[StoredPeriod], trend: bool = False) -> Question:
        return Question(
            chain=tuple(map(self._adjusted, periods)),
            compared=tuple(range(len(periods))),
            trend=trend,
            contrasts=tuple(self.lexicon.contrasts),
            concepts=self.lexicon.concepts,
            related=self.related,
            rules=self.settings.changes.model_copy(update={"not_related": []}),
            rewriting=self.lexicon.rules,
            repeats_once=self.settings.repeats == "once",
            segments=self._segments(periods),
            one_sense=self.one_sense,
        )

    def _segments(self, periods: Sequence[StoredPeriod]) -> dict[str, dict[str, str]]:
        names = (name for name in self.settings.segments if name in periods[0].segments)
        return {name: {period.label: period.segments[name] for period in periods} for name in names}

    def about_meaning(self, periods: Sequence[StoredPeriod]) -> Question:
        """Without the biases and the rules of the tests, so that a change to those leaves its answer alone."""
        compared, rules = tuple(range(len(periods))), self.lexicon.rules
        return Question(tuple(periods), compared, False, (), {}, {}, Changes(), rules, repeats_once=False, segments={})

    @cached_property
    def readings(self) -> Readings:
        """Empty without an encoder."""
        if not (encoder := self.settings.encoder):
            return {}
        count = max(encoder.uses, self.settings.changes.min_occurrences)  # fewer could never be tested
        words, rules = self.lexicon.tracked_tokens, self.lexicon.rules
        return readings_of(self.workers, self.settings, self.with_text, words, rules, count)

    def with_readings(self, question: Question) -> Question:
        labels = [period.label for period in question.periods] if self.readings else []
        return replace(question, readings={label: self.readings[label] for label in labels})

    def asking_by(self, segmentation: str, periods: Sequence[Prepared]) -> Question:
        """Of the text as each segment counts it, with the segments as strata."""
        question = self.asking([each.divided[segmentation] for each in periods], trend=True)
        return replace(question, rules=question.rules.model_copy(update={"adjust_for": segmentation}))

    def questions(self) -> list[Question]:
        """Each period against those before it, then the trend over all."""
        periods = self.with_text
        steps = [self.asking(periods[self._baseline_of(periods, last) : last + 1]) for last in range(1, len(periods))]
        return [*steps, self.asking(periods[: self.span], trend=True)] if steps else []

    @property
    def span(self) -> int:
        """How many periods the tests over all of them take in.

        Those read the whole history. Over many short periods they are made again only when it has grown by a
        sixteenth or so, and never take in the last period, which each new document would change.
        """
        count = len(self.with_text)
        if count <= _LONG_HISTORY or self.settings.period not in _SHORT_PERIODS or self.settings.changes.whole_trend:
            return count
        step = 2 ** ((count - 1) // 16).bit_length() // 2
        return (count - 1) // step * step

    def _baseline_of(self, periods: Sequence[StoredPeriod], last: int) -> int:
        """The first period compared. Small periods do not crowd measured ones out of a measured period's baseline."""
        size = self.settings.changes.baseline_periods
        measured = [at for at in range(last) if periods[at].model][-size:] if periods[last].model else []
        return min([max(0, last - size), *measured])

    def answer(
        self, questions: Sequence[Question], alongside: Sequence[Task] = (), afterwards: Sequence[Task] = ()
    ) -> list[Answer]:
        """Other tasks may share the cores. Those `afterwards` can read all that was started before them."""
        costs = [sum(period.tokens.size for period in question.periods) for question in questions]
        scans = [
            Task(scan, replace(each, one_sense=None), cost=cost) for each, cost in zip(questions, costs, strict=True)
        ]
        self.workers.complete("Measuring", [*scans, *alongside])
        words, lists = self.lexicon.tracked_tokens, self.lexicon.lists
        judged = [
            Task(judge, self.with_readings(question), task.name, words, lists, cost=task.cost)
            for question, task in zip(questions, scans, strict=True)
        ]
        self.workers.complete("Testing", [*judged, *afterwards])
        return [Answer(task.arguments[0], task.arguments[1], task.name) for task in judged]

    def complete(self) -> list[Answer]:
        self.workers.start_in_turn(list(self.sense_tasks.values()))
        self.workers.start_in_turn(list(self.follow_tasks.values()))
        return self.answer(self.questions(), list(map(self.measure_task, self.chain)), afterwards=[self.trace_task])
