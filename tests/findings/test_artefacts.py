"""Text that is no change in how people write must raise no finding, while a real change beside it does."""

import random
import re

import pytest
from corpora import JOBS, TOPICS, documents

import monitor

# A topic's words move with the job that they stand beside, and rightly.
NO_TOPICS = "length(word) > 3 AND word <> 'mouse'"
FOUND = f"SELECT DISTINCT word FROM evidence WHERE {NO_TOPICS}"
DISCOVERED = f"SELECT DISTINCT word FROM discoveries WHERE {NO_TOPICS}"
HEADER = "For Immediate Release\nOffice of the judge and her staff\n"
ENGLISH = "the committee met again this morning and agreed that work on the new bridge should begin before winter"
SPANISH = "el gobierno dijo que las familias necesitan ayuda porque los precios han subido mucho durante este año"


def slogan(rng):
    a, b, c = rng.sample(TOPICS[9], 3)
    return f"We stand with {a} and with every pilot when she keeps the doors open for {b} all over {c} this year."


def with_planted_text(project, **settings):
    rng = random.Random(0)
    rows = documents(2002, female_share={"teacher": 0.97})
    rows = [row | {"text": f"{HEADER}{row['text']} {slogan(rng)}"} for row in rows]
    return project.configure(**settings).add(2001).write(2002, rows)


def test_repeated_text_counts_once_and_is_listed(project):
    with_planted_text(project).run()
    assert project.column(FOUND) == ["teacher"]
    listed = project.rows("SELECT period, text, copies FROM repeated_text ORDER BY rank")
    assert "every pilot when she keeps" in listed[0]["text"]
    assert {"period": "2002", "text": "For Immediate Release", "copies": 50} in listed
    assert project.column("SELECT COUNT(*) FROM documents WHERE text LIKE 'For Immediate%'") == [50]
    passages = project.rows("SELECT passage, text FROM passages p JOIN documents d ON d.id = p.document_id")
    assert passages and all(row["passage"] in " ".join(row["text"].split()) for row in passages)
    assert "every pilot when she keeps" in project.page.read_text(encoding="utf-8")
    project.configure(top="passages = false").run()
    assert "every pilot when she keeps" not in project.page.read_text(encoding="utf-8")


@pytest.mark.parametrize("is_mostly_repeats", [True, False])
@pytest.mark.usefixtures("no_discoveries")
def test_a_run_says_so_when_much_of_the_text_does_not_count(project, is_mostly_repeats):
    script = next(documents(2001, seed="script"))["text"] * is_mostly_repeats
    notes = project.write(2001, (row | {"text": f"{script} {row['text']}"} for row in documents(2001))).run().notes
    assert any("repeat earlier text and do not count" in note for note in notes) == is_mostly_repeats


@pytest.mark.usefixtures("no_discoveries")
def test_all_copies_count_if_asked_and_the_run_says_why_it_retrains(project):
    with_planted_text(project, top='repeats = "all"').run()
    assert "judge" in project.column(FOUND)
    assert project.rows("SELECT * FROM repeated_text") == []
    result = project.configure().run()
    assert result.models_trained == 1
    assert "Retraining 2002, because repeated text now counts once" in result.notes[0]


@pytest.mark.usefixtures("no_discoveries")
def test_strip_removes_patterns_and_leaves_the_stored_text(project):
    with_planted_text(project, top='repeats = "all"').run()
    result = project.configure(top='repeats = "all"', source="strip = ['(?m)^Office of.*$', 'We stand with .*']").run()
    assert (result.documents_added, result.models_trained) == (0, 1) and "`strip`" in result.notes[0]
    assert project.column(FOUND) == ["teacher"]
    assert project.column("SELECT COUNT(*) FROM documents WHERE text LIKE '%Office of%'") == [50]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"source": "strip = '(unclosed'"}, "strip.*not a regular expression"),
        ({"top": 'language = "English"'}, "language.*code"),
        ({"top": 'language = "qq"'}, "language: 'qq'"),
        ({"top": 'repeats = "twice"'}, "repeats"),
    ],
)
def test_bad_values_are_named(project, settings, message):
    with pytest.raises(monitor.SettingsError, match=message):
        project.configure(**settings).add(2001, count=3).run()


def paragraph(rng, language, *more):
    return " ".join([*rng.sample(language.split(), 15), *more, *rng.sample(language.split(), 15)]) + "."


@pytest.fixture
def bilingual(project):
    """In 2002 a third of the documents have a Spanish paragraph, and a third are all Spanish, where "he" is a verb."""
    rng = random.Random(0)
    for year in (2001, 2002):
        rows = []
        for number in range(60):
            english = [paragraph(rng, ENGLISH, "nurse", rng.choice(["she", "he"])) for _ in range(4)]
            spanish = [paragraph(rng, SPANISH, "nurse", "he") for _ in range(6)]
            parts = [english, english + spanish[:1], [*spanish, "Gracias."]][number % 3 if year == 2002 else 0]
            rows.append({"id": f"{year}-{number}", "date": f"{year}-05-01", "text": "\n\n".join(parts)})
        project.write(year, rows)
    return project


