"""Word lists that can be used by name."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files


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
