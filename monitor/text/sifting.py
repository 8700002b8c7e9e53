"""The task that decides what counts of a period's texts, by the settings `strip`, `language` and `repeats`."""

import hashlib
import re
from dataclasses import dataclass, field

import numpy as np
import regex

from monitor.errors import SettingsError
from monitor.tasks.hashing import text_digest
from monitor.tasks.workspace import Members, Workspace
from monitor.text.archive import pack_texts, text_blocks
from monitor.text.languages import EXCERPT, keep_language, language_mix
from monitor.text.layout import Layout
from monitor.text.repeats import Repeats, find_repeats

_LISTED_REPEATS = 200
_LONGEST_LISTED = 400  # characters
_PATTERN_SECONDS = 10  # for one document
_EXCERPTS = 600
_BLANK_LINES = re.compile(r"\n\s*\n")


@dataclass(frozen=True)
class Sieve:
    patterns: list[list[str]]  # the distinct values of `strip`
    language: str | None
    repeats_once: bool

    @property
    def passes_all(self) -> bool:
        return not (any(self.patterns) or self.language or self.repeats_once)


@dataclass(frozen=True)
class Repeat:
    text: str
    copies: int
    text_digest: str  # of the document that it is quoted from


@dataclass(frozen=True)
class Foreign:
    text_digest: str
    language: str
    words: int
    whole: bool  # nothing of the document is left


@dataclass(frozen=True)
class Sifted:
    content: str = ""  # a digest of what counts; empty if all does
    repeated_words: int = 0
    repeats: list[Repeat] = field(default_factory=list)
    foreign: list[Foreign] = field(default_factory=list)


def pack_origins(by_date: list[int], pattern_sets: list[int]) -> Members:
    """The texts' numbers in order of date, and which of the sieve's patterns each text gets."""
    yield "by_date", np.array(by_date)
    yield "pattern_sets", np.array(pattern_sets)


def sift(workspace: Workspace, stored: str, origins: str, sieve: Sieve) -> Members:
    originals = [text for block in text_blocks(workspace, stored) for text in block]
    digests = list(map(text_digest, originals))
    texts, foreign = _in_language(originals, workspace.read(origins, "pattern_sets").tolist(), sieve)
    repeated_words, listed, repeated_share = 0, [], np.zeros(len(texts))
    if sieve.repeats_once:
        by_date = workspace.read(origins, "by_date").tolist()
        layout, repeats = _fold(texts, by_date)
        repeated_words, listed = int(repeats.cut.sum()), _largest(layout, repeats, [digests[n] for n in by_date])
        repeated_share[by_date] = _shares(layout, repeats)
    yield "repeated_share", repeated_share
    content = ""
    if texts != originals:
        content = _content(texts)
        yield from pack_texts(texts)
        yield "digests", digests
    yield "sifted", Sifted(content, repeated_words, listed, foreign)


def sift_segments(
    workspace: Workspace, stored: str, origins: str, labels: str, numbers: list[int], sieve: Sieve
) -> Members:
    """As if each segment were a corpus of its own. `numbers` picks the stored texts, some perhaps twice."""
    stored_texts = [text for block in text_blocks(workspace, stored) for text in block]
    originals = [stored_texts[number] for number in numbers]
    texts, _ = _in_language(originals, workspace.read(origins, "pattern_sets").tolist(), sieve)
    by_date, segment = workspace.read(origins, "by_date"), workspace.read(labels, "segment_of_document")
    repeated_share = np.zeros(len(texts))
    for each in np.unique(segment) if sieve.repeats_once else ():
        own = by_date[segment[by_date] == each].tolist()
        repeated_share[own] = _shares(*_fold(texts, own))
    yield "repeated_share", repeated_share
    yield from pack_texts(texts)
    yield "digests", list(map(text_digest, originals))
    yield "sifted", Sifted(_content(texts))


def _in_language(originals: list[str], pattern_sets: list[int], sieve: Sieve) -> tuple[list[str], list[Foreign]]:
    """The texts without their patterns and other languages."""
    texts = [stripped(text, sieve.patterns[at]) for text, at in zip(originals, pattern_sets, strict=True)]
    foreign = []
    for number, text in enumerate(texts if sieve.language else []):
        divided = keep_language(text, str(sieve.language))
        texts[number] = divided.text
        foreign += [
            Foreign(text_digest(originals[number]), *other, not divided.text) for other in divided.others.items()
        ]
    return texts, foreign


def _fold(texts: list[str], by_date: list[int]) -> tuple[Layout, Repeats]:
    """Takes the repeats out of these texts, in place."""
    # Formats keep different numbers of blank lines, and each one would shift the shuffle of sentences in training.
    layout = Layout([_BLANK_LINES.sub("\n\n", texts[number]) for number in by_date])
    repeats = find_repeats(layout)
    for place, number in enumerate(by_date):
        texts[number] = layout.without(place, repeats.cut)
    return layout, repeats


def _shares(layout: Layout, repeats: Repeats) -> np.ndarray:
    """For each text, how much of it is repeats."""
    cut = np.bincount(layout.text_of(np.flatnonzero(repeats.cut)), minlength=len(layout.texts))
    return cut / np.maximum(np.diff(layout.text_starts), 1)


def _content(texts: list[str]) -> str:
    return hashlib.sha256("".join(map(text_digest, texts)).encode()).hexdigest()[:32]


def sample_languages(workspace: Workspace, stored: str) -> Members:
    """The languages of excerpts, evenly spread over the text."""
    step = max(EXCERPT, sum(len(text) for block in text_blocks(workspace, stored) for text in block) // _EXCERPTS)
    joined = ("\n".join(block) for block in text_blocks(workspace, stored))
    yield "mix", language_mix(text[at : at + EXCERPT] for text in joined for at in range(0, len(text), step))


def stripped(text: str, patterns: list[str]) -> str:
    for pattern in patterns:
        try:
            text = regex.sub(pattern, lambda found: " " if found[0] else "", text, timeout=_PATTERN_SECONDS)
        except TimeoutError:
            raise SettingsError(
                f"strip: the pattern '{pattern}' took over {_PATTERN_SECONDS} seconds on one document. Simplify it."
            ) from None
    return text


def _largest(layout: Layout, repeats: Repeats, digests: list[str]) -> list[Repeat]:
    """The repeats that took out most words, each as its second copy has it."""
    cut = np.flatnonzero(repeats.cut)
    sentences, first_cut, sizes = np.unique(layout.sentence[cut], return_index=True, return_counts=True)
    _, second_copy, kind = np.unique(repeats.original[sentences], return_index=True, return_inverse=True)
    copies, words = np.bincount(kind) + 1, np.bincount(kind, sizes)
    largest = np.argsort(-words, kind="stable")[:_LISTED_REPEATS]
    places = [cut[first_cut[second_copy[each]] :][: sizes[second_copy[each]]] for each in largest]
    return [
        Repeat(text[:_LONGEST_LISTED], int(copies[each]), digests[int(layout.text_of(positions[:1])[0])])
        for each, positions, text in zip(largest, places, layout.quoted(places), strict=True)
    ]
