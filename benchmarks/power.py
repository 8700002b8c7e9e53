"""Changes with a known answer: python benchmarks/power.py DATA WORK [PART...]

The parts are curve, every_copy, counted_text, retrained, wide and climate.
"""

import json
import lzma
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from corpora import CORPORA, FRAME, GENDER, Document, print_row, read, rosters_from, settings_for, share

from monitor.enums import Verdict
from monitor.findings.comparison import ANY_WORD, Comparison
from monitor.findings.examine import Examination
from monitor.findings.lenses import Lenses
from monitor.findings.trials import Plant, Trials
from monitor.results.records import Change
from monitor.study.findings import Findings
from monitor.study.shuffling import study_of, verdicts
from monitor.tasks.workers import Workers
from monitor.tasks.workspace import Workspace
from monitor.text.archive import text_blocks
from monitor.text.tokens import words as words_of

COUNTERPARTS = ["she", "her", "her", "woman", "women", "girl", "mother", "daughter", "wife"]
FEMININE = dict(zip(GENDER["male"], COUNTERPARTS, strict=True))
MALE_WORD = re.compile(rf"\b({'|'.join(FEMININE)})\b", re.IGNORECASE)
SENTENCE_END = re.compile(r"(?<=[.!?])(?<!Mr\.)(?<!Mrs\.)(?<!Dr\.)(?=\s)")
FAMILY = 300
TRIALS = 16
BANDS = [(100, 200), (200, 400), (400, 1500), (1500, 5000)]


@cache
def with_every_copy(data: Path) -> pd.DataFrame:
    return word_table(document["text"] for document in read(data, "white-house"))


def word_table(texts: Iterable[str]) -> pd.DataFrame:
    """Each word's uses, and the share of them in a sentence with a male word."""
    uses, near_male = Counter[str](), Counter[str]()
    for text in texts:
        for sentence in map(words_of, SENTENCE_END.split(text)):
            uses.update(sentence)
            if FEMININE.keys() & set(sentence):
                near_male.update(sentence)
    reserved = {word for words in (*GENDER.values(), *FRAME.values()) for word in words}
    rows = [(word, n, near_male[word] / n) for word, n in uses.items() if word.isalpha() and word not in reserved]
    return pd.DataFrame(rows, columns=["word", "uses", "male"]).sort_values("word")


def draw(
    table: pd.DataFrame, random: np.random.Generator, band: tuple[int, int], least_male: float, planted: int = 10
) -> list[str]:
    """A hundred words of this frequency. The first few are for planting."""
    pool = table.query(f"{band[0]} <= uses <= {band[1]}")
    eligible = pool.word[pool.male >= least_male]
    first = random.choice(eligible, min(planted, len(eligible)), replace=False).tolist()
    return first + random.choice(pool.word[~pool.word.isin(first)], 100 - len(first), replace=False).tolist()


def curve(data: Path, work: Path, repeats: str = "once") -> None:
    """Swaps in the tokens around each use. Words are chosen by the text that counts, which is all that a test sees."""
    settings, random = (
        settings_for("white-house", workspace=str(work), repeats=repeats, training={"splits": 0}),
        np.random.default_rng(0),
    )
    with Workers(Workspace.of(settings)) as workers:
        study = study_of(workers, settings, rosters_from(read(data, "white-house"), settings))
    comparison = Comparison(workers.workspace, study.questions()[-1])
    blocks = (block for period in study.with_text for block in text_blocks(workers.workspace, period.counted_texts))
    table = word_table(text for block in blocks for text in block)
    lenses, lone = Lenses(comparison), np.random.default_rng(1)
    halves = replace(comparison.design, positions=np.arange(2.0), trend=False)
    plants, alone = list[Plant](), list[Plant]()
    print_row("Uses", "Words", "25% swapped", "50% swapped", "All swapped")
    for band in BANDS:
        for title, least_male in (("male word in a quarter of sentences", 0.25), ("any", 0.0)):
            rows: list[Plant] = []
            for _ in range(TRIALS):
                words = draw(table, random, band, least_male)
                eligible = set(table.query(f"male >= {least_male}").word)
                subjects = [number for number in range(10) if words[number] in eligible]
                trials = Trials(Examination(lenses, [*words, ANY_WORD]))
                design = replace(halves, level_of_unit=random.permutation(np.arange(halves.units) % 2))
                for swapped in (0.25, 0.5, 1.0):
                    rows += trials.planted(design, subjects, swapped, random, FAMILY)
                    alone += (row for n in subjects[:3] for row in trials.planted(design, [n], swapped, lone, FAMILY))
            found = ([row.found for row in rows if row.share == swapped] for swapped in (0.25, 0.5, 1.0))
            print_row(f"{band[0]:,} to {band[1]:,}", title, *map(share, found))
            plants += rows
    print_row("Planted effect / detectable", "Found, alone", "Found, among ten")
    for low, high in zip((0, 0.5, 0.75, 0.9, 1.1, 1.5), (0.5, 0.75, 0.9, 1.1, 1.5, np.inf), strict=True):
        sized = ([row for row in each if row.detectable] for each in (alone, plants))
        hits = ([row.found for row in each if low <= row.effect / (row.detectable or 1) < high] for each in sized)
        print_row(f"{low} to {high}", *map(share, hits))


