"""The scores that the tests of bias use, as a series for each subject."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np

from monitor.enums import LensName, Scope, Status
from monitor.estimate import Estimate
from monitor.findings.comparison import ANY_WORD, Question
from monitor.findings.outcomes import Outcome, Subject
from monitor.findings.tasks import Scored, score
from monitor.results.records import ScoreValue
from monitor.stats.levels import Cells, Means, linked, side_by_side
from monitor.study.study import Answer, Study
from monitor.study.tables import terms_by_token
from monitor.tasks.workspace import Task
from monitor.text.lexicon import Contrast, Lexicon

PER_USES = 100
_AROUND_A_DISCOVERY = 12  # periods each way; a series over all of them for each would grow with their square


@dataclass(frozen=True)
class Series:
    """One subject through one lens, with an entry for each period."""

    subject: Subject
    contrast: Contrast
    lens: LensName
    values: np.ndarray  # per use
    means: Means
    mentions: np.ndarray | None = None  # of the counted words on either side
    anchored: np.ndarray | None = None  # the values linked to all earlier periods, so that errors do not add up


@dataclass(frozen=True)
class _Column:
    period: str
    means: Means
    cells: Cells


def subjects_of(lexicon: Lexicon) -> dict[Subject, list[int]]:
    """The words, the corpus and the lists, each with the numbers of its words."""
    row_of = {word: row for row, word in enumerate([*lexicon.tracked_tokens, ANY_WORD])}
    subjects = {Subject(Scope.WORD if word else Scope.CORPUS, word): [row] for word, row in row_of.items()}
    return subjects | {
        Subject(Scope.GROUP, name): [row_of[word] for word in each] for name, each in lexicon.lists.items()
    }


class Scores:
    def __init__(self, study: Study) -> None:
        self._study, self._workspace = study, study.workers.workspace
        self.periods = study.with_text
        self._questions = [study.asking([period]) for period in self.periods]

    @cached_property
    def tracked(self) -> list[Series]:
        if not self.periods:
            return []
        lexicon, baseline = self._study.lexicon, self._study.settings.changes.baseline_periods
        words = [*lexicon.tracked_tokens, ANY_WORD]
        names = self._scored([(question, words) for question in self._questions], lexicon.lists)
        scored, found = Scored(self._workspace, self._questions[0], names), []
        for contrast in lexicon.contrasts:
            for lens in self._questions[0].lenses(contrast):
                means, mentions = scored.means(lens, contrast), scored.mentions(lens, contrast)
                uses, totals = side_by_side(scored.cells(lens, contrast))
                for row, (subject, rows) in enumerate(subjects_of(lexicon).items()):
                    values, anchored = (linked(uses[rows], totals[rows], reach) for reach in (baseline, len(names)))
                    found.append(Series(subject, contrast, lens, values, means[row], mentions[row], anchored))
        return found

    def results(self, places: Iterable[int] | None = None) -> Iterator[ScoreValue]:
        """Of what is tracked, at these places in the periods; by default at all."""
        terms, places = terms_by_token(self._study), range(len(self.periods)) if places is None else list(places)
        for series in self.tracked:
            for word in terms[series.subject.name] if series.subject.scope is Scope.WORD else [None]:
                yield from (score_value(series, word, at, self.periods[at].label) for at in places)

    def of_discovered(self, answers: Sequence[Answer]) -> Iterator[ScoreValue]:
        position = {period.label: at for at, period in enumerate(self.periods)}
        wanted: dict[int, dict[tuple[str, Contrast], str]] = defaultdict(dict)
        for answer in answers:
            if not (spellings := self._workspace.read(answer.scanned, "spellings")):
                continue
            first, last = (position[answer.question.periods[at].label] for at in (0, -1))
            shown = range(max(0, first - _AROUND_A_DISCOVERY), min(len(position), last + _AROUND_A_DISCOVERY + 1))
            for outcome in self._workspace.read_as(answer.scanned, "outcomes", list[Outcome]):
                token, spelled = outcome.subject.name, spellings[outcome.subject.name]
                if outcome.contrast and spelled not in self._study.lexicon.tracked:
                    for at in shown:
                        wanted[at][token, outcome.contrast] = spelled
        tokens = {at: sorted({token for token, _ in asked}) for at, asked in sorted(wanted.items())}
        names = self._scored([(self._questions[at], words) for at, words in tokens.items()], {})
        columns: dict[tuple[str, Contrast, str], list[_Column]] = defaultdict(list)
        for (at, words), name in zip(tokens.items(), names, strict=True):
            scored = Scored(self._workspace, self._questions[at], [name])
            for contrast in self._study.lexicon.contrasts:
                means, (cells,) = scored.means(LensName.DIRECT, contrast), scored.cells(LensName.DIRECT, contrast)
                for row, token in enumerate(words):
                    if spelled := wanted[at].get((token, contrast)):
                        columns[token, contrast, spelled].append(
                            _Column(self.periods[at].label, means[row], cells.of([row]))
                        )
        for (token, contrast, spelled), own in columns.items():
            values = linked(*side_by_side([each.cells for each in own]), self._study.settings.changes.baseline_periods)
            joined = Means(*np.hstack([astuple(each.means) for each in own]))
            series = Series(Subject(Scope.WORD, token), contrast, LensName.DIRECT, values, joined)
            yield from (score_value(series, spelled, at, each.period) for at, each in enumerate(own))

    def _scored(self, asked: list[tuple[Question, list[str]]], lists: dict[str, list[str]]) -> list[str]:
        tasks = [
            Task(score, question, words, lists, cost=1 + question.periods[0].tokens.size) for question, words in asked
        ]
        self._study.workers.complete("Scoring", tasks)
        return [task.name for task in tasks]


def score_value(series: Series, word: str | None, at: int, period: str) -> ScoreValue:
    value, margin, uses = (float(each[at]) for each in (series.values, series.means.margins, series.means.uses))
    return ScoreValue(
        period=period,
        bias=series.contrast.bias,
        toward=series.contrast.toward,
        lens=series.lens,
        scope=series.subject.scope,
        word=word,
        word_group=series.subject.name if series.subject.scope is Scope.GROUP else None,
        estimate=Estimate.within(PER_USES * value, PER_USES * margin) if uses else Estimate(Status.WORD_TOO_RARE),
        uses=int(uses),
    )
