"""Cutting many texts at once gives what cutting each by itself would."""

import sys

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from monitor.tasks.hashing import text_digest, words_digest
from monitor.text.splitting import split

SPACES = [chr(code) for code in range(sys.maxunicode + 1) if chr(code).isspace()]
TEXTS = st.text(st.sampled_from([*SPACES, *"aab.é\u200b\U0001f600" * 8]), max_size=20)


@given(TEXTS)
def test_the_digest_of_words_is_that_of_the_words_joined(text):
    assert words_digest(text) == text_digest(" ".join(text.split()))


@given(st.lists(TEXTS, min_size=1, max_size=6))
def test_the_chunks_are_those_of_str_split(texts):
    found = split(texts)
    by_text = np.split(found.numbers, found.bounds[1:-1])
    assert [[found.distinct[number] for number in each] for each in by_text] == [text.split() for text in texts]
    lengths = np.array([len(chunk) for chunk in found.distinct], int)
    assert found.totals(lengths).tolist() == [len("".join(text.split())) for text in texts]
