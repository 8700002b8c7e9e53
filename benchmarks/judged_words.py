"""Drift and senses against people's judgements: python benchmarks/judged_words.py DATA/gold/dwug_en WORK [MODEL]

A number after MODEL sets its `layers`. Without MODEL, it measures the default. A folder of other judged words needs
the same two files.
"""

import gzip
import json
import re
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from corpora import print_row, share
from scipy.stats import spearmanr
from sklearn.metrics import adjusted_rand_score

import monitor
from monitor.findings.comparison import Comparison
from monitor.findings.examine import Examination
from monitor.findings.lenses import Lenses
from monitor.findings.trials import Trials
from monitor.study.reopen import reopened

_SHUFFLES = 100
_UNCLEAR = -1  # the sense of a use that people could not place


def project(folder: Path, uses: pd.DataFrame, truth: pd.DataFrame, model: str = "", layers: str = "") -> Path:
    """Each use is a document, and its book a cluster. The two periods meet at the widest gap between the years."""
    folder.mkdir(parents=True, exist_ok=True)
    uses[["id", "date", "text", "work"]].to_json(folder / "uses.jsonl", orient="records", lines=True)
    years = np.unique(uses.date.astype(int))
    bounds = [int(years[0]), int(years[np.argmax(np.diff(years)) + 1]), int(years[-1]) + 1]
    forms = "".join(
        f"{word} = {json.dumps(re.findall(r'[^ ,;|]+', each))}\n" for word, each in truth.forms.dropna().items()
    )
    (config := folder / "monitor.toml").write_text(
        f'period = {bounds}\nmetrics = ["neighbourhood"]\n'
        '[[sources]]\npath = "uses.jsonl"\nid = "id"\ncluster = "work"\n'
        f"[track]\njudged = {json.dumps(list(truth.index))}\n[merge]\n{forms}"
        + (f'[contextual]\nmodel = "{model}"\nsentences = 2\n' if model else "")
        + (f"layers = {layers}\n" if layers else "")
    )
    return config


def drift(config: Path, truth: pd.DataFrame) -> None:
    values = monitor.sql("SELECT * FROM drift_trend WHERE reference = 'previous' AND value IS NOT NULL", config)
    tests = monitor.sql("SELECT * FROM changes WHERE kind = 'drift' AND test = 'period' AND scope = 'word'", config)
    tests = tests.set_index("word").reindex(truth.index)
    scores = values.pivot(index="word", columns="metric", values="value").reindex(truth.index)
    for name, score in scores.assign(**{"the verdict's effect": tests.effect}).items():
        print_row(f"Spearman of {name}", f"{spearmanr(score, truth.graded, nan_policy='omit').statistic:.2f}")
    for title, judged in (("changed", 1), ("other", 0)):
        verdicts = tests.verdict[truth.binary == judged]
        print_row(f"Found among the {title} words", f"{(verdicts == 'changed').sum()} of {len(verdicts)}")


def senses(config: Path, uses: pd.DataFrame, truth: pd.DataFrame) -> None:
    """Each judged use is set against the sense of the word's first use in its sentence. No sense is a group too."""
    agreement, counts = {}, {}
    for word, judged in uses[uses.sense != _UNCLEAR].groupby("word"):
        found = monitor.uses(str(word), config).dropna(subset="sense").drop_duplicates("document_id")
        ours = judged.id.astype(str).map(found.set_index("document_id").sense)
        assert len(found) == 0 or ours.notna().any(), f"no judged use of {word} was found"
        if "contextual" in config.read_text():  # the encoder sorts a sample
            judged, ours = judged[ours.notna()], ours.dropna()
        agreement[word], counts[word] = adjusted_rand_score(judged.sense, ours.fillna(0)), ours.nunique()
    table = truth.assign(agreement=pd.Series(agreement), senses=pd.Series(counts))
    for title, rows in (("changed", table[table.binary == 1]), ("other", table[table.binary == 0]), ("all", table)):
        divided = f"{(rows.senses > 1).sum()} of {len(rows)} have several senses"
        print_row(f"Adjusted Rand index, {title} words", f"{rows.agreement.mean():.2f}", divided)


def shuffled(config: Path) -> None:
    """The books are dealt to two periods at random. The test goes without its floor, which can only remove alarms."""
    with reopened(monitor.load_settings(config)) as (study, _):
        comparison = Comparison(study.workers.workspace, study.with_readings(study.questions()[0]))
        trials, design = Trials(Examination(Lenses(comparison), study.lexicon.tracked_tokens)), comparison.design
        random = np.random.default_rng(0)
        for ratio in (1, 3, 9):
            later = (np.arange(design.units) < design.units / (1 + ratio)).astype(int)
            designs = (replace(design, level_of_unit=random.permutation(later)) for _ in range(_SHUFFLES))
            print_row(f"Shuffles with any finding, 1:{ratio}", share(list(map(trials.drift_alarm, designs))))


if __name__ == "__main__":
    gold, work = Path(sys.argv[1]), Path(sys.argv[2])
    judgements = pd.read_csv(gold / "truth.csv", index_col="word")
    with gzip.open(gold / "uses.jsonl.gz", "rt", encoding="utf-8") as lines:
        all_uses = pd.DataFrame(map(json.loads, lines))
    settings = project(work, all_uses, judgements, *sys.argv[3:])
    monitor.run(settings)
    drift(settings, judgements)
    senses(settings, all_uses, judgements)
    shuffled(settings)
