"""An encoder is pointed at the very use that was drawn, and at nothing beside it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.embedding.contextual import marked_use
from monitor.text.lexicon import Rules
from monitor.text.spans import Use

pytestmark = pytest.mark.quick

RULES = Rules(phrases=("human_rights",), merges=(("donkeys", "donkey"),))


def shown(word, sentence, repeats=0):
    text, start, end = marked_use(Use(word, sentence.split(), repeats), RULES)
    return f"{text[:start]}[{text[start:end]}]{text[end:]}"


@pytest.mark.parametrize(
    ("word", "sentence", "repeats", "marked"),
    [
        ("peacekeeping", "On peace-keeping, then.", 0, "On [peacekeeping], then."),
        ("climate", "The cli\u00admate is mild", 0, "The [climate] is mild"),
        ("secretarygeneral", "The Secretary-General's report", 0, "The [SecretaryGeneral]'s report"),
        ("human_rights", "For democracy—human rights—and peace", 0, "For democracy—[human rights]—and peace"),
        ("donkey", "Two donkeys—and a donkey", 0, "Two [donkeys]—and a donkey"),
        ("war", "The anti-war/war party", 0, "The anti-war/[war] party"),
        ("war", "It is war—war again", 1, "It is war—[war] again"),
        ("war", "It is war--war again", 1, "It is war--[war] again"),
        ("office", "The o\ufb03ce, then", 0, "The [o\ufb03ce], then"),
        ("café", "The cafe\u0301, then", 0, "The [cafe\u0301], then"),
    ],
)
def test_only_the_word_is_marked_and_it_loses_its_hyphens(word, sentence, repeats, marked):
    assert shown(word, sentence, repeats) == marked


@given(st.lists(st.integers(0, 40), min_size=1, max_size=6))
def test_each_use_in_a_long_sentence_is_found(distances):
    sentence = " ".join(f"{'and ' * distance}bank n{number}," for number, distance in enumerate(distances))
    for number in range(len(distances)):
        assert f"[bank] n{number}," in shown("bank", sentence, number)
