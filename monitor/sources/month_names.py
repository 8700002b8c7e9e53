"""Puts a date's words into English, so that one strict reader serves every language."""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from itertools import product

from babel import Locale

_LANGUAGES = "de de_AT fr es it pt nl sv da nb fi pl cs sk ro hu tr el ru uk bg ca id"
_ENGLISH = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
]
_FILLERS = {"de", "del", "d", "er", "o", "a", "as", "um", "uhr", "den", "le", "el", "il", "г", "года", "р", "r", "kl"}
_WORD = re.compile(r"[^\W\d_]+(?:-feira)?\.?")
_WITH_SIGNS = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")


def in_english(text: str) -> str:
    """Weekdays and small words go. A word that is not known stays, so the date will be refused."""
    if signed := _WITH_SIGNS.match(text):
        return "-".join(signed.groups())
    months, weekdays = _names()
    named = [found.start() for found in _WORD.finditer(text) if _plain(found[0]) in months]

    def english(found: re.Match[str]) -> str:
        word = _plain(found[0])
        if word in months and found.start() == named[-1]:  # "mar" can be a Tuesday before it is a month
            return _ENGLISH[months[word] - 1]
        return "" if word in weekdays or word in _FILLERS else found[0]

    return " ".join(re.sub(r"(?<=\d)\.(?= |$)|['’]", " ", _WORD.sub(english, text)).split()).strip(", ")


def _plain(word: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFKD", word.casefold()) if each.isalpha())


@cache
def _names() -> tuple[dict[str, int], set[str]]:
    """A short name that is two different months, in two languages, is neither."""
    months, weekdays = defaultdict(set), set[str]()
    for locale in map(Locale.parse, _LANGUAGES.split()):
        for context, width in product(("format", "stand-alone"), ("wide", "abbreviated")):
            for number, name in locale.months[context][width].items():
                months[_plain(re.sub(r"^(de |d’)", "", name))].add(number)
            weekdays.update(map(_plain, locale.days[context][width].values()))
    return {name: min(numbers) for name, numbers in months.items() if len(numbers) == 1}, weekdays
