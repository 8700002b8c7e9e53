"""The tasks that sort one period's uses into senses. They read the period before, and never a later one."""

from dataclasses import dataclass, field

import numpy as np

from monitor.findings.comparison import Comparison, Question
from monitor.findings.examine import Examination
from monitor.findings.lenses import MEANING, Lenses
from monitor.findings.pieces import without_pieces
from monitor.senses.memory import pack_memories
from monitor.senses.shares import Share
from monitor.senses.sorter import EarlierUses, Sorter
from monitor.stats.senses import nearest_sense
from monitor.tasks.workspace import Members, Workspace
from monitor.text.stored import StoredPeriod
from monitor.text.stream import Stream

NO_SENSE = -1


@dataclass(frozen=True)
class Before:
    """The periods before the one that is sorted."""

    artefact: str = ""  # the last one's, whose name follows from all of them
    latest: Question | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Sorting:
    """What `find_senses` had for one period, and the artefact that it gave."""

    question: Question
    model: str
    found: str


def find_senses(workspace: Workspace, question: Question, words: list[str], model: str, before: Before) -> Members:
    """`model` reads the uses unless the question has an encoder's readings."""
    examination = Examination(Lenses(Comparison(workspace, question)), words)
    sorter = Sorter(examination.comparison, model, before.artefact)
    known = {word: len(labels) for word, labels in sorter.labels.items()}
    senses = np.full(len(examination.uses), NO_SENSE, np.int8)
    centres: dict[str, np.ndarray] = {}
    shares: list[Share] = []
    for number, word in enumerate(words):
        uses, vectors = sorter.read(examination, number)
        if len(uses) and (found := sorter.learn(word, uses, vectors)) is not None:
            own, centres[word] = nearest_sense(vectors, found), found
            senses[examination.rows_of(uses)] = own
            if len(found) > known.get(word, 0):
                sorter.introduce(word, uses, vectors, own, found)
            shares += sorter.shares(word, uses, vectors, own, found)
    yield "shares", shares
    renewed = {word: each for word, each in centres.items() if len(each) > known.get(word, 0)}
    divided = {word: each for word, each in renewed.items() if len(each) > 1}
    yield "shares_before", list(sorter.shares_before(before.latest, divided)) if before.latest and divided else []
    yield "examples", sorter.quoting.examples()
    yield "shown", sorter.quoting.shown
    yield "labels", sorter.labels
    yield "since", sorter.since
    yield "first_rates", sorter.first_rates
    yield "senses", senses
    yield "word_of_use", examination.uses.word.astype(np.int32)
    for word, each in (centres if question.readings else renewed).items():
        yield f"centres{words.index(word)}", each
    yield from pack_memories(sorter.memories, list(sorter.numbers))


def keep_sense(workspace: Workspace, question: Question, word: str, number: int, sense: int, found: str) -> Members:
    """A mask of the word's uses. `number` is its place among the words of `found`, the artefact of `find_senses`.

    Given readings, the uses in them are sorted too.
    """
    senses = read_senses(workspace, found, question.periods[0], word, number)
    if question.readings and (senses != NO_SENSE).any():
        examination = Examination(Lenses(Comparison(workspace, question)), [word])
        uses = without_pieces(examination.comparison, examination.encoded(0), [word])
        more = nearest_sense(uses.scores[MEANING], workspace.read(found, f"centres{number}"))
        rows = examination.rows_of(uses)
        senses[rows] = np.where(senses[rows] == NO_SENSE, more, senses[rows])
    yield "kept", senses == sense


def keep_later_sense(
    workspace: Workspace, question: Question, word: str, number: int, sense: int, later: Sorting
) -> Members:
    """As `keep_sense`, for a period before the one in which the word gained its last sense."""
    sorter = Sorter(Comparison(workspace, later.question), later.model, later.found)
    examination = Examination(Lenses(Comparison(workspace, question)), [word])
    uses, vectors = sorter.read(examination, 0)
    nearest = nearest_sense(vectors, workspace.read(later.found, f"centres{number}"))
    unit = examination.comparison.design.unit_of_document[uses.document]
    earlier = EarlierUses(question.periods[0], uses.context, vectors, unit)
    came_later = sense > 0 and earlier.period.index < sorter.since[word][sense]
    # The run may have sorted a smaller sample, and its share has been reported.
    reported = _share_before(workspace, later, word, sense, earlier.period) if came_later else None
    is_present = reported.uses > 0 if reported else sense in sorter.senses_present(word, earlier, nearest)
    kept = np.zeros(len(examination.uses), bool)
    kept[examination.rows_of(uses)] = is_present & (nearest == sense)
    yield "kept", kept
    yield "strays", 0 if is_present else int(np.sum(nearest == sense))


def _share_before(workspace: Workspace, later: Sorting, word: str, sense: int, period: StoredPeriod) -> Share | None:
    """None for a period further back than the run sorted again."""
    shares = workspace.read_as(later.found, "shares_before", list[Share])
    return next((each for each in shares if (each.word, each.sense, each.period) == (word, sense, period.label)), None)


def read_senses(workspace: Workspace, found: str, period: StoredPeriod, word: str, number: int) -> np.ndarray:
    """Of one word's uses, in the order of the text."""
    if not found:
        return np.full(Stream(workspace, period.tokens).count_of[word], NO_SENSE)
    return workspace.read(found, "senses")[workspace.read(found, "word_of_use") == number]
