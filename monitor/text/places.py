"""Finds a chunk's tokens among its characters, which the tokeniser has normalised."""

import unicodedata
from typing import NamedTuple

import regex

from monitor.text.tokens import blanked, chunk_tokens

_LETTER = regex.compile(r"[\p{L}\p{N}]\p{M}*")


class Place(NamedTuple):
    start: int
    end: int


def places_in(chunk: str) -> list[Place]:
    """For each of `chunk_tokens`, from its first letter to its last. One that is not found has the whole chunk."""
    plain, origins = "", []
    for letter in _LETTER.finditer(blanked(chunk)):
        bare = folded(letter[0])
        plain += bare
        origins += [letter] * len(bare)
    places, searched = [], 0
    for token in map(folded, chunk_tokens(chunk)):
        if token and (start := plain.find(token, searched)) >= 0:
            searched = start + len(token)
            places.append(Place(origins[start].start(), origins[searched - 1].end()))
        else:
            places.append(Place(0, len(chunk)))
    return places


def folded(text: str) -> str:
    """Its letters and digits, without capitals or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))
