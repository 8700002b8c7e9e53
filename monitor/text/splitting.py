"""Cuts many texts at white space at once. Arrow does so without making a Python string of each chunk."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Split:
    distinct: list[str]  # in the order in which they first stand; it may hold an empty one that no number names
    numbers: np.ndarray  # for each chunk, its place in `distinct`
    bounds: np.ndarray  # each text's first chunk, and then the number of chunks

    def totals(self, values: np.ndarray) -> np.ndarray:
        """For each text, the sum over its chunks, given a value for each distinct one."""
        return np.diff(np.append(0, np.cumsum(values[self.numbers]))[self.bounds])


def split(texts: Sequence[str]) -> Split:
    """The chunks that `str.split` would give."""
    import pyarrow as pa
    from pyarrow import compute

    lists = compute.utf8_split_whitespace(pa.array(texts, pa.large_string()))
    encoded = lists.values.dictionary_encode()
    distinct, numbers = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
    # White space at either end of a text leaves an empty chunk there.
    empty = np.flatnonzero(numbers == (distinct.index("") if "" in distinct else -1))
    bounds = lists.offsets.to_numpy()
    return Split(distinct, np.delete(numbers, empty), bounds - np.searchsorted(empty, bounds))
