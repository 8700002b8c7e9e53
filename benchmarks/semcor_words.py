"""Judged words from SemCor, for judged_words.py: python benchmarks/semcor_words.py SEMCOR FOLDER [WORD...]

SEMCOR is the corpus as NLTK has it, in XML. Its non-fiction stands for one period and its fiction for another, so the
style differs around every word, as it does over time. The WORDs are left out.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from lxml import etree
from scipy.spatial.distance import jensenshannon

_FEWEST_USES, _MOST_USES = 25, 100  # in each period
_FIRST_OF_FICTION = "br-k"
_JOINS = re.compile(r"[.,;:!?)]|n't|'(s|re|ve|ll|d|m)$")


@dataclass(frozen=True)
class Use:
    word: str
    form: str
    sense: int  # WordNet's broad class, such as artefact or group
    text: str
    work: str
    date: str


def nouns(path: Path) -> Iterator[Use]:
    date = "1962" if path.stem >= _FIRST_OF_FICTION else "1861"
    for sentence in etree.parse(path, etree.XMLParser(recover=True)).iter("s"):
        forms = [re.sub("``|''", '"', each.text or "").replace("_", " ") for each in sentence]
        text = "".join(form if _JOINS.match(form) else f" {form}" for form in forms).strip()
        for each, form in zip(sentence, forms, strict=True):
            word, key = each.get("lemma", ""), each.get("lexsn", "")
            if key.startswith("1") and ";" not in key and word.isalpha() and not (each.get("pn") or each.get("rdf")):
                yield Use(word, form.lower(), int(key[2:4]), text, path.stem, date)


def judged(uses: pd.DataFrame) -> pd.Series:
    """A sense was gained or lost if one period has next to none of it, and the other a tenth."""
    counts = pd.crosstab(uses.sense, uses.date)
    shares = counts / counts.sum()
    absent = (counts.min(axis=1) <= 2) & (shares.min(axis=1) <= 0.04)
    present = (counts.max(axis=1) >= 5) & (shares.max(axis=1) >= 0.1)
    forms = " ".join(sorted(form for form in set(uses.form) - {uses.word.iloc[0]} if form.isalpha()))
    graded = jensenshannon(*shares.to_numpy().T, base=2)
    return pd.Series({"graded": graded, "binary": int((absent & present).any()), "forms": forms})


if __name__ == "__main__":
    semcor, folder = Path(sys.argv[1]), Path(sys.argv[2])
    table = pd.DataFrame(use for path in sorted(semcor.glob("brown*/tagfiles/*.xml")) for use in nouns(path))
    rarer = pd.crosstab(table.word, table.date).min(axis=1).drop(sys.argv[3:], errors="ignore")
    table = table[table.word.isin(rarer.index[rarer >= _FEWEST_USES])]
    table = table.sample(frac=1, random_state=0).groupby(["word", "date"]).head(_MOST_USES)
    folder.mkdir(parents=True, exist_ok=True)
    table.reset_index(names="id").to_json(folder / "uses.jsonl.gz", orient="records", lines=True)
    pd.DataFrame({word: judged(uses) for word, uses in table.groupby("word")}).T.to_csv(
        folder / "truth.csv", index_label="word"
    )
