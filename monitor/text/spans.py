"""Ties tokens to the text that they come from."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from monitor.tasks.workspace import Workspace
from monitor.text.archive import texts_at
from monitor.text.lexicon import Rules
from monitor.text.phrases import Rewriter
from monitor.text.places import Place, places_in
from monitor.text.stored import StoredPeriod
from monitor.text.stream import Stream
from monitor.text.tokens import BREAK, PARAGRAPH, chunk_tokens, chunks

_CHUNKS_EACH_WAY = 28
_LONGEST_CHUNK = 120
_MAY_BREAK = re.compile(r"[.!?]|[^ -~]")


class Mark(NamedTuple):
    start: int  # in characters
    end: int
    role: str


class Form(NamedTuple):
    chunk: int
    number: int  # a chunk can hold several, as in "war—and"


class Span(NamedTuple):
    token: str
    first: Form
    last: Form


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
        own = self._own(spans)
        window, marks = _Window(self.sentence, own.first.chunk if own else 0), list[Mark]()
        for span in spans:
            place = window.place(span) if span.token in roles else None
            if place and not (marks and place.start < marks[-1].end):
                marks.append(Mark(place.start, place.end, roles[span.token]))
        return Excerpt(window.text, marks)

    def located(self, rules: Rules) -> tuple[str, int, int] | None:
        """The text around it, and where in that this very use starts and ends."""
        if not (own := self._own(token_spans(self.sentence, rules))):
            return None
        window = _Window(self.sentence, own.first.chunk)
        place = window.place(own)
        return (window.text, *place) if place else None

    def _own(self, spans: list[Span]) -> Span | None:
        up_to_it = [span for span in spans if span.token == self.word][: self.repeats + 1]
        return up_to_it[-1] if up_to_it else None


class _Window:
    """The part of a sentence around one of its chunks."""

    def __init__(self, sentence: list[str], centre: int) -> None:
        self._low, self._high = max(0, centre - _CHUNKS_EACH_WAY), centre + _CHUNKS_EACH_WAY + 1
        self._sentence = sentence
        shown = [piece[:_LONGEST_CHUNK] for piece in sentence[self._low : self._high]]
        opening, closing = "… " if self._low else "", " …" if self._high < len(sentence) else ""
        self.text = opening + " ".join(shown) + closing
        self._starts = np.cumsum([len(opening), *(len(piece) + 1 for piece in shown)]).tolist()

    def place(self, span: Span) -> Place | None:
        """Where a token stands in the text, if it is shown."""
        first, last = self._place_of(span.first), self._place_of(span.last)
        return Place(first.start, last.end) if first and last else None

    def _place_of(self, form: Form) -> Place | None:
        if not self._low <= form.chunk < self._high:
            return None
        whole, own = self._sentence[form.chunk], slice(form.number, form.number + 1)
        shown = whole[:_LONGEST_CHUNK]
        if chunk_tokens(shown)[own] != chunk_tokens(whole)[own]:
            return None  # it is cut off
        place, shift = places_in(shown)[form.number], self._starts[form.chunk - self._low]
        return Place(shift + place.start, shift + place.end)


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


def token_spans(pieces: list[str], rules: Rules) -> list[Span]:
    """Each token after phrases and merges, with the first and last form that it comes from."""
    forms = [Form(at, number) for at, piece in enumerate(pieces) for number in range(len(chunk_tokens(piece)))]
    tokens = Rewriter(rules).rewrite(chain.from_iterable(map(chunk_tokens, pieces)))
    spans: list[Span] = []
    for token, form in zip(tokens, forms, strict=True):
        if token is None:
            spans[-1] = spans[-1]._replace(last=form)
        else:
            spans.append(Span(token, form, form))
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
