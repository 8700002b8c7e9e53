"""Tells the language of paragraphs, by py3langid, whose model comes with it."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

from monitor.errors import SettingsError, suggestion

EXCERPT = 240  # characters; more adds time, and hardly any certainty
_SHORTEST = 40
_CLEAR, _SURE, _RULED_OUT = 0.9, 0.5, 0.01
_PARAGRAPH_END = re.compile(r"""(\n\s*\n|(?<=[.!?"\u201d\u00bb)])[ \t\r]*\n)""")


@dataclass(frozen=True)
class Divided:
    text: str  # what is in the language that was asked for
    others: Counter[str]  # the words of each other language


def keep_language(text: str, language: str) -> Divided:
    """A paragraph that is too short or too unclear to tell goes with most of its document."""
    pieces = _PARAGRAPH_END.split(text)
    paragraphs = pieces[::2]
    told = [_language_of(paragraph, language) for paragraph in paragraphs]
    sizes = Counter[str]()
    for paragraph, found in zip(paragraphs, told, strict=True):
        if found:
            sizes[found] += len(paragraph)
    usual = max(sizes, key=sizes.__getitem__) if sizes else _language_of(text, language) or language
    others = Counter[str]()
    for number, found in enumerate(each or usual for each in told):
        if found != language:
            others[found] += len(paragraphs[number].split())
            pieces[2 * number] = "\n\n"
    return Divided("".join(pieces).strip(), +others) if others else Divided(text, others)


def language_mix(excerpts: Iterable[str]) -> Counter[str]:
    """How many of these are clearly in each language."""
    guesses = (_identifier().classify(excerpt[:EXCERPT]) for excerpt in excerpts if len(excerpt) >= _SHORTEST)
    return Counter(language for language, probability in guesses if probability >= _CLEAR)


def require_known(language: str) -> None:
    known = _identifier().labels
    if language not in known:
        raise SettingsError(f"language: '{language}' cannot be told from others. {suggestion(language, known)}")


def _language_of(paragraph: str, expected: str) -> str | None:
    excerpt = paragraph.strip()[:EXCERPT]
    if len(excerpt) < _SHORTEST:
        return None
    language, probability = _identifier().classify(excerpt)
    if probability < _SURE:
        return None
    # A close relative, such as Scots beside English, can come first without ruling the expected language out.
    return language if language == expected or dict(_identifier().rank(excerpt))[expected] < _RULED_OUT else expected


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
