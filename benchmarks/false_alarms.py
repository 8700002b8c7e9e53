"""False alarms and band coverage on shuffled dates: python benchmarks/false_alarms.py DATA WORK [PART...]

The parts are fixed, retrained and large.
"""

import sys
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from corpora import CORPORA, print_row, read, rosters_from, settings_for, share
from scipy.stats import ttest_ind

from monitor.embedding.store import load_space
from monitor.embedding.train import Recipe, train
from monitor.findings.comparison import ANY_WORD, Comparison, Question
from monitor.findings.examine import Examination
from monitor.findings.lenses import Lenses
from monitor.findings.trials import Trials
from monitor.measures import bias
from monitor.measures.metrics.cosine import cosine
from monitor.results.records import BiasValue, DriftValue
from monitor.study.shuffling import band_coverage, family_alarms, shuffled, study_of, verdicts
from monitor.study.study import Study
from monitor.study.tables import series_results
from monitor.tasks.revisions import REVISIONS
from monitor.tasks.workers import Workers
from monitor.tasks.workspace import Members, Task, Workspace
from monitor.text.lexicon import Lexicon
from monitor.text.stream import Stream

REVISIONS["shuffle"] = REVISIONS["judge"]
RATIOS = (1, 3, 9)
METRICS = ("centred_cosine", "cosine", "cooccurrence")
BIAS_SHUFFLES, DRIFT_SHUFFLES = 200, 20
SAMPLE_CHARACTERS = 17_000_000  # about three million tokens
RETRAINED = [
    *(("white-house", 1, False), ("white-house", 9, True), ("novels", 3, True)),
    *(("novels", 9, False), ("un", 3, False), ("un", 9, True)),
]


def tracking_random_words(study: Study, least: int, most: int) -> Study:
    """A hundred words drawn from a range of frequency, in five lists."""
    counts = sum((Stream(study.workers.workspace, period.tokens).count_of for period in study.chain), Counter[str]())
    concept_words = {word for words in study.lexicon.concepts.values() for word in words}
    pool = sorted(word for word, count in counts.items() if least <= count <= most and word.isalpha())
    words = np.random.default_rng(0).choice([word for word in pool if word not in concept_words], 100, replace=False)
    track = {f"list{number}": part.tolist() for number, part in enumerate(np.split(words, 5))}
    settings = study.settings.model_copy(update={"track": track})
    return replace(study, settings=settings, lexicon=replace(Lexicon.of(settings), rules=study.lexicon.rules))


def shuffle(
    workspace: Workspace, question: Question, words: list[str], lists: dict[str, list[str]], trend: bool
) -> Members:
    comparison = Comparison(workspace, question)
    trials, units = Trials(Examination(Lenses(comparison), [*words, ANY_WORD], lists)), comparison.design.units
    random = np.random.default_rng(0)
    for ratio in RATIOS:
        sizes = np.array([ratio] * (3 if trend else 1) + [1])
        periods = np.searchsorted(np.cumsum(sizes) / sizes.sum(), np.arange(units) / units, "right")
        design = replace(comparison.design, positions=np.arange(len(sizes), dtype=float), trend=trend)
        designs = [replace(design, level_of_unit=random.permutation(periods)) for _ in range(BIAS_SHUFFLES)]
        families = map(trials.bias_family, designs)
        yield f"bias{ratio}", [any(outcome.changed for outcome in family) for family in families]
        yield f"drift{ratio}", [trials.drift_alarm(design) for design in designs[:DRIFT_SHUFFLES]]


def with_fixed_models(data: Path, work: Path) -> None:
    print_row("Corpus", "Clusters", "Test", "Bias 1:1", "Bias 1:3", "Bias 1:9", "Drift, all ratios")
    for name, clustered in product(CORPORA, (False, True)):
        settings = settings_for(name, workspace=str(work), training={"splits": 0})
        with Workers(Workspace.of(settings)) as workers:
            rosters = rosters_from(read(data, name), settings, CORPORA[name]["cluster"] if clustered else None)
            study = tracking_random_words(study_of(workers, settings, rosters), 400, 1500)
            arguments = study.questions()[-1], study.lexicon.tracked_tokens, study.lexicon.lists
            tasks = {"period": Task(shuffle, *arguments, False), "trend": Task(shuffle, *arguments, True)}
            workers.complete("Shuffling", tasks.values())
        for test, task in tasks.items():
            rates = (f"{np.mean(workers.workspace.read(task.name, f'bias{ratio}')):.1%}" for ratio in RATIOS)
            drift = [alarm for ratio in RATIOS for alarm in workers.workspace.read(task.name, f"drift{ratio}")]
            print_row(name, "yes" if clustered else "no", test, *rates, share(drift))


