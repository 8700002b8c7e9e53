"""Hashes of many runs of words at once."""

import numpy as np

_MIX = np.uint64(0x9E3779B97F4A7C15)


def first_and_previous(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each key, where it first stands and where it last stood before. A new key points to itself."""
    bits = np.uint64(len(keys).bit_length())
    # Sorting the keys with their places packed in is many times faster than a stable argsort.
    packed = keys >> bits
    packed <<= bits
    packed |= np.arange(len(keys), dtype=np.uint32)
    packed.sort()
    place = (packed.astype(np.uint32) & np.uint32(2 ** int(bits) - 1)).view(np.int32)
    packed >>= bits
    is_new = np.ones(len(keys), bool)
    is_new[1:] = packed[1:] != packed[:-1]
    first, previous = np.tile(np.arange(len(keys), dtype=np.int32), (2, 1))
    again = np.flatnonzero(~is_new)
    first[place[again]] = place[is_new][np.cumsum(is_new, dtype=np.int32)[again] - 1]
    previous[place[again]] = place[again - 1]
    return first, previous


def run_hashes(words: np.ndarray, length: int) -> np.ndarray:
    """A hash of the words from each place on."""
    keys = np.zeros(max(len(words) - length + 1, 0), np.uint64)
    for offset in range(length):
        keys *= _MIX
        np.add(keys, words[offset : offset + len(keys)], out=keys, dtype=np.uint64, casting="unsafe")
    return mixed(keys)


def mixed(keys: np.ndarray) -> np.ndarray:
    keys = keys + np.uint64(1)
    keys *= _MIX
    keys ^= keys >> np.uint64(29)
    keys *= _MIX
    return keys


def row_hashes(table: np.ndarray) -> np.ndarray:
    keys = np.zeros(len(table), np.uint64)
    for column in table.T:
        keys = mixed(keys + column.astype(np.uint64))
    return keys
