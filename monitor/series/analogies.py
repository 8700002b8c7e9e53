"""Analogies, for a period or for a file."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from monitor.embedding.store import load_space
from monitor.enums import Status
from monitor.measures import bias
from monitor.measures.analogies import complete, generate
from monitor.measures.space import Space
from monitor.results.records import Analogy
from monitor.series.leaning import Measuring
from monitor.tasks.workspace import Members, Workspace
from monitor.text.stored import StoredPeriod
from monitor.text.stream import Stream

CAVEAT = (
    "Analogies are weak evidence of bias: the usual method may not answer with a word that it was given, "
    "so it must name something else. And the best pairs of any space look meaningful."
)
_ANSWERS = 3
_PAIR_VOCABULARY = 5000


def analogise(
    workspace: Workspace, period: StoredPeriod, questions: list[list[str]], count: int, asked: Measuring
) -> Members:
    spell = Stream(workspace, period.tokens).spell
    found = analogies(load_space(workspace, period.model), questions, count, asked, spell)
    yield "rows", [replace(analogy, period=period.label) for analogy in found]


def analogies(
    space: Space, questions: Sequence[Sequence[str]], count: int, asked: Measuring, spell: Callable[[str], str] = str
) -> Iterator[Analogy]:
    for a, b, c in questions:
        for kind, inputs in (("inputs_excluded", False), ("inputs_allowed", True)):
            question = f"{spell(a)} : {spell(b)} :: {spell(c)} : ?"
            answers = complete(space, a, b, c, _ANSWERS, inputs) if min(space.rows([a, b, c])) >= 0 else []
            yield from _ranked(kind, question, [(spell(word), score) for word, score in answers], space.absent)
    for contrast in asked.contrasts if count else ():
        sides = bias.sides_of(contrast.weights, asked.pairs[contrast.bias])
        seed = [word for words, _ in sides for word in words[:1]]
        if len(seed) == 2 and min(space.rows(seed)) >= 0:
            question, sides = " : ".join(map(spell, seed)), [(words[:1], weight) for words, weight in sides]
        else:
            question = f"{contrast.toward} : {', '.join(contrast.others)}"
            sides = bias.sides_of(contrast.weights, asked.chosen)
        pairs = generate(space, bias.axis(space, space.units, sides), count, _PAIR_VOCABULARY)
        found = [(f"{spell(left)} : {spell(right)}", score) for left, right, score in pairs]
        yield from _ranked("generated", question, found, Status.NO_PAIRS)


def _ranked(kind: str, question: str, answers: list[tuple[str, float]], otherwise: Status) -> list[Analogy]:
    unanswered = Analogy(period="", kind=kind, question=question, status=otherwise)
    ranked = [
        replace(unanswered, status=Status.OK, rank=rank, answer=answer, score=score)
        for rank, (answer, score) in enumerate(answers, 1)
    ]
    return ranked or [unanswered]
