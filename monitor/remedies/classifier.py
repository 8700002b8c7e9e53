"""Narrows a classifier's gaps: by training it differently, or by adjusting its decisions."""

import csv
import logging
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from monitor.audit.predictions import read_predictions, towards_of
from monitor.embedding import neural
from monitor.embedding.foreign import vectors_for
from monitor.embedding.store import load_space
from monitor.errors import InputError, suggestion
from monitor.measures.space import Space
from monitor.probes.classifier import FEWEST_PER_GROUP, can_be_split, cross_predict, folds_of
from monitor.probes.examples import Examples, examples_in, read_examples, spelling_key
from monitor.probes.gaps import Gaps, Predictions
from monitor.remedies.trial import Method, Options, Remedied, Trial, each_seed
from monitor.settings.loading import DEFAULT_PATH, Config, load_settings, optional_settings
from monitor.settings.schema import Settings
from monitor.sources.tables import FilePath
from monitor.spreadsheet import inert
from monitor.study.probes import classifier_probes
from monitor.study.reopen import periods_up_to
from monitor.tasks.workspace import Workspace
from monitor.text.lexicon import Lexicon
from monitor.text.stored import StoredPeriod
from monitor.writing import text_file

log = logging.getLogger(__name__)

METHODS = {
    "penalty": Method(10.0, (1.0, 3.0, 10.0, 30.0, 100.0), 1000.0),
    "adversary": Method(1.0, (0.3, 1.0, 3.0, 10.0), 1000.0),
    "equalised-odds": Method(1.0),
}