def seed_only_alarms(study: Study) -> list[bool]:
    """What other tools do: three seeds a period, and a t-test on each word's cosine bias."""
    recipes = [(period, Recipe.of(study.settings.training, period.tokens.size)) for period in study.chain[-2:]]
    tasks = [Task(train, period.tokens, replace(recipe, seed=seed)) for period, recipe in recipes for seed in range(3)]
    study.workers.complete("Training", tasks)
    spaces = [load_space(study.workers.workspace, task.name) for task in tasks]
    words = [word for word in study.lexicon.tracked_tokens if all(word in space.index for space in spaces)]
    sides = bias.sides_of(study.lexicon.contrasts[0].weights, study.chosen)
    values = np.array([cosine(space, sides)[space.rows(words)] for space in spaces])
    return list(ttest_ind(values[:3], values[3:]).pvalue < 0.05)


def with_retraining(data: Path, work: Path) -> None:
    print_row("Corpus", "Sizes", "Clusters", "period", "trend", "discovery", "Seeds only", *METRICS)
    lists = defaultdict[str, list[bool]](list)
    for name, ratio, clustered in RETRAINED:
        settings, documents = settings_for(name, workspace=str(work)), list(read(data, name))
        kept = SAMPLE_CHARACTERS / sum(len(document["text"]) for document in documents)
        openings = (each | {"text": each["text"][: int(kept * len(each["text"]))]} for each in documents)
        rosters = rosters_from(openings, settings, CORPORA[name]["cluster"] if clustered else None)
        with Workers(Workspace.of(settings)) as workers:
            dealt = shuffled(rosters, np.random.default_rng(ratio), [ratio, ratio, 1])
            study = tracking_random_words(study_of(workers, settings, dealt), 400, 5000)
            alarms = family_alarms(study, verdicts(study))
            covered = defaultdict[str, list[bool]](list)
            for value, inside in band_coverage(study):
                (covered if isinstance(value, BiasValue) else lists)[value.metric].append(inside)
            seeds = share(seed_only_alarms(study)) if not clustered else "-"
        counts = (f"{sum(each)} of {len(each)}" for each in alarms.values())
        row = name, f"{ratio}:{ratio}:1", "yes" if clustered else "no", *counts, seeds
        print_row(*row, *(share(covered[metric]) for metric in METRICS))
    print_row("Bands of lists", *[""] * 6, *(share(lists[metric]) for metric in METRICS))


def in_large_periods(data: Path, work: Path) -> None:
    """Their half-models have a lower learning rate. With no change, displacement should equal its noise floor."""
    print_row("Corpus", "Tokens a period", *METRICS, "Margin", "Noise floor", "Displacement")
    for name in ("novels", "un"):
        settings = settings_for(name, workspace=str(work))
        rosters = rosters_from(read(data, name), settings, CORPORA[name]["cluster"])
        with Workers(Workspace.of(settings)) as workers:
            dealt = shuffled(rosters, np.random.default_rng(0), [1] * 5)[:3]
            study = tracking_random_words(study_of(workers, settings, dealt), 400, 5000)
            study.complete()
            covered = [(value, inside) for value, inside in band_coverage(study) if isinstance(value, BiasValue)]
            drift = [each for each in series_results(study) if isinstance(each, DriftValue)]
        steps = [it for it in drift if (it.metric, it.reference) == ("displacement", "previous") and it.noise_floor]
        sizes = ", ".join(f"{period.tokens.size / 1e6:.1f}M" for period in study.chain)
        shares = (share([inside for value, inside in covered if value.metric == metric]) for metric in METRICS)
        margin = np.mean([value.estimate.margin for value, _ in covered if value.metric == METRICS[0]])
        distance, floor = np.nanmean(np.array([(it.value, it.noise_floor) for it in steps], float), axis=0)
        print_row(name, sizes, *shares, f"{margin:.3f}", f"{floor:.3f}", f"{distance:.3f}")


if __name__ == "__main__":
    parts = {"fixed": with_fixed_models, "retrained": with_retraining, "large": in_large_periods}
    for part in sys.argv[3:] or parts:
        parts[part](Path(sys.argv[1]), Path(sys.argv[2]).resolve())
