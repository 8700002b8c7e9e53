"""Hashes of many runs of words at once."""

import numpy as np

_MIX = np.uint64(0x9E3779B97F4A7C15)


def first_and_previous(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each key, where it first stands and where it last stood before. A new key points to itself."""
    bits = np.uint64(len(keys).bit_length())
    # Sorting the keys with their places packed in is many times faster than a stable argsort.
    packed = np.sort((keys >> bits << bits) | np.arange(len(keys), dtype=np.uint64))
    place = (packed & ((np.uint64(1) << bits) - np.uint64(1))).astype(np.int32)
    packed >>= bits
    is_new = np.ones(len(keys), bool)
    is_new[1:] = packed[1:] != packed[:-1]
    first, previous = np.empty((2, len(keys)), np.int32)
    first[place] = place[is_new][np.cumsum(is_new, dtype=np.int32) - 1]
    previous[place] = np.where(is_new, place, np.roll(place, 1))
    return first, previous


def run_hashes(words: np.ndarray, length: int) -> np.ndarray:
    """A hash of the words from each place on."""
    keys = np.zeros(max(len(words) - length + 1, 0), np.uint64)
    for offset in range(length):
        keys = mixed(keys + words[offset : offset + len(keys)].astype(np.uint64))
    return keys


def mixed(keys: np.ndarray) -> np.ndarray:
    keys = (keys + np.uint64(1)) * _MIX
    keys ^= keys >> np.uint64(29)
    return keys * _MIX


def row_hashes(table: np.ndarray) -> np.ndarray:
    keys = np.zeros(len(table), np.uint64)
    for column in table.T:
        keys = mixed(keys + column.astype(np.uint64))
    return keys
