"""Ties tokens to the text that they come from."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import regex

from monitor.tasks.workspace import Workspace
from monitor.text.archive import texts_at
from monitor.text.lexicon import Rules
from monitor.text.phrases import Rewriter
from monitor.text.stored import StoredPeriod
from monitor.text.stream import Stream
from monitor.text.tokens import BREAK, HYPHEN, PARAGRAPH, chunk_tokens, chunks

_CHUNKS_EACH_WAY = 28
_LONGEST_CHUNK = 120
_MAY_BREAK = re.compile(r"[.!?]|[^ -~]")
_CORE = regex.compile(r"[\p{L}\p{N}](?:.*[\p{L}\p{M}\p{N}])?")


class Mark(NamedTuple):
    start: int  # in characters
    end: int
    role: str


@dataclass(frozen=True)
class Excerpt:
    text: str
    marks: list[Mark]


@dataclass(frozen=True)
class Use:
    """One token in its sentence. `repeats` counts the same word earlier in that sentence."""

    word: str
    sentence: list[str]
    repeats: int

    def excerpt(self, roles: dict[str, str], rules: Rules) -> Excerpt:
        """The text around it, with marks for the tokens in `roles`."""
        spans = token_spans(self.sentence, rules)
        centre, _ = (self._up_to_it(spans) or [(0, 0)])[-1]
        window, marks = _Window(self.sentence, centre), list[Mark]()
        for token, first, last in spans:
            core = window.core(first, last) if token in roles else None
            if core and not (marks and core.start() < marks[-1].end):
                marks.append(Mark(core.start(), core.end(), roles[token]))
        return Excerpt(window.text, marks)

    def located(self, rules: Rules) -> tuple[str, int, int] | None:
        """The text around it, and where in that this very use starts and ends."""
        if not (places := self._up_to_it(token_spans(self.sentence, rules))):
            return None
        first, last = places[-1]
        window = _Window(self.sentence, first)
        if not (core := window.core(first, last)):
            return None
        # A chunk can hold more than the word, as in "war—and", and can hold it twice.
        exact = list(_spellings(self.word, rules).finditer(window.text, pos=core.start(), endpos=core.end()))
        earlier_in_chunk = sum(start == first for start, _ in places[:-1])
        found = exact[earlier_in_chunk] if earlier_in_chunk < len(exact) else core
        return window.text, found.start(), found.end()

    def _up_to_it(self, spans: list[tuple[str, int, int]]) -> list[tuple[int, int]]:
        """The first and last chunk of each of the word's uses in the sentence, ending with this one."""
        return [(first, last) for token, first, last in spans if token == self.word][: self.repeats + 1]


class _Window:
    """The part of a sentence around one of its chunks."""

    def __init__(self, sentence: list[str], centre: int) -> None:
        self._low, self._high = max(0, centre - _CHUNKS_EACH_WAY), centre + _CHUNKS_EACH_WAY + 1
        shown = [piece[:_LONGEST_CHUNK] for piece in sentence[self._low : self._high]]
        opening, closing = "… " if self._low else "", " …" if self._high < len(sentence) else ""
        self.text = opening + " ".join(shown) + closing
        self._starts = np.cumsum([len(opening), *(len(piece) + 1 for piece in shown)]).tolist()

    def core(self, first: int, last: int) -> regex.Match[str] | None:
        """These chunks of the sentence without the marks around them, if they are shown."""
        if first < self._low or last >= self._high:
            return None
        start, end = self._starts[first - self._low], self._starts[last + 1 - self._low] - 1
        return _CORE.search(self.text, pos=start, endpos=end)


@lru_cache(maxsize=1000)
def _spellings(word: str, rules: Rules) -> regex.Pattern[str]:
    """A token as a text may write it: as any form that is merged into it, and with any hyphens."""
    forms = sorted([word, *(form for form, head in rules.merges if head == word)], key=len, reverse=True)
    letters = (r"[^\p{L}\p{N}]*".join(map(regex.escape, form.replace("_", ""))) for form in forms)
    before, after = rf"(?<![\p{{L}}\p{{N}}]{HYPHEN}?)", rf"(?!{HYPHEN}?[\p{{L}}\p{{N}}])"
    return regex.compile(f"{before}(?:{'|'.join(letters)}){after}", regex.IGNORECASE)


def uses_at(
    workspace: Workspace, period: StoredPeriod, offsets: Mapping[int, Sequence[int]]
) -> Iterator[tuple[int, str, list[Use]]]:
    """For each document in `offsets`: its number, its text, and the uses at those places in its tokens."""
    stream, breaks_in = Stream(workspace, period.tokens), _BreakCounts()
    blocks = stream.blocks()
    block = next(blocks)
    for document, text in texts_at(workspace, period.counted_texts, offsets):
        while document >= block.first + len(block.starts):
            block = next(blocks)
        pieces = chunks(text)
        breaks = np.cumsum(np.fromiter(map(breaks_in.__getitem__, pieces), np.int64, len(pieces)))
        start, uses = block.starts[document - block.first], []
        for offset in offsets[document]:
            earlier, token = block.tokens[start : start + offset], block.tokens[start + offset]
            ends = np.flatnonzero(earlier == 0)
            repeats = int(np.sum(earlier[ends[-1] if len(ends) else 0 :] == token))
            uses.append(Use(stream.words[token], _sentence(pieces, breaks, len(ends)), repeats))
        yield document, text, uses


def tokens_of(text: str, rules: Rules) -> list[str]:
    """A text's words after phrases and merges."""
    forms = chain.from_iterable(map(chunk_tokens, chunks(text)))
    return list(filter(None, Rewriter(rules).rewrite(forms)))


def token_spans(pieces: list[str], rules: Rules) -> list[tuple[str, int, int]]:
    """Each token after phrases and merges, with the first and last chunk that it comes from."""
    chunk_of_form = [at for at, piece in enumerate(pieces) for _ in chunk_tokens(piece)]
    tokens = Rewriter(rules).rewrite(chain.from_iterable(map(chunk_tokens, pieces)))
    spans: list[tuple[str, int, int]] = []
    for token, chunk in zip(tokens, chunk_of_form, strict=True):
        if token is None:
            phrase, first, _ = spans.pop()
            spans.append((phrase, first, chunk))
        else:
            spans.append((token, chunk, chunk))
    return spans


class _BreakCounts(dict[str, int]):
    def __missing__(self, chunk: str) -> int:
        count = self[chunk] = chunk_tokens(chunk).count(BREAK) if _MAY_BREAK.search(chunk) else 0
        return count


def _sentence(pieces: list[str], breaks: np.ndarray, number: int) -> list[str]:
    first, last = np.searchsorted(breaks, [number, number + 1])
    if number and breaks[first] == number and chunk_tokens(pieces[first])[-1] == BREAK:
        first += 1
    return [piece for piece in pieces[first : last + 1] if piece != PARAGRAPH]
