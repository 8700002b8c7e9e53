"""A period's text as a stream of word numbers, stored in blocks of whole documents."""

import hashlib
from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from monitor.tasks.workspace import Members, Workspace
from monitor.text.archive import text_blocks
from monitor.text.lexicon import Rules
from monitor.text.phrases import JOINED, Rewriter
from monitor.text.splitting import split
from monitor.text.tokens import PARAGRAPH, chunk_tokens, identity, unwrapped

_CACHED_CHUNKS = 500_000


@dataclass(frozen=True)
class Tokens:
    """Names a token stream. Only its content counts in keys, so a phrase that never occurs costs nothing."""

    name: str = field(compare=False)
    content: str
    size: int


@dataclass(frozen=True)
class Block:
    tokens: np.ndarray  # 0 ends a sentence, and every document
    starts: np.ndarray  # where each document begins
    first: int  # the number of its first document within the period

    def document_at(self, positions: np.ndarray) -> np.ndarray:
        return (np.searchsorted(self.starts, positions, side="right") - 1 + self.first).astype(np.int32)

    def around(self, positions: np.ndarray, reach: int) -> np.ndarray:
        """The tokens on both sides of each position, nearest first, with 0 beyond the sentence."""
        context = np.empty((len(positions), 2 * reach), np.int32, order="F")
        for side, direction in enumerate((-1, 1)):
            cursor = positions.copy()
            inside = np.ones(len(positions), bool)
            for step in range(reach):
                cursor += direction * inside  # stays on a break once it meets one
                context[:, 2 * step + side] = column = self.tokens[cursor]
                inside = column != 0
        return context


class Stream:
    """Reads a stored token stream."""

    def __init__(self, workspace: Workspace, tokens: Tokens) -> None:
        self._workspace, self._name = workspace, tokens.name

    @cached_property
    def words(self) -> list[str]:
        return self._workspace.read(self._name, "words")

    @cached_property
    def counts(self) -> np.ndarray:
        return self._workspace.read(self._name, "counts")

    @cached_property
    def count_of(self) -> Counter[str]:
        return Counter(dict(zip(self.words[1:], self.counts[1:].tolist(), strict=True)))

    @cached_property
    def spellings(self) -> dict[str, str]:
        """How to show the words that this period mostly hyphenates."""
        return self._workspace.read(self._name, "spellings")

    def spell(self, word: str) -> str:
        return self.spellings.get(word, word).replace("_", " ")

    @cached_property
    def document_sizes(self) -> np.ndarray:
        return self._workspace.read(self._name, "document_sizes")

    @cached_property
    def firsts(self) -> list[int]:
        return self._workspace.read(self._name, "firsts")

    def block(self, number: int) -> Block:
        tokens, starts = (self._workspace.read(self._name, f"{key}{number}") for key in ("tokens", "starts"))
        return Block(tokens, starts, self.firsts[number])

    def blocks(self) -> Iterator[Block]:
        return map(self.block, range(len(self.firsts)))


class _Encoder(dict[str, bytes]):
    """Maps a chunk of text to its word numbers, working each chunk out once."""

    def __init__(self, rules: Rules) -> None:
        self.rewriter = Rewriter(rules)
        self.forms: Counter[str] = Counter()

    def __missing__(self, chunk: str) -> bytes:
        if len(self) > _CACHED_CHUNKS:
            self.clear()
        spelled = chunk_tokens(chunk)
        for form in spelled:
            self.forms[form] += 1
        encoded = self[chunk] = array("i", map(self.rewriter.number, spelled)).tobytes()
        return encoded

    def encode(self, texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """The texts' word numbers end to end, each text closed by a 0, and where each text starts."""
        chunks = split([f"{unwrapped(text)} {PARAGRAPH}" for text in texts])
        encoded = list(map(self.__getitem__, chunks.distinct))
        table = np.frombuffer(b"".join(encoded), np.int32)
        sizes = np.fromiter(map(len, encoded), np.int64, len(encoded)) // table.itemsize
        in_table, sizes = (np.cumsum(sizes) - sizes)[chunks.numbers], sizes[chunks.numbers]
        in_text = np.cumsum(sizes) - sizes
        tokens = table[np.repeat(in_table - in_text, sizes) + np.arange(sizes.sum())]
        return tokens, in_text[chunks.bounds[:-1]]

    def spellings(self) -> dict[str, str]:
        commonest = {identity(form): form for form, _ in reversed(self.forms.most_common())}
        return {word: form for word, form in commonest.items() if word != form}


def tokenise(workspace: Workspace, texts: str, rules: Rules, texts_digest: str = "") -> Members:
    """`texts_digest` stands for the texts' content where their name does not."""
    encoder, content = _Encoder(rules), hashlib.sha256((texts_digest or texts).encode())
    counts, sizes, firsts = np.zeros(1, np.int64), [np.zeros(0, np.int64)], [0]
    for number, block in enumerate(text_blocks(workspace, texts)):
        tokens, starts = encoder.encode(block)
        tokens = encoder.rewriter.join_phrases(tokens)
        starts -= np.searchsorted(np.flatnonzero(tokens == JOINED), starts)
        tokens = tokens[tokens != JOINED]
        yield f"tokens{number}", tokens
        yield f"starts{number}", starts
        content.update(tokens.tobytes())
        counts = np.pad(counts, (0, len(encoder.rewriter.numbers) - len(counts)))
        counts += np.bincount(tokens, minlength=len(counts))
        sizes.append(np.add.reduceat(tokens != 0, starts, dtype=np.int64))
        firsts.append(firsts[-1] + len(block))
    counts[0] = 0
    content.update("\n".join(encoder.rewriter.numbers).encode())
    yield "words", list(encoder.rewriter.numbers)
    yield "counts", counts
    yield "spellings", encoder.spellings()
    yield "document_sizes", np.concatenate(sizes)
    yield "firsts", firsts[:-1]
    yield "summary", {"content": content.hexdigest()[:32], "size": int(counts.sum())}
