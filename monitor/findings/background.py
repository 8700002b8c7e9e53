"""Measures how the corpus as a whole moved, on a sample of its words."""

import numpy as np

from monitor.findings.comparison import Comparison
from monitor.findings.drifting import Drifting
from monitor.findings.examine import Background, Examination
from monitor.findings.lenses import Lenses, mentions
from monitor.stats.capping import capped
from monitor.stats.corpus_shift import CorpusShift
from monitor.stats.scored import Score

_REFERENCE_WORDS = 1000
_FOR_MEANING = 50  # of those, since its test costs more
_REFERENCE_USES = 200_000


def background_of(lenses: Lenses) -> Background:
    comparison, shifts = lenses.comparison, []
    if reference := _reference_words(comparison):
        slopes = Examination(lenses, reference).slopes()
        tested = slopes.enough
        for contrast in comparison.question.contrasts:
            for lens in comparison.question.lenses(contrast):
                slope, rate = slopes.of[Score(lens, contrast)], slopes.of[mentions(lens, contrast)].mean
                shifts.append(
                    (lens, contrast, CorpusShift.fit(slope.effect[tested], slope.error[tested], rate[tested]))
                )
    if not (reference and lenses.models.measures_drift):
        return Background(shifts)
    drifting = Drifting(Examination(lenses, reference[:: -(-len(reference) // _FOR_MEANING)]))
    meanings = drifting.with_data_enough()
    return Background(shifts, drifting.median_excess(meanings), drifting.median_excess(map(capped, meanings)))


def _reference_words(comparison: Comparison) -> list[str]:
    """Up to a thousand words across the range of frequency, less the commonest, which cost the most."""
    concept_words = {word for words in comparison.question.concepts.values() for word in words}
    numbers = np.array([n for n in comparison.testable_words() if comparison.words[n] not in concept_words], int)
    numbers = numbers[:: max(1, round(len(numbers) / _REFERENCE_WORDS))]
    affordable = np.searchsorted(np.cumsum(comparison.totals[numbers]), _REFERENCE_USES)
    return [comparison.words[number] for number in numbers[: max(affordable, 20)]]
