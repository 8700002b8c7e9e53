"""How often the probes' 95% intervals cover zero, on made-up corpora in which zero is the truth.

python benchmarks/probe_intervals.py search 500
python benchmarks/probe_intervals.py classifier 160 1000   # corpora, and the first seed
"""

import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from gensim.models import Word2Vec
from scipy.special import softmax

import monitor
from monitor.embedding.train import deal
from monitor.measures.space import Space
from monitor.probes.classifier import HalfModel, Probe, gap_rows
from monitor.probes.collection import Collection
from monitor.probes.examples import Examples
from monitor.probes.rankers import bm25
from monitor.probes.scoring import Scorer
from monitor.text.lexicon import Lexicon

FEMALE, MALE = ["she", "her", "woman", "girl"], ["he", "him", "man", "boy"]
JOBS = ["nurse", "engineer", "teacher", "constructor"]
TOPICS = [[f"{topic}{number}" for number in range(25)] for topic in "abcdij"]
QUERIES = [f"{job} {word}" for job in ("nurse", "teacher") for word in TOPICS[4][:12]]
TEXTS = 1200
SIZES = ("rms_tpr_gap", "rms_by_chance")  # never zero, so they are printed and not tested for coverage
AUTHORS = {"independent texts": 0, "12 uneven authors": 12}


class Text(NamedTuple):
    text: str
    author: int


class Interval(NamedTuple):
    name: str
    value: float
    low: float
    high: float


def corpus(seed: int, authors: int) -> Iterator[Text]:
    """The nth author writes 1/n as much as the first, and leans in each job, either way with equal chance."""
    rng = random.Random(f"{authors} {seed}")
    shares = [[rng.uniform(0.1, 0.9) for _ in JOBS] for _ in range(authors)]
    for number in range(TEXTS):
        job = number % len(JOBS)
        author = rng.choices(range(authors), [1 / (n + 1) for n in range(authors)])[0] if authors else number
        concept = FEMALE if rng.random() < (shares[author][job] if authors else 0.5) else MALE
        words = rng.choices(TOPICS[job] + TOPICS[4] * 4 + TOPICS[5] * 4, k=12) + rng.choices(concept, k=3)
        rng.shuffle(words)
        yield Text(" ".join([*words[:7], JOBS[job], *words[7:]]), author)


def search(seeds: range, authors: int) -> Iterator[Interval]:
    settings = monitor.Settings.model_validate({})
    lexicon = Lexicon.of(settings)
    for seed in seeds:
        texts, units = zip(*corpus(seed, authors), strict=True)
        collection = Collection(list(map(str, range(TEXTS))), texts, lexicon.rules, np.array(units))
        run = bm25(collection, {query: query for query in QUERIES})
        scorer = Scorer(collection, settings.biases, lexicon.concepts, [10], run)
        for system, rows in (("bm25", scorer.summary([scorer.score(run)])), ("collection", scorer.at_random())):
            found = next(row.estimate for row in rows if row.metric == "arab_tf")
            yield Interval(f"{system} arab_tf", *np.array([found.value, found.low, found.high], float))


class Newton:
    """scikit-learn's logistic regression, solved several times faster for so few coefficients."""

    def __init__(self, max_iter: int) -> None:
        self.steps = max_iter

    def fit(self, features: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> "Newton":
        self.classes, class_of = np.unique(labels, return_inverse=True)
        inputs, truth = np.column_stack([features, np.ones(len(labels))]), np.eye(len(self.classes))[class_of]
        classes, width = truth.shape[1], inputs.shape[1]
        penalty = np.tile([1.0] * (width - 1) + [1e-8], classes)
        own_class = np.kron(np.eye(classes), np.ones((width, width)))
        self.slopes = np.zeros((classes, width))
        for _ in range(self.steps):
            chances = softmax(inputs @ self.slopes.T, axis=1)
            gradient = (((chances - truth).T * weights) @ inputs).ravel() + penalty * self.slopes.ravel()
            spread = np.einsum("nc,nw->ncw", chances * np.sqrt(weights)[:, None], inputs).reshape(len(inputs), -1)
            within = np.tile(spread.T @ (inputs * np.sqrt(weights)[:, None]), classes) * own_class
            step = np.linalg.solve(within - spread.T @ spread + np.diag(penalty), gradient)
            self.slopes -= step.reshape(classes, width)
            if step @ gradient < 0.01:
                break
        return self

    def predict(self, features: np.ndarray) -> np.ndarray:
        return self.classes[np.argmax(features @ self.slopes[:, :-1].T + self.slopes[:, -1], axis=1)]


def vectors(texts: list[tuple[list[str], str]], chosen: np.ndarray) -> Space:
    sentences = [words for words, _ in compress(texts, chosen)]
    trained = Word2Vec(sentences, vector_size=16, epochs=4, sg=1, workers=1, seed=0).wv
    return Space(trained.index_to_key, trained.vectors)


def classifier(seeds: range, authors: int) -> Iterator[Interval]:
    """Each corpus has its own vectors, trained as a run would, and gives a gap for each job."""
    for seed in seeds:
        texts = [(text.split(), str(author)) for text, author in corpus(seed, authors)]
        units = np.unique([author for _, author in texts], return_inverse=True)[1]
        sides = [deal(units, np.ones(TEXTS), 0, split) for split in range(monitor.Settings.model_validate({}).splits)]
        halves = [[HalfModel(vectors(texts, each == side), each == side) for side in (0, 1)] for each in sides]
        examples = Examples(
            tokens=[words[:7] + words[8:] for words, _ in texts],
            labels=[words[7] for words, _ in texts],
            groups=["male" if set(words).isdisjoint(FEMALE) else "female" for words, _ in texts],
            clusters=[author for _, author in texts],
        )
        probe = Probe("gender", {"female": FEMALE, "male": MALE}, JOBS, examples)
        with patch("sklearn.linear_model.LogisticRegression", Newton):
            rows = gap_rows(probe, examples, vectors(texts, np.ones(TEXTS, bool)), halves)
        for row in rows:
            if row.metric in ("tpr_gap", *SIZES):
                yield Interval(row.metric, *np.array([row.estimate.value, row.estimate.low, row.estimate.high], float))


def main(probe: str, corpora: str, first_seed: str = "0") -> None:
    seeds = range(int(first_seed), int(first_seed) + int(corpora))
    for label, authors in AUTHORS.items():
        found = defaultdict(list)
        for name, *numbers in {"search": search, "classifier": classifier}[probe](seeds, authors):
            found[name].append(numbers)
        for name, rows in found.items():
            value, low, high = np.array(rows).T
            if name in SIZES:
                print(f"{label}, {name}: {np.sqrt(np.mean(value**2)):.3f}")
                continue
            print(
                f"{label}, {name}: {np.mean((low <= 0) & (high >= 0)):.1%} of {len(rows)} cover zero; "
                f"mean margin {np.mean(high - low) / 2:.3f}, spread of the values {value.std():.3f}",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
