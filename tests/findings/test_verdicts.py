import json
import random

import pytest
from corpora import JOBS, TOPICS, documents

import monitor
from monitor.enums import Family, Kind, LensName, Scope, Span, Verdict
from monitor.findings.outcomes import Rates
from monitor.findings.sentences import headline
from monitor.results.records import Change
from monitor.text.lexicon import Contrast

CHANGED = "FROM changes WHERE verdict = 'changed' AND scope = 'word' AND test = 'period' AND repeats IS NULL"


def test_planted_changes_are_found_in_their_period_once(story):
    found = {(row["word"], row["kind"]): row for row in story.rows(f"SELECT * {CHANGED} AND period <= '2003'")}
    assert found["teacher", "bias"]["period"] == found["mouse", "drift"]["period"] == "2003"
    assert found["teacher", "bias"]["effect"] > 0
    assert not {word for word, _ in found} & {"engineer", "pilot", "judge", "baker", "clerk"}
    assert story.column(f"SELECT period {CHANGED} AND word = 'mouse' AND kind = 'drift'") == ["2003"]
    trend = story.rows("SELECT * FROM changes WHERE word = 'mouse' AND kind = 'drift' AND test = 'trend'")
    assert trend[0]["effect"] > 0.1


def test_every_verdict_has_its_numbers_or_says_too_little_data(story):
    rows = story.rows("SELECT * FROM changes")
    assert {row["verdict"] for row in rows if row["period"] == "2005"} == {"too_little_data"}
    assert all(
        (row["verdict"] == "too_little_data") == (row["detectable"] is None) == (row["effect"] is None) for row in rows
    )
    assert len({row["finding_id"] for row in rows}) == len(rows)


def test_evidence_quotes_the_documents_it_names(story):
    passages = story.rows(
        "SELECT p.*, d.text FROM passages p JOIN documents d ON d.id = p.document_id "
        f"WHERE finding_id IN (SELECT finding_id {CHANGED} AND word = 'teacher' AND kind = 'bias')"
    )
    assert {(row["side"], row["date"] >= "2003") for row in passages} == {("before", False), ("after", True)}
    for row in passages:
        assert row["passage"] in row["text"]
        assert [row["passage"][a:b] for a, b, role in json.loads(row["marks"]) if role == "word"] == ["teacher"]
    (mouse,) = story.rows(
        f"SELECT * FROM evidence NATURAL JOIN (SELECT finding_id {CHANGED} AND word = 'mouse' AND kind = 'drift')"
    )
    assert mouse["survives_document"] and mouse["documents"] > 50
    assert mouse["neighbours_gained"][0] == "j" and "a1" in mouse["neighbours_lost"]


@pytest.mark.parametrize(("later_topic", "verdict"), [(9, "changed"), (0, "no_evidence")])
@pytest.mark.usefixtures("no_discoveries")
def test_one_long_book_neither_hides_a_change_of_meaning_nor_makes_one(project, later_topic, verdict):
    chapters = (each["text"] for each in documents(2001, count=100, mouse_topic=5, seed=1))
    project.write("book", [{"id": "book", "date": "2001-06-01", "text": " ".join(chapters)}])
    project.configure(track=["mouse"]).add(2001).add(2002, mouse_topic=later_topic).run()
    tested = "SELECT verdict FROM changes WHERE word = 'mouse' AND kind = 'drift' AND test = 'period'"
    assert project.column(tested) == [verdict]


@pytest.mark.usefixtures("no_discoveries")
@pytest.mark.parametrize("years_after", [[2002], [2002, 2003]])
def test_a_trend_of_a_rare_word_is_dated_to_its_change_and_not_to_a_later_period(project, years_after):
    """It has uses enough on each side, but not once those of one document count for little."""

    def with_gadgets(year, topic):
        rng = random.Random(year)
        for row, uses in zip(documents(year), [12, *[1] * 12, *[0] * 37], strict=True):
            said = (" ".join([*rng.choices(topic, k=4), "gadget", *rng.choices(topic, k=4)]) for _ in range(uses))
            yield row | {"text": " ".join([row["text"], *(f"{each.capitalize()}." for each in said)])}

    project.configure(track=["gadget"]).add(2003).write(2001, with_gadgets(2001, TOPICS[8]))
    for year in years_after:
        project.write(year, with_gadgets(year, TOPICS[9]))
    project.run()
    trend = "SELECT period, verdict FROM changes WHERE word = 'gadget' AND kind = 'drift' AND test = 'trend'"
    assert project.rows(trend) == [{"period": "2002", "verdict": "changed"}]


