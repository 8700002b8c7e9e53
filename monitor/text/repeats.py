"""Finds the text that a period has had before: headers, footers, slogans and lightly edited copies."""

from dataclasses import dataclass

import numpy as np

from monitor.text.hashes import first_and_previous, mixed, run_hashes
from monitor.text.layout import Layout

# People say short things again by chance, so those must stand in several documents.
_LINE_DOCUMENTS = 3
_SHORT_SENTENCE_WORDS, _SHORT_SENTENCE_DOCUMENTS = 4, 5
# A sentence that varies another: most of it is runs of three words from that one, and not only names.
_SHARED_WORDS, _SHARED_BESIDE_NAMES, _SHARED_PART = 7, 5, 2 / 3
_MANY_SHARED_WORDS = 11  # with so many beside names, or between two repeats, half is enough
# A passage, whatever its sentences: so many words, apart from names, in runs of seven that were seen before.
_PASSAGE_RUN, _PASSAGE_WORDS = 7, 12


@dataclass(frozen=True)
class Repeats:
    cut: np.ndarray  # for each chunk
    original: np.ndarray  # for each sentence: the earliest one that it repeats, or else itself


def find_repeats(layout: Layout) -> Repeats:
    """The texts must be in order of date, since the first copy is the one that stays."""
    sentences = _Spans(layout.sentence)
    if len(layout.word) < _PASSAGE_RUN:
        return Repeats(np.zeros(len(layout.word), bool), np.arange(len(sentences.starts)))
    source = _varied_sentences(layout, sentences)
    source = np.where(source < 0, _short_sentences(layout, sentences), source)
    in_line = _stock_lines(layout)
    in_passage = _passages(layout)
    cut = (source >= 0)[layout.sentence]
    for copied_from in (in_line, in_passage):
        copied = np.flatnonzero((copied_from >= 0) & ~cut)
        source[layout.sentence[copied[::-1]]] = layout.sentence[copied_from[copied[::-1]]]
        cut[copied] = True
    original = np.where(source < 0, np.arange(len(source)), source)
    while (original != original[original]).any():
        original = original[original]
    return Repeats(cut, original)


