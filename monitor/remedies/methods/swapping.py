"""Counterfactual text: each word of a pair gives way to its counterpart."""

import re
from collections.abc import Sequence

# Model-labelled: words that seldom begin the phrase after a possessive.
_FUNCTION_WORDS = """
a about above across after again against all alone along already also always among an and another any anything are
around as aside at away be because before behind below beside between both but by could did do down during each either
enough even ever everything for forward from go had has have he hence her here him his how however i if in instead
into is it its like me might must my near never no nor not nothing now of off on once onto or our out over quite
rather round said shall she should since so some something soon than that the their them then there these they this
those though through thus till to today together tomorrow tonight too toward towards under unless until up upon us was
we well were what when where whether which while who whom whose why with within without would yesterday yet you your
"""
_NOT_ADVERBS = """
belly brotherly daily early elderly family folly friendly ghostly holy homely kindly lively lonely lovely manly
melancholy motherly only reply silly sisterly stately supply ugly womanly worldly
"""
_NO_NOUN_FOLLOWS, _ADJECTIVES_IN_LY = frozenset(_FUNCTION_WORDS.split()), frozenset(_NOT_ADVERBS.split())
_NEXT_WORD = re.compile(r"(?:\s*/\s*|\s+or\s+)(?:his|her)\b|\s+[\"'\u201c\u2018_*(]?([\w-]+)", re.IGNORECASE)


class Swapper:
    """With more than two concepts, a word moves `shift` places along its entry."""

    def __init__(self, entries: Sequence[Sequence[str]]) -> None:
        self.width = len(entries[0])
        self._entry_of: dict[str, tuple[list[str], int]] = {}
        for entry in entries:
            for at, word in enumerate(entry):
                self._entry_of.setdefault(word.lower(), ([each.lower() for each in entry], at))
        words = sorted(self._entry_of, key=len, reverse=True)
        choices = "|".join(r"\s+".join(map(re.escape, word.split())) for word in words)
        self._pattern = re.compile(rf"(?<![^\W_])(?:{choices})(?![^\W_])", re.IGNORECASE)

    def swap(self, text: str, shift: int = 1) -> str:
        return self._pattern.sub(lambda match: _cased(self._counterpart(match, shift), match[0]), text)

    def _counterpart(self, match: re.Match[str], shift: int) -> str:
        word = " ".join(match[0].lower().split())
        entry, at = self._entry_of.get(word, ([word], 0))
        other = entry[(at + shift) % len(entry)]
        if word == "her" and other in ("his", "him"):
            return "his" if noun_follows(match.string, match.end()) else "him"
        if word == "his" and other in ("her", "hers"):
            return "her" if noun_follows(match.string, match.end()) else "hers"
        return other


def noun_follows(text: str, position: int) -> bool:
    """Tells "her book" from "saw her there". It takes "gave her books" for the first."""
    if not (match := _NEXT_WORD.match(text, position)):
        return False
    word = (match[1] or "").lower()
    return word not in _NO_NOUN_FOLLOWS and (not word.endswith("ly") or word in _ADJECTIVES_IN_LY)


def _cased(word: str, model: str) -> str:
    if model.isupper() and len(model) > 1:
        return word.upper()
    return word.title() if model.istitle() else word.capitalize() if model[0].isupper() else word