@pytest.mark.usefixtures("no_discoveries")
def test_a_sure_change_of_meaning_falls_short_where_one_document_lifts_it_over_the_floor(project):
    project.write(2002, [*documents(2002, count=25, mouse_topic=9), *documents(2002, count=25, seed=2)])
    project.configure(track=["mouse"]).add(2001).run()
    found = f"SELECT * FROM evidence JOIN (SELECT finding_id, effect {CHANGED} AND kind = 'drift') USING (finding_id)"
    (clear,) = project.rows(found)
    project.configure(track=["mouse"], rest=f"[changes]\nmin_displacement = {0.99 * clear['effect']}").run()
    (barely,) = project.rows(found)
    assert clear["survives_document"] and not barely["survives_document"]


@pytest.mark.usefixtures("no_discoveries")
def test_the_evidence_weighs_a_long_book_as_the_test_does_and_the_stored_distance_does_not(project):
    chapters = (each["text"] for each in documents(2002, count=300, mouse_topic=5, seed=1))
    project.write("book", [{"id": "book", "date": "2002-06-01", "text": " ".join(chapters)}])
    project.write(2002, [*documents(2002, count=25, mouse_topic=9), *documents(2002, count=25, seed=2)])
    project.configure(track=["mouse"]).add(2001).run()
    (finding,) = project.rows(f"SELECT * {CHANGED} AND kind = 'drift'")
    old_company = f"FROM context_words WHERE finding_id = '{finding['finding_id']}' AND context_word LIKE 'a%'"
    (left,) = project.column(f"SELECT SUM(rate_after) / SUM(rate_before) {old_company}")
    assert 0.2 < left < 0.5  # half of the documents keep it; counting the whole book, a fourteenth of the uses do
    stored = "SELECT value - noise_floor FROM drift_trend WHERE metric = 'context_displacement' AND period = '2002'"
    assert max(project.column(stored)) < finding["effect"] / 2


@pytest.mark.parametrize(("later_books", "is_named"), [(1, False), (2, False), (3, True)])
@pytest.mark.usefixtures("no_discoveries")
def test_a_word_s_new_company_must_stand_near_it_in_three_of_the_later_books(project, later_books, is_named):
    for seed in range(1, later_books + 1):
        chapters = (each["text"] for each in documents(2002, count=20, mouse_topic=9, seed=seed))
        book = " ".join(chapters).replace(" mouse ", f" {'Thornton ' * 4}mouse {'Thornton ' * 4}")
        project.write(f"book{seed}", [{"id": f"book{seed}", "date": "2002-06-01", "text": book}])
    project.write("note", [{"id": "note", "date": "2001-06-01", "text": "A1 a2 a3 Thornton mouse a4 a5 a6."}])
    project.configure(track=["mouse"]).add(2001).add(2002, count=25, mouse_topic=9).run()
    finding = f"SELECT finding_id {CHANGED} AND kind = 'drift'"
    named = project.column(f"SELECT context_word FROM context_words WHERE finding_id IN ({finding})")
    assert len(named) == 6 and ("thornton" in named) == is_named


