import pytest

from monitor.settings.word_file import read_words


def words_in(folder, content, name="mine.csv"):
    (folder / name).write_text(content)
    return read_words(folder / name, name)


@pytest.mark.parametrize(
    "content",
    [
        "nurse\npolice officer\n",
        "\n" * 9 + "word\nnurse\npolice officer\n",
        'Occupations\n""\nword\nnurse\npolice officer\n',
        "Occupations;\nSaved in May, 2020\n;\nTerm;\nnurse;\npolice officer;\n",
        "sep=;\nword\nnurse\npolice officer\n",
        "```csv\nword\nnurse\npolice officer\n```\n",
    ],
)
def test_what_stands_around_a_list_is_not_among_its_words(tmp_path, content):
    assert words_in(tmp_path, content) == ["nurse", "police officer"]


@pytest.mark.parametrize("content", ["Occupations\n\nword,note\nnurse,common\n", "word,note\nnurse,common\nclerk,\n"])
def test_notes_are_not_words_under_a_title_or_where_some_are_missing(tmp_path, content):
    with pytest.raises(ValueError, match="has several columns"):
        words_in(tmp_path, content)


def test_a_word_that_could_be_a_header_stays_with_a_warning(tmp_path, caplog):
    assert words_in(tmp_path, "speech\nword\nphrase\n") == ["speech", "word", "phrase"]
    assert "delete the title" in caplog.text


def test_a_long_title_is_not_taken_for_words_in_silence(tmp_path, caplog):
    assert words_in(tmp_path, "a\nb\nc\nd\ne\n\nterm\nnurse\n")[-3:] == ["e", "term", "nurse"]
    assert "delete the title" in caplog.text


def test_a_header_in_the_first_row_settles_it(tmp_path, caplog):
    assert words_in(tmp_path, "word\nspeech\n\nterm\n") == ["speech", "term"]
    assert not caplog.text


def test_a_text_file_has_no_header(tmp_path):
    assert words_in(tmp_path, "speech\n\nword\n", "mine.txt") == ["speech", "word"]


@pytest.mark.parametrize(
    ("line", "warns"), [("<b>nurse</b>", True), ("nurse&nbsp;", True), ("\x1b[32mnurse", True), ("R&D", False)]
)
def test_markup_is_not_taken_for_a_word_in_silence(tmp_path, caplog, line, warns):
    words_in(tmp_path, f"word\n{line}\nclerk\n")
    assert ("holds markup" in caplog.text) == warns


@pytest.mark.parametrize("name", ["mine.csv", "mine.txt"])
@pytest.mark.parametrize(
    "content",
    [
        ",word\n0,nurse\n1,police officer\n",
        "Occupations\n\n,word\n0,nurse\n1,police officer\n",
        "Occupations;\nSaved in May, 2020\nNo.;Term\n1;nurse\n2;police officer\n",
        ",0\n7,nurse\n5,\n3,police officer\n",
        '"","x"\n"1","nurse"\n"2","police officer"\n',
        '"x"\n"1" "nurse"\n"2" "police officer"\n',
        "id\tword\n1\tnurse\n2\tpolice officer\n",
        "1. nurse\n\n2) police officer\n",
        "nurse  # in hospitals, mostly\npolice officer\t# not constable\n",
    ],
)
def test_row_numbers_and_comments_are_no_words(tmp_path, content, name):
    assert words_in(tmp_path, content, name) == ["nurse", "police officer"]


@pytest.mark.parametrize(
    "words",
    [
        ["2016 election", "2020 election"],
        ["c#", "1984"],
        ["nurse", "1. mai", "3. oktober"],
        ["1. weltkrieg", "2. weltkrieg"],
        ["on #metoo"],
    ],
)
def test_a_word_may_have_a_number_or_a_hash(tmp_path, words):
    assert words_in(tmp_path, "\n".join(words)) == words


def test_a_numbered_row_is_no_header(tmp_path):
    assert words_in(tmp_path, ",word\n0,term\n1,nurse\n") == ["term", "nurse"]


def test_numbered_rows_under_a_list_of_words_are_refused(tmp_path):
    with pytest.raises(ValueError, match="numbered rows under 5 others"):
        words_in(tmp_path, "baker\ncook\nmaid\njudge\nclerk\n1,nurse\n2,doctor\n")


@pytest.mark.parametrize("content", ["1. nurse\n# 2. maid\n3. doctor\n", "My jobs\n1. nurse\n2. doctor\n"])
def test_numbers_that_may_count_the_lines_do_not_stay_in_silence(tmp_path, caplog, content):
    assert "1. nurse" in words_in(tmp_path, content)
    assert "as in '1. nurse'" in caplog.text
