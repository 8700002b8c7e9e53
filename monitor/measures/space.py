"""A vocabulary with its vectors."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from monitor.enums import Status

COMMON_WORDS = 3000


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale rows to length 1. A zero row has no direction, and becomes NaN."""
    with np.errstate(invalid="ignore"):
        return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def centred(vectors: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Unit vectors after the mean of the commonest is taken out: that mean varies with corpus size."""
    return unit(vectors[rows] - vectors[:COMMON_WORDS].mean(axis=0))


def take(values: np.ndarray, rows: np.ndarray, missing: float = np.nan) -> np.ndarray:
    """The given rows, with `missing` where the row is -1."""
    taken = np.full((len(rows), *values.shape[1:]), missing, values.dtype)
    taken[rows >= 0] = values[rows[rows >= 0]]
    return taken


@dataclass(frozen=True, eq=False)
class Nearby:
    """How often each word of a space stands near a few context words."""

    contexts: list[str]
    counts: np.ndarray
    word_totals: np.ndarray  # over all contexts, not just these
    context_shares: np.ndarray


@dataclass(frozen=True, eq=False)
class Space:
    words: Sequence[str]  # commonest first
    vectors: np.ndarray
    counts: np.ndarray | None = None
    contexts: np.ndarray | None = None
    nearby: Nearby | None = None

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    @cached_property
    def units(self) -> np.ndarray:
        return unit(self.vectors)

    @cached_property
    def centred(self) -> np.ndarray:
        return centred(self.vectors)

    @property
    def absent(self) -> Status:
        """Why a word has no vector. A file from elsewhere has no counts to tell."""
        return Status.WORD_MISSING if self.counts is None else Status.WORD_TOO_RARE

    def rows(self, words: Iterable[str]) -> np.ndarray:
        """Each word's row, or -1."""
        index = self.index
        return np.array([index.get(word, -1) for word in words], np.int64)

    def known_rows(self, words: Iterable[str]) -> np.ndarray:
        rows = self.rows(words)
        return rows[rows >= 0]
