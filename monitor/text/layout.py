"""Lays many texts end to end as arrays, with an entry for each chunk: its word, its sentence and its line."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import regex

from monitor.text.archive import in_blocks
from monitor.text.splitting import split
from monitor.text.tokens import BREAK, chunk_tokens, identity

_FULL_LINE = 30  # characters; a shorter line was not ended for lack of room
_RUNS_ON = regex.compile(r"\n(?<=[^\s.!?:][ \t\r]*\n)[ \t]*(?![A-Z])[^\W\d]")
_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])  # the last space is U+3000
_WITHIN_A_NAME = 2  # small words in a row, as in "Treaty on the Law of the Sea"
_CAPITAL, _ENDS_SENTENCE, _FLAGS = 1, 2, 4


class _Codes(dict[str, int]):
    """A chunk's word as a number, times _FLAGS, plus its flags. Letter case, punctuation and figures do not count."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def __missing__(self, chunk: str) -> int:
        tokens = chunk_tokens(chunk)
        word = identity("".join(tokens))
        if not word.isalpha():
            word = "".join("0" if identity(token).isdecimal() else identity(token) for token in tokens)
        letter = next(filter(str.isalpha, chunk), "")
        flags = _CAPITAL * letter.isupper() + _ENDS_SENTENCE * (tokens[-1:] == (BREAK,))
        code = self[chunk] = self._numbers.setdefault(word, len(self._numbers)) * _FLAGS + flags
        return code


class _Encoded(NamedTuple):
    codes: np.ndarray  # for each chunk
    ends_line: np.ndarray  # for each chunk
    sizes: np.ndarray  # for each text, in chunks


class Layout:
    """A `line` is a paragraph or a heading, however it is wrapped. No sentence goes on past the end of one."""

    def __init__(self, texts: Sequence[str]) -> None:
        codes = _Codes()
        self.texts = texts
        blocks = [_encode(block, codes) for block in in_blocks(texts)]
        chunks, ends_line, sizes = map(np.concatenate, zip(*blocks, strict=True))
        self.text_starts = np.append(0, np.cumsum(sizes))
        self.word = chunks // _FLAGS
        self.has_full_stop = chunks & _ENDS_SENTENCE > 0
        self.line, self.sentence = _numbered(ends_line), _numbered(ends_line | self.has_full_stop)
        self.in_name = self._in_name(chunks & _CAPITAL > 0)

    def text_of(self, positions: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.text_starts, positions, side="right") - 1

    def without(self, text: int, cut: np.ndarray) -> str:
        """A text less the chunks that the mask `cut` marks. A blank line stands for each gap."""
        marks = cut[self.text_starts[text] : self.text_starts[text + 1]]
        if not marks.any():
            return self.texts[text]
        whole = self.texts[text]
        bounds = _chunk_starts(whole)[np.flatnonzero(np.diff(marks, prepend=True, append=True))].reshape(-1, 2)
        return "\n\n".join(whole[start:end].rstrip() for start, end in bounds.tolist())

    def quoted(self, places: Sequence[np.ndarray]) -> list[str]:
        """The chunks at each set of positions. A book is split once, however often it is quoted."""
        found, text_of = [""] * len(places), self.text_of(np.array([each[0] for each in places], int))
        for text in np.unique(text_of):
            chunks = self.texts[text].split()
            for at in np.flatnonzero(text_of == text).tolist():
                found[at] = " ".join(chunks[each] for each in places[at] - self.text_starts[text])
        return found

    def _in_name(self, capital: np.ndarray) -> np.ndarray:
        capital = capital & (np.diff(self.sentence, prepend=-1) == 0)  # any word may open a sentence
        inside, at = capital.copy(), np.flatnonzero(capital)
        same_sentence = np.diff(self.sentence[at]) == 0
        for gap in range(1, _WITHIN_A_NAME + 1):
            before_gap = at[:-1][same_sentence & (np.diff(at) == gap + 1)]
            inside[before_gap[:, None] + np.arange(1, gap + 1)] = True
        return inside


def _encode(texts: Sequence[str], codes: _Codes) -> _Encoded:
    lines = [text.split("\n") for text in texts]
    line_counts, chunks = list(map(len, lines)), split(list(chain.from_iterable(lines)))
    first_lines, sizes = np.cumsum([0, *line_counts]), np.diff(chunks.bounds)
    ends = sizes > 0
    running_on = np.array([len(_RUNS_ON.findall(text)) for text in texts])
    is_wrapped = 4 * running_on > np.add.reduceat(ends, first_lines[:-1], dtype=int)
    widths = chunks.totals(np.fromiter(map(len, chunks.distinct), int)) + sizes - 1  # without indents and stray spaces
    is_last = np.append(sizes[1:], 0) == 0
    is_last[first_lines[1:] - 1] = True
    ends &= ~np.repeat(is_wrapped, line_counts) | (widths < _FULL_LINE) | is_last
    ends_line = np.zeros(len(chunks.numbers), bool)
    ends_line[chunks.bounds[1:][ends] - 1] = True
    table = np.array([codes[chunk] if chunk else 0 for chunk in chunks.distinct], np.int32)
    return _Encoded(table[chunks.numbers], ends_line, np.diff(chunks.bounds[first_lines]))


def _chunk_starts(text: str) -> np.ndarray:
    """Where each chunk begins, and then where the text ends."""
    is_space = _IS_SPACE.take(np.frombuffer(f" {text}".encode("utf-32-le"), np.uint32), mode="clip")
    return np.append(np.flatnonzero(is_space[:-1] & ~is_space[1:]), len(text))


def _numbered(ends: np.ndarray) -> np.ndarray:
    return np.cumsum(ends, dtype=np.int32) - ends
