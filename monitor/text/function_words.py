"""Words that say nothing by themselves: numbers, initials, and words of grammar."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from monitor.settings.wordlists import english_function_words

_COMMONEST, _TO_RECOGNISE = 30, 10
_NUMBER_OR_PIECE = re.compile(
    r"\d.*|[a-z]|'\w+|\w+'|[ap]\.m|x{0,3}(ix|iv|v?i{0,3})|(twen|thir|for|fif|six|seven|eigh|nine)ty(\w+)"
)


def says_nothing(words: Sequence[str], counts: np.ndarray) -> np.ndarray:
    """A mask of a vocabulary. Another language's stop list applies if it holds many of the commonest words."""
    commonest = {words[at] for at in np.argsort(-counts, kind="stable")[:_COMMONEST]}
    english, *others = _stop_lists()
    listed = english.union(*(each for each in others if len(each & commonest) >= _TO_RECOGNISE))

    def is_empty(word: str) -> bool:
        found = _NUMBER_OR_PIECE.fullmatch(word)
        after_tens = found and found[3]  # "twenty-first" has lost its hyphen
        return word in listed or (after_tens in english if after_tens else bool(found))

    return np.fromiter(map(is_empty, words), bool, len(words))


@cache
def _stop_lists() -> list[set[str]]:
    from bm25s import stopwords

    others = [set(words) for name, words in vars(stopwords).items() if re.fullmatch(r"STOPWORDS_\w{4,}", name)]
    return [english_function_words().union(stopwords.STOPWORDS_EN_PLUS), *others]