def every_copy(data: Path, work: Path) -> None:
    curve(data, work, repeats="all")


def counted_text(data: Path, work: Path) -> None:
    """Saves the text that counts as a corpus in WORK, so that a release that folds nothing gets the same evidence."""
    settings = settings_for("white-house", workspace=str(work), training={"splits": 0})
    with Workers(Workspace.of(settings)) as workers:
        study = study_of(workers, settings, rosters_from(read(data, "white-house"), settings))
    (folder := work / "counted").mkdir(exist_ok=True)
    with lzma.open(folder / CORPORA["white-house"]["files"], "wt", encoding="utf-8", preset=0) as out:
        for period in study.with_text:
            texts = (text for block in text_blocks(workers.workspace, period.counted_texts) for text in block)
            out.writelines(json.dumps({"date": period.label, "text": text}) + "\n" for text in texts if text.strip())


def planted_run(data: Path, work: Path, seed: int, words: list[str], swaps: Callable[[str], bool]) -> list[Change]:
    """The whole product on two random halves, the later one with the chosen sentences turned female."""

    def documents() -> Iterator[Document]:
        originals = list(read(data, "white-house"))
        for document, later in zip(originals, np.random.default_rng(seed).permutation(len(originals)) % 2, strict=True):
            parts = SENTENCE_END.split(document["text"])
            turned = (
                MALE_WORD.sub(lambda m: FEMININE[m[0].lower()], part) if later and swaps(part) else part
                for part in parts
            )
            yield {"date": str(2001 + later), "text": "".join(turned)}

    biases = {"gender": list(GENDER), "frame": list(FRAME), "age": ["young", "old"]}  # 300 tests
    settings = settings_for(
        "white-house",
        workspace=str(work),
        concepts=GENDER | FRAME,
        biases=biases,
        track={"words": words},
        training={"splits": 0},
    )
    with Workers(Workspace.of(settings)) as workers:
        rows = verdicts(study_of(workers, settings, rosters_from(documents(), settings)))
    return [row for row in rows if (row.family, row.test, row.bias) == ("tracked", "period", "gender")]


def retrained(data: Path, work: Path) -> None:
    print_row("Swapped", "Planted words found", "Other words changed")
    for swapped in (0.5, 1.0):
        found, others = [], []
        for seed in range(TRIALS):
            random = np.random.default_rng(seed)
            words = draw(with_every_copy(data), random, (400, 1500), 0.25)
            planted = set(words[:10])

            def swaps(
                sentence: str, planted: set[str] = planted, random: np.random.Generator = random, rate: float = swapped
            ) -> bool:
                return not planted.isdisjoint(words_of(sentence)) and random.random() < rate

            for row in planted_run(data, work, seed, words, swaps):
                if row.word in planted:
                    found.append(row.verdict is Verdict.CHANGED and (row.effect or 0) > 0)
                elif row.word:
                    others.append(row.verdict is Verdict.CHANGED)
        print_row(f"{swapped:.0%}", share(found), share(others))


def wide(data: Path, work: Path) -> None:
    random = np.random.default_rng(0)
    rows = planted_run(
        data, work, 0, draw(with_every_copy(data), random, (400, 1500), 0), lambda _: random.random() < 0.5
    )
    print(dict(Counter(f"{row.scope} {row.verdict}" for row in rows)))


def climate(data: Path, work: Path) -> None:
    settings = settings_for("un", workspace=str(work))
    with Workers(Workspace.of(settings)) as workers:
        study = study_of(workers, settings, rosters_from(read(data, "un"), settings, "country"))
        labels = [period.label for period in study.chain]
        question = study.question([labels.index("1970s"), labels.index("2010s")])
        rows = Findings(study, lambda *_: None).read(study.answer([question])).changes
    for row in rows:
        if row.kind == "drift" and (row.family == "discovered" or row.word in ("climate", "peace", None)):
            print_row(row.family, row.rank, row.word, f"{row.effect:.2f}", row.verdict, row.sentence)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (curve, every_copy, counted_text, retrained, wide, climate)}
    for name in sys.argv[3:] or parts:
        parts[name](Path(sys.argv[1]), Path(sys.argv[2]).resolve())
