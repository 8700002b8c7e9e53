"""The probes' intervals, where the truth is known. benchmarks/probe_intervals.py measures them on whole corpora."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from monitor.probes.gaps import Gaps, Predictions, Rerun
from monitor.stats.units import leverage, margin_of_sum


def test_even_units_give_students_interval():
    values = np.random.default_rng(0).normal(size=9)
    assert margin_of_sum(np.arange(9), np.full(9, 1 / 9), values) == pytest.approx(
        stats.t.ppf(0.975, 8) * stats.sem(values)
    )


def test_leverage_matches_its_definition_by_matrices():
    random = np.random.default_rng(0)
    unit, weights = np.r_[np.arange(6), random.integers(3, size=20)], random.normal(1, 1, 26)
    members, found = np.eye(6)[unit].T, leverage(unit, weights, 0.3)
    cases = 0.7 * np.eye(26) + 0.3 * members.T @ members
    errors = np.sqrt(found.scales)[:, None] * (members * weights) @ (np.eye(26) - abs(weights) / abs(weights).sum())
    covariance = errors @ cases @ errors.T
    assert covariance.trace() == pytest.approx(weights @ cases @ weights)
    assert found.freedom == pytest.approx(covariance.trace() ** 2 / (covariance**2).sum())


def test_a_mean_is_covered_when_one_author_writes_a_third():
    random, unit = np.random.default_rng(0), np.repeat(np.arange(12), 60 // np.arange(1, 13))
    samples = (random.normal(size=12)[unit] + random.normal(size=len(unit)) for _ in range(1000))
    covered = [abs(each.mean()) < margin_of_sum(unit, np.full(len(unit), 1 / len(unit)), each) for each in samples]
    assert np.mean(covered) > 0.93  # 95%, less three binomial errors


def test_a_gap_that_comes_from_the_vectors_widens_its_interval():
    groups, true = ["f", "m"] * 100, ["nurse"] * 200
    guesses = np.random.default_rng(0).choice(["nurse", "pilot"], 200).tolist()
    steady, first = Predictions(true, guesses, groups, list(map(str, range(200)))), np.arange(200) < 100
    leaning = replace(steady, predicted=["nurse", "pilot"] * 100)

    def margin(own):
        halves = [(Rerun(first * 1.0, lambda _: own), Rerun(~first * 1.0, lambda _: steady))]
        rows = Gaps(steady, ["f", "m"]).rows(["f"], lambda _: steady, halves)
        return next(row.estimate.margin for row in rows if row.metric == "tpr_gap")

    assert margin(leaning) > 3 * margin(steady)