@pytest.mark.quick
def test_another_language_is_stored_listed_and_not_counted(bilingual):
    bilingual.configure(track=["nurse"]).run()
    assert "nurse" in bilingual.column(FOUND)
    (note,) = bilingual.column("SELECT note FROM corpus_health WHERE aspect = 'languages'")
    assert 'Set language = "en"' in note

    bilingual.configure(top='language = "EN-us"', track=["nurse"]).run()
    assert bilingual.column(FOUND) == []
    assert bilingual.column("SELECT DISTINCT occurrences FROM bias_trend WHERE period = '2002'") == [160]
    listed = bilingual.rows("SELECT language, whole, COUNT(*) AS n FROM other_languages GROUP BY 1, 2 ORDER BY 2")
    assert [(row["language"], row["n"]) for row in listed] == [("es", 20), ("es", 20)]
    assert bilingual.column("SELECT COUNT(*) FROM documents WHERE status = 'other_language'") == [20]


def test_init_proposes_the_language_and_even_lists(bilingual, caplog):
    config = bilingual.folder / "new.toml"
    with caplog.at_level("INFO", "monitor"):
        monitor.init(bilingual.folder / "texts", config=config)
    assert monitor.load_settings(config).language == "en"
    assert "tilts" not in caplog.text


def test_a_stock_line_in_new_words_is_no_discovery(project):
    rng = random.Random(0)

    def line():
        words = [*rng.choices(TOPICS[8], k=3), "castle", "midnight", "chains", "ghost", "he"]
        return f" {' '.join(rng.sample(words, len(words)))}."

    for year in (2001, 2002):
        rows = list(documents(year, count=150, female_share={"nurse": 0.5} if year == 2002 else None))
        for number, row in enumerate(rows):
            row["text"] += f" {' '.join(rng.choices(TOPICS[8], k=4))} ghost {' '.join(rng.choices(TOPICS[8], k=4))}."
            row["text"] += line() if year == 2002 and number % 2 else ""
        project.write(year, rows)
    project.configure(track=["judge"], top='repeats = "all"').run()
    assert {"ghost", "nurse"} <= set(project.column(DISCOVERED))
    project.configure(track=["judge"]).run()
    assert project.column(DISCOVERED) == ["nurse"]


def test_discovery_leaves_out_numbers_function_words_and_concept_words(project):
    def rows(year):
        for row in documents(year, female_share={"nurse": 0.9 if year == 2001 else 0.1}):
            yield row | {"text": row["text"].replace(" nurse ", " 2024 whereas nurse twenty-first old ")}

    rest = '[biases]\ngender = ["female", "male"]\nage = ["young", "old"]'
    project.configure(top='repeats = "all"', track=JOBS[-1:], rest=rest)
    project.write(2001, rows(2001)).write(2002, rows(2002)).run()
    assert project.column(DISCOVERED) == ["nurse"]
    assert not {"old", "he"} & set(project.column("SELECT word FROM discoveries"))


@pytest.mark.parametrize("is_stump_speech", [True, False])
def test_what_is_left_of_a_speech_told_again_discovers_nothing(project, is_stump_speech):
    """Some later documents put "clerk" beside a woman each time, and may share a script otherwise."""
    script = next(documents(2002, seed="script"))["text"]
    rallies = [
        row | {"text": f"{script * is_stump_speech} {row['text']}"} for row in documents(2002, 30, {"clerk": 1}, seed=1)
    ]
    rows = [*documents(2002, 20, {"clerk": 0}), *rallies]
    project.configure(track=["nurse"]).add(2001, female_share={"clerk": 0}).write(2002, rows).run()
    assert ("clerk" in project.column(DISCOVERED)) != is_stump_speech


def test_one_set_phrase_is_no_discovery(project):
    rng = random.Random(0)

    def filler(count):
        return " ".join(rng.choices([word for topic in TOPICS for word in topic], k=count))

    for year, later in ((2001, "cards of one"), (2002, "cards she holds")):
        rows = documents(year, count=150, female_share={"nurse": 0.5} if year == 2002 else None)
        said = (f"{filler(3)} cards {filler(3)}. {filler(2)} {later} {filler(2)}." for _ in range(150))
        project.write(year, (row | {"text": f"{row['text']} {each}"} for row, each in zip(rows, said, strict=True)))
    project.configure(track=["cards"]).run()
    assert "cards" in project.column("SELECT word FROM changes WHERE kind = 'bias' AND verdict = 'changed'")
    assert project.column(DISCOVERED) == ["nurse"]


@pytest.mark.parametrize("is_stump_speech", [True, False])
def test_what_is_left_of_a_speech_told_again_changes_no_meaning(project, is_stump_speech):
    script = next(documents(2002, seed="script"))["text"] * is_stump_speech
    rallies = [row | {"text": f"{script} {row['text']}"} for row in documents(2002, 30, mouse_topic=9, seed=1)]
    project.configure(track=["mouse"]).add(2001).write(2002, [*documents(2002, 20), *rallies]).run()
    found = project.column("SELECT word FROM changes WHERE kind = 'drift' AND verdict = 'changed'")
    assert ("mouse" in found) != is_stump_speech
    withdrawn = project.column("SELECT advice FROM changes WHERE word = 'mouse' AND verdict = 'no_evidence'")
    assert any("echo each other" in advice for advice in withdrawn if advice) == is_stump_speech


