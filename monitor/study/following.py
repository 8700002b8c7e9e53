"""Follows a study's findings and series through time, to the things that happened."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from monitor.enums import LensName, Scope, Verdict
from monitor.findings.confirming import Guards
from monitor.findings.outcomes import Outcome, Subject
from monitor.findings.sentences import LEAST_OWN_SHARE, own_share
from monitor.findings.story_tasks import follow_meaning, illustrate
from monitor.stats.courses import Arc
from monitor.stats.design import Limits
from monitor.stats.fading import arc_of_meaning
from monitor.stats.following import Following
from monitor.stats.steps import Tracks
from monitor.study.beginnings import Found, beginnings_of_meaning, found_in, subjects_of
from monitor.study.resuming import follow_on
from monitor.study.scores import Series
from monitor.study.study import Answer, Study
from monitor.tasks.workspace import Task
from monitor.text.lexicon import Contrast

_MEANING_FOLLOWED_FOR = 8  # periods


@dataclass(frozen=True)
class Happening:
    """An arc with what it is about. Its periods are places in `Study.with_text`."""

    subject: Subject
    contrast: Contrast | None
    lens: LensName
    arc: Arc
    before: list[int]
    after: list[int]
    margin: float = np.nan  # of the effect's 95% interval
    first: Outcome | None = None  # of the period that stood out
    outcome: Outcome | None = None  # the evidence, once a change of bias has proved to stay
    followed_to: int | None = None  # the last period that its course speaks for, if that is not the latest


def happenings(study: Study, series: Sequence[Series], answers: Sequence[Answer]) -> list[Happening]:
    if not series:
        return []
    found = found_in(study, answers)
    of_bias = list(_of_bias(study, series, [each for each in found if each.outcome.contrast]))
    of_bias = list(_illustrated(study, of_bias))
    distinct = [each for each in of_bias if not _is_a_shadow(each, of_bias)]
    return [*distinct, *_of_meaning(study, [each for each in found if not each.outcome.contrast])]


def _is_a_shadow(story: Happening, stories: list[Happening]) -> bool:
    """With three concepts, a move toward one is also a move away from each of the others. It is still one story."""
    if not (story.contrast and len(story.contrast.others) > 1) or _moves_its_own_concept(story):
        return False
    siblings = (each for each in stories if each.contrast and each.contrast.bias == story.contrast.bias)
    at_once = (each for each in siblings if each.subject == story.subject and abs(each.arc.start - story.arc.start) < 2)
    return any(map(_moves_its_own_concept, at_once))


def _moves_its_own_concept(story: Happening) -> bool:
    outcome = story.outcome or story.first
    assert story.contrast and outcome and outcome.evidence
    return own_share(story.contrast, outcome.evidence.concept_rates) >= LEAST_OWN_SHARE


def tracks_of(series: Sequence[Series]) -> Tracks:
    rows = [(each.anchored, each.means.uses, each.means.units, each.means.squares, each.mentions) for each in series]
    return Tracks(*np.nan_to_num(np.array(rows, np.float64).swapaxes(0, 1)))


def following_of(study: Study, series: Sequence[Series], tracks: Tracks) -> Following:
    row_of = {(each.subject, each.contrast, each.lens): row for row, each in enumerate(series)}
    numbers: dict[tuple[Subject, Contrast], int] = {}
    subjects, corpus_of, members_of = [], {}, {}
    for row, each in enumerate(series):
        subjects.append(numbers.setdefault((each.subject, each.contrast), len(numbers)))
        if each.subject.scope is not Scope.CORPUS:
            corpus_of[row] = row_of[Subject(Scope.CORPUS, ""), each.contrast, each.lens]
        if each.subject.scope is Scope.GROUP:
            words = study.lexicon.lists[each.subject.name]
            members_of[row] = [row_of[Subject(Scope.WORD, word), each.contrast, each.lens] for word in words]
    rate = study.settings.changes.false_discovery_rate
    return Following(tracks, _limits(study), rate, subjects, Guards(tracks, corpus_of, members_of))


def _of_bias(study: Study, series: Sequence[Series], found: list[Found]) -> Iterator[Happening]:
    rows: dict[tuple[object, ...], int] = {(s.subject, s.contrast, s.lens): row for row, s in enumerate(series)}
    following = following_of(study, series, tracks_of(series))
    events = {each.event(rows[each.outcome.subject, each.outcome.contrast, each.outcome.lens]): each for each in found}
    for arc in follow_on(study.workers, following, events, (list(rows), study.lexicon.lists)):
        own, curve = series[arc.row], following.final_curve(arc)
        (before, after), first = arc.sides(curve), events[arc.event] if arc.event else None
        margin = first.outcome.margin if first and arc.proven_at is None else curve.margin(before, after)
        yield Happening(
            own.subject,
            own.contrast,
            own.lens,
            arc,
            before,
            after,
            margin,
            first=first.outcome if first else None,
            followed_to=arc.last if following.was_turned_from(arc) else None,
        )


def _illustrated(study: Study, all_of_bias: list[Happening]) -> Iterator[Happening]:
    """A story that no single period shows is dropped if the text does not bear it out."""
    tasks = {each.arc: _illustration(study, each) for each in all_of_bias if each.arc.proven_at is not None}
    study.workers.complete("Illustrating", tasks.values())
    workspace = study.workers.workspace
    for each in all_of_bias:
        if not (task := tasks.get(each.arc)):
            yield each
        elif each.arc.event or workspace.read(task.name, "sound"):
            yield replace(each, outcome=workspace.read_as(task.name, "outcome", Outcome))


def _illustration(study: Study, each: Happening) -> Task:
    compared = [*each.before, *each.after]
    question = study.asking(study.with_text[compared[0] : compared[-1] + 1])
    question = replace(question, compared=tuple(at - compared[0] for at in compared), after=len(each.after))
    finding = Outcome(
        subject=each.subject,
        contrast=each.contrast,
        split=len(each.before),
        lens=each.lens,
        effect=float(each.arc.sign),
        verdict=Verdict.CHANGED,
    )
    cost = sum(period.tokens.size for period in question.periods)
    return Task(illustrate, question, finding, each.subject.words(study.lexicon), cost=cost)


def _of_meaning(study: Study, found: list[Found]) -> Iterator[Happening]:
    """Only a period that stands out can begin a story of meaning."""
    by_period = beginnings_of_meaning(study, found)
    tasks = {}
    for period, firsts in by_period.items():
        periods = study.with_text[firsts[0].baseline : period + 1 + _MEANING_FOLLOWED_FOR]
        question = study.with_readings(study.asking(periods))
        tasks[period] = Task(follow_meaning, question, period - firsts[0].baseline, subjects_of(study, firsts))
    study.workers.complete("Following", tasks.values())
    for period, firsts in by_period.items():
        last = period + _MEANING_FOLLOWED_FOR
        followed_to = last if last < len(study.with_text) - 1 else None
        for number, each in enumerate(firsts):
            track = study.workers.workspace.read(tasks[period].name, f"track{number}")
            track = Tracks(*np.pad(track, [(0, 0), (0, 0), (each.baseline, 0)]))
            arc = arc_of_meaning(each.event(row=0), track, _limits(study))
            lens = each.outcome.lens or LensName.CONTEXT
            yield Happening(each.outcome.subject, None, lens, arc, [], [], followed_to=followed_to)


def _limits(study: Study) -> Limits:
    return Limits(uses=study.settings.changes.min_occurrences, clusters=study.settings.changes.min_units)
