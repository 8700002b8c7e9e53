"""The lenses of a comparison. Each gives the table of uses one column."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from monitor.enums import LensName
from monitor.findings.comparison import Comparison
from monitor.findings.models import Models
from monitor.stats.capping import capped
from monitor.stats.design import Design
from monitor.stats.scored import Score, ScoredUses
from monitor.text.lexicon import Contrast
from monitor.text.uses import DIRECT_REACH, THEMATIC_REACH, Lens, Uses

_REACH = {LensName.DIRECT: DIRECT_REACH, LensName.THEMATIC: THEMATIC_REACH}
MEANING = Score(LensName.CONTEXT)
_COMMON_SHARE = 1e-3


def mentions(lens: LensName, contrast: Contrast) -> Score:
    """How many of the words that a lens counts stand near a use, whichever side they are on."""
    return Score(f"{lens} mentions", contrast)


def concept_weights(contrasts: tuple[Contrast, ...]) -> dict[Score, Mapping[str, float]]:
    """The scores that only count concept words, with the weight that each gives to each concept."""
    scores: dict[Score, Mapping[str, float]] = {}
    for contrast in contrasts:
        scores[Score(LensName.DIRECT, contrast)] = contrast.weights
        scores[mentions(LensName.DIRECT, contrast)] = dict.fromkeys(contrast.weights, 1.0)
    return scores


class Lenses:
    def __init__(self, comparison: Comparison, caps_units: bool = True) -> None:
        self.comparison, self._question, self.caps_units = comparison, comparison.question, caps_units
        self.models = Models(comparison)

    def counted(self, lens: LensName, contrast: Contrast) -> dict[str, list[str]]:
        """For each concept of the contrast, the words that this lens counts."""
        words = self._question.concepts if lens is LensName.DIRECT else self._question.related[contrast.bias]
        return {concept: words[concept] for concept in contrast.weights}

    @cached_property
    def of_bias(self) -> list[Lens]:
        lenses = []
        for contrast in self._question.contrasts:
            for lens in self._question.lenses(contrast):
                score = self.counting(lens, contrast, contrast.weights)
                either_side = self.counting(lens, contrast, dict.fromkeys(contrast.weights, 1.0))
                lenses += [score, replace(either_side, name=mentions(lens, contrast))]
        return lenses

    def counting(self, lens: LensName, contrast: Contrast, weights: Mapping[str, float], without: str = "") -> Lens:
        """Counts words nearby, each with its concept's weight, but for one that it is `without`."""
        values, counted = np.zeros(len(self.comparison.words), np.float32), self.counted(lens, contrast)
        for concept, weight in weights.items():
            numbers = self.comparison.numbered([word for word in counted[concept] if word != without])
            values[numbers[numbers > 0]] += weight
        return Lens(Score(lens, (contrast, without) if without else contrast), values, _REACH[lens])

    def meanings(self, uses: Uses, design: Design) -> ScoredUses:
        """Summed by unit: an encoder's vectors if the uses come with them, and otherwise those of the words nearby."""
        rows = uses.by_unit(design) if MEANING in uses.scores else self.meaning.by_unit(uses, design)
        return capped(rows) if self.caps_units else rows

    @cached_property
    def meaning(self) -> Lens:
        """The mean vector of the words nearby. The commonest count less, as they do in training."""
        totals, context_words = self.comparison.totals, self.models.context_words
        weights = np.zeros(len(totals), np.float32)
        weights[context_words] = np.minimum(1, np.sqrt(_COMMON_SHARE / (totals[context_words] / totals.sum())))
        vectors = np.zeros((len(totals), self.models.dimensions), np.float32)
        vectors[context_words] = self.models.mean_vectors(self.models.measured)
        return Lens(MEANING, vectors * weights[:, None], THEMATIC_REACH, weights * vectors.any(axis=1))
