"""A study's senses: their shares and passages, and a study kept to one of them."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from monitor.errors import InputError
from monitor.estimate import Estimate
from monitor.findings.comparison import OneSense
from monitor.findings.outcomes import Quotation
from monitor.results.records import Passage
from monitor.results.sense_records import SensePassage, SenseShare
from monitor.senses.quoting import Example
from monitor.senses.shares import Share
from monitor.senses.sorter import NEEDED_TO_BEGIN
from monitor.senses.tasks import Sorting, keep_later_sense, keep_sense, read_senses
from monitor.sources.columns import normal
from monitor.stats.senses import FEWEST_USES
from monitor.study.ranges import places_of
from monitor.study.reading import readings_of
from monitor.study.study import Study
from monitor.tasks.workspace import Task
from monitor.text.stored import StoredPeriod

log = logging.getLogger(__name__)

MOST_READ_FOR_A_SENSE = 1000  # uses in a period


def shares_in(study: Study, period: str) -> list[Share]:
    task = study.sense_tasks.get(period)
    return study.workers.workspace.read_as(task.name, "shares", list[Share]) if task else []


def shares_before(study: Study, period: str) -> list[Share]:
    """For the words that gained a sense in this period: their shares in the periods before it, sorted as its own."""
    task = study.sense_tasks.get(period)
    return study.workers.workspace.read_as(task.name, "shares_before", list[Share]) if task else []


def _latest_sorting(study: Study) -> str:
    """No sense is ever dropped, so the last period's artefact knows them all."""
    return list(study.sense_tasks.values())[-1].name


def told_apart_in(study: Study, word: str, sense: int) -> str:
    """The first period that has this sense."""
    since = study.workers.workspace.read(_latest_sorting(study), "since")[word][sense]
    return next(period.label for period in study.with_text if period.index == since)


def _just_before(study: Study, period: str) -> dict[tuple[str, int], float]:
    """By word and sense, the share in the latest earlier period that has uses enough."""
    shares, uses = shares_before(study, period), Counter[tuple[str, str]]()
    for each in shares:
        uses[each.word, each.period] += each.uses
    return {(each.word, each.sense): each.share for each in shares if uses[each.word, each.period] >= FEWEST_USES}


def sense_shares(study: Study, period: str) -> Iterator[SenseShare]:
    before = _just_before(study, period)
    for each in shares_in(study, period):
        yield SenseShare(
            period=period,
            word=each.word,
            sense=each.sense + 1,
            label=each.label,
            estimate=Estimate.between(each.share, each.low, each.high),
            uses=each.uses,
            words_near=each.words_near,
            share_before=before.get((each.word, each.sense)),
        )


def sense_passages(study: Study, period: str, cited: Callable[[Quotation], Passage | None]) -> Iterator[SensePassage]:
    """Of the senses that first appear in this period, and of those whose company has changed."""
    task, ranks = study.sense_tasks.get(period), Counter[tuple[str, int]]()
    for each in study.workers.workspace.read_as(task.name, "examples", list[Example]) if task else []:
        if passage := cited(each.quotation):
            ranks[each.word, each.sense] += 1
            yield SensePassage.of(each.word, each.sense + 1, each.ranks_taken + ranks[each.word, each.sense], passage)


def senses_of_uses(study: Study, word: str, periods: Sequence[StoredPeriod]) -> np.ndarray:
    """The number of each use's sense, in the order of the text; 0 where it has none."""
    workspace, number = study.workers.workspace, study.lexicon.tracked_tokens.index(word)
    if only := study.one_sense:
        return np.full(sum(workspace.read(only.kept[period.label], "kept").sum() for period in periods), only.sense + 1)
    study.find_senses()
    tasks = (study.sense_tasks.get(period.label) for period in periods)
    names = (task.name if task else "" for task in tasks)
    return 1 + np.concatenate(
        [read_senses(workspace, *each, word, number) for each in zip(names, periods, strict=True)]
    )


def kept_to_sense(study: Study, word: str, sense: int | str, within: str | None = None) -> Study:
    """The study with this token's other uses left out. `sense` is a number, a label, or a word of one label.

    Given a period or a range `within`, it can be asked about that alone, and an encoder reads no others.
    """
    workers, words = study.workers, study.lexicon.tracked_tokens
    study.find_senses()
    labels = workers.workspace.read(_latest_sorting(study), "labels").get(word, []) if study.sense_tasks else []
    number = _sense_named(study, sense, word, labels)
    complete = _sorting_of(study.sense_tasks[told_apart_in(study, word, len(labels) - 1)])
    periods = [study.with_text[place] for place in places_of(within, study)] if within else study.with_text
    readings = {}
    if study.readings:
        readings = readings_of(workers, study.settings, periods, [word], study.lexicon.rules, MOST_READ_FOR_A_SENSE)
    tasks, sorted_again = {}, []
    for period in periods:
        own = {period.label: readings[period.label]} if readings else {}
        arguments = replace(study.about_meaning([period]), readings=own), word, words.index(word), number
        if period.index < complete.question.periods[0].index:  # or an old sense would still hold the newer ones' uses
            tasks[period.label] = Task(keep_later_sense, *arguments, complete)
            sorted_again.append(period.label)
        else:
            tasks[period.label] = Task(keep_sense, *arguments, study.sense_tasks[period.label].name)
    workers.complete("Keeping to one sense", tasks.values())
    if absent := [label for label in sorted_again if workers.workspace.read(tasks[label].name, "strays")]:
        log.warning(
            "Sense %d counts as absent in %s: the uses most like it there seldom stand near its label's words (%s).",
            number + 1,
            ", ".join(absent),
            labels[number],
        )
    return replace(study, one_sense=OneSense(word, number, {label: task.name for label, task in tasks.items()}))


def _sorting_of(task: Task) -> Sorting:
    question, _, model, _ = task.arguments
    return Sorting(question, model, task.name)


def _sense_named(study: Study, given: int | str, token: str, labels: list[str]) -> int:
    word = token.replace("_", " ")
    if not labels:
        raise InputError(f"'{word}' has no senses: that takes {NEEDED_TO_BEGIN}.")
    name = normal(str(given))
    found = {at for at, label in enumerate(labels) if name == str(at + 1) or name in _names_in(label)}
    # A headline calls a sense that outgrew its label by the words near it.
    for read in (shares_in, shares_before):
        shares = (each for period in study.sense_tasks for each in read(study, period) if each.word == token)
        found = found or {each.sense for each in shares if each.words_near and name in _names_in(each.words_near)}
    if len(found) != 1:
        listed = "; ".join(f"{at + 1} ({label})" for at, label in enumerate(labels))
        raise InputError(f"--sense: '{given}' does not name one sense of '{word}'. Give its number: {listed}.")
    if len(labels) == 1:
        log.warning(
            "No second sense of '%s' was found, so this one holds all its uses that were sorted, whatever its label.",
            word,
        )
    return found.pop()


def _names_in(words: str) -> set[str]:
    return {normal(words), *map(normal, words.split(", "))}
