"""Lays many texts end to end as arrays, with an entry for each chunk: its word, its sentence and its line."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import regex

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


class Layout:
    """A `line` is a paragraph or a heading, however it is wrapped. No sentence goes on past the end of one."""

    def __init__(self, texts: Sequence[str]) -> None:
        codes = _Codes()
        self.texts = texts
        coded, line_ends = zip(*(_encode(text, codes) for text in texts), strict=True)
        self.text_starts = np.cumsum([0, *map(len, coded)])
        chunks, ends_line = np.concatenate(coded), np.concatenate(line_ends)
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


def _encode(text: str, codes: _Codes) -> tuple[np.ndarray, np.ndarray]:
    """Each chunk's code, and whether it ends a line."""
    chunks = list(map(str.split, text.split("\n")))
    coded = np.fromiter(map(codes.__getitem__, chain.from_iterable(chunks)), np.int32)
    sizes = np.fromiter(map(len, chunks), int)
    ends = sizes > 0
    if 4 * len(_RUNS_ON.findall(text)) > ends.sum():  # the text is wrapped
        widths = np.fromiter(map(len, map(" ".join, chunks)), int)  # without indents and stray spaces
        ends &= (widths < _FULL_LINE) | (np.append(sizes[1:], 0) == 0)
    ends_line = np.zeros(len(coded), bool)
    ends_line[np.cumsum(sizes)[ends] - 1] = True
    return coded, ends_line


def _chunk_starts(text: str) -> np.ndarray:
    """Where each chunk begins, and then where the text ends."""
    is_space = _IS_SPACE.take(np.frombuffer(f" {text}".encode("utf-32-le"), np.uint32), mode="clip")
    return np.append(np.flatnonzero(is_space[:-1] & ~is_space[1:]), len(text))


def _numbered(ends: np.ndarray) -> np.ndarray:
    return np.cumsum(ends, dtype=np.int32) - ends
