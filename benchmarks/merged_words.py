"""Senses where the truth is known: python benchmarks/merged_words.py DATA WORK [CORPUS...]

Two random words are written as one made-up word, whose uses pass from the first to the second over the periods.
"""

import json
import random
import re
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from corpora import CORPORA, Document, print_row, read, settings_for

import monitor
from monitor.settings.periods import Period
from monitor.text.function_words import says_nothing

_PAIRS, _FEWEST_USES, _MOST_USES = 30, 100, 1000  # uses in each period
_SECOND_SHARES = (0, 0, 0.25, 0.5, 0.75, 0.9)
_SORTED = 900
_FIRST_DATE = {"white-house": "2009", "un": "1970"}
_WORD = re.compile(r"(?<![\w'-])[a-z]+(?![\w'-])")


@dataclass(frozen=True)
class Outcome:
    """Of one made-up word. The first three are of the last period."""

    told_apart: bool
    misplaced: float  # the share of the uses that are in a sense of the other word
    share_error: float  # of the second word's senses together
    share_before: float  # the second word's, in the period before its first sense was told apart
    sorted_back: float  # what the view gives for that
    invented: float  # the share that `--sense` gives the second word in the first periods, which lack it
    overlooked: float  # 1 if `--sense` gives it no use in the period of `share_before`, though it has some


def periods_of(data: Path, name: str) -> list[list[Document]]:
    calendar = settings_for(name).calendar
    by_period: dict[Period, list[Document]] = {}
    for document in read(data, name):
        if document["date"] >= _FIRST_DATE[name] and (period := calendar.place(document["date"])):
            by_period.setdefault(period, []).append(document)
    return [by_period[period] for period in sorted(by_period)][: len(_SECOND_SHARES)]


def random_pairs(periods: list[list[Document]]) -> list[tuple[str, str]]:
    counts = [Counter(word for each in period for word in _WORD.findall(each["text"])) for period in periods]
    totals = sum(counts, Counter[str]())
    words = sorted(totals)
    dull = says_nothing(words, np.array([totals[word] for word in words]))
    pool = [word for word, is_dull in zip(words, dull, strict=True) if not is_dull]
    pool = [word for word in pool if all(_FEWEST_USES <= each[word] <= _MOST_USES for each in counts)]
    chosen = random.Random(0).sample(pool, 2 * _PAIRS)
    return list(zip(chosen[::2], chosen[1::2], strict=True))


def merged(text: str, pairs: list[tuple[str, str]], second_share: float, chance: random.Random) -> str:
    """The second word's uses are in capitals, which the product ignores."""
    spellings = {first: first + second for first, second in pairs if chance.random() >= second_share}
    spellings |= {second: (first + second).upper() for first, second in pairs if chance.random() < second_share}
    return _WORD.sub(lambda found: spellings.get(found[0], found[0]), text)


def project(folder: Path, name: str, periods: list[list[Document]], pairs: list[tuple[str, str]]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    chance = random.Random(0)
    with (folder / "all.jsonl").open("w", encoding="utf-8") as out:
        for documents, share in zip(periods, _SECOND_SHARES, strict=True):
            for each in documents:
                print(json.dumps(each | {"text": merged(each["text"], pairs, share, chance)}), file=out)
    (config := folder / "monitor.toml").write_text(
        f'period = "{CORPORA[name]["period"]}"\n'
        f'[[sources]]\npath = "all.jsonl"\ncluster = "{CORPORA[name]["cluster"]}"\n'
        f"[track]\nmerged = {json.dumps([first + second for first, second in pairs])}\n"
        "[training]\nsplits = 0\n[changes]\ndiscoveries = 0\n"
    )
    return config


def outcome(word: str, config: Path) -> Outcome:
    """A sense stands for the word that most of its uses had in its first period, which its label and passages show."""
    uses = monitor.uses(word, config, sample=_SORTED).dropna(subset="sense")
    uses["is_second"] = uses.passage.str.contains(word.upper())
    uses = uses[uses.is_second != uses.passage.str.contains(word)]
    at_first = uses[uses.period == uses.groupby("sense").period.transform("min")]
    stands_for_second = at_first.groupby("sense").is_second.mean() > 1 / 2
    last = uses[uses.period == uses.period.max()]
    said = last.sense.map(stands_for_second).astype(bool)
    first = at_first.period[at_first.sense.map(stands_for_second).astype(bool)].min() if said.any() else ""
    earlier = uses[uses.period < first]
    back = monitor.sql(f"SELECT sense, share_before FROM senses WHERE word = '{word}' AND period = '{first}'", config)
    second_senses = stands_for_second.index[stands_for_second]
    kept = Counter(period for sense in second_senses for period in monitor.uses(word, config, sense=int(sense)).period)
    every = monitor.uses(word, config).period.value_counts().sort_index()
    lacking = every.head(_SECOND_SHARES.count(0))
    just_before = earlier.period.max()
    share_before = earlier.is_second[earlier.period == just_before].mean()
    return Outcome(
        told_apart=said.any(),
        misplaced=(said != last.is_second).mean(),
        share_error=abs(said.mean() - last.is_second.mean()),
        share_before=share_before,
        sorted_back=back.share_before[back.sense.isin(second_senses)].sum(),
        invented=sum(kept[period] for period in lacking.index) / lacking.sum(),
        overlooked=float(not kept[just_before]) if share_before > 0 else np.nan,
    )


if __name__ == "__main__":
    before = "Share before it was told apart", "share_before", "Its error", "Share where it has none", "Overlooked"
    print_row(
        "Corpus", "Pairs told apart", "Of those: uses in a sense of the other word", "Error of the share", *before
    )
    for corpus in sys.argv[3:] or _FIRST_DATE:
        text = periods_of(Path(sys.argv[1]), corpus)
        words = random_pairs(text)
        monitor.run(settings := project(Path(sys.argv[2]) / corpus, corpus, text, words))
        outcomes = pd.DataFrame(outcome(first + second, settings) for first, second in words)
        apart = outcomes[outcomes.told_apart]
        errors = f"{apart.misplaced.mean():.0%}", f"{100 * apart.share_error.mean():.0f} points"
        shares = f"{apart.share_before.mean():.0%}", f"{apart.sorted_back.mean():.0%}"
        off_by = (apart.sorted_back - apart.share_before).abs().mean()
        earlier = f"{apart.invented.mean():.0%}", f"{apart.overlooked.sum():.0f} of {apart.overlooked.count()}"
        print_row(corpus, f"{len(apart)} of {len(outcomes)}", *errors, *shares, f"{100 * off_by:.0f} points", *earlier)
