"""Measures false alarms, band coverage and power on the user's own corpus and settings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import binom, binomtest

from monitor.enums import LensName
from monitor.errors import InputError
from monitor.findings.trials import SWAPPED_SHARES, Plant, Tried, trial
from monitor.results.database import Database
from monitor.settings.loading import DEFAULT_PATH, Config, load_settings
from monitor.study.controls import placebo_outcomes, planted_text_alarms
from monitor.study.prepare import rosters_of
from monitor.study.rehearsing import Rehearsed, rehearse
from monitor.study.reopen import reopened
from monitor.study.shuffling import band_coverage, family_alarms, shuffled, study_of, verdicts
from monitor.study.study import Study
from monitor.tasks.workspace import Task

_COMPARISONS = 3
_RETRAININGS = 3
_PLACEBOS = 6
_MOST_ORDERS = 20
_LONGER = {
    "day": "weeks",
    "week": "months",
    "month": "quarters",
    "quarter": "years",
    "year": "periods of several, such as 2y",
}
Results = dict[tuple[str, str], list[bool]]


@dataclass(frozen=True)
class Line:
    measure: str
    detail: str
    value: float | None = None
    low: float | None = None
    high: float | None = None
    trials: int | None = None

    @classmethod
    def of(cls, measure: str, detail: str, outcomes: Sequence[bool]) -> "Line":
        test = binomtest(sum(outcomes), len(outcomes))
        low, high = test.proportion_ci(method="wilson")
        return cls(measure, detail, test.statistic, low, high, len(outcomes))


def check(
    config: Config = DEFAULT_PATH, *, shuffles: int = 40, retrain: bool = False, jobs: int | None = None
) -> pd.DataFrame:
    """Rates with their 95% intervals, then rows of advice. The stored results are left alone."""
    if shuffles < 1:
        raise InputError("--shuffles must be 1 or more.")
    results: Results = defaultdict(list)
    with reopened(load_settings(config), jobs) as (study, _):
        plants = _quick_trials(study, shuffles, results)
        _controls(study, results)
        rehearsed = rehearse(study, min(shuffles, _MOST_ORDERS))
        results["random_order_story_rate", "lasting or gradual"] = rehearsed.raised
        if retrain:
            _retrained_trials(study, results)
    lines = [Line.of(measure, detail, outcomes) for (measure, detail), outcomes in results.items() if outcomes]
    lines += _times_to_find(rehearsed)
    advice = [*_advice(study, results, plants), *_story_advice(study, rehearsed)]
    lines += [Line("advice", each) for each in advice]
    return pd.DataFrame(lines).astype({"value": float, "low": float, "high": float, "trials": "Int64"})


def _quick_trials(study: Study, shuffles: int, results: Results) -> list[Plant]:
    """The latest few comparisons, and the trend."""
    words, lists, seed = study.lexicon.tracked_tokens, study.lexicon.lists, study.settings.training.seed
    questions = study.questions()[-_COMPARISONS - 1 :]
    tasks = [
        Task(trial, study.with_readings(question), words, lists, shuffles, seed, cost=len(question.compared))
        for question in questions
    ]
    study.workers.complete("Shuffling", tasks)
    plants = []
    for question, task in zip(questions, tasks, strict=True):
        tried = study.workers.workspace.read_as(task.name, "tried", Tried)
        test = "trend" if question.trend else "period"
        results["false_alarm_rate", f"bias, {test}"] += tried.bias_alarms
        results["false_alarm_rate", f"drift, {test}"] += tried.drift_alarms
        results["band_coverage", "cooccurrence"] += tried.covered
        plants += tried.plants
    for share in SWAPPED_SHARES:
        results["power", f"{share:.0%} swapped"] = [plant.found for plant in plants if plant.share == share]
    large = (plant for plant in plants if plant.detectable and plant.effect >= plant.detectable)
    results["power", "at least `detectable`"] = [plant.found for plant in large]
    return plants


def _controls(study: Study, results: Results) -> None:
    """On the real dates of the latest comparisons."""
    steps = [question for question in study.questions() if not question.trend][-_COMPARISONS:]
    if not steps:
        return
    tested = placebo_outcomes(study, steps, _PLACEBOS)
    for lens in (LensName.DIRECT, LensName.THEMATIC):
        results["placebo_finding_rate", f"{lens} lens"] = [each.changed and each.lens is lens for each in tested]
    with Database(study.settings).reading() as session:
        rosters = {roster.period.label: roster for roster in rosters_of(session, study.settings)}
        if roster := rosters.get(steps[-1].periods[-1].label):
            for kind, alarms in planted_text_alarms(study, steps[-1], roster):
                results["planted_text_finding_rate", kind] = alarms


def _control_advice(study: Study, results: Results) -> Iterator[str]:
    placebo = results["placebo_finding_rate", "direct lens"]
    if placebo and np.mean(placebo) > study.settings.changes.false_discovery_rate:
        yield (
            f"Biases of random words have a finding in {np.mean(placebo):.0%} of tests: the tracked words' company "
            "changes in many ways here. Judge a finding by its size and its passages."
        )
    if any(results["planted_text_finding_rate", "footer"] + results["planted_text_finding_rate", "slogan"]):
        fix = 'Set repeats = "once".' if study.settings.repeats == "all" else "Remove such text with `strip`."
        yield f"A repeated line can raise a finding here. {fix}"
    if any(results["planted_text_finding_rate", "translation"]):
        yield "Pages in another language can raise a finding here. Set `language`."


def _times_to_find(rehearsed: Rehearsed) -> Iterator[Line]:
    """The median number of periods, between its quartiles. NULL is longer than the trial could wait."""
    for size, delays in rehearsed.delays.items():
        quantiles = np.quantile(delays, [0.5, 0.25, 0.75], method="inverted_cdf").tolist()
        median, low, high = (each if np.isfinite(each) else None for each in quantiles)
        yield Line("periods_to_find", f"{size} more near 100 uses", median, low, high, len(delays))


def _story_advice(study: Study, rehearsed: Rehearsed) -> Iterator[str]:
    if not rehearsed.raised:
        yield "With under four periods a change can be new, but cannot prove lasting."
        return
    if binom.sf(sum(rehearsed.raised) - 1, len(rehearsed.raised), study.settings.changes.false_discovery_rate) < 0.05:
        yield "Periods in random order raise too many lasting stories here. Lower changes.false_discovery_rate."
    if found := next((line for line in _times_to_find(rehearsed) if line.value), None):
        yield f"A lasting change of {found.detail} of a typical word is found after about {found.value:.0f} periods."
    elif rehearsed.delays:
        yield (
            f"Even {max(rehearsed.delays)} more concept words near 100 uses of a typical word are mostly not found to "
            f"last within {rehearsed.waited} periods. Track commoner words, or lists."
        )


def _retrained_trials(study: Study, results: Results) -> None:
    random = np.random.default_rng(study.settings.training.seed)
    with Database(study.settings).reading() as session:
        rosters = list(rosters_of(session, study.settings))
        for _ in range(_RETRAININGS):
            again = study_of(study.workers, study.settings, shuffled(rosters, random))
            for family, alarms in family_alarms(again, verdicts(again)).items():
                results["false_alarm_rate", f"{family}, retrained"] += alarms
            for value, covered in band_coverage(again):
                results["band_coverage", f"{value.metric}, retrained"].append(covered)


def _advice(study: Study, results: Results, plants: list[Plant]) -> Iterator[str]:
    period = study.settings.period
    longer = (
        f"{period}s are too small here; use {_LONGER[period]}"
        if isinstance(period, str) and period in _LONGER
        else "use longer periods"
    )
    if small := len(study.periods) - len(study.chain):
        most = f": {longer}." if 4 * small > len(study.periods) else "."
        yield f"{small} of {len(study.periods)} periods count for bias, but are too small for a model{most}"
    if not plants:
        yield "Nothing can be tested until two periods have text."
        return
    rate = study.settings.changes.false_discovery_rate
    alarms = [
        alarm for (measure, _), outcomes in results.items() if measure == "false_alarm_rate" for alarm in outcomes
    ]
    if binom.sf(sum(alarms) - 1, len(alarms), rate) < 0.05:
        yield f"False alarms exceed {rate:.0%}. Raise changes.min_units, or lower changes.false_discovery_rate."
    else:
        yield f"On shuffled dates {np.mean(alarms):.1%} of families had a finding; the promise is {rate:.0%}."
    if (untested := np.mean([plant.detectable is None for plant in plants])) > 0.25:
        yield f"{untested:.0%} of tracked words are too rare for a verdict: {longer}, or add forms under [merge]."
    if (found := results["power", f"{SWAPPED_SHARES[-1]:.0%} swapped"]) and np.mean(found) < 0.5:
        yield f"Only {np.mean(found):.0%} of complete swaps are found: {longer}, or add concept words."
    yield from _control_advice(study, results)
    if not any(source.cluster for source in study.settings.sources):
        yield "Shuffling takes documents to be independent. If many share an author or outlet, set `cluster`."
