"""Drift from training alone: python benchmarks/unequal_periods.py

Both periods draw their words from one distribution, and the second has nine times the text.
"""

import tempfile
from pathlib import Path

import numpy as np
from corpora import print_row

import monitor

_SEEDS, _WORDS = 20, 9000
_SETTINGS = """
period = "year"
[[sources]]
path = "text.csv"
[concepts]
near = ["w4", "w6", "w40"]
far = ["w35", "w45", "w70"]
[biases]
made_up = ["near", "far"]
[track]
words = ["w30", "w50"]
[training]
dimensions = 16
epochs = 1
min_tokens = 2000
"""


def has_finding(seed: int) -> bool:
    """Of drift or through the thematic lens, tracked or discovered."""
    chance = np.arange(2, _WORDS + 2) ** -1.05
    documents = np.random.default_rng(seed).choice(_WORDS, (200, 20, 20), p=chance / chance.sum())
    texts = (" ".join(" ".join(f"w{word}" for word in sentence) + "." for sentence in each) for each in documents)
    with tempfile.TemporaryDirectory() as folder:
        rows = (f"{2020 if number < 20 else 2021},{text}\n" for number, text in enumerate(texts))
        Path(folder, "text.csv").write_text("date,text\n" + "".join(rows))
        (config := Path(folder, "monitor.toml")).write_text(_SETTINGS)
        monitor.run(config, jobs=1)
        tests = "SELECT verdict, lens FROM changes UNION ALL SELECT verdict, lens FROM discoveries"
        return len(monitor.sql(f"SELECT * FROM ({tests}) WHERE verdict = 'changed' AND lens != 'direct'", config)) > 0


if __name__ == "__main__":
    print_row("Seeds with a finding", f"{sum(map(has_finding, range(_SEEDS)))} of {_SEEDS}")