def debias_classifier(
    path: FilePath | None = None,
    config: Config | None = None,
    *,
    method: str = "penalty",
    vectors: FilePath | None = None,
    period: str | None = None,
    group: str | None = None,
    label: str | None = None,
    cluster: str | None = None,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """`path` holds labelled texts or, for `equalised-odds`, predictions. Without it, a period gives the examples.

    The output is each row's prediction by a model that did not see it or, if its name ends in .npz, a whole model.
    """
    adjusting = (method := method.replace("equalized", "equalised").replace("_", "-")) == "equalised-odds"
    if path and not (vectors or adjusting or config or Path(DEFAULT_PATH).is_file()):
        raise InputError("Training needs word vectors. Pass --vectors, or --config for a project's own.")
    alone = path and (vectors or adjusting)
    settings = optional_settings(config) if alone else load_settings(config or DEFAULT_PATH)
    trial = Trial(method, METHODS, settings, (path, vectors), options)
    trial.only_for(["equalised-odds"], label=label, cluster=cluster)
    trial.only_for(["penalty", "adversary"], vectors=vectors, period=period)
    if path and options.get("bias"):
        log.warning("--bias picks a project's examples, and has no effect on a file. Use --group to pick its column.")
    if adjusting:
        if not path:
            raise InputError("equalised-odds adjusts a file of predictions. Name one.")
        return trial.run(each_seed(_adjuster(read_predictions(path, group, cluster), label)))
    neural.require(f"--method {method}")
    examples = _examples(settings, path, group, period, trial.bias)
    if vectors:
        space = vectors_for(vectors, Counter(chain.from_iterable(examples.tokens)))
    else:
        space = load_space(Workspace.of(settings), _period(settings, period).model)
    return trial.run(each_seed(partial(_trained, examples, examples.features(space), space, settings, method)))


def _period(settings: Settings, label: str | None) -> StoredPeriod:
    return periods_up_to(settings, label)[-1]


def _examples(settings: Settings, path: FilePath | None, group: str | None, period: str | None, bias: str) -> Examples:
    lexicon = Lexicon.of(settings)
    if path:
        examples = read_examples(path, lexicon.rules, group=group)
    elif probe := next((each for each in classifier_probes(settings, lexicon) if each.bias == bias), None):
        place = Workspace.of(settings), _period(settings, period)
        examples = probe.examples or examples_in(*place, probe.classes, probe.concepts)[0]
    else:
        raise InputError(f"The groups of classifier.examples are not the concepts of '{bias}'. Pass --bias.")
    if not can_be_split(examples) or len(set(examples.groups)) < 2:
        raise InputError("Training needs examples of two classes and two groups, from several clusters. Add some.")
    return examples


def _trained(
    examples: Examples, features: np.ndarray, space: Space, settings: Settings, method: str, strength: float, seed: int
) -> Remedied:
    from monitor.remedies.methods.fair_classifier import predict, train

    (classes, labels), (names, groups) = (
        np.unique(each, return_inverse=True) for each in (examples.labels, examples.groups)
    )

    def fit(rows: np.ndarray) -> dict[str, np.ndarray]:
        return train(features[rows], labels[rows], groups[rows], len(classes), method, strength, seed)

    predictions = cross_predict(examples, lambda seen, test: classes[predict(fit(seen), features[test])], seed)
    towards = towards_of(names.tolist(), None, settings)
    values = Gaps(predictions, names.tolist(), FEWEST_PER_GROUP).values(towards)
    gaps = {toward: values[toward, "rms_tpr_gap", None] for toward in towards}
    if lacking := [toward for toward, gap in gaps.items() if np.isnan(gap)]:
        raise InputError(
            f"No class has {FEWEST_PER_GROUP} examples of '{lacking[0]}' and as many of the other groups, "
            "so no gap can be measured. Add some."
        )

    def write(path: Path) -> None:
        if path.suffix != ".npz":
            return _write_predictions(predictions, path)
        model = fit(np.arange(len(labels))) | {
            "classes": classes,
            "words": np.array(space.words),
            "vectors": space.centred,
        }
        np.savez(path, allow_pickle=False, **model)

    return Remedied({"rms_tpr_gap": np.mean(list(gaps.values()))}, {"accuracy": values[None, "accuracy", None]}, write)


def _adjuster(given: Predictions, label: str | None) -> Callable[[float, int], Remedied]:
    from monitor.remedies.methods.odds import differences, equalise

    classes = sorted({*given.true, *given.predicted})
    if label is None and len(classes) > 2:
        raise InputError(f"Equalised odds is for a yes-or-no decision. Pass --label. {suggestion('', classes)}")
    if not (fitting := [each for each in classes if label is None or spelling_key(each) == spelling_key(label)]):
        raise InputError(f"--label: there is no class '{label}'. {suggestion(str(label), classes)}")
    yes = fitting[-1]
    no = next(each for each in classes if each != yes) if len(classes) == 2 else f"not {yes}"
    true, decided, groups = np.array(given.true) == yes, np.array(given.predicted) == yes, np.array(given.groups)

    def apply(strength: float, seed: int) -> Remedied:
        adjusted = decided.copy()
        for train, test in folds_of(given.clusters, seed) if strength else ():
            if lacking := [name for name in np.unique(groups) if len(set(true[train][groups[train] == name])) < 2]:
                raise InputError(f"Group '{lacking[0]}' has too few examples that are, or are not, '{yes}'. Add some.")
            adjusted[test] = equalise(true, decided, groups, train, test, seed)
        adjusted = np.where(np.random.default_rng(seed).random(len(true)) < strength, adjusted, decided)
        right = adjusted == true
        useful = {"balanced_accuracy": (right[true].mean() + right[~true].mean()) / 2, "accuracy": right.mean()}
        named = (np.where(each, yes, no).tolist() for each in (true, adjusted))
        result = Predictions(next(named), next(named), given.groups, given.clusters)
        return Remedied(differences(true, adjusted, groups), useful, partial(_write_predictions, result))

    return apply


def _write_predictions(predictions: Predictions, path: Path) -> None:
    rows = zip(predictions.true, predictions.predicted, predictions.groups, strict=True)
    with text_file(path) as out:
        csv.writer(out).writerows([("true", "predicted", "group"), *(map(inert, row) for row in rows)])
