import random
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.text.layout import Layout
from monitor.text.repeats import find_repeats
from monitor.text.tokens import words

VOCABULARY = [f"w{number}" for number in range(400)]


def prose(rng, sentences=6):
    return " ".join(
        " ".join(rng.choices(VOCABULARY, k=rng.randint(6, 22))).capitalize() + "." for _ in range(sentences)
    )


def counted(texts):
    layout = Layout(texts)
    cut = find_repeats(layout).cut
    return [layout.without(number, cut) for number in range(len(texts))]


def uses(word, texts):
    return [words(text).count(word) for text in counted(texts)]


@pytest.mark.parametrize(
    "template",
    [
        "Office of the Press Secretary\n\n{prose}",
        "Release {number}\nPress Secretary\n{prose}",
        "{prose} Write to the secretary.",
        "{prose}\nAsk our secretary for issue {number}",
        "{prose} Questions about this page go to the secretary, who answers within {number} days. {more}",
        "{prose} We stand with {a} and with every secretary who keeps {b} open for all of {c} today. {more}",
        "{a} {b} and then you can write to our secretary at the usual address on any working day {c} {a}",
    ],
)
def test_the_first_copy_alone_counts(template):
    rng = random.Random(0)
    texts = [
        template.format(prose=prose(rng), more=prose(rng), number=n, **{slot: rng.choice(VOCABULARY) for slot in "abc"})
        for n in range(30)
    ]
    assert uses("secretary", texts) == [1] + [0] * 29
    kept, whole = (sum(word in VOCABULARY for text in each for word in words(text)) for each in (counted(texts), texts))
    assert kept >= whole - 4 * len(texts)


def test_a_slogan_with_four_words_that_vary_counts_once():
    rng = random.Random(0)
    slogan = "We stand with {} and with every {} when she keeps the doors open for {} all over {} this year."
    texts = [f"{prose(rng)} {slogan.format(*rng.sample(VOCABULARY, 4))}" for _ in range(30)]
    assert uses("doors", texts) == [1] + [0] * 29


def test_a_lightly_edited_copy_adds_little():
    rng = random.Random(0)
    story = prose(rng, sentences=30)
    edited = " ".join(word if number % 12 else "edited" for number, word in enumerate(story.split()))
    first, second = counted([story, f"{edited} Something new follows."])
    assert first == story and second.endswith("Something new follows.")
    assert len(second.split()) < 0.15 * len(story.split())


@pytest.mark.parametrize("width", [45, 10_000])
@pytest.mark.parametrize(
    "name",
    [
        "United Nations General Assembly",
        "united nations general assembly",
        "the Convention on the Elimination of All Forms of Discrimination against Women of the General Assembly",
    ],
)
def test_a_name_is_no_repeat(name, width):
    rng = random.Random(0)
    texts = [f"{prose(rng)} {' '.join(rng.choices(VOCABULARY, k=5))} {name}. {prose(rng)}" for _ in range(200)]
    assert uses("assembly", [textwrap.fill(text, width) for text in texts]) == [1] * 200


@given(st.integers(0, 10_000), st.integers(1, 8))
def test_fresh_text_is_left_as_it_is(seed, count):
    rng = random.Random(seed)
    texts = [prose(rng) for _ in range(count)]
    assert counted(texts) == texts


@given(st.lists(st.text("ab .\n\t\u2028\x1c\xa0é!", max_size=90), min_size=1, max_size=6))
def test_any_text_keeps_only_its_own_chunks_in_order(texts):
    for text, kept in zip(texts * 3, counted(texts * 3), strict=True):
        remaining = iter(text.split())
        assert all(chunk in remaining for chunk in kept.split())


@given(st.integers(0, 10_000), st.integers(1, 30))
def test_an_indent_does_not_change_what_counts(seed, indent):
    rng = random.Random(seed)
    texts = [f"{textwrap.fill(prose(rng), 60)}\nAsk the secretary\n{textwrap.fill(prose(rng), 60)}" for _ in range(4)]
    indented = [textwrap.indent(text, " " * indent) for text in texts]
    assert list(map(str.split, counted(indented))) == list(map(str.split, counted(texts)))
