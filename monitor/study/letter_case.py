"""Keeps the surname Baker from standing in for the job, in a period whose file of vectors lacks the job."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from monitor.embedding.foreign import fold, rows_of_tokens
from monitor.measures.space import Space
from monitor.study.prepare import Prepared, with_artefacts
from monitor.tasks.workers import Workers
from monitor.tasks.workspace import Members, Workspace, artefact_name

log = logging.getLogger(__name__)

_STRAY_SHARE = 0.01  # a file in one case may still have a few such as UNK


@dataclass(frozen=True)
class Cases:
    """The settings' tokens that a file has. One that is all in one case has neither kind."""

    as_written: set[str]
    in_another_case: set[str]

    @classmethod
    def of(cls, workspace: Workspace, model: str, of_capitals: str, terms: Sequence[str]) -> "Cases":
        if not workspace.read(of_capitals, "has_both_cases"):
            return cls(set(), set())
        present = set(map(fold, terms)).intersection(workspace.read(model, "words"))
        in_the_file = present.intersection(workspace.read(of_capitals, "tokens"))
        in_the_settings = {fold(term) for term in terms if _has_a_capital(term)}
        differing = present & (in_the_file ^ in_the_settings)
        return cls(present - differing, differing)


def capitals(read: Callable[[], Space], spelled: Sequence[str]) -> Members:
    """The tokens whose vector is that of a form with a capital."""
    words = (space := read()).words
    yield "has_both_cases", _STRAY_SHARE < sum(map(_has_a_capital, words)) / len(words) < 1 - _STRAY_SHARE
    yield "tokens", [token for token, row in rows_of_tokens(space, set(spelled)).items() if _has_a_capital(words[row])]


def in_one_case(workers: Workers, periods: Sequence[Prepared], cases: Sequence[Cases]) -> Iterator[Prepared]:
    """Another case stands in for a word only if no period has it as written."""
    as_written = {token for each in cases for token in each.as_written}
    for period, own in zip(periods, cases, strict=True):
        if stand_ins := sorted(own.in_another_case & as_written):
            note = "%s has these only in another letter case than other periods, so they are missing there: %s."
            log.warning(note, period.period.label, ", ".join(stand_ins))
            name = artefact_name("vectors", (period.stored.model, stand_ins))
            workers.store(name, _without(workers.workspace, period.stored.model, stand_ins))
            period = with_artefacts(period, model=name)
        yield period


def _without(workspace: Workspace, model: str, tokens: Sequence[str]) -> Members:
    words = workspace.read(model, "words")
    kept = [row for row, word in enumerate(words) if word not in tokens]
    yield "words", [words[row] for row in kept]
    yield "vectors", workspace.read(model, "vectors")[kept]
    yield from (("counts", None), ("contexts", None))
    yield "provenance", workspace.read(model, "provenance") | {"vocabulary": len(kept)}


def _has_a_capital(word: str) -> bool:
    return word != word.lower()
