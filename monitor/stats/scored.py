"""The table that carries uses of words from the text to the tests."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from scipy import sparse

from monitor.stats.design import Design


@dataclass(frozen=True)
class Score:
    """The name of a column: a lens, and what it looks for."""

    lens: str
    of: Hashable = None


@dataclass(frozen=True)
class ScoredUses:
    """A row is one use of a word, or the sum of `count` uses. A score is a number or a vector for each row."""

    word: np.ndarray  # numbered from 0, in the order of the words that were asked for
    document: np.ndarray
    count: np.ndarray
    scores: Mapping[Score, np.ndarray]

    def __len__(self) -> int:
        return len(self.word)

    def __getitem__(self, rows: np.ndarray) -> Self:
        columns = {field.name: getattr(self, field.name)[rows] for field in fields(self) if field.name != "scores"}
        return replace(self, scores={name: values[rows] for name, values in self.scores.items()}, **columns)

    def with_scores(self, scores: Mapping[Score, np.ndarray]) -> Self:
        return replace(self, scores=scores)

    def unit_keys(self, design: Design) -> np.ndarray:
        """Equal for the uses of one word in one unit, and in order of unit."""
        return design.unit_of_document[self.document].astype(np.int64) * (int(self.word.max(initial=0)) + 1) + self.word

    def is_by_unit(self, design: Design) -> bool:
        return bool(np.diff(np.sort(self.unit_keys(design))).all())

    def by_unit(self, design: Design) -> "ScoredUses":
        """One row for each unit and word, under one of the unit's documents. It suits any design with those units."""
        keys = self.unit_keys(design)
        if (np.diff(keys) > 0).all():
            return self
        _, first, row = np.unique(keys, return_index=True, return_inverse=True)
        summing = summing_matrix(row, len(first))
        scores = {name: summing @ values for name, values in self.scores.items()}
        return ScoredUses(self.word[first], self.document[first], summing @ self.count, scores)


def summing_matrix(groups: np.ndarray, size: int) -> sparse.csc_array:
    """Times a table, it sums the rows of each group."""
    return sparse.csc_array((np.ones(len(groups)), groups, np.arange(len(groups) + 1)), shape=(size, len(groups)))
