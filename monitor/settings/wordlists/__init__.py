"""Word lists that can be used by name."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class WordList:
    words: tuple[str, ...]
    origin: str
    limits: str


@cache
def built_in() -> dict[str, WordList]:
    families = tomllib.loads((files(__name__) / "english.toml").read_text(encoding="utf-8"))
    return {
        name: WordList(tuple(words.split()), family["origin"], family["limits"])
        for family in families.values()
        for name, words in family["lists"].items()
    }


def word_lists() -> "pd.DataFrame":
    """Each built-in list with its words, origin and limits."""
    import pandas as pd

    return pd.DataFrame(
        {"name": name, "words": ", ".join(entry.words), "origin": entry.origin, "limits": entry.limits}
        for name, entry in built_in().items()
    )


def gender_pairs(use: str) -> list[list[str]]:
    """Female first. `use` is "defining" or "swapped"."""
    pairs = tomllib.loads((files(__name__) / "pairs.toml").read_text(encoding="utf-8"))[use]
    return [pair.split("/") for pair in pairs.split()]


def english_function_words() -> set[str]:
    return set(tomllib.loads((files(__name__) / "function_words.toml").read_text(encoding="utf-8"))["english"].split())
