"""The tasks that go back to the text for a story: its evidence, and how a change of meaning went on."""

from dataclasses import astuple, replace

import numpy as np

from monitor.enums import LensName, Scope
from monitor.findings.case import Case
from monitor.findings.comparison import Comparison, Question
from monitor.findings.evidence import with_evidence
from monitor.findings.examine import Examination, lenses_disagree
from monitor.findings.lenses import MEANING, Lenses
from monitor.findings.outcomes import Outcome, Settled, Subject
from monitor.stats.levels import means_of
from monitor.stats.slope import column_sums
from monitor.stats.steps import Tracks
from monitor.tasks.workspace import Members, Workspace

_SURVIVES = 0.001  # the p-value that the documents must still give when something is left out


def illustrate(workspace: Workspace, question: Question, finding: Outcome, words: list[str]) -> Members:
    """Evidence for a change between the question's two sides, and whether the text bears the change out."""
    examination = Examination.of_one(Lenses(Comparison(workspace, question)), finding.subject, words)
    (illustrated,) = with_evidence(examination, Settled([finding], _SURVIVES))
    yield "outcome", illustrated
    case = Case(examination, finding)
    is_artefact = _rests_on_echoes(case) or case.rests_on_pieces(_SURVIVES)
    yield "sound", _has_clusters_enough(case) and not (is_artefact or _is_contradicted(examination, finding))


def _is_contradicted(examination: Examination, finding: Outcome) -> bool:
    if not (finding.contrast and finding.lens is LensName.THEMATIC):
        return False
    return lenses_disagree(examination.slopes(), finding.contrast, examination.subjects.index(finding.subject))


def _has_clusters_enough(case: Case) -> bool:
    """The same three authors in many periods are still three."""
    fewest = min(len(np.unique(case.clusters[side])) for side in (case.after, ~case.after))
    return fewest >= case.comparison.limits.clusters


def _rests_on_echoes(case: Case) -> bool:
    if case.finding.subject.scope is Scope.CORPUS or not case.comparison.question.repeats_once:
        return False
    rest = case.without_echoes()
    return rest.lost_share > 1 / 3 and rest.p > _SURVIVES


def follow_meaning(
    workspace: Workspace, question: Question, start: int, subjects: list[tuple[Subject, list[str]]]
) -> Members:
    """For each subject, how far each period's uses lie along the way that they went in the period `start`."""
    lenses = Lenses(Comparison(workspace, question))
    design = lenses.comparison.design
    for number, (subject, words) in enumerate(subjects):
        examination = Examination.of_one(lenses, subject, words)
        rows = examination.meanings(examination.subjects.index(subject))
        level, vectors = design.level_of(rows.document), rows.scores[MEANING]
        earlier = level < start
        usual = column_sums(rows.word[earlier], vectors[earlier], len(words))
        usual /= np.maximum(np.bincount(rows.word[earlier], rows.count[earlier], len(words)), 1)[:, None]
        departures = vectors - rows.count[:, None] * usual[rows.word]
        along = departures @ departures[level == start].sum(axis=0)
        # The tests expect scores of about the size of a count.
        along /= max(float(np.sqrt(np.sum(along[earlier] ** 2) / rows.count[earlier].sum())), 1e-12)
        pooled = replace(rows, word=np.zeros(len(rows), int), scores={MEANING: along}).by_unit(design)
        level = design.level_of(pooled.document)
        by_period = [astuple(means_of(pooled[level == at], MEANING, design, 1)) for at in range(design.levels)]
        uses, units, totals, squares = np.stack(by_period, axis=-1)
        yield f"track{number}", np.array(astuple(Tracks(totals / np.maximum(uses, 1), uses, units, squares, uses)))
