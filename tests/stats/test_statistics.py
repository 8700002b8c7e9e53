from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, false_discovery_control

from monitor.enums import Scope
from monitor.findings.outcomes import Outcome, Subject, settle
from monitor.stats.design import Design, Limits
from monitor.stats.false_discoveries import benjamini_hochberg
from monitor.stats.meaning import meaning_test
from monitor.stats.power import SlopePower
from monitor.stats.scored import Score, ScoredUses
from monitor.stats.slope import slope_test

UNITS, WORDS = 200, 100
LEAN, LIMITS = Score("lean"), Limits(uses=20, clusters=8)


def design_of(periods, clusters=None, trend=False, strata=None):
    periods = np.asarray(periods)
    return Design.of(periods, clusters=clusters, strata=strata, trend=np.arange(periods.max() + 1) if trend else None)


def table_of(uses, scores):
    """One word, with a row for each document."""
    documents = np.arange(len(uses))
    return ScoredUses(documents * 0, documents, np.array(uses, float), {LEAN: np.array(scores, float)})


def one_word(uses, scores, design):
    return slope_test([table_of(uses, scores)], design, LIMITS, words=1)


def bursty(random, lift=0.0):
    """Documents of very unequal size, each with a slant of its own: what breaks naive tests."""
    uses = random.poisson(random.lognormal(0, 1.2, (UNITS, WORDS)))
    slant = random.normal(0, 0.15, (UNITS, 1)) + random.normal(0, 0.15, (UNITS, WORDS)) + lift
    scores = random.poisson(uses * np.exp(slant) * 0.1) - random.poisson(uses * 0.3 * np.exp(-slant))
    document, word = np.nonzero(uses)
    return ScoredUses(word, document, uses[document, word] * 1.0, {LEAN: scores[document, word] * 1.0})


def findings(table, design):
    slopes = slope_test([table], design, LIMITS, WORDS)
    return np.flatnonzero(slopes.enough)[benjamini_hochberg(slopes.of[LEAN].p[slopes.enough]) <= 0.05]


def test_a_case_worked_by_hand():
    # The mean is 1, R = (-2, 0, 0, 2), x = +-1/2: the variances are 2 and 2 / (1 - 1/4), and sum(N x^2) = 2.
    slopes = one_word([2, 2, 2, 2], [0, 2, 2, 4], design_of([0, 0, 1, 1]))
    assert (slopes.of[LEAN].effect[0], slopes.of[LEAN].error[0]) == pytest.approx((1, (8 / 3) ** 0.5 / 2))
    assert not slopes.enough[0]


@pytest.mark.parametrize("small", [100, 50, 20])
@pytest.mark.parametrize("trend", [False, True])
@pytest.mark.parametrize("clustered", [False, True])
def test_shuffled_dates_rarely_raise_a_finding(small, trend, clustered):
    random = np.random.default_rng(small)
    table = bursty(random)
    periods = np.r_[np.arange(UNITS - small) % (3 if trend else 1), np.full(small, 3 if trend else 1)]
    clusters = np.arange(UNITS) // 2 if clustered else None
    alarms = sum(len(findings(table, design_of(random.permutation(periods), clusters, trend))) > 0 for _ in range(100))
    assert alarms <= binom.ppf(0.99, 100, 0.05)


def test_planted_changes_are_found():
    periods = np.arange(UNITS) % 2
    lift = np.outer(periods, np.arange(WORDS) < 10) * 1.5
    found = findings(bursty(np.random.default_rng(0), lift), design_of(periods))
    assert np.sum(found < 10) >= 9 and np.sum(found >= 10) <= 2


@pytest.mark.parametrize("rate", [0.02, 0.1, 0.4])
def test_a_change_of_the_detectable_size_is_found_about_four_times_in_five(rate):
    random, level, after = np.random.default_rng(0), 0.05 / 300, np.arange(600) % 2
    design, uses = design_of(after), np.ones(len(after))

    def slope(added):
        return one_word(uses, random.poisson(rate + added * after) - random.poisson(rate, len(uses)), design).of[LEAN]

    error = np.mean([slope(0).error[0] for _ in range(20)])
    detectable = SlopePower(error, one_use=1 / after.sum()).detectable(level)
    assert 0.7 < np.mean([slope(detectable).p[0] < level for _ in range(200)]) < 0.9


