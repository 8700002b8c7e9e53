"""Senses outside English: python benchmarks/other_languages.py NLTK_CORPORA MODEL [LAYERS]

NLTK_CORPORA holds NLTK's `omw-1.4` and `wordnet`. People filed each example of a wordnet under one sense, so two
examples of a word are known to have the same sense or not. A good encoder puts the first kind closer.
"""

import csv
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from corpora import print_row
from sklearn.metrics import roc_auc_score

from monitor.embedding.neural.models import LowerLayers, Model, use_vectors
from monitor.measures.space import unit

_LANGUAGES = {"bul": "Bulgarian", "slv": "Slovene", "ita": "Italian"}
_FEWEST_WORDS = 4  # of an example; shorter ones are only phrases
_FILES = {"n": "data.noun", "v": "data.verb", "a": "data.adj", "r": "data.adv"}


@dataclass(frozen=True)
class Example:
    word: str
    sense: str
    text: str
    start: int
    end: int


def broad_classes(wordnet: Path) -> dict[str, str]:
    """For each sense, WordNet's class, such as artefact or group."""
    classes: dict[str, str] = {}
    for kind, name in _FILES.items():
        lines = (line.split() for line in (wordnet / name).read_text().splitlines() if line[0].isdigit())
        classes |= {f"{offset}-{kind}": broad for offset, broad, *_ in lines}
    return classes


def examples(path: Path, language: str) -> Iterator[Example]:
    """Those that have the word in its dictionary form, so that no ending gives the sense away."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE) if len(row) > 2]
    table = pd.DataFrame([(row[0], row[1], row[-1]) for row in rows], columns=["sense", "kind", "text"])
    words = table[table.kind.str.endswith("lemma")].groupby("sense").text.agg(list)
    for row in table[table.kind == f"{language}:exe"].itertuples():
        for word in filter(str.isalpha, words.get(row.sense, [])):
            found = re.search(rf"\b{word}\b", str(row.text), re.IGNORECASE)
            if found and len(found.string.split()) >= _FEWEST_WORDS:
                yield Example(word.lower(), str(row.sense), found.string, found.start(), found.end())


def pairs_of(uses: pd.DataFrame) -> pd.DataFrame:
    """Of the words that have both kinds. Two senses of one broad class are neither kind, and are left out."""
    rows = [pair for own in uses.groupby("word").indices.values() for pair in combinations(own, 2)]
    first, second = np.transpose(rows)
    sense, broad = uses.sense.to_numpy(), uses.broad.to_numpy()
    pairs = pd.DataFrame({"first": first, "second": second, "is_same": sense[first] == sense[second]})
    pairs["word"] = uses.word.to_numpy()[first]
    pairs = pairs[pairs.is_same | (broad[first] != broad[second])]
    return pairs[pairs.groupby("word").is_same.transform("nunique") == 2]


def agreement(model: Model, uses: pd.DataFrame) -> float:
    """The AUC for "same sense", over all words at once, since one reach serves them all. Each counts once."""
    vectors = unit(use_vectors(model, list(zip(uses.text, uses.start, uses.end, strict=True))))
    pairs = pairs_of(uses)
    cosines = np.sum(vectors[pairs["first"]] * vectors[pairs.second], axis=1)
    weights = 1 / pairs.groupby(["word", "is_same"]).word.transform("size")
    return float(roc_auc_score(pairs.is_same, cosines, sample_weight=weights))


if __name__ == "__main__":
    corpora, encoder = Path(sys.argv[1]), Model.at(sys.argv[2])
    if sys.argv[3:]:
        encoder = LowerLayers(encoder.name, encoder.stamp, encoder.revision, int(sys.argv[3]))
    class_of = broad_classes(corpora / "wordnet")
    print_row("Language", "Words", "AUC")
    for code, title in _LANGUAGES.items():
        table = pd.DataFrame(examples(corpora / "omw-1.4" / code / f"wn-data-{code}.tab", code))
        table = table.assign(broad=table.sense.map(class_of)).dropna().drop_duplicates(["word", "text"], keep=False)
        table = table[table.word.isin(pairs_of(table).word)]
        print_row(title, table.word.nunique(), f"{agreement(encoder, table):.2f}")
