"""Skip-gram training, deterministic: one thread, a fixed seed, and an order that follows the content."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from monitor.errors import MonitorError
from monitor.settings.schema import Training
from monitor.tasks.workspace import Members, Workspace
from monitor.text.stored import read_units
from monitor.text.stream import Block, Stream, Tokens
from monitor.versions import library_versions

_TOKENS_TO_SEE = 5_000_000
_FEWEST_EPOCHS = 3
_LEARNING_RATE = 0.025  # gensim's default
_BLAS_BLOCK = 32  # aligned rows of whole blocks train up to a tenth faster than shorter ones
_LONGEST_SENTENCE = 5000  # gensim silently drops what a sentence holds past 10,000 words


@dataclass(frozen=True)
class Recipe:
    dimensions: int
    window: int
    min_count: int
    epochs: int
    seed: int

    @classmethod
    def of(cls, training: Training, tokens: int) -> "Recipe":
        epochs = auto_epochs(tokens) if training.epochs == "auto" else training.epochs
        return cls(training.dimensions, training.window, training.min_count, epochs, training.seed)


@dataclass(frozen=True)
class Half:
    units: str
    split: int
    side: int


def auto_epochs(tokens: int) -> int:
    return min(30, max(_FEWEST_EPOCHS, round(_TOKENS_TO_SEE / max(tokens, 1))))


def epochs_of_a_half(recipe: Recipe) -> int:
    return math.ceil(2 * recipe.epochs / 3)


def _rate_of_a_half(recipe: Recipe, tokens: int) -> float:
    """Fewer steps must be longer.

    A model that is still learning needs their sum kept. One that has seen enough needs that of their squares, which
    sets its noise.
    """
    epochs = epochs_of_a_half(recipe)
    has_seen_enough = tokens // 2 * epochs >= _TOKENS_TO_SEE
    return _LEARNING_RATE * (math.sqrt(recipe.epochs / epochs) if has_seen_enough else recipe.epochs / epochs)


def train(
    workspace: Workspace, tokens: Tokens, recipe: Recipe, half: Half | None = None, hurried: bool = False
) -> Members:
    from gensim.models import Word2Vec

    epochs = epochs_of_a_half(recipe) if hurried else recipe.epochs
    rate = _rate_of_a_half(recipe, tokens.size) if hurried else _LEARNING_RATE
    stream = Stream(workspace, tokens)
    chosen = documents_of(workspace, stream, half, recipe.seed)
    min_count, seed = recipe.min_count, recipe.seed
    if half:
        min_count, seed = math.ceil(min_count / 2), (seed + 1 + 2 * half.split + half.side) % 2**32
    counts = np.zeros(len(stream.words), np.int64)
    for block in stream.blocks():
        counts += np.bincount(_chosen_tokens(block, chosen), minlength=len(counts))
    counts[0] = 0

    width = math.ceil(recipe.dimensions / _BLAS_BLOCK) * _BLAS_BLOCK
    model = Word2Vec(
        vector_size=width, window=recipe.window, min_count=min_count, sg=1, workers=1, seed=seed, alpha=rate
    )
    frequent = {stream.words[word]: int(counts[word]) for word in np.flatnonzero(counts >= min_count)}
    if len(frequent) > 1:
        model.build_vocab_from_freq(frequent)
        _start_padded(model, recipe.dimensions)
        sentences = _Sentences(stream, chosen, seed)
        _, read = model.train(sentences, total_words=int(counts.sum()), epochs=epochs)
        if sentences.error:
            raise sentences.error
        if read != counts.sum() * epochs:
            raise MonitorError(f"gensim read {read:,} of {counts.sum() * epochs:,} words. Run again.")
    words = model.wv.index_to_key
    yield "words", words
    yield "counts", np.array([frequent[word] for word in words], np.int64)
    yield "vectors", model.wv.vectors[:, : recipe.dimensions]
    yield "contexts", (model.syn1neg if words else model.wv.vectors)[:, : recipe.dimensions]
    yield "provenance", {"epochs": epochs, "vocabulary": len(words), "versions": library_versions()}


def _start_padded(model: Any, dimensions: int) -> None:
    """Start as a model of `dimensions` would. The other columns are zeros, which training leaves so."""
    from gensim.matutils import zeros_aligned
    from gensim.models.keyedvectors import prep_vectors

    model.wv.vectors = zeros_aligned(model.wv.vectors.shape, np.float32)
    model.syn1neg = zeros_aligned(model.syn1neg.shape, np.float32)
    model.wv.vectors[:, :dimensions] = prep_vectors((len(model.wv), dimensions), seed=model.seed)


def documents_of(workspace: Workspace, stream: Stream, half: Half | None, seed: int) -> np.ndarray:
    """A mask of the documents that a model sees."""
    if half is None:
        return np.ones(len(stream.document_sizes), bool)
    return deal(read_units(workspace, half.units)[0], stream.document_sizes, seed, half.split) == half.side


def deal(unit_of_document: np.ndarray, document_sizes: np.ndarray, seed: int, split: int) -> np.ndarray:
    """Each document's half, 0 or 1. Units come in random order, and each joins the lighter half."""
    sizes = np.bincount(unit_of_document, document_sizes)
    side_of_unit, loads = np.zeros(len(sizes), np.int8), [0.0, 0.0]
    for unit in np.random.default_rng([seed, split]).permutation(len(sizes)):
        side_of_unit[unit] = side = int(loads[1] < loads[0])
        loads[side] += sizes[unit]
    return side_of_unit[unit_of_document]


def _chosen_tokens(block: Block, chosen: np.ndarray) -> np.ndarray:
    lengths = np.diff(block.starts, append=len(block.tokens))
    return block.tokens[np.repeat(chosen[block.first : block.first + len(lengths)], lengths)]


class _Sentences:
    """Shuffles blocks and their sentences, so that the last long book does not set the vectors."""

    def __init__(self, stream: Stream, chosen: np.ndarray, seed: int) -> None:
        self._stream, self._chosen = stream, chosen
        self._words = np.array(stream.words, dtype=object)
        self._random = np.random.default_rng(seed)
        self.error: Exception | None = None

    def __iter__(self) -> Iterator[list[str]]:
        try:
            for number in self._random.permutation(len(self._stream.firsts)):
                yield from self._shuffled(_chosen_tokens(self._stream.block(number), self._chosen))
        except Exception as error:  # raised inside gensim's thread, it would hang training for good
            self.error = error

    def _shuffled(self, tokens: np.ndarray) -> Iterator[list[str]]:
        ends = np.flatnonzero(tokens == 0)
        starts = np.concatenate([[0], ends[:-1] + 1])
        order = self._random.permutation(len(ends))
        words = self._words[tokens].tolist()
        for start, end in zip(starts[order].tolist(), ends[order].tolist(), strict=True):
            while end - start > _LONGEST_SENTENCE:
                yield words[start : start + _LONGEST_SENTENCE]
                start += _LONGEST_SENTENCE
            if end > start:
                yield words[start:end]