def test_one_document_never_makes_a_finding():
    slopes = one_word([5] * 39 + [5000], [0] * 39 + [5000], design_of([0] * 20 + [1] * 20))
    assert slopes.enough[0] and slopes.of[LEAN].p[0] > 0.05


def test_a_score_that_never_varies_has_p_one():
    uses = np.arange(1, 41)
    assert one_word(uses, uses * 0.1, design_of([0] * 20 + [1] * 20)).of[LEAN].p[0] == 1


def test_a_cluster_counts_once_on_a_side_however_many_periods_it_spans():
    periods, clusters = np.repeat(np.arange(5), 4), np.tile(np.arange(4), 5)
    slopes = one_word([50] * 20, periods * 10, design_of(periods, clusters, trend=True))
    assert slopes.clusters[0] == 4 and not slopes.enough[0]


def test_a_trend_names_its_best_split():
    periods = np.repeat(np.arange(6), 10)
    assert (
        one_word([5] * 60, (periods >= 4) * 3 + np.arange(60) % 2, design_of(periods, trend=True)).of[LEAN].split[0]
        == 4
    )


def test_a_list_does_not_change_because_its_words_trade_places():
    after = np.arange(40) >= 20
    uses = np.r_[np.where(after, 20.0, 2), np.where(after, 2.0, 20)]
    scores = uses * np.repeat([1, -1], 40) + np.arange(80) % 2 - 0.5
    table = ScoredUses(np.repeat([0, 1], 40), np.tile(np.arange(40), 2), uses, {LEAN: scores})
    assert slope_test([table], design_of(after.astype(int)), LIMITS, 2, [np.array([0, 1])]).of[LEAN].p[2] > 0.5


def test_a_new_mix_of_strata_is_no_change_within_them():
    after = np.arange(200) // 100
    stratum = np.arange(200) % 10 < np.where(after, 9, 1)
    scores = stratum + np.random.default_rng(0).normal(0, 0.2, 200)
    table = table_of(np.ones(200), scores)
    vectors = table.with_scores({LEAN: np.column_stack([scores, -scores])})
    for strata, changed in ((None, True), (stratum, False)):
        design = design_of(after, strata=strata)
        assert (slope_test([table], design, LIMITS, 1).of[LEAN].p[0] < 0.01) == changed
        assert (meaning_test(vectors, LEAN, design).p < 0.01) == changed


@given(st.integers(0, 1000))
def test_reading_in_parts_or_use_by_use_changes_nothing(seed):
    random = np.random.default_rng(seed)
    design = design_of(random.permutation(np.arange(30) % 3), random.integers(12, size=30), trend=True)
    uses = replace(table_of(np.ones(90), random.normal(size=90)), document=random.integers(30, size=90))
    summed = uses.by_unit(design)
    parts = [summed[rows] for rows in np.array_split(np.arange(len(summed)), 4)]
    one, other = (slope_test(each, design, LIMITS, 1) for each in ([uses], parts))
    assert (one.of[LEAN].p[0], one.clusters[0]) == pytest.approx((other.of[LEAN].p[0], other.clusters[0]))


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_q_values_match_scipy(p):
    assert benjamini_hochberg(np.array(p)) == pytest.approx(false_discovery_control(p))


def test_words_that_follow_the_corpus_do_not_lower_the_bar():
    lucky = Outcome(subject=Subject(Scope.WORD, "w"), contrast=None, split=1, p_value=0.02)
    outcomes = settle([*[replace(lucky, p_value=1e-9, with_corpus=True)] * 50, lucky], 0.05).outcomes
    assert (outcomes[0].verdict, outcomes[-1].verdict) == ("corpus_wide", "no_evidence")


@pytest.mark.parametrize("small", [100, 20])
def test_the_test_of_meaning_keeps_its_level_and_sees_a_shift(small):
    random = np.random.default_rng(1)
    uses = random.geometric(0.3, UNITS) * 1.0
    sums = random.standard_t(4, (UNITS, 20)) / np.arange(1, 21) ** 0.5 * uses[:, None]
    periods = (np.arange(UNITS) < small).astype(int)
    p = [meaning_test(table_of(uses, sums), LEAN, design_of(random.permutation(periods))).p for _ in range(400)]
    assert np.mean(np.array(p) < 0.05) <= 0.05
    assert meaning_test(table_of(uses, sums + (periods * uses)[:, None]), LEAN, design_of(periods)).p < 0.01