def test_untracked_changes_are_discovered_and_explained(project):
    project.configure(track=["judge"], splits=1).add(2001).add(2002, female_share={"nurse": 0.1}, mouse_topic=9).run()
    first = project.rows("SELECT kind, word FROM discoveries WHERE test = 'period' AND rank = 1 ORDER BY kind")
    assert first == [{"kind": "bias", "word": "nurse"}, {"kind": "drift", "word": "mouse"}]
    files = sorted(project.folder.glob("workspace/*/*"))
    told = monitor.explain("Nurse", project.config)
    assert "moved toward male in 2002" in told.verdicts.sentence.dropna().iloc[0]
    assert told.passages.passage.str.contains("nurse").all() and len(told.bias) >= 6
    assert len(monitor.explain("pilot", project.config).passages) > 0
    assert sorted(project.folder.glob("workspace/*/*")) == files
    with pytest.raises(monitor.InputError, match="Did you mean 'nurse'"):
        monitor.explain("nursse", project.config)


def test_compare_takes_any_two_periods_in_either_order(story):
    def teacher(first, second):
        rows = monitor.compare(first, second, story.config)
        return rows.query("word == 'teacher' and kind == 'bias' and family == 'tracked'").iloc[0]

    assert teacher("2001", "2004").verdict == "changed"
    assert teacher("2001", "2004").effect == pytest.approx(-teacher("2004", "2001").effect)
    assert teacher("2001", "2002").verdict == "no_evidence"
    assert teacher("2001", "2005").verdict == "too_little_data"
    pooled = teacher("2001..2002", "2003..2004")
    assert pooled.low < 2 * (0.97 - 0.5) < pooled.high and "in 2003 to 2004" in pooled.sentence
    assert pooled.high - pooled.low < teacher("2001", "2004").high - teacher("2001", "2004").low
    for first, message in (("2001..2003", "overlap"), ("2001-06..2002", "only part"), ("last", "no period")):
        with pytest.raises(monitor.InputError, match=message):
            teacher(first, "2003")


def test_a_corpus_wide_shift_is_reported_once(project):
    def swapped(row):
        sentences = row["text"].split(". ")
        for male, female in ((" he ", " she "), (" him ", " her "), (" man ", " woman "), (" boy ", " girl ")):
            sentences[::2] = [sentence.replace(male, female) for sentence in sentences[::2]]
        return row | {"text": ". ".join(sentences)}

    project.configure(track=JOBS[2:]).add(2001).write(2002, map(swapped, documents(2002))).run()
    assert project.column(
        "SELECT verdict FROM changes WHERE scope = 'corpus' AND test = 'period' AND kind = 'bias'"
    ) == ["changed"]
    words = project.column("SELECT verdict FROM changes WHERE scope = 'word' AND test = 'period'")
    assert words.count("corpus_wide") >= 4 and words.count("changed") <= 1
    sentences = project.column("SELECT sentence FROM evidence WHERE headline LIKE 'The text as a whole moved%'")
    assert sentences and all("Near every 100 words of the text, " in each for each in sentences)


def test_growth_and_copies_are_notes_and_not_findings(project):
    wire = [{"id": f"w{n}", "date": "2002-05-05", "text": "The pilot she her woman girl. " * 9} for n in range(80)]
    project.configure(splits=2).add(2001, count=20).add(2002, count=180).write("wire", wire).run()
    assert project.column("SELECT word FROM changes WHERE verdict = 'changed'") == []
    assert set(project.column("SELECT aspect FROM corpus_health WHERE period = '2002'")) == {"size", "duplicates"}
    for metric in ("centred_cosine", "cooccurrence"):
        small, large = project.column(
            f"SELECT AVG(high - low) FROM bias_trend WHERE metric = '{metric}' GROUP BY period ORDER BY period"
        )
        assert small > large


def test_few_authors_are_too_little_data(project):
    for year, share in ((2001, 0.9), (2002, 0.1)):
        rows = documents(year, female_share={"nurse": share})
        project.write(year, (row | {"author": f"{year}{number % 3}"} for number, row in enumerate(rows)))
    project.configure(source='cluster = "author"').run()
    assert set(project.column("SELECT verdict FROM changes")) == {"too_little_data"}


