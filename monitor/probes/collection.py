"""The documents that are searched, and the queries."""

import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from monitor.tasks.workspace import Workspace
from monitor.text.archive import text_blocks
from monitor.text.lexicon import Rules
from monitor.text.spans import tokens_of
from monitor.text.stored import StoredPeriod, read_units
from monitor.text.tokens import BREAK, PARAGRAPH, chunk_tokens, chunks

_SHORTEST, _LONGEST = 50, 100  # words; a passage ends with the first sentence to end between these


@dataclass(frozen=True)
class Ranking:
    documents: np.ndarray  # positions in the collection, best first
    scores: np.ndarray

    @classmethod
    def by_score(cls, documents: np.ndarray, scores: np.ndarray, depth: int | None = None) -> "Ranking":
        order = np.argsort(-scores, kind="stable")[:depth]
        return cls(documents[order], scores[order])


Run = dict[str, Ranking]  # by query id


@dataclass(frozen=True, eq=False)
class Collection:
    ids: Sequence[str]
    texts: Sequence[str]
    rules: Rules
    units: np.ndarray | None = None  # documents of one unit are not independent

    @classmethod
    def of_period(cls, workspace: Workspace, period: StoredPeriod, rules: Rules, most: int) -> "Collection":
        """About `most` passages, picked and ordered by a hash of their text, so that ties favour no document."""
        unit_of_document, found = read_units(workspace, period.units)[0], {}
        threshold = 2**32 * most * (_SHORTEST + _LONGEST) / 2 / period.tokens.size
        texts = (text for block in text_blocks(workspace, period.counted_texts) for text in block)
        for unit, text in zip(unit_of_document.tolist(), texts, strict=True):
            for passage in passages_of(text):
                if (lot := zlib.crc32(passage.encode())) < threshold:
                    found[lot, passage] = unit
        kept = sorted(found)[:most]
        return cls(
            [str(n) for n in range(len(kept))], [text for _, text in kept], rules, np.array([found[k] for k in kept])
        )

    def tokenise(self, text: str) -> list[str]:
        return tokens_of(text, self.rules)

    @cached_property
    def _numbered(self) -> tuple[dict[str, int], list[list[int]]]:
        numbers: dict[str, int] = {}
        return numbers, [[numbers.setdefault(word, len(numbers)) for word in self.tokenise(t)] for t in self.texts]

    @property
    def vocabulary(self) -> dict[str, int]:
        return self._numbered[0]

    @property
    def tokens(self) -> list[list[int]]:
        return self._numbered[1]

    @property
    def word_counts(self) -> dict[str, int]:
        return dict(zip(self.vocabulary, self.term_counts.sum(axis=0).tolist(), strict=True))

    @cached_property
    def term_counts(self) -> sparse.csr_array:
        return count_terms(self.tokens, len(self.vocabulary))

    @cached_property
    def rarity(self) -> np.ndarray:
        """Inverse document frequency, as BM25 has it."""
        holding = np.bincount(self.term_counts.indices, minlength=len(self.vocabulary))
        return np.log1p((len(self.texts) - holding + 0.5) / (holding + 0.5))

    def concept_counts(self, concepts: Mapping[str, Sequence[str]], names: Sequence[str]) -> np.ndarray:
        """Documents by the named concepts."""
        members = np.zeros((len(self.vocabulary), len(names)))
        for column, name in enumerate(names):
            members[[self.vocabulary[word] for word in concepts[name] if word in self.vocabulary], column] = 1
        return self.term_counts @ members


def count_terms(documents: Sequence[Sequence[int]], width: int) -> sparse.csr_array:
    columns = np.fromiter((term for document in documents for term in document), np.int64)
    rows = np.repeat(np.arange(len(documents)), list(map(len, documents)))
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=(len(documents), width))


def passages_of(text: str) -> Iterator[str]:
    pieces, start = chunks(text), 0
    while start < len(pieces):
        last = min(start + _LONGEST, len(pieces))
        ends = (at + 1 for at in range(start + _SHORTEST - 1, last) if chunk_tokens(pieces[at])[-1:] == (BREAK,))
        end = next(ends, last)
        if re.search(r"\w", passage := " ".join(piece for piece in pieces[start:end] if piece != PARAGRAPH)):
            yield passage
        start = end
