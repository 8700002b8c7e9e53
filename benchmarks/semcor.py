"""Reads SemCor as NLTK has it, in XML."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from lxml import etree

_JOINS = re.compile(r"[.,;:!?)]|n't|'(s|re|ve|ll|d|m)$")


@dataclass(frozen=True)
class Tagged:
    word: str
    form: str
    key: str  # WordNet's, as "1:06:00::": the part of speech, the broad class, and the sense within it
    text: str
    start: int
    end: int
    work: str


def tagged_uses(folder: Path) -> pd.DataFrame:
    """Of single words that have one sense and are no names. The third folder, brownv, has only verbs."""
    return pd.DataFrame(use for path in sorted(folder.glob("brown[12]/tagfiles/*.xml")) for use in _tagged(path))


def _tagged(path: Path) -> Iterator[Tagged]:
    for sentence in etree.parse(path, etree.XMLParser(recover=True)).iter("s"):
        text, ends = "", []
        forms = [re.sub("``|''", '"', each.text or "").replace("_", " ") for each in sentence]
        for form in forms:
            text += form if _JOINS.match(form) or not text else f" {form}"
            ends.append(len(text))
        for each, form, end in zip(sentence, forms, ends, strict=True):
            word, key = each.get("lemma", ""), each.get("lexsn", "")
            if key and ";" not in key and word.isalpha() and not (each.get("pn") or each.get("rdf")):
                yield Tagged(word, form.lower(), key, text, end - len(form), end, path.stem)
