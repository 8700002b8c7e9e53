"""How a sentence tells of the senses that rose and fell."""

from dataclasses import replace

import numpy as np
import pytest

from monitor.senses.shares import UNLABELLED, shares_of
from monitor.study.sense_moves import HeadStart, Move, headline_ending, moves


def station(period, uses, second, **company):
    found = shares_of(period, "station", ["rank", "railway"], np.arange(uses) < second, np.arange(uses))
    return [replace(each, **company) for each in found]


def test_only_a_great_move_of_a_sense_can_be_a_headline():
    shares = [(0.87, 0.99), (0.13, 0.01), (0.02, 0.15), (0.3, 0.6), (0.6, 0.3)]
    assert [Move("label", *each).is_great for each in shares] == [False, False, True, True, True]


@pytest.mark.parametrize(
    ("earlier_share", "earlier_words", "said"),
    [
        (35, "judge, jury", "'snack, night' rose from 35% (when it stood near 'judge, jury')"),
        (35, "iron", "'snack, night' (first labelled 'court, judge') rose from 35% (when it stood near 'iron')"),
        (35, "night, drink", "'snack, night' (first labelled 'court, judge') rose from 35%"),
        (35, None, "'snack, night' (first labelled 'court, judge') rose from 35%"),
        (5, "iron", "'snack, night' (first labelled 'court, judge') rose from 5%"),
    ],
)
def test_a_sense_that_rose_by_taking_in_other_uses_does_not_lend_them_its_earlier_share(
    earlier_share, earlier_words, said
):
    def shares(period, second, **company):
        found = shares_of(period, "bar", ["gold", "court, judge"], np.arange(100) < second, np.arange(100))
        return [replace(each, **company) for each in found]

    before = shares("2001", earlier_share, words_near=earlier_words)
    rose, _ = moves(before, shares("2002", 75, words_near="snack, night", outgrew_label=True))
    assert str(rose) == f"{said} to 75%"


@pytest.mark.parametrize(
    ("last_uses", "last_share", "ending"),
    [
        (100, 0.8, "by 2004: the sense 'railway' rose from 40% to 90% of its uses, and had 80% in 2003 already"),
        (100, 0.5, "in 2004: the sense 'railway' rose from 30% to 90% of its uses"),
        (3, 2 / 3, "in 2004: the sense 'railway' rose from 21% to 90% of its uses"),
    ],
)
def test_a_headline_does_not_date_a_move_to_the_period_in_which_it_only_ended(last_uses, last_share, ending):
    last = station("2003", last_uses, round(last_share * last_uses))
    before = station("2001", 100, 10) + station("2002", 100, 30) + last
    assert headline_ending("in 2004", moves(before, station("2004", 100, 90))[0]) == ending


def test_a_ramp_keeps_its_own_dates_in_a_headline():
    move = Move("railway", 0.4, 0.9, head_start=HeadStart("2003", 0.8))
    ending = headline_ending("gradually, from 2001 to 2004", move)
    assert ending == "gradually, from 2001 to 2004: the sense 'railway' rose from 40% to 90% of its uses"


def test_a_sense_is_not_named_by_the_chance_words_of_a_small_last_period():
    large = station("2002", 200, 160, words_near="railway, train")
    small = station("2003", 20, 16, words_near="aboard, cart", outgrew_label=True)
    assert str(moves(station("2001", 100, 10), large + small)[0]) == "'railway' rose from 10% to 80%"


def test_a_sense_is_named_by_a_period_that_has_words_for_it():
    after = station("2002", 200, 160) + station("2003", 100, 80, words_near="bus, stop", outgrew_label=True)
    assert str(moves(station("2001", 100, 5), after)[0]).startswith("'bus, stop' (first labelled 'railway')")


def test_a_risen_sense_is_not_said_to_have_had_other_company_if_any_earlier_period_had_its_words():
    before = station("2001", 200, 60, words_near="railway, train") + station("2002", 100, 30, words_near="bus, train")
    after = station("2003", 100, 80, words_near="bus, stop", outgrew_label=True)
    assert str(moves(before, after)[0]) == "'bus, stop' (first labelled 'railway') rose from 30% to 80%"


@pytest.mark.parametrize(("near", "name"), [(None, "that no words set apart"), ("waiter, paid", "'waiter, paid'")])
def test_a_sense_with_no_label_is_named_by_its_number_and_any_later_words(near, name):
    def shares(period, second):
        return list(shares_of(period, "tip", ["finger", UNLABELLED], np.arange(100) < second, np.arange(100)))

    rose, _ = moves(shares("2001", 10), [replace(each, words_near=near) for each in shares("2002", 60)])
    assert str(rose) == f"{name} (number 2) rose from 10% to 60%"
