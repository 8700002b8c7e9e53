"""Uses of words with the words around them, and the lenses that score a use."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from scipy import sparse

from monitor.stats.meaning import Company
from monitor.stats.slope import Tally, sum_by

DIRECT_REACH = 10
THEMATIC_REACH = 5


@dataclass(frozen=True)
class Uses:
    subject: np.ndarray
    unit: np.ndarray
    document: np.ndarray
    offset: np.ndarray  # in tokens, from the document's start
    context: np.ndarray  # uses x 2 * DIRECT_REACH, nearest first; 0 where the sentence has ended

    def __len__(self) -> int:
        return len(self.subject)

    def __getitem__(self, chosen: np.ndarray) -> "Uses":
        return Uses(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence["Uses"]) -> "Uses":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def tally(self, scores: np.ndarray) -> Tally:
        units = int(self.unit.max(initial=0)) + 1
        keys = self.subject.astype(np.int64) * units + self.unit
        keys, sums = sum_by(keys, np.column_stack([np.ones(len(self), np.float32), scores]))
        return Tally(keys % units, keys // units, sums[:, 0], sums[:, 1:])


@dataclass(frozen=True)
class Lens:
    """Scores a use by the values of the words around it: their sum or, given `weights`, their mean."""

    values: np.ndarray  # vocabulary x scores, already multiplied by the weights
    reach: int
    weights: np.ndarray | None = None

    def scores(self, uses: Uses) -> np.ndarray:
        return self._matrix(uses, np.arange(len(uses) + 1)) @ self.values

    def company(self, uses: Uses) -> Company:
        """The summed scores of one word's uses, by unit."""
        uses = uses[np.argsort(uses.unit, kind="stable")]
        starts = np.append(np.flatnonzero(np.diff(uses.unit, prepend=-1)), len(uses))
        sums = self._matrix(uses, starts) @ self.values
        return Company(uses.unit[starts[:-1]], np.diff(starts).astype(np.float64), sums.astype(np.float64))

    def exposure(self, uses: Uses) -> np.ndarray:
        """How much each word of the vocabulary counts in the mean score of these uses."""
        return self._matrix(uses, np.array([0, len(uses)])).toarray()[0] / max(len(uses), 1)

    def _matrix(self, uses: Uses, starts: np.ndarray) -> sparse.csr_array:
        """A row of word weights for each run of uses."""
        width = 2 * self.reach
        context = np.ascontiguousarray(uses.context[:, :width])
        share = np.ones(len(uses), np.float32)
        if self.weights is not None:
            share /= np.maximum(self.weights[context] @ np.ones(width, np.float32), 1e-9)
        entries = (np.repeat(share, width), context.ravel(), starts * width)
        return sparse.csr_array(entries, shape=(len(starts) - 1, len(self.values)))
