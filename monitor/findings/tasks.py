"""The tasks that score and compare periods."""

from collections.abc import Sequence

import numpy as np

from monitor.enums import LensName
from monitor.findings.background import background_of
from monitor.findings.comparison import ANY_WORD, Comparison, Question
from monitor.findings.discounting import settle_tracked
from monitor.findings.discovery import discover
from monitor.findings.drifting import Drifting
from monitor.findings.evidence import with_evidence
from monitor.findings.examine import Background, Examination
from monitor.findings.lenses import Lenses, mentions
from monitor.stats.levels import Cells, Means, cells_of, means_of
from monitor.stats.scored import Score
from monitor.tasks.workspace import Members, Workspace
from monitor.text.lexicon import Contrast


def scan(workspace: Workspace, question: Question) -> Members:
    """How the corpus as a whole moved, and which words of its vocabulary moved most. Tracked words play no part."""
    comparison = Comparison(workspace, question)
    # With the cap, a name that one speaker mostly uses would take the place of better discoveries.
    lenses = Lenses(comparison, caps_units=False)
    background = background_of(lenses)
    yield "background", background
    found = discover(lenses, background)
    yield "outcomes", found
    yield "spellings", {each.subject.name: comparison.spell(comparison.numbers[each.subject.name]) for each in found}


def judge(
    workspace: Workspace, question: Question, scanned: str, words: list[str], lists: dict[str, list[str]]
) -> Members:
    """The verdicts on tracked words, their lists and the corpus: one family."""
    lenses = Lenses(Comparison(workspace, question))
    background = workspace.read_as(scanned, "background", Background)
    examination = Examination(lenses, [*words, ANY_WORD], lists)
    outcomes = examination.bias_outcomes(background)
    outcomes += Drifting(examination).outcomes(background.typical_capped_excess)
    outcomes = with_evidence(examination, settle_tracked(examination, outcomes))
    yield "outcomes", outcomes
    yield "findings", [outcome for outcome in outcomes if outcome.changed]


def score(workspace: Workspace, question: Question, words: list[str], lists: dict[str, list[str]]) -> Members:
    """The mean scores in the question's one period, for each contrast and lens."""
    lenses = Lenses(Comparison(workspace, question))
    examination = Examination(lenses, words, lists)
    table, design, members = examination.by_unit, lenses.comparison.design, list(examination.lists.values())
    means, cells = [], []
    for contrast, lens in _ways_to_score(question):
        own = means_of(table, Score(lens, contrast), design, len(words), members)
        either_side = means_of(table, mentions(lens, contrast), design, len(words), members)
        means.append([own.uses, own.units, own.totals, own.squares, either_side.totals])
        cells.append(np.array(cells_of(table, Score(lens, contrast), design, len(words)))[..., 0])
    adjusted = question.rules.adjust_for
    # Few members, since each run reads those of every period.
    yield "strata", lenses.comparison.segments[adjusted].names if adjusted else [""]
    yield "means", np.array(means)
    yield "cells", np.array(cells)


def _ways_to_score(question: Question) -> list[tuple[Contrast, LensName]]:
    return [(contrast, lens) for contrast in question.contrasts for lens in question.lenses(contrast)]


class Scored:
    """The artefacts of `score` for some periods of one study. What is read from them has a column for each."""

    def __init__(self, workspace: Workspace, question: Question, names: Sequence[str]) -> None:
        self._periods = [workspace.read_all(name) for name in names]
        self._means = np.stack([each["means"] for each in self._periods], axis=-1)
        self._place = _ways_to_score(question).index

    def means(self, lens: LensName, contrast: Contrast) -> Means:
        return Means(*self._means[self._place((contrast, lens)), :-1])

    def mentions(self, lens: LensName, contrast: Contrast) -> np.ndarray:
        return self._means[self._place((contrast, lens)), -1]

    def cells(self, lens: LensName, contrast: Contrast) -> list[Cells]:
        place = self._place((contrast, lens))
        return [Cells(each["strata"], *each["cells"][place]) for each in self._periods]
