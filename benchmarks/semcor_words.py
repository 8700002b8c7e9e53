"""Judged words from SemCor, for judged_words.py: python benchmarks/semcor_words.py SEMCOR FOLDER [WORD...]

SEMCOR is the corpus as NLTK has it, in XML. Its non-fiction stands for one period and its fiction for another, so the
style differs around every word, as it does over time. The WORDs are left out.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import jensenshannon
from semcor import tagged_uses

_FEWEST_USES, _MOST_USES = 25, 100  # in each period
_FIRST_OF_FICTION = "br-k"


def nouns(semcor: Path) -> pd.DataFrame:
    """Each one's sense is WordNet's broad class, such as artefact or group."""
    uses = tagged_uses(semcor)
    uses = uses[uses.key.str.startswith("1")].reset_index(drop=True)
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
    semcor, folder = Path(sys.argv[1]), Path(sys.argv[2])
    table = nouns(semcor)
    rarer = pd.crosstab(table.word, table.date).min(axis=1).drop(sys.argv[3:], errors="ignore")
    table = table[table.word.isin(rarer.index[rarer >= _FEWEST_USES])]
    table = table.sample(frac=1, random_state=0).groupby(["word", "date"]).head(_MOST_USES)
    folder.mkdir(parents=True, exist_ok=True)
    table.reset_index(names="id").to_json(folder / "uses.jsonl.gz", orient="records", lines=True)
    pd.DataFrame({word: judged(uses) for word, uses in table.groupby("word")}).T.to_csv(
        folder / "truth.csv", index_label="word"
    )
