import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, false_discovery_control

from monitor.findings.outcomes import Outcome, benjamini_hochberg, settle
from monitor.settings.schema import Changes
from monitor.stats.meaning import Company, meaning_test
from monitor.stats.slope import Layout, Tally, slope_test

UNITS, WORDS = 200, 100


def layout_of(periods, clusters=None, trend=False):
    periods = np.asarray(periods)
    clusters = np.arange(len(periods)) if clusters is None else np.asarray(clusters)
    return Layout(periods, clusters, np.arange(periods.max() + 1.0), trend)


def one_word(uses, scores, layout, rules=None):
    tally = Tally(
        np.arange(len(uses)), np.zeros(len(uses), int), np.array(uses, float), np.array(scores, float)[:, None]
    )
    return slope_test(lambda: [tally], 1, layout, rules or Changes())


def bursty(random, lift=0.0):
    """Documents of very unequal size, each with a slant of its own: what breaks naive tests."""
    uses = random.poisson(random.lognormal(0, 1.2, (UNITS, WORDS)))
    slant = random.normal(0, 0.15, (UNITS, 1)) + random.normal(0, 0.15, (UNITS, WORDS)) + lift
    scores = random.poisson(uses * np.exp(slant) * 0.1) - random.poisson(uses * 0.3 * np.exp(-slant))
    unit, word = np.nonzero(uses)
    return Tally(unit, word, uses[unit, word] * 1.0, scores[unit, word][:, None] * 1.0)


def findings(tally, layout):
    slopes = slope_test(lambda: [tally], WORDS, layout, Changes())
    return np.flatnonzero(slopes.enough)[benjamini_hochberg(slopes.p[slopes.enough, 0]) <= 0.05]


def test_a_case_worked_by_hand():
    # The mean is 1, R = (-2, 0, 0, 2), x = +-1/2: the variances are 2 and 2 / (1 - 1/4), and sum(N x^2) = 2.
    slopes = one_word([2, 2, 2, 2], [0, 2, 2, 4], layout_of([0, 0, 1, 1]))
    assert (slopes.effect[0, 0], slopes.error[0, 0]) == pytest.approx((1, (8 / 3) ** 0.5 / 2))
    assert not slopes.enough[0]


@pytest.mark.parametrize("small", [100, 50, 20])
@pytest.mark.parametrize("trend", [False, True])
@pytest.mark.parametrize("clustered", [False, True])
def test_shuffled_dates_rarely_raise_a_finding(small, trend, clustered):
    random = np.random.default_rng(small)
    tally = bursty(random)
    periods = np.r_[np.arange(UNITS - small) % (3 if trend else 1), np.full(small, 3 if trend else 1)]
    clusters = np.arange(UNITS) // 2 if clustered else None
    alarms = sum(len(findings(tally, layout_of(random.permutation(periods), clusters, trend))) > 0 for _ in range(100))
    assert alarms <= binom.ppf(0.99, 100, 0.05)


def test_planted_changes_are_found():
    periods = np.arange(UNITS) % 2
    lift = np.outer(periods, np.arange(WORDS) < 10) * 1.5
    found = findings(bursty(np.random.default_rng(0), lift), layout_of(periods))
    assert np.sum(found < 10) >= 9 and np.sum(found >= 10) <= 2


def test_one_document_never_makes_a_finding():
    slopes = one_word([5] * 39 + [5000], [0] * 39 + [5000], layout_of([0] * 20 + [1] * 20))
    assert slopes.enough[0] and slopes.p[0, 0] > 0.05


def test_a_score_that_never_varies_has_p_one():
    uses = np.arange(1, 41)
    assert one_word(uses, uses * 0.1, layout_of([0] * 20 + [1] * 20)).p[0, 0] == 1


def test_a_cluster_counts_once_on_a_side_however_many_periods_it_spans():
    periods, clusters = np.repeat(np.arange(5), 4), np.tile(np.arange(4), 5)
    slopes = one_word([50] * 20, periods * 10, layout_of(periods, clusters, trend=True))
    assert slopes.units[0] == 4 and not slopes.enough[0]


def test_a_trend_names_its_best_split():
    periods = np.repeat(np.arange(6), 10)
    assert one_word([5] * 60, (periods >= 4) * 3 + np.arange(60) % 2, layout_of(periods, trend=True)).split[0, 0] == 4


def test_a_list_does_not_change_because_its_words_trade_places():
    after = np.arange(40) >= 20
    uses = np.r_[np.where(after, 20.0, 2), np.where(after, 2.0, 20)]
    scores = uses * np.repeat([1, -1], 40) + np.arange(80) % 2 - 0.5
    tally = Tally(np.tile(np.arange(40), 2), np.repeat([0, 1], 40), uses, scores[:, None])
    assert slope_test(lambda: [tally], 2, layout_of(after.astype(int)), Changes(), [np.array([0, 1])]).p[2, 0] > 0.5


@given(st.integers(0, 1000))
def test_reading_in_parts_changes_nothing(seed):
    random = np.random.default_rng(seed)
    layout = layout_of(random.permutation(np.arange(30) % 3), random.integers(12, size=30), trend=True)
    whole = Tally(np.arange(30), np.zeros(30, int), random.integers(1, 9, 30) * 1.0, random.normal(size=(30, 1)))
    parts = [Tally(*(values[at : at + 7] for values in vars(whole).values())) for at in range(0, 30, 7)]
    one, other = (slope_test(lambda each=each: each, 1, layout, Changes()) for each in ([whole], parts))
    assert (one.p[0, 0], one.units[0]) == pytest.approx((other.p[0, 0], other.units[0]))


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_q_values_match_scipy(p):
    assert benjamini_hochberg(np.array(p)) == pytest.approx(false_discovery_control(p))


def test_words_that_follow_the_corpus_do_not_lower_the_bar():
    outcomes = [Outcome("bias", "word", "w", 0, 1, 50, p_value=1e-9, with_corpus=True) for _ in range(50)]
    outcomes.append(Outcome("bias", "word", "lucky", 0, 1, 50, p_value=0.02))
    settle(outcomes, 0.05)
    assert (outcomes[0].verdict, outcomes[-1].verdict) == ("corpus_wide", "no_evidence")


@pytest.mark.parametrize("small", [100, 20])
def test_the_test_of_meaning_keeps_its_level_and_sees_a_shift(small):
    random = np.random.default_rng(1)
    uses = random.geometric(0.3, UNITS) * 1.0
    sums = random.standard_t(4, (UNITS, 20)) / np.arange(1, 21) ** 0.5 * uses[:, None]
    periods = (np.arange(UNITS) < small).astype(int)
    p = [
        meaning_test([Company(np.arange(UNITS), uses, sums)], layout_of(random.permutation(periods))).p
        for _ in range(400)
    ]
    assert np.mean(np.array(p) < 0.05) <= 0.05
    assert (
        meaning_test([Company(np.arange(UNITS), uses, sums + (periods * uses)[:, None])], layout_of(periods)).p < 0.01
    )
