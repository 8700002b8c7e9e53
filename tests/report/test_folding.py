import pytest

from monitor.report.cards import Card, Topic
from monitor.report.folding import fold_tracked

PERIODS = ["2001", "2002", "2003"]


def story(topic, course, period, evidence=None):
    texts = dict.fromkeys(["finding_id", "headline", "detail", "note"], "")
    numbers = {"effect": 1.0, "interval": None, "q_value": 0.01, "provisional": False}
    when = {"course": course, "period": period, "last_period": PERIODS[-1]}
    return Card(id="s-1", topic=topic, evidence=evidence, quotes=[], context=[], drivers=[], **texts, **numbers, **when)


@pytest.mark.parametrize(("course_of_list", "cards_left"), [("lasting", 1), ("new", 2)])
def test_a_story_that_lasted_is_not_folded_into_one_that_is_unconfirmed(course_of_list, cards_left):
    bias = ("gender", "female", "direct")
    of_list = story(Topic("group", None, "jobs", *bias), course_of_list, "2003", {"carried_by": "nurse"})
    of_word = story(Topic("word", "nurse", None, *bias), "ended", "2001")
    assert len(fold_tracked([of_list, of_word], PERIODS)) == cards_left
