"""Judged words from SemCor, for judged_words.py: python benchmarks/semcor_words.py SEMCOR FOLDER [WORD...] [--verbs]

SEMCOR is the corpus as NLTK has it, in XML. Its non-fiction stands for one period and its fiction for another, so the
style differs around every word, as it does over time. It takes nouns, or verbs. The WORDs are left out.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import jensenshannon
from semcor import tagged_uses

_FEWEST_USES, _MOST_USES = 25, 100  # in each period
_FIRST_OF_FICTION = "br-k"
_NOUN, _VERB = "1", "2"  # as WordNet's keys begin


def uses_of(semcor: Path, part_of_speech: str) -> pd.DataFrame:
    """Each one's sense is WordNet's broad class, such as artefact or group."""
    uses = tagged_uses(semcor)
    uses = uses[uses.key.str.startswith(part_of_speech)].reset_index(drop=True)
    date = np.where(uses.work >= _FIRST_OF_FICTION, "1962", "1861")
    return uses[["word", "form", "text", "work"]].assign(sense=uses.key.str[2:4].astype(int), date=date)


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
    parser = argparse.ArgumentParser()
    parser.add_argument("semcor", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("left_out", nargs="*")
    parser.add_argument("--verbs", action="store_true")
    given = parser.parse_args()
    table, folder = uses_of(given.semcor, _VERB if given.verbs else _NOUN), given.folder
    rarer = pd.crosstab(table.word, table.date).min(axis=1).drop(given.left_out, errors="ignore")
    table = table[table.word.isin(rarer.index[rarer >= _FEWEST_USES])]
    table = table.sample(frac=1, random_state=0).groupby(["word", "date"]).head(_MOST_USES)
    folder.mkdir(parents=True, exist_ok=True)
    table.reset_index(names="id").to_json(folder / "uses.jsonl.gz", orient="records", lines=True)
    pd.DataFrame({word: judged(uses) for word, uses in table.groupby("word")}).T.to_csv(
        folder / "truth.csv", index_label="word"
    )
