"""The lenses of a comparison. Each gives the table of uses one column."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from monitor.enums import LensName
from monitor.findings.comparison import Comparison
from monitor.findings.models import Models
from monitor.stats.scored import Score
from monitor.text.lexicon import Contrast
from monitor.text.uses import DIRECT_REACH, THEMATIC_REACH, Lens

BIAS_LENSES = (LensName.DIRECT, LensName.THEMATIC)
MEANING = Score(LensName.CONTEXT)
_COMMON_SHARE = 1e-3


def mentions(contrast: Contrast) -> Score:
    """How many words of the contrast's concepts stand near a use, whichever side they are on."""
    return Score("mentions", contrast)


def concept_weights(contrasts: tuple[Contrast, ...]) -> dict[Score, Mapping[str, float]]:
    """The scores that only count concept words, with the weight that each gives to each concept."""
    direct = {Score(LensName.DIRECT, contrast): contrast.weights for contrast in contrasts}
    return {**direct, **{mentions(contrast): dict.fromkeys(contrast.weights, 1.0) for contrast in contrasts}}


class Lenses:
    def __init__(self, comparison: Comparison) -> None:
        self.comparison, self._question = comparison, comparison.question
        self.models = Models(comparison)

    @cached_property
    def of_bias(self) -> list[Lens]:
        contrasts = self._question.contrasts
        counting = [self.direct(score, weights) for score, weights in concept_weights(contrasts).items()]
        return counting + [self.thematic(Score(LensName.THEMATIC, each), each.weights) for each in contrasts]

    def direct(self, name: Score, weights: Mapping[str, float], without: str = "") -> Lens:
        """Counts the concepts' words nearby, but for one that it is `without`."""
        values = np.zeros(len(self.comparison.words), np.float32)
        for concept, weight in weights.items():
            numbers = self.comparison.numbered([word for word in self._question.concepts[concept] if word != without])
            values[numbers[numbers > 0]] = weight
        return Lens(name, values, DIRECT_REACH)

    def thematic(self, name: Score, weights: Mapping[str, float], without: str = "") -> Lens:
        """The mean lean of the words nearby."""
        leans = np.zeros(len(self.comparison.words), np.float32)
        words, cosines, known = self.models.concept_cosines
        mix = np.zeros(len(words), np.float32)
        for concept, weight in weights.items():
            used = np.isin(words, [word for word in self._question.chosen[concept] if word != without])
            if not used.any():
                return Lens(name, leans, THEMATIC_REACH, known)
            mix[used] += weight / used.sum()
        leans[self.models.context_words] = cosines @ mix
        return Lens(name, leans, THEMATIC_REACH, known)

    @cached_property
    def meaning(self) -> Lens:
        """The mean vector of the words nearby. The commonest count less, as they do in training."""
        totals, context_words = self.comparison.totals, self.models.context_words
        weights = np.zeros(len(totals), np.float32)
        weights[context_words] = np.minimum(1, np.sqrt(_COMMON_SHARE / (totals[context_words] / totals.sum())))
        vectors = np.zeros((len(totals), len(self.models.frames[0].rotation)), np.float32)
        vectors[context_words] = self.models.mean_vectors(range(len(self.comparison.periods)))
        return Lens(MEANING, vectors * weights[:, None], THEMATIC_REACH, weights * vectors.any(axis=1))