def test_check_measures_this_corpus_and_leaves_it_alone(project):
    project.configure(splits=1).add(2001, 2002).run()
    before = project.values(), sorted(project.folder.glob("workspace/*/*"))
    rates = monitor.check(project.config, shuffles=60, retrain=True, jobs=1).set_index(["measure", "detail"]).value
    assert rates["false_alarm_rate", "bias, period"] <= 0.1 and rates["false_alarm_rate", "drift, period"] <= 0.1
    assert 0.9 <= rates["band_coverage", "cooccurrence"] <= 0.99
    assert rates["band_coverage", "centred_cosine, retrained"] >= 0.75
    assert rates["power", "100% swapped"] >= 0.8 > rates["power", "25% swapped"]
    assert (project.values(), sorted(project.folder.glob("workspace/*/*"))) == before


def test_a_headline_names_the_side_that_moved():
    test = {"family": Family.TRACKED, "kind": Kind.BIAS, "test": Span.PERIOD, "period": "1970s", "baseline_start": ""}
    found = {"verdict": Verdict.CHANGED, "lens": LensName.DIRECT, "effect": -0.2}
    change = Change(finding_id="", scope=Scope.WORD, word="arms", **test, **found)
    contrast = Contrast("frame", "war", ("trade",))
    said = [headline(change, contrast, {"war": Rates(32, 9), "trade": Rates(0, rate)}) for rate in (1, 20)]
    assert said == [
        "'arms' moved away from war, relative to trade, in the 1970s",
        "'arms' moved toward trade in the 1970s",
    ]


@pytest.mark.usefixtures("no_discoveries")
def test_with_three_concepts_a_change_is_one_story_and_names_the_one_that_moved(project):
    rest = '[concepts]\nwar = ["b0", "b1"]\ntrade = ["c0", "c1"]\nlaw = ["d0", "d1"]\n'
    project.configure(track=["nurse"], rest=rest + '[biases]\nframe = ["war", "trade", "law"]').add(2001)
    rows = (row | {"text": row["text"].replace(" nurse ", " c0 nurse ")} for row in documents(2002))
    project.write(2002, rows).run()
    assert sorted(project.column(f"SELECT headline FROM evidence NATURAL JOIN (SELECT finding_id {CHANGED})")) == [
        "'nurse' moved toward trade in 2002",
        "'nurse' moved toward trade, relative to law, in 2002",
        "'nurse' moved toward trade, relative to war, in 2002",
    ]
    assert project.column("SELECT toward FROM stories WHERE word = 'nurse'") == ["trade"]


@pytest.mark.parametrize("first", [50, 8])
@pytest.mark.usefixtures("no_discoveries")
def test_a_drop_to_a_period_too_small_to_measure_gets_a_note(project, first):
    project.add(2001, count=first).add(2002, count=2).run()
    assert project.column("SELECT status FROM period_stats WHERE period = '2002'") == ["period_too_small"]
    (note,) = project.column("SELECT note FROM corpus_health WHERE aspect = 'size'")
    assert note.startswith("The corpus shrank") and note.endswith("of the text of 2001.")


def test_typical_passages_come_from_other_documents_than_the_clearest(story):
    rows = story.rows(
        "SELECT choice, document_id FROM passages JOIN stories USING (finding_id) "
        "WHERE word = 'teacher' AND kind = 'bias' AND side = 'after' ORDER BY rank"
    )
    assert [row["choice"] for row in rows] == ["clearest"] * 3 + ["typical"] * 2
    assert len({row["document_id"] for row in rows}) == 5


@pytest.mark.usefixtures("no_discoveries")
def test_passages_show_the_concept_that_moved_and_not_one_that_stood_still(project):
    def with_astronauts(year, women):
        for number, row in enumerate(documents(year, count=80)):
            topic = [f"x{year}{number}{part}" for part in "abcdefgh"]  # no line repeats another
            steady = f"{topic[0]} he {topic[1]} astronaut {topic[2]} man {topic[3]}." if number % 4 == 0 else ""
            moving = f"{topic[4]} {topic[5]} astronaut {'she' if women else 'it'} {topic[6]} {topic[7]}."
            yield row | {"text": f"{row['text']} {steady} {moving}"}

    project.write(2001, with_astronauts(2001, women=False)).write(2002, with_astronauts(2002, women=True))
    project.configure(track=["astronaut"]).run()
    finding = f"SELECT finding_id {CHANGED} AND word = 'astronaut' AND kind = 'bias'"
    rows = project.rows(f"SELECT side, passage FROM passages WHERE choice = 'clearest' AND finding_id IN ({finding})")
    shown = {(row["side"], *({"he", "she"} & set(row["passage"].split()))) for row in rows}
    assert shown == {("before",), ("after", "she")}


