"""Gaps between segments, where the answer is known.

python benchmarks/segments.py shuffled SETTINGS   # of a project that has been run, such as benchmarks/un/monitor.toml
python benchmarks/segments.py desks DATA WORK
"""

import json
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from controls import random_words
from corpora import GENDER, Document, print_row, read, settings_for, share
from stories import SECURITY

import monitor
from monitor.findings.comparison import ANY_WORD, Comparison
from monitor.findings.examine import Examination
from monitor.findings.gaps import GapFamily
from monitor.findings.lenses import Lenses
from monitor.findings.outcomes import settle
from monitor.study.controls import word_counts
from monitor.study.reopen import reopened
from monitor.text.function_words import says_nothing
from monitor.text.tokens import words as words_of

SHUFFLES = 100
# The segments' relative sizes, and how many of the largest clusters are kept.
LAYOUTS: dict[str, tuple[list[int], int | None]] = {
    "1:1": ([1, 1], None),
    "1:9": ([1, 9], None),
    "Five alike": ([1] * 5, None),
    "10 clusters and 10": ([1, 1], 20),
    "10 and 40": ([1, 4], 50),
}
PLANTED = {"community": 0.3, "future": 0.6}  # the share of one desk's later uses that get a male word
CHANGED = """
    SELECT c.word, e.sentence, g.verdict AS gap FROM changes c JOIN evidence e USING (finding_id)
    JOIN segment_gaps g ON g.word = c.word AND g.bias = c.bias AND g.test = 'gap' AND g.segment = 'First_Lady'
    WHERE c.test = 'period' AND c.verdict = 'changed'
"""


def shuffled(config: str) -> None:
    """The share of families with any gap, when whole clusters are dealt to segments at random."""
    with reopened(monitor.load_settings(config)) as (study, _):
        words = random_words(study, word_counts(study), (400, 20_000))
        lists = {f"list{number}": words[number::5] for number in range(5)}
        comparison = Comparison(study.workers.workspace, study.asking(study.with_text, trend=True))
        examination = Examination(Lenses(comparison), [*words, ANY_WORD], lists)
    print_row("Segments", "Families with a gap", "Tests with data enough")
    for title, (sizes, kept) in LAYOUTS.items():
        print_row(title, *_dealt(examination, sizes, kept))


def _dealt(examination: Examination, sizes: list[int], kept: int | None) -> tuple[str, str]:
    design, table, chance = examination.comparison.design, examination.by_unit, np.random.default_rng(0)
    cluster = design.cluster_of(table.document)
    clusters = np.argsort(-np.bincount(cluster, table.count), kind="stable")[:kept]
    labels = np.searchsorted(np.cumsum(sizes) / sum(sizes), np.arange(len(clusters)) / len(clusters), "right")
    table = table[np.isin(cluster, clusters)]
    alarms, tested = [], []
    for _ in range(SHUFFLES):
        segment = np.zeros(design.cluster_of_unit.max() + 1, int)
        segment[clusters] = chance.permutation(labels)
        dealt = examination.under(replace(design, stratum_of_unit=segment[design.cluster_of_unit]))
        dealt.by_unit = table
        family = GapFamily(dealt)
        outcomes = [each.outcome for number in range(len(sizes)) for each in family.outcomes("", number)]
        settled = settle(outcomes, examination.comparison.question.rules.false_discovery_rate)
        alarms.append(any(outcome.changed for outcome in settled.outcomes))
        tested += [outcome.p_value is not None for outcome in outcomes]
    return share(alarms), f"{np.mean(tested):.0%}"


def desks(data: str, work: str) -> None:
    """Two speakers' transcripts are dealt to two periods, so only their mix changes, and two planted words."""
    (folder := Path(work).resolve()).mkdir(parents=True)
    documents = list(_two_desks(Path(data)))
    (folder / "desks.jsonl").write_text("".join(json.dumps(each) + "\n" for each in documents))
    counts = Counter(word for each in documents for word in words_of(each["text"]))
    common = [word for word, _ in counts.most_common() if word.isalpha()]
    dull = says_nothing(common, np.array([counts[word] for word in common]))
    concepts = GENDER | SECURITY
    tracked = [word for word in np.array(common)[~dull].tolist() if word not in set().union(*concepts.values())]
    given = {
        "sources": [{"path": f"{folder}/desks.jsonl"}],
        "database": f"sqlite:///{folder}/monitor.db",
        "workspace": f"{folder}/workspace",
        "report": f"{folder}/report.html",
        "segments": {"speaker": "speaker"},
        "concepts": concepts,
        "biases": {"gender": list(GENDER), "frame": list(SECURITY)},
        "track": {"words": sorted({*tracked[:100], *PLANTED})},
        "training": {"min_tokens": 10**9},
    }
    print_row("Adjusted", "Others changed", "With a gap found", "Put down to the mix", "Planted words found")
    for changes in ({}, {"adjust_for": "speaker"}):
        monitor.run(settings := settings_for("white-house", changes=changes, **given))
        found = monitor.sql(CHANGED, settings)
        others, planted = found[~found.word.isin(PLANTED)], found[found.word.isin(PLANTED)]
        blamed = others.sentence.str.contains("a new mix")
        print_row(bool(changes), len(others), (others.gap == "differs").sum(), blamed.sum(), *planted.sentence)


def _two_desks(data: Path) -> Iterator[Document]:
    chance, planted = random.Random(0), re.compile(rf"\b({'|'.join(PLANTED)})\b")

    def beside_a_man(use: re.Match[str]) -> str:
        return f"{use[0]} he" if chance.random() < PLANTED[use[0]] else use[0]

    for each in read(data, "white-house"):
        if each["speaker"] in ("President", "First_Lady"):
            is_later = chance.random() < (0.75 if each["speaker"] == "First_Lady" else 0.25)
            if is_later and each["speaker"] == "First_Lady":
                each["text"] = planted.sub(beside_a_man, each["text"])
            yield each | {"date": str(2001 + is_later)}


if __name__ == "__main__":
    if sys.argv[1] == "shuffled":
        shuffled(sys.argv[2])
    else:
        desks(*sys.argv[2:])
