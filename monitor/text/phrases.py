"""Joins the settings' phrases into single tokens, and gives merged forms their head word."""

from collections.abc import Iterable

import numpy as np

from monitor.text.lexicon import Rules
from monitor.text.tokens import BREAK, identity

JOINED = -1  # stands where a phrase had its later words
_UNSEEN = -2


class Rewriter:
    """Numbers words as it meets them, with 0 for a sentence's end."""

    def __init__(self, rules: Rules) -> None:
        self.numbers = {BREAK: 0}
        self._merges = dict(rules.merges)
        longest_first = sorted(rules.phrases, key=lambda phrase: (-phrase.count("_"), phrase))
        self._parts = {phrase: list(map(self._head, phrase.split("_"))) for phrase in longest_first}

    def number(self, form: str) -> int:
        """A phrase that is written with hyphens is that phrase."""
        phrase = form.replace("-", "_")
        word = self._head(phrase if phrase in self._parts else identity(form))
        return self.numbers.setdefault(word, len(self.numbers))

    def join_phrases(self, tokens: np.ndarray) -> np.ndarray:
        """Rewrite each phrase's first token, and mark the rest JOINED. The tokens must end with a 0."""
        for phrase, words in self._parts.items():
            parts = [self.numbers.get(word, _UNSEEN) for word in words]
            if _UNSEEN in parts:
                continue
            found = np.flatnonzero(tokens == parts[0])
            for offset, part in enumerate(parts[1:], 1):
                found = found[tokens[found + offset] == part]
            found = found[np.diff(found, prepend=-len(parts)) >= len(parts)]
            if len(found):
                tokens[found] = self.number(phrase)
                tokens[found[:, None] + np.arange(1, len(parts))] = JOINED
        return tokens

    def rewrite(self, forms: Iterable[str]) -> list[str | None]:
        """A token for each form, or None where a phrase went on."""
        forms = list(forms)
        number_of = {form: self.number(form) for form in set(forms)}
        tokens = self.join_phrases(np.array([*map(number_of.__getitem__, forms), 0]))
        words = list(self.numbers)
        return [None if token == JOINED else words[token] for token in tokens[:-1].tolist()]

    def _head(self, word: str) -> str:
        return self._merges.get(word, word)
