"""Counts how often words stand near a few context words."""

from collections.abc import Sequence

import numpy as np

from monitor.measures.bias import CONTEXT_SMOOTHING
from monitor.measures.space import Nearby, take
from monitor.text.stream import Stream


def count_nearby(stream: Stream, words: Sequence[str], contexts: Sequence[str], reach: int, kept: np.ndarray) -> Nearby:
    """A row for each of `words`, from the documents that the mask `kept` allows."""
    number = {word: at for at, word in enumerate(stream.words)}
    contexts = [word for word in contexts if word in number]
    counts, totals = np.zeros((len(number), len(contexts))), np.zeros(len(number))
    for block in stream.blocks():
        positions = np.arange(len(block.tokens))
        ends = np.flatnonzero(block.tokens == 0)
        positions = positions[(block.tokens != 0) & kept[block.document_at(positions)]]
        tokens, sentence = block.tokens[positions], np.searchsorted(ends, positions)
        before, after = positions - np.append(-1, ends)[sentence] - 1, ends[sentence] - positions - 1
        totals += np.bincount(tokens, np.minimum(before, reach) + np.minimum(after, reach), len(number))
        for column, context in enumerate(contexts):
            near = block.around(positions[tokens == number[context]], reach)
            counts[:, column] += np.bincount(near.ravel(), minlength=len(number))
    rows, weights = np.array([number.get(word, -1) for word in words], int), totals**CONTEXT_SMOOTHING
    shares = weights[[number[word] for word in contexts]] / max(weights.sum(), 1)
    return Nearby(contexts, take(counts, rows, 0), take(totals, rows, 0), shares)
