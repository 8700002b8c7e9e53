"""Finds the sentence behind a use, in the words of its document."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import regex

from monitor.changes.comparison import Comparison
from monitor.corpus.archive import texts_at
from monitor.corpus.lexicon import Rules
from monitor.corpus.stream import Stream
from monitor.corpus.tokens import BREAK, PARAGRAPH, chunk_tokens, chunks, identity
from monitor.hashing import text_digest

_CHUNKS_EACH_WAY = 28
_LONGEST_CHUNK = 120
_MAY_BREAK = re.compile(r"[.!?]|[^ -~]")
_CORE = regex.compile(r"[\p{L}\p{N}](?:.*[\p{L}\p{M}\p{N}])?")


@dataclass(frozen=True)
class Spot:
    document: int
    offset: int
    roles: dict[str, str]  # the other tokens to mark, and as what
    marks_word: bool
    passage: dict[str, Any]  # receives the result


def quote(comparison: Comparison, spots: list[Spot]) -> None:
    """Give each spot's passage its period, document, text and marks: [start, end, role] in characters."""
    by_period: dict[int, dict[int, list[Spot]]] = defaultdict(lambda: defaultdict(list))
    for spot in spots:
        period = int(np.searchsorted(comparison.first_document, spot.document, side="right")) - 1
        by_period[period][spot.document - int(comparison.first_document[period])].append(spot)
    breaks_in = _BreakCounts()
    for period, by_document in by_period.items():
        stored = comparison.periods[period]
        stream = Stream(comparison.workspace, stored.tokens)
        blocks = stream.blocks()
        block = next(blocks)
        for document, text in texts_at(comparison.workspace, stored.texts, by_document):
            while document >= block.first + len(block.starts):
                block = next(blocks)
            pieces = chunks(text)
            breaks = np.cumsum(np.fromiter(map(breaks_in.__getitem__, pieces), np.int64, len(pieces)))
            start = block.starts[document - block.first]
            for spot in by_document[document]:
                earlier, token = block.tokens[start : start + spot.offset], block.tokens[start + spot.offset]
                ends = np.flatnonzero(earlier == 0)
                repeats = int(np.sum(earlier[ends[-1] if len(ends) else 0 :] == token))
                word = comparison.words[comparison.renumbering[period][token]]
                roles = spot.roles | ({word: "word"} if spot.marks_word else {})
                sentence = _sentence(pieces, breaks, len(ends))
                spot.passage.update(
                    _excerpt(sentence, word, repeats, roles, comparison.question.rewriting),
                    period=stored.label,
                    text_digest=text_digest(text),
                )


class _BreakCounts(dict[str, int]):
    def __missing__(self, chunk: str) -> int:
        count = self[chunk] = chunk_tokens(chunk).count(BREAK) if _MAY_BREAK.search(chunk) else 0
        return count


def _sentence(pieces: list[str], breaks: np.ndarray, number: int) -> list[str]:
    first, last = np.searchsorted(breaks, [number, number + 1])
    if number and breaks[first] == number and chunk_tokens(pieces[first])[-1] == BREAK:
        first += 1
    return [piece for piece in pieces[first : last + 1] if piece != PARAGRAPH]


def _excerpt(sentence: list[str], word: str, repeats: int, roles: dict[str, str], rules: Rules) -> dict[str, Any]:
    """The part of a sentence around one use of `word`, which has `repeats` uses before it."""
    spans = _token_spans(sentence, rules)
    own = [first for token, first, _ in spans if token == word] or [0]
    centre = own[min(repeats, len(own) - 1)]
    low, high = max(0, centre - _CHUNKS_EACH_WAY), centre + _CHUNKS_EACH_WAY + 1
    shown = [piece[:_LONGEST_CHUNK] for piece in sentence[low:high]]
    opening = "… " if low else ""
    text = opening + " ".join(shown)
    starts = np.cumsum([len(opening), *(len(piece) + 1 for piece in shown)]).tolist()
    marks: list[list[Any]] = []
    for token, first, last in spans:
        if token in roles and low <= first and last < high:
            core = _CORE.search(text, pos=starts[first - low], endpos=starts[last + 1 - low] - 1)
            if core and not (marks and core.start() < marks[-1][1]):
                marks.append([core.start(), core.end(), roles[token]])
    return {"passage": text + (" …" if high < len(sentence) else ""), "marks": marks}


def _token_spans(sentence: list[str], rules: Rules) -> list[tuple[str, int, int]]:
    """Each token after phrases and merges, with the first and last chunk that it comes from."""
    merges = dict(rules.merges)
    phrases = {tuple(merges.get(part, part) for part in phrase.split("_")): phrase for phrase in rules.phrases}
    lengths = sorted(set(map(len, phrases)), reverse=True)
    pieces = [(form, at) for at, piece in enumerate(sentence) for form in chunk_tokens(piece)]
    words = [
        form.replace("-", "_") if form.replace("-", "_") in rules.phrases else identity(form) for form, _ in pieces
    ]
    words = [merges.get(word, word) for word in words]
    spans, at = [], 0
    while at < len(words):
        length = next((n for n in lengths if at + n <= len(words) and tuple(words[at : at + n]) in phrases), 1)
        token = phrases[tuple(words[at : at + length])] if length > 1 else words[at]
        spans.append((merges.get(token, token), pieces[at][1], pieces[at + length - 1][1]))
        at += length
    return spans
