"""Whether a meaning that has just changed changed again, or only stayed, went on or went back."""

import numpy as np

from monitor.findings.comparison import Comparison, Question
from monitor.findings.drifting import floor_of_a_word
from monitor.findings.examine import Background, Examination
from monitor.findings.lenses import MEANING, Lenses
from monitor.findings.outcomes import Subject
from monitor.measures.space import unit
from monitor.stats.likeness import moved_share
from monitor.stats.meaning import meaning_test
from monitor.stats.scored import ScoredUses
from monitor.tasks.workspace import Members, Workspace

_LEVEL = 0.001


def find_further(
    workspace: Workspace, question: Question, start: int, scanned: str, subjects: list[tuple[Subject, list[str]]]
) -> Members:
    """Each subject changed in the period `start`, and has a finding in the last period, whose scan is `scanned`."""
    lenses = Lenses(Comparison(workspace, question))
    typical = workspace.read_as(scanned, "background", Background).typical_capped_excess
    further = []
    for subject, words in subjects:
        examination = Examination.of_one(lenses, subject, words)
        further.append(_went_elsewhere(examination, examination.subjects.index(subject), start, typical))
    yield "further", further


def _went_elsewhere(examination: Examination, subject: int, start: int, typical: float) -> bool:
    """The last period is set against those since the first change, with the direction of that change taken out."""
    design, floor = examination.comparison.design, examination.comparison.question.rules.min_displacement
    rows = examination.meanings(subject)
    level = design.level_of(rows.document)
    direction = unit(meaning_test(rows[level <= start], MEANING, design.step_at(start)).direction)
    sideways = meaning_test(_without(direction, rows[level >= start]), MEANING, design)
    if not sideways.p <= _LEVEL:
        return False
    if not examination.is_encoded(subject):
        return bool(sideways.excess >= floor_of_a_word(floor, typical))
    uses = examination.encoded(subject)
    since = _without(direction, uses[design.level_of(uses.document) >= start])
    clusters = design.cluster_of(since.document)
    is_last = design.level_of(since.document) == design.levels - 1
    return moved_share(unit(since.scores[MEANING]), clusters, is_last, examination.comparison.reach) >= floor


def _without(direction: np.ndarray, rows: ScoredUses) -> ScoredUses:
    """Their mean stays, since distances are measured against its length."""
    vectors = rows.scores[MEANING]
    along = vectors @ direction
    departures = along - rows.count * along.sum() / rows.count.sum()
    return rows.with_scores({MEANING: vectors - np.outer(departures, direction)})