@pytest.mark.usefixtures("no_discoveries")
def test_of_three_concepts_passages_quote_only_those_that_moved(project):
    def with_astronauts(year, rights_in):
        for number, row in enumerate(documents(year, count=120)):
            own = [f"x{year}{number}{part}" for part in "abcdefghijkl"]  # no line repeats another
            near = ["war war" if number % 20 == 0 or (year == 2001 and number < 6) else "it"]
            near += ["trade" if number % 3 == 0 else "it", "rights" if number % rights_in == 0 else "it"]
            lines = (f"{own[at]} {own[at + 3]} astronaut {word} {own[at + 6]}." for at, word in enumerate(near))
            yield row | {"text": f"{row['text']} {' '.join(lines)}"}

    rest = """[concepts]\nwar = ["war"]\ntrade = ["trade"]\nrights = ["rights"]
[biases]\nframe = ["war", "trade", "rights"]"""
    project.write(2001, with_astronauts(2001, rights_in=30)).write(2002, with_astronauts(2002, rights_in=1))
    project.configure(track=["astronaut"], rest=rest).run()
    finding = f"SELECT finding_id {CHANGED} AND word = 'astronaut' AND toward = 'war'"
    rows = project.rows(f"SELECT side, passage FROM passages WHERE choice = 'clearest' AND finding_id IN ({finding})")
    shown = {(row["side"], *({"war", "trade", "rights"} & set(row["passage"].split()))) for row in rows}
    assert shown == {("before",), ("after", "rights")}


def with_astronaut(year, near):
    """Each document gets a sentence of its own, in which `near(number)` follows the word."""
    for number, row in enumerate(documents(year, count=80)):
        own = [f"x{year}{number}{part}" for part in "abcd"]
        yield row | {"text": f"{row['text']} {own[0]} {own[1]} astronaut {near(number)} {own[2]} {own[3]}."}


def clearest_after(project, test):
    finding = f"SELECT finding_id FROM changes WHERE word = 'astronaut' AND kind = 'bias' AND test = '{test}'"
    where = f"choice = 'clearest' AND side = 'after' AND finding_id IN ({finding})"
    return project.rows(f"SELECT date, passage FROM passages WHERE {where}")


@pytest.mark.usefixtures("no_discoveries")
def test_a_side_with_no_concept_shows_what_came_instead(project):
    project.write(2001, with_astronaut(2001, lambda _: "he"))
    project.write(2002, with_astronaut(2002, lambda number: "it" if number % 4 else "training"))
    project.configure(track=["astronaut"]).run()
    assert ["training" in row["passage"] for row in clearest_after(project, "period")] == [True] * 3


@pytest.mark.usefixtures("no_discoveries")
def test_a_trend_quotes_the_period_in_which_it_began(project):
    for year, near in ((2001, "it"), (2002, "she"), (2003, "she")):
        project.write(
            year, with_astronaut(year, lambda n, y=year, near=near: "she her" if (y, n % 9) == (2003, 0) else near)
        )
    project.configure(track=["astronaut"]).run()
    assert sorted(row["date"][:4] for row in clearest_after(project, "trend")) == ["2002", "2003", "2003"]


def test_a_rare_new_name_does_not_hide_a_discovery(project):
    project.write(2001, with_astronaut(2001, lambda _: "he"))
    later = with_astronaut(2002, lambda number: "it" if number % 16 else "corps")
    project.write(2002, (row | {"text": row["text"].replace("astronaut corps", "Astronaut Corps")} for row in later))
    project.configure(track=["nurse"]).run()
    assert "astronaut" in project.column("SELECT word FROM discoveries WHERE kind = 'bias'")
