import numpy as np
import pytest

from monitor.measures.space import unit
from monitor.stats.capping import capped
from monitor.stats.design import Design
from monitor.stats.likeness import Scale, Yardstick, gap_between_centres, moved_share, reach_of
from monitor.stats.meaning import meaning_test
from monitor.stats.power import SharePower
from monitor.stats.scored import Score, ScoredUses
from monitor.stats.senses import with_new_senses

SIZE, DIMENSIONS = 100, 200
WORD, OTHER_SENSE, STYLE = np.eye(DIMENSIONS)[:3]
AFTER, UNITS = np.arange(2 * SIZE) >= SIZE, np.arange(2 * SIZE)


def uses(then, now, style=0.0, seed=0):
    """Two periods' vectors, with these shares in another sense, and the reach of such text."""
    random = np.random.default_rng(seed)
    is_other = np.concatenate([np.arange(SIZE) < SIZE * share for share in (then, now)])
    noise = 0.04 * random.normal(size=(2 * SIZE, DIMENSIONS))
    plain = unit(WORD + noise)
    reach = reach_of([Scale(1, float(1 - np.mean(plain[AFTER] @ plain[~AFTER].T)), 0.6)])
    return unit(WORD + noise + np.outer(is_other, OTHER_SENSE) + np.outer(AFTER, style * STYLE)), is_other, reach


@pytest.mark.parametrize(
    ("then", "now", "moved"), [(0, 0.3, 0.3), (0.3, 0, 0.3), (0.05, 0.4, 0.35), (0.2, 0.8, 0.6), (0.4, 0.5, 0)]
)
def test_the_effect_is_the_share_that_went_to_or_from_a_sense(then, now, moved):
    vectors, _, reach = uses(then, now)
    assert moved_share(vectors, UNITS, AFTER, reach) == pytest.approx(moved, abs=0.06)


@pytest.mark.parametrize("by_centres", [False, True])
def test_a_new_style_around_every_use_moves_nothing_and_makes_no_sense(by_centres):
    vectors, _, reach = uses(0, 0, style=0.2)
    assert moved_share(vectors, UNITS, AFTER, reach) < 0.02
    assert not with_new_senses(vectors, UNITS * 0, UNITS, ~AFTER, AFTER, 1, Yardstick(reach, by_centres)).any()


def test_a_sense_that_one_book_has_to_itself_moves_nothing():
    vectors, is_other, reach = uses(0, 0.4)
    assert moved_share(vectors, np.where(is_other, -1, UNITS), AFTER, reach) < 0.05


def capped_p(vectors, after, books):
    design, score = Design.of(after.astype(int), clusters=books), Score("meaning")
    table = ScoredUses(UNITS * 0, UNITS, np.ones(len(UNITS)), {score: vectors})
    return meaning_test(capped(table.by_unit(design)), score, design).p


def test_one_long_book_does_not_hide_a_change_that_all_the_others_show():
    assert capped_p(uses(0, 0.9)[0], AFTER, np.where(UNITS < 60, 0, UNITS)) < 1e-4


@pytest.mark.parametrize("level", [0.05, 0.001])
def test_a_new_sense_of_the_detectable_share_is_found_and_one_of_a_third_of_it_is_not(level):
    share = SharePower(SIZE, least_share=0).detectable(level)
    found = [
        [capped_p(uses(0, each, seed=n)[0], AFTER, UNITS) <= level for n in range(20)] for each in (share, share / 3)
    ]
    assert np.mean(found[0]) >= 0.8 and np.mean(found[1]) <= 0.3


def test_books_of_unequal_length_that_each_keep_to_one_sense_give_few_false_alarms():
    random, alarms = np.random.default_rng(0), []
    for _ in range(200):
        books = np.minimum(random.geometric(0.06, len(UNITS)), 40)
        vectors = unit(WORD + 0.04 * random.normal(size=(41, DIMENSIONS))[books] + np.outer(books % 3 == 0, STYLE))
        alarms.append(capped_p(vectors, (random.random(41) < 0.5)[books], books) <= 0.05)
    assert np.mean(alarms) <= 0.05


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("by_centres", [False, True])
def test_a_group_that_is_unlike_the_others_becomes_a_sense(seed, by_centres):
    vectors, is_other, reach = uses(0, 0.3, seed=seed)
    senses = with_new_senses(vectors, UNITS * 0, UNITS, ~AFTER, AFTER, 1, Yardstick(reach, by_centres))
    assert senses.tolist() == is_other.tolist()


def two_groups(gap, looseness, seed):
    """The earlier uses and the later, whose centres have a cosine of one less `gap`."""
    other = (1 - gap) * WORD + np.sqrt(1 - (1 - gap) ** 2) * OTHER_SENSE
    noise = np.random.default_rng(seed).normal(size=(2 * SIZE, DIMENSIONS))
    return unit(np.where(AFTER[:, None], other, WORD) + looseness * noise)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("looseness", [0.01, 0.1])
@pytest.mark.parametrize("gap", [0, 0.2, 0.6])
def test_the_gap_between_centres_is_the_same_however_loose_the_groups(gap, looseness, seed):
    assert gap_between_centres(two_groups(gap, looseness, seed), UNITS, AFTER) == pytest.approx(gap, abs=0.04)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("gap", "looseness", "senses"), [(0, 0.09, 1), (0.3, 0.02, 2)])
def test_a_loose_word_has_one_sense_and_two_tight_groups_are_two(gap, looseness, senses, seed):
    vectors, nothing = two_groups(gap, looseness, seed), UNITS * 0
    found = with_new_senses(vectors, nothing, UNITS, nothing > 0, nothing == 0, 1, Yardstick(0.5, by_centres=True))
    assert found.max() + 1 == senses


def test_uses_with_nothing_in_common_are_no_sense():
    vectors = np.where(AFTER[:, None], np.outer((-1) ** UNITS, STYLE), WORD)
    assert gap_between_centres(vectors, UNITS, AFTER) == 0


@pytest.mark.parametrize("reach", [0.25, 0.5])
def test_the_gap_that_makes_a_sense_is_two_fifths_of_the_reach(reach):
    groups = (two_groups(share * reach, 0, seed=0) for share in (0.39, 0.41))
    assert [Yardstick(reach, by_centres=True).sets_apart(each, UNITS, AFTER) for each in groups] == [False, True]


def test_a_narrow_new_sense_at_the_edge_of_a_broad_old_one_is_split_off():
    # Plain k-means gives the new sense 12 of the 50 founders here, and at most 10 may go.
    is_other = UNITS >= 1.5 * SIZE
    angle = np.where(is_other, 1.3, np.resize(np.linspace(-0.8, 0.8, 50), len(UNITS)))
    vectors = np.outer(np.cos(angle), WORD) + np.outer(np.sin(angle), OTHER_SENSE)
    senses = with_new_senses(vectors, UNITS * 0, UNITS, UNITS < SIZE / 2, AFTER, 1, Yardstick(0.4))
    assert senses[is_other].all() and senses[~AFTER].mean() <= 0.2


def test_the_scale_leaves_out_pairs_from_one_unit_and_uses_that_were_not_read():
    vectors = np.array([[1, 0], [1, 0], [0.8, 0.6], [0, 1], [np.nan, np.nan]])
    scale = Scale.of(vectors, np.array(list("aaaba")), np.array([0, 0, 1, 2, 3]))
    assert (scale.pairs, scale.one_word, scale.two_words) == pytest.approx((2, 0.2, 0.8))
    assert reach_of([Scale.of(vectors[:2], np.array(list("aa")), np.zeros(2))]) == np.inf