class _Spans:
    """Sentences or lines, from the number that each chunk has."""

    def __init__(self, number: np.ndarray) -> None:
        self.number = number
        self.starts = np.flatnonzero(np.diff(number, prepend=-1))
        self.sizes = np.diff(self.starts, append=len(number))

    def total(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.starts, dtype=np.int64)

    def first_equal(self, layout: Layout) -> tuple[np.ndarray, np.ndarray]:
        """For each, the first with the same words, and how many documents have it."""
        place = (np.arange(len(self.number)) - self.starts[self.number]).astype(np.uint64)
        keys = np.add.reduceat(mixed(mixed(layout.word.astype(np.uint64)) + place), self.starts)
        _, first, kind = np.unique(keys, return_index=True, return_inverse=True)
        texts = len(layout.texts)
        documents = np.bincount(np.unique(kind * texts + layout.text_of(self.starts)) // texts)
        return first[kind], documents[kind]


def _stock_lines(layout: Layout) -> np.ndarray:
    """For each chunk of a line that is a repeat, where the first copy starts; else -1."""
    lines = _Spans(layout.line)
    first, documents = lines.first_equal(layout)
    is_whole_text = lines.sizes == np.diff(layout.text_starts)[layout.text_of(lines.starts)]
    repeated = (documents >= _LINE_DOCUMENTS) & (first < np.arange(len(first))) & ~is_whole_text
    return np.where(repeated, lines.starts[first], -1).astype(np.int32)[layout.line]


def _short_sentences(layout: Layout, sentences: _Spans) -> np.ndarray:
    """For each sentence, the earlier one that it is word for word, or -1."""
    first, documents = sentences.first_equal(layout)
    stock = (sentences.sizes >= _SHORT_SENTENCE_WORDS) & (documents >= _SHORT_SENTENCE_DOCUMENTS)
    return np.where((stock | (sentences.sizes >= _SHARED_WORDS)) & (first < np.arange(len(first))), first, -1)


def _varied_sentences(layout: Layout, sentences: _Spans) -> np.ndarray:
    """For each sentence, the earlier one that it varies, or -1."""
    at = np.flatnonzero(layout.sentence[:-2] == layout.sentence[2:]).astype(np.int32)
    runs, own = run_hashes(layout.word, 3)[at], layout.sentence[at]
    held = np.sort(_in_sentence(runs, own))
    source = np.full(len(sentences.starts), -1)
    shared = np.zeros(len(layout.word), bool)
    for earlier in first_and_previous(runs):
        candidate = _commonest_source(own, own[earlier], len(source))
        asked = np.flatnonzero(candidate[own] >= 0)
        keys = _in_sentence(runs[asked], candidate[own[asked]])
        found = held[np.minimum(np.searchsorted(held, keys), len(held) - 1)] == keys
        covered = _covered(at[asked[found]], 3, len(shared))
        better = sentences.total(covered) > sentences.total(shared)
        source[better] = candidate[better]
        shared = np.where(better[layout.sentence], covered, shared)

    # A heading has no full stop, and its capitals mark no names.
    is_heading = ~layout.has_full_stop[sentences.starts + sentences.sizes - 1]
    plain = ~layout.in_name | is_heading[layout.sentence]
    words, beside_names = sentences.total(shared), sentences.total(shared & plain)
    varied = (words >= _SHARED_WORDS) & (beside_names >= _SHARED_BESIDE_NAMES)
    needed = np.where(beside_names >= _MANY_SHARED_WORDS, 1 / 2, _SHARED_PART)
    varied &= beside_names >= needed * sentences.total(plain)
    # In an edited copy, the short sentences lose too many runs to pass alone.
    similar = words >= sentences.sizes / 2
    follows = np.diff(source) == 1
    for _ in range(3):
        varied[1:] |= similar[1:] & varied[:-1] & follows
        varied[:-1] |= similar[:-1] & varied[1:] & follows
    return np.where(varied, source, -1)


def _in_sentence(runs: np.ndarray, sentence: np.ndarray) -> np.ndarray:
    """Keys that sort by sentence, so that a search for one sentence's runs stays in the processor's cache."""
    return sentence.astype(np.uint64) << np.uint64(36) | runs >> np.uint64(28)


def _passages(layout: Layout) -> np.ndarray:
    """For each chunk of a long repeated passage, where it stands in the first copy; else -1."""
    size = len(layout.word)
    first, _ = first_and_previous(run_hashes(layout.word, _PASSAGE_RUN))
    seen = np.flatnonzero(first < np.arange(len(first)))
    seen = seen[layout.text_of(seen) == layout.text_of(seen + _PASSAGE_RUN - 1)]
    covered = _covered(seen, _PASSAGE_RUN, size)
    stretches = _Spans(np.cumsum(np.diff(covered, prepend=covered[:1]), dtype=np.int32))
    long_enough = stretches.total(covered & ~layout.in_name) >= _PASSAGE_WORDS
    chunks = np.flatnonzero(long_enough[stretches.number])
    run = seen[np.searchsorted(seen, chunks, side="right") - 1]
    source = np.full(size, -1, np.int32)
    source[chunks] = first[run] + chunks - run
    return source


def _commonest_source(own: np.ndarray, source: np.ndarray, sentences: int) -> np.ndarray:
    """For each sentence, the other one that most of its runs point to, if at least two do; else -1."""
    others = source < own
    pairs, votes = np.unique(own[others].astype(np.int64) * sentences + source[others], return_counts=True)
    pairs = pairs[votes > 1][np.argsort(votes[votes > 1], kind="stable")]
    best = np.full(sentences, -1)
    best[pairs // sentences] = pairs % sentences  # the last one written stays
    return best


def _covered(starts: np.ndarray, length: int, size: int) -> np.ndarray:
    covered = np.zeros(size, bool)
    for offset in range(length):
        covered[starts + offset] = True
    return covered
