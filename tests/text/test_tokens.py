import textwrap
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.tasks.workspace import Task, Workspace
from monitor.text.archive import pack_texts
from monitor.text.lexicon import Rules
from monitor.text.spans import tokens_of
from monitor.text.stream import Stream, Tokens, tokenise
from monitor.text.tokens import _pieces, lacks_spaces, spelled_tokens, words


@pytest.fixture
def sentences(tmp_path):
    def of(*texts, rules=None):
        workspace = Workspace(str(tmp_path))
        workspace.write("texts", pack_texts(texts))
        (task := Task(tokenise, "texts", rules or Rules())).run(workspace)
        stream = Stream(workspace, Tokens(task.name, "", 0))
        joined = " ".join(stream.words[token] or "|" for block in stream.blocks() for token in block.tokens)
        return [part.strip() for part in joined.split("|") if part.strip()]

    return of


@pytest.mark.quick
@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("She’s here; she's not", "she 's here she 's not"),
        ("don’t ‘quote’ nurses' pay", "don't quote nurses pay"),
        ("co-operation, co‑operation, co-\noperation, cooper\u00adation", "cooperation " * 4),
        ("develop-\r\n  ment and war—peace -- now", "development and war peace now"),
        ("coun¬tries, coun¬ tries, coun\u00ad tries, coun⸗tries", "countries " * 4),
        ("short- and Ein⸗ und nurse- really ¬p", "short and ein und nurse really p"),
        ("CAFÉ cafe\u0301 Straße", "café café straße"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("l’homme ﬁne\u00a0_day_", "l' homme fine day"),
        ("the U.S. and COVID-19", "the u.s and covid19"),
    ],
)
def test_words(text, tokens):
    assert words(text) == tokens.split()


def test_sentences_end_at_stops_and_blank_lines_only(sentences):
    found = sentences("Mr. J. Smith met\nher. “Go!” Title\n\nBody 3.5 here", "next")
    assert found == ["mr j smith met her", "go", "title", "body 3 5 here", "next"]


def test_phrases_and_merges(sentences):
    rules = Rules(("chief_police_officer", "police_officer"), (("officers", "officer"),))
    found = sentences("Police\nofficers, a police-officer and the chief police officer. Police. Officer", rules=rules)
    assert found == ["police_officer a police_officer and the chief_police_officer", "police", "officer"]


@given(st.text())
def test_composition_makes_no_difference(text):
    assert words(unicodedata.normalize("NFD", text)) == words(unicodedata.normalize("NFC", text))


@given(st.lists(st.from_regex(r"[a-zé]{1,8}(-[a-z]{2,6})?('s)?[.,]?", fullmatch=True)), st.integers(20, 60))
def test_wrapping_and_case_make_no_difference(pieces, width):
    text = " ".join(pieces)
    assert words(textwrap.fill(text, width).upper()) == words(text)


@given(st.from_regex(r"[a-zé]{2,6}", fullmatch=True), st.sampled_from("¬\u00ad"), st.sampled_from(["", " ", " \r\n"]))
def test_a_scanned_break_joins_whatever_became_of_the_line_end(half, mark, line_end):
    assert words(f"{half}{mark}{line_end}{half}.") == [2 * half]


@given(st.text(alphabet="abcéß \n.,;-'!", max_size=90))
def test_no_letter_is_lost(text):
    assert list(filter(str.isalpha, "".join(words(text)))) == list(filter(str.isalpha, text))


def test_text_without_spaces_is_noticed():
    assert lacks_spaces("今天天气很好，我们一起去公园散步，然后去吃午饭。" * 3)
    assert not lacks_spaces("今天 天气 很 好 我们 一起 去 公园 散步 " * 6)
    assert not lacks_spaces("The sign said 出口 and we left by it.")


def test_overlapping_phrases_are_joined_alike_in_passages_and_in_the_stream(tmp_path):
    rules, text = Rules(("new_york", "york_city_hall")), "New York City Hall is in New-York."
    workspace = Workspace(str(tmp_path))
    workspace.write("texts", pack_texts([text]))
    workspace.write("tokens", tokenise(workspace, "texts", rules))
    stream = Stream(workspace, Tokens("tokens", "", 0))
    streamed = [stream.words[token] for token in stream.block(0).tokens if token]
    assert tokens_of(text, rules) == streamed == ["new", "york_city_hall", "is", "in", "new_york"]


@given(st.from_regex(r"""["'(_‘“]{0,2}(Mr|I|J|vs|www|[A-Za-z]{1,5})[.!?,;:]{0,2}["')_’”]{0,2}""", fullmatch=True))
def test_the_quick_way_for_plain_words_agrees_with_the_general_one(chunk):
    assert spelled_tokens(chunk) == _pieces(chunk)
