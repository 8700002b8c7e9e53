"""Uses of words with the words around them, and the lens that scores a use by those."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from monitor.stats.design import Design
from monitor.stats.scored import Score, ScoredUses

DIRECT_REACH = 10
THEMATIC_REACH = 5
_USES_AT_ONCE, _MOST_USES = 50_000, 100_000


@dataclass(frozen=True)
class Uses(ScoredUses):
    """A row for each use, with its place in the text."""

    offset: np.ndarray  # in tokens, from the document's start
    context: np.ndarray  # uses x 2 * DIRECT_REACH, nearest first; 0 where the sentence has ended

    @classmethod
    def unscored(cls, word: np.ndarray, document: np.ndarray, offset: np.ndarray, context: np.ndarray) -> "Uses":
        return cls(word, document, np.ones(len(word), np.float32), {}, offset, context)

    @classmethod
    def joined(cls, parts: Sequence["Uses"]) -> "Uses":
        columns = ("word", "document", "offset", "context")
        return cls.unscored(*(np.concatenate([getattr(part, name) for part in parts]) for name in columns))


@dataclass(frozen=True)
class Lens:
    """Scores a use by the values of the words around it: their sum or, given `weights`, their mean."""

    name: Score
    values: np.ndarray  # a number or a vector for each word of the vocabulary, already multiplied by its weight
    reach: int
    weights: np.ndarray | None = None

    def scores(self, uses: Uses) -> np.ndarray:
        parts = np.array_split(uses.context, 1 + len(uses) // _USES_AT_ONCE)
        return np.concatenate([self._matrix(part, np.arange(len(part) + 1)) @ self.values for part in parts])

    def by_unit(self, uses: Uses, design: Design) -> ScoredUses:
        """As `ScoredUses.by_unit`, without ever holding a vector for each use. Very many uses are thinned evenly."""
        uses = uses[np.arange(0, len(uses), 1 + len(uses) // _MOST_USES)]
        keys = uses.unit_keys(design)
        order = np.argsort(keys, kind="stable")
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        bounds, first = np.append(starts, len(uses)), order[starts]
        sums = (self._matrix(uses.context[order], bounds) @ self.values).astype(np.float64)
        return ScoredUses(uses.word[first], uses.document[first], np.diff(bounds).astype(np.float64), {self.name: sums})

    def exposure(self, uses: Uses, weights: np.ndarray) -> np.ndarray:
        """How much each word of the vocabulary counts in the uses' mean score, under these weights or this mask."""
        rows = np.flatnonzero(weights)
        parts = np.array_split(rows, 1 + len(rows) // _USES_AT_ONCE)
        sums = [weights[part] @ self._matrix(uses.context[part], np.arange(len(part) + 1)) for part in parts]
        return np.sum(sums, axis=0) / (weights.sum() or 1)

    def _shares(self, context: np.ndarray) -> np.ndarray:
        if self.weights is None:
            return np.ones(len(context), np.float32)
        return 1 / np.maximum(self.weights[context] @ np.ones(context.shape[1], np.float32), 1e-9)

    def _matrix(self, context: np.ndarray, bounds: np.ndarray) -> sparse.csr_array:
        """A row of word weights for each run of uses."""
        width = 2 * self.reach
        context = np.ascontiguousarray(context[:, :width])
        entries = (np.repeat(self._shares(context), width), context.ravel(), bounds * width)
        return sparse.csr_array(entries, shape=(len(bounds) - 1, len(self.values)))


def scored(uses: Uses, lenses: Sequence[Lens]) -> Uses:
    """The uses, with a column for each lens."""
    alike: dict[tuple[int, int], list[Lens]] = {}
    for lens in lenses:  # those that weigh the words nearby alike share the work
        alike.setdefault((lens.reach, id(lens.weights)), []).append(lens)
    columns: dict[Score, np.ndarray] = {}
    for group in alike.values():
        together = replace(group[0], values=np.column_stack([lens.values for lens in group]))
        columns.update(zip((lens.name for lens in group), together.scores(uses).T, strict=True))
    return uses.with_scores(columns)
