"""Judged words from FrameNet, for judged_words.py: python benchmarks/framenet_words.py FRAMENET FOLDER [WORD...]

FRAMENET is release 1.7 as NLTK has it. A word's frames are its senses, and its uses are dealt to two periods. For half
of the words, one period gets all the uses of one sense. So the others have several senses too, and the style stays the
same. The WORDs are left out.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from lxml import etree
from scipy.spatial.distance import jensenshannon

_WORDS, _FEWEST_USES = 80, 100
_FEWEST_OF_A_SENSE, _MOST_OF_A_SENSE = 20, 120
_OTHER_SENTENCES = 8000  # so that the commonest words, which give the encoder its scale, are ordinary ones
_DATES = np.array(["1861", "1962"])


@dataclass(frozen=True)
class Framed:
    word: str
    form: str
    frame: str  # with the part of speech
    text: str


def framed_uses(folder: Path) -> Iterator[Framed]:
    """Of single words."""
    for path in sorted(folder.glob("lu/*.xml")):
        entry = etree.parse(path).getroot()
        word, part_of_speech = entry.get("name").rsplit(".", 1)
        for sentence in entry.iterfind(".//{*}sentence") if word.isalpha() and word.islower() else []:
            text, marks = sentence.findtext("{*}text"), sentence.findall(".//{*}layer[@name='Target']/{*}label")
            if len(marks) == 1 and marks[0].get("start"):
                form = text[int(marks[0].get("start")) : int(marks[0].get("end")) + 1].lower()
                yield Framed(word, form, f"{entry.get('frame')}.{part_of_speech}", text)


def with_several_senses(uses: pd.DataFrame) -> pd.DataFrame:
    uses = uses[uses.groupby(["word", "frame"]).text.transform("size") >= _FEWEST_OF_A_SENSE]
    by_word = uses.groupby("word").frame
    return uses[(by_word.transform("nunique") > 1) & (by_word.transform("size") >= _FEWEST_USES)]


def dealt(uses: pd.DataFrame, changes: bool, random: np.random.Generator) -> pd.DataFrame:
    """One word's uses, each with a sense and a date. The commonest sense is never the one that comes or goes."""
    frames = list(uses.frame.value_counts().index)
    uses = uses.assign(sense=uses.frame.map(frames.index)).groupby("sense").head(_MOST_OF_A_SENSE)
    date = _DATES[uses.groupby("sense").cumcount() % 2]
    if changes:
        date[uses.sense == random.integers(1, len(frames))] = random.choice(_DATES)
    return uses.assign(date=date)


def judged(uses: pd.DataFrame, every_word: set[str]) -> pd.Series:
    counts, word = pd.crosstab(uses.sense, uses.date), uses.word.iloc[0]
    has_changed = bool((counts == 0).any(axis=None))
    graded = jensenshannon(*(counts / counts.sum()).to_numpy().T, base=2) if has_changed else 0
    forms = (form for form, count in uses.form.value_counts().items() if count > 1 and form not in every_word)
    endings = " ".join(sorted(form for form in forms if form.isalpha() and form.startswith(word[:-1])))
    return pd.Series({"graded": graded, "binary": int(has_changed), "forms": endings})


if __name__ == "__main__":
    framenet, folder, chance = Path(sys.argv[1]), Path(sys.argv[2]), np.random.default_rng(0)
    shuffled = pd.DataFrame(framed_uses(framenet)).sample(frac=1, random_state=0)
    pool = with_several_senses(shuffled[~shuffled.word.isin(sys.argv[3:])])
    words = chance.choice(sorted(set(pool.word)), _WORDS, replace=False).tolist()
    table = pd.concat(dealt(pool[pool.word == word], at % 2 == 0, chance) for at, word in enumerate(words))
    truth = pd.DataFrame({word: judged(uses, set(words)) for word, uses in table.groupby("word")}).T
    any_form = rf"\b(?:{'|'.join(words + ' '.join(truth.forms).split())})\b"
    others = shuffled[~shuffled.text.str.contains(any_form, case=False)].head(_OTHER_SENTENCES)
    table = pd.concat([table, others.assign(word="", sense=-1, date=np.resize(_DATES, len(others)))])
    folder.mkdir(parents=True, exist_ok=True)
    table = table.reset_index(names="id").assign(work=lambda rows: rows.id.astype(str))
    table.to_json(folder / "uses.jsonl.gz", orient="records", lines=True)
    truth.to_csv(folder / "truth.csv", index_label="word")
    print(f"{len(words)} of {pool.word.nunique()} words, with {(table.word != '').sum():,} uses.")
