"""An encoder and a passage's marks point at the very word, and at nothing beside it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.embedding.contextual import marked_use
from monitor.text.lexicon import Rules
from monitor.text.places import places_in
from monitor.text.spans import Use
from monitor.text.tokens import chunk_tokens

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
        ("office", "The o\ufb03ce—and all", 0, "The [o\ufb03ce]—and all"),
        ("café", "His—cafe\u0301's door", 0, "His—[cafe\u0301]'s door"),
        ("war", "See www.war.org —war", 0, "See www.war.org —[war]"),
        ("u.s", "The U.S.—war", 0, "The [U.S].—war"),
    ],
)
def test_only_the_word_is_marked_and_it_loses_its_hyphens(word, sentence, repeats, marked):
    assert shown(word, sentence, repeats) == marked


@given(st.lists(st.integers(0, 40), min_size=1, max_size=6))
def test_each_use_in_a_long_sentence_is_found(distances):
    sentence = " ".join(f"{'and ' * distance}bank n{number}," for number, distance in enumerate(distances))
    for number in range(len(distances)):
        assert f"[bank] n{number}," in shown("bank", sentence, number)


@pytest.mark.parametrize(
    ("sentence", "marked"),
    [
        ("Ask the nurse—she knows", ["nurse", "she"]),
        ("It was--she said--the Nurse's turn", ["she", "Nurse"]),
        ("A nurse, whether he/she likes it", ["nurse", "he", "she"]),
    ],
)
def test_a_passage_marks_each_word_of_a_chunk_by_itself(sentence, marked):
    excerpt = Use("nurse", sentence.split(), 0).excerpt({"nurse": "word", "she": "female", "he": "male"}, RULES)
    assert [excerpt.text[mark.start : mark.end] for mark in excerpt.marks] == marked


def test_a_long_chunk_has_marks_only_for_the_whole_words_that_are_shown():
    excerpt = Use("nurse", [",".join(["nurse", "ward"] * 10_000)], 0).excerpt({"nurse": "word", "ward": "near"}, RULES)
    marked = [excerpt.text[mark.start : mark.end] for mark in excerpt.marks]
    assert marked == ["nurse", "ward"] * 11
    assert Use("nurse", ["x" * 116 + ",nurse"], 0).located(RULES) is None


SPELLINGS = [
    "War",
    "co-op",
    "o\ufb03ce",
    "cafe\u0301",
    "ΟΔΟΣ",
    "Straße",
    "İz",
    "हिंदी",
    "한국",
    "cli\u00admate",
    "x\u00b2",
    "2",
]


@given(st.lists(st.tuples(st.sampled_from(SPELLINGS), st.sampled_from(["—", "--", "/", ",", "…", ")("])), max_size=5))
def test_each_token_of_a_chunk_is_placed_on_its_own_letters(parts):
    chunk = "".join(word + mark for word, mark in parts)
    placed = [
        chunk[start:end] for token, (start, end) in zip(chunk_tokens(chunk), places_in(chunk), strict=True) if token
    ]
    assert placed == [word.removesuffix("\u00b2") for word, _ in parts]
