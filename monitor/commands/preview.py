"""Shows what was understood of the sources, so that a misread is plain before any training."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from monitor.settings.schema import Source
from monitor.sources.documents import Document
from monitor.text.function_words import says_nothing
from monitor.text.sifting import stripped

_DOCUMENTS, _CHARACTERS, _WORDS = 3, 160, 20
_COUNTED_TOKENS = 2_000_000


class Preview:
    def __init__(self) -> None:
        self._first: dict[str, list[str]] = {}
        self._dates: set[str] = set()
        self._counts, self._tokens = Counter[str](), 0

    def add(self, document: Document, source: Source, tokens: Sequence[str]) -> None:
        self._dates.add(document.date[:10])
        if len(shown := self._first.setdefault(source.name, [])) < _DOCUMENTS:
            text = " ".join(stripped(document.text, source.strip).split())
            printable = "".join(each if each.isprintable() else "?" for each in text[:_CHARACTERS])
            shown.append(f"{document.date[:10]}  {printable}{'…' * (len(text) > _CHARACTERS)}")
        if self._tokens < _COUNTED_TOKENS:
            self._counts.update(tokens)
            self._tokens += len(tokens)

    def lines(self) -> Iterator[str]:
        for name, shown in self._first.items():
            yield "\n  ".join([f"The first documents of '{name}', as they were read:", *shown])
        if self._dates:
            yield f"Dates run from {min(self._dates)} to {max(self._dates)}."
        words = [word for word, _ in self._counts.most_common(50 * _WORDS)]
        dull = says_nothing(words, np.array([self._counts[word] for word in words]))
        telling = [word for word, is_dull in zip(words, dull, strict=True) if not is_dull]
        yield f"The commonest words, apart from those of grammar: {', '.join(telling[:_WORDS])}."
