"""Who says it: mentions of each concept, and the scores of each segment."""

from collections.abc import Container, Iterable, Iterator
from itertools import product

import numpy as np

from monitor.enums import Scope, Status
from monitor.estimate import Estimate
from monitor.findings.comparison import ANY_WORD
from monitor.findings.segment_tasks import count_mentions, score_segments
from monitor.results.segment_records import Mentions, SegmentValue
from monitor.stats.intervals import share_of_units
from monitor.stats.levels import Means, linked
from monitor.study.scores import Series, score_value, subjects_of
from monitor.study.study import Study
from monitor.study.tables import terms_by_token
from monitor.tasks.workspace import Task


def mention_results(study: Study, only: Container[str]) -> Iterator[Mentions]:
    """Of these periods."""
    concepts, tasks = study.lexicon.concepts, {}
    for each, name in product(study.periods, [None, *study.settings.segments]):
        if each.has_text:
            period, labels = (each.divided[name], each.divided[name].segments[name]) if name else (each.stored, "")
            tasks[period.label, name] = Task(count_mentions, period.tokens, period.units, labels, [*concepts.values()])
    study.workers.complete("Counting mentions", tasks.values())
    for (label, name), task in tasks.items():
        if label not in only:
            continue
        segments, segment_of_row, counts = (
            study.workers.workspace.read(task.name, member) for member in ("segments", "segment_of_row", "counts")
        )
        for (number, segment), (bias, sides) in product(enumerate(segments), study.settings.biases.items()):
            own = counts[segment_of_row == number][:, [list(concepts).index(side) for side in sides]]
            for concept, mentions in zip(sides, own.T, strict=True):
                yield Mentions(
                    period=label,
                    bias=bias,
                    concept=concept,
                    segmentation=name,
                    segment=segment if name else None,
                    mentions=int(mentions.sum()),
                    estimate=_share(mentions, own.sum(axis=1)),
                )


def _share(mentions: np.ndarray, totals: np.ndarray) -> Estimate:
    if not totals.any():
        return Estimate(Status.CONCEPT_MISSING)
    return Estimate.between(*share_of_units(mentions, totals))


class SegmentScores:
    def __init__(self, study: Study, segmentation: str) -> None:
        self._study, self._segmentation = study, segmentation
        self._series = list(_series(study, segmentation))

    def results(self, places: Iterable[int] | None = None) -> Iterator[SegmentValue]:
        """At these places in the periods with text, or at all; but only where the segment uses the subject."""
        terms, periods = terms_by_token(self._study), self._study.with_text
        places = range(len(periods)) if places is None else list(places)
        for segment, series in self._series:
            words = terms[series.subject.name] if series.subject.scope is Scope.WORD else [None]
            for word, at in product(words, places):
                if series.means.uses[at]:
                    value = score_value(series, word, at, periods[at].label)
                    yield SegmentValue(segmentation=self._segmentation, segment=segment, **vars(value))


def _series(study: Study, segmentation: str) -> Iterator[tuple[str, Series]]:
    lexicon, read = study.lexicon, study.workers.workspace.read
    questions = [study.asking_by(segmentation, [each]) for each in study.periods if each.has_text]
    tasks = [Task(score_segments, each, [*lexicon.tracked_tokens, ANY_WORD], lexicon.lists) for each in questions]
    study.workers.complete("Scoring segments", tasks)
    present = [read(task.name, "segments") for task in tasks]
    place = {name: at for at, name in enumerate(sorted(set().union(*present)))}
    subjects = subjects_of(lexicon)
    for number, contrast in enumerate(lexicon.contrasts if tasks else []):
        for lens in questions[0].lenses(contrast):
            table = np.zeros((4, len(subjects), len(place), len(tasks)))
            for period, (task, names) in enumerate(zip(tasks, present, strict=True)):
                table[:, :, [place[name] for name in names], period] = read(task.name, f"{lens}{number}")
            for segment, at in place.items():
                means = Means(*table[:, :, at])
                for row, (subject, rows) in enumerate(subjects.items()):
                    if means.uses[row].any():
                        values = linked(means.uses[rows], means.totals[rows], study.settings.changes.baseline_periods)
                        yield segment, Series(subject, contrast, lens, values, means[row])