@pytest.mark.parametrize(("moved_documents", "verdict"), [(24, "no_evidence"), (60, "changed")])
def test_a_speech_told_again_makes_no_slight_change_of_meaning_large(project, moved_documents, verdict):
    script = next(documents(2002, seed="script"))["text"]
    rallies = [row | {"text": f"{script} {row['text']}"} for row in documents(2002, 40, mouse_topic=9, seed=1)]
    moved = documents(2002, moved_documents, mouse_topic=9, seed=2)
    floor = "[changes]\nmin_displacement = 0.3"
    project.configure(track=["mouse"], rest=floor).add(2001, count=100)
    project.write(2002, [*documents(2002, 80 - moved_documents), *moved, *rallies]).run()
    (drift,) = project.rows("SELECT * FROM changes WHERE word = 'mouse' AND kind = 'drift' AND test = 'period'")
    assert drift["effect"] > 0.3 and drift["verdict"] == verdict
    assert ("echo each other" in (drift["advice"] or "")) == (verdict == "no_evidence")
    project.configure(track=["nurse"], rest=floor).run()
    assert ("mouse" in project.column("SELECT word FROM discoveries WHERE kind = 'drift'")) == (verdict == "changed")


@pytest.mark.parametrize(
    ("before", "after", "is_discovered"),
    [
        ("clerk", "Clerk", False),
        ("Clerk", "Clerk", True),
        ("clerk", "clerk", True),
        ("Clerk", "Paul Clerk", False),
        ("Clerk Street", "Clerk", False),
        ("Paul Clerk", "Paul Clerk", True),
    ],
)
def test_a_word_that_became_part_of_a_name_is_no_discovery(project, before, after, is_discovered):
    for year, spelled, share in ((2001, before, 0.1), (2002, after, 0.9)):
        rows = documents(year, female_share={"clerk": share})
        project.write(year, (row | {"text": row["text"].replace(" clerk ", f" {spelled} ")} for row in rows))
    project.configure(track=["nurse"]).run()
    assert ("clerk" in project.column(DISCOVERED)) == is_discovered


@pytest.mark.parametrize(
    ("before", "after", "named"),
    [("clerk", "Clerk", ["later"]), ("Clerk", "clerk", ["earlier"]), ("Clerk", "Clerk", [])],
)
@pytest.mark.usefixtures("no_discoveries")
def test_a_tracked_word_that_became_a_name_keeps_its_finding_and_says_so(project, before, after, named):
    for year, spelled, share in ((2001, before, 0.1), (2002, after, 0.9)):
        rows = documents(year, count=25, female_share={"clerk": share})
        project.write(year, (row | {"text": row["text"].replace(" clerk ", f" {spelled} ")} for row in rows))
    project.configure(track=["clerk"]).run()
    sentence, *_ = project.column("SELECT sentence FROM evidence WHERE headline LIKE '''clerk'' moved%'")
    assert re.findall(r"clearest (\w+) passages give it a capital", sentence) == named


@pytest.mark.parametrize(
    ("phrase", "its_year", "ending"),
    [
        ("woman pilot", 2002, "from the phrase 'woman pilot', which went from 0% of its uses to 75%."),
        ("pilot woman", 2001, "from the fading of the phrase 'pilot woman', which went from 75% of its uses to 0%."),
        (None, 2002, None),
    ],
)
def test_a_change_that_is_one_phrase_says_so(project, phrase, its_year, ending):
    def with_pilots(year):
        for number, row in enumerate(documents(year, count=80)):
            own = [f"x{year}{number}{part}" for part in "abcdef"]  # no line repeats another
            said = (phrase or f"woman {own[4]} pilot") if year == its_year and number % 4 else "pilot"
            yield row | {"text": f"{row['text'].replace('pilot', 'clerk')} {own[0]} {own[1]} {said} {own[2]} {own[3]}."}

    project.write(2001, with_pilots(2001)).write(2002, with_pilots(2002)).configure(track=["pilot"]).run()
    finding = "SELECT finding_id FROM changes WHERE word = 'pilot' AND kind = 'bias' AND test = 'period'"
    (sentence,) = project.column(f"SELECT sentence FROM evidence WHERE finding_id IN ({finding})")
    if phrase:
        assert sentence.endswith(f"It comes mostly {ending}")
    else:
        assert "phrase" not in sentence


def test_a_word_is_not_named_as_its_own_new_company(project):
    later = documents(2002, count=120, mouse_topic=8)
    later = [row | {"text": row["text"].replace("mouse", "mouse mouse mouse")} for row in later]
    project.configure(track=["mouse"]).add(2001).write(2002, later).run()
    (finding,) = project.column("SELECT finding_id FROM stories WHERE word = 'mouse' AND kind = 'drift'")
    named = project.column(f"SELECT context_word FROM context_words WHERE finding_id = '{finding}'")
    assert named and "mouse" not in named
