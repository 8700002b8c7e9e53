"""Tasks that give words a vector from their real sentences, with a frozen encoder."""

import re
import zlib
from collections import defaultdict

import numpy as np

from monitor.embedding.neural.models import Model, word_vectors
from monitor.tasks.workspace import Members, Workspace
from monitor.text.lexicon import Rules
from monitor.text.spans import Use, uses_at
from monitor.text.stored import StoredPeriod, read_units
from monitor.text.stream import Stream
from monitor.text.tokens import HYPHEN

FOLDS = 8
Sample = tuple[str, int, int, int]  # a sentence, the word's start and end in it, and its unit's fold


def sample(workspace: Workspace, period: StoredPeriod, words: list[str], count: int, rules: Rules) -> Members:
    """Up to `count` sentences for each word, taken from the units in turn."""
    unit_of_document = read_units(workspace, period.units)[0]
    offsets = defaultdict(list)
    for word, places in places_of(Stream(workspace, period.tokens), words).items():
        random = np.random.default_rng(zlib.crc32(word.encode()))  # a word's sample ignores what else is tracked
        places = random.permutation(places)
        units = unit_of_document[places[:, 0]]
        order = np.argsort(units, kind="stable")
        turn = np.empty(len(units), int)
        turn[order] = np.arange(len(units)) - np.searchsorted(units[order], units[order])
        lots = random.random(unit_of_document.max() + 1)[units]
        for document, offset in places[np.lexsort((lots, turn))[:count]].tolist():
            offsets[document].append(offset)
    found: dict[str, list[Sample]] = defaultdict(list)
    for document, _, uses in uses_at(workspace, period, offsets):
        for use in uses:
            if marked := marked_use(use, rules):
                found[use.word].append((*marked, int(unit_of_document[document]) % FOLDS))
    yield "samples", found


def marked_use(use: Use, rules: Rules) -> tuple[str, int, int] | None:
    """As `Use.located`, without the word's hyphens: a new house style would pass for a new meaning."""
    if not (located := use.located(rules)):
        return None
    text, start, end = located
    form = re.sub(HYPHEN, "", text[start:end])
    return text[:start] + form + text[end:], start, start + len(form)


def encode(workspace: Workspace, model: Model, samples: dict[str, list[Sample]]) -> Members:
    """For each word and fold of units, the sum of the vectors and their number."""
    flat = [(number, *each) for number, word in enumerate(samples) for each in samples[word]]
    vectors = word_vectors(model, [(text, start, end) for _, text, start, end, _ in flat])
    sums = np.zeros((len(samples), FOLDS, vectors.shape[1]), np.float32)
    counts = np.zeros((len(samples), FOLDS), np.int64)
    for (number, *_, fold), vector in zip(flat, vectors, strict=True):
        if np.isfinite(vector).all():
            sums[number, fold] += vector
            counts[number, fold] += 1
    yield from {"words": list(samples), "sums": sums, "counts": counts}.items()


def places_of(stream: Stream, words: list[str]) -> dict[str, np.ndarray]:
    """Each word's uses, as rows of document and offset."""
    wanted = np.fromiter(map(set(words).__contains__, stream.words), bool)
    parts = []
    for block in stream.blocks():
        positions = np.flatnonzero(wanted[block.tokens])
        documents = block.document_at(positions)
        offsets = positions - block.starts[documents - block.first]
        parts.append(np.column_stack([block.tokens[positions], documents, offsets]))
    table = np.concatenate(parts)
    return {stream.words[token]: table[table[:, 0] == token, 1:] for token in np.flatnonzero(wanted)}
