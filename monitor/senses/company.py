"""What the words around a use say of its sense: a vector, and a label."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from monitor.measures.space import Space, take, unit
from monitor.text.function_words import says_nothing
from monitor.text.uses import DIRECT_REACH

_COMMON_SHARE = 1e-3
_NEARNESS = np.repeat(1 / np.arange(1, DIRECT_REACH + 1, dtype=np.float32), 2)  # the next word tells the sense best
_LABEL_WORDS = 3
_SHORTEST_STEM, _LONGEST_ENDING = 4, 2


class Company:
    """On one vocabulary, whose first word is the end of a sentence."""

    def __init__(
        self, words: Sequence[str], counts: np.ndarray, space: Space | None, concept_words: np.ndarray
    ) -> None:
        self._words, self._shares = words, np.maximum(counts, 1) / max(counts.sum(), 1)
        self._tells = ~says_nothing(words, counts)
        # "Nurse" beside "woman" must not be a sense of its own: what is measured cannot be part of the measure.
        self._tells[0], self._tells[concept_words[concept_words > 0]] = False, False
        if space:
            weights = self._tells * np.minimum(1, np.sqrt(_COMMON_SHARE / self._shares), dtype=np.float32)
            self._vectors = np.nan_to_num(take(space.centred, space.rows(words))) * weights[:, None]

    def vectors(self, context: np.ndarray, word: int) -> np.ndarray:
        """Of length 1; NaN for a use with no telling word near it."""
        weights = (context != word) * _NEARNESS
        rows = np.arange(len(context) + 1) * context.shape[1]
        matrix = sparse.csr_array((weights.ravel(), context.ravel(), rows), shape=(len(context), len(self._words)))
        return unit(matrix @ self._vectors)

    def label(self, context: np.ndarray, units: np.ndarray, is_own: np.ndarray, word: int) -> list[int]:
        """The words that stand near a sense most often beyond what its word's other uses, or any text, would give."""
        present, place = np.unique(context, return_inverse=True)
        place = place.reshape(context.shape)
        nearness = np.zeros((len(context), len(present)), np.float32)
        np.maximum.at(nearness, (np.arange(len(context))[:, None], place), _NEARNESS)
        own, others = nearness[is_own].mean(axis=0), nearness[~is_own].sum(axis=0) / max(np.sum(~is_own), 1)
        expected = np.maximum(others, _NEARNESS.sum() * self._shares[present])
        score = own * np.log(np.maximum(own, 1e-9) / expected) * (self._tells[present] & (present != word))
        ranked = np.argsort(-score, kind="stable")[: np.sum(score > 0)]
        widespread = (at for at in ranked if len(np.unique(units[is_own & (nearness[:, at] > 0)])) > 1)
        label: list[int] = []
        for number in (int(present[at]) for at in widespread):
            if not any(_differ_by_an_ending(self._words[number], self._words[other]) for other in label):
                label.append(number)
            if len(label) == _LABEL_WORDS:
                break
        return label


def _differ_by_an_ending(one: str, other: str) -> bool:
    """After "change", "changes" would tell nothing more."""
    short, long = sorted((one, other), key=len)
    return len(short) >= _SHORTEST_STEM and long.startswith(short) and len(long) - len(short) <= _LONGEST_ENDING
