"""The task that measures, between two periods, the distances that verdicts on drift rest on."""

from dataclasses import replace

import numpy as np

from monitor.enums import Reference, Status
from monitor.findings.comparison import Comparison, Question
from monitor.findings.examine import Examination
from monitor.findings.lenses import MEANING, Lenses
from monitor.results.records import DriftValue
from monitor.stats.meaning import meaning_test, pair_distances
from monitor.tasks.workspace import Members, Workspace

BY_CONTEXTS, BY_ENCODER = "context_displacement", "pair_distance"
_FEWEST_USES, _FEWEST_UNITS = 5, 2  # on each side; with one unit, noise cannot be told


def measure_shifts(workspace: Workspace, question: Question, words: list[str]) -> Members:
    """By the encoder if the question has its readings, and otherwise by the contexts."""
    examination = Examination(Lenses(Comparison(workspace, question), caps_units=False), words)
    yield "drift", [_shift(examination, word) for word in range(len(words))]


def _shift(examination: Examination, word: int) -> DriftValue:
    comparison, is_encoded = examination.comparison, examination.is_encoded(word)
    then, now = comparison.periods
    found = DriftValue(
        period=now.label,
        metric=BY_ENCODER if is_encoded else BY_CONTEXTS,
        word=examination.words[word],
        reference=Reference.PREVIOUS,
        compared_with=then.label,
        status=Status.WORD_TOO_RARE,
    )
    if not (is_encoded or examination.lenses.models.measures_drift):
        return replace(found, status=Status.UNDER_TRAINED)
    after = comparison.design.level_of(examination.uses_of(word).document) > 0
    if min(np.sum(after), np.sum(~after)) < _FEWEST_USES:
        return found
    rows = examination.meanings(word)
    after = comparison.design.level_of(rows.document) > 0
    if min(np.sum(after), np.sum(~after)) < _FEWEST_UNITS or not rows.scores[MEANING].any():
        return found
    if is_encoded:
        pairs = pair_distances(rows, MEANING, after)
        return replace(found, status=Status.OK, value=pairs.across, noise_floor=pairs.within)
    shift = meaning_test(rows, MEANING, comparison.design)
    return replace(found, status=Status.OK, value=shift.distance, noise_floor=shift.noise_floor)
