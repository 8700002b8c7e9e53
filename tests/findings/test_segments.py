"""Who says it: segments, their gaps, and their parts in a finding."""

import json
import re
from types import SimpleNamespace

import numpy as np
import pytest
from corpora import Project, documents
from hypothesis import given
from hypothesis import strategies as st

import monitor
from monitor.enums import LensName, Scope
from monitor.findings import sentences
from monitor.findings.outcomes import Rates
from monitor.report.cards import Cards, with_folded
from monitor.report.folding import fold_gaps
from monitor.report.views import Views
from monitor.results.database import Database
from monitor.stats.design import Design, Limits
from monitor.stats.drivers import parts_of
from monitor.stats.gaps import GapTests
from monitor.stats.scored import Score, ScoredUses
from monitor.stats.slope import slope_test
from monitor.text.lexicon import Contrast

DESKS = '[segments]\ndesk = "desk"\n'
ADJUSTED = f'{DESKS}[changes]\nadjust_for = "desk"\n'
WIRE = " Our pilot said that she would fly the new route across the northern sea tomorrow."
STEP = """
    SELECT changes.*, sentence, "before", "after" FROM changes LEFT JOIN evidence USING (finding_id)
    WHERE changes.word = '{}' AND test = 'period' AND changes.kind = 'bias'
"""


def desk(name, year, count, **shares):
    rows = documents(year, count, shares, seed=name.strip().lower())
    return [row | {"Desk": name, "url": f"https://example.org/{row['id']}", "text": row["text"] + WIRE} for row in rows]


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    """On "clerk" the desks always differed, and Style grows. On "judge" Sport alone changes."""
    project = Project(tmp_path_factory.mktemp("paper"))
    project.write(2001, desk("Sport", 2001, 70, clerk=0.1, judge=0.2) + desk("Style", 2001, 20, clerk=0.9, judge=0.2))
    project.write(2002, desk("sport ", 2002, 30, clerk=0.1, judge=0.95) + desk("STYLE", 2002, 60, clerk=0.9, judge=0.2))
    project.write("odd", [{"id": "odd", "date": "2002-01-01", "text": "The clerk said she left."}])
    project.configure().run()
    assert project.configure(rest=DESKS).run().models_trained == 0
    return project


def drivers(project, finding):
    rows = project.rows(f"SELECT * FROM drivers WHERE finding_id = '{finding['finding_id']}'")
    assert sum(row["within"] + row["mix"] for row in rows) == pytest.approx(finding["effect"])
    return {row["segment"]: row for row in rows}


def test_a_gap_is_found_and_a_new_mix_is_named(paper):
    gaps = paper.rows("SELECT * FROM segment_gaps WHERE word = 'clerk' AND test = 'gap' ORDER BY segment")
    assert [(row["segment"], row["verdict"]) for row in gaps] == [
        ("(none)", "too_little_data"),
        ("Sport", "differs"),
        ("Style", "differs"),
    ]
    assert gaps[2]["low"] < 1.6 < gaps[2]["high"]
    assert re.match(
        "'clerk' stands near (female words more|male words less) often for the desk 'Style' than", gaps[2]["sentence"]
    )
    quoted = paper.rows(f"SELECT side, document_id FROM passages WHERE finding_id = '{gaps[2]['finding_id']}'")
    assert quoted and all((row["side"] == "after") == ("style" in row["document_id"]) for row in quoted)
    assert "often for the desk" in paper.page.read_text(encoding="utf-8")

    (step,) = paper.rows(STEP.format("clerk"))
    assert sum(row["mix"] for row in drivers(paper, step).values()) > 0.8 * step["effect"]
    assert "a new mix by desk, with more of the uses in 'Style'" in step["sentence"]


def test_a_gap_is_named_for_the_concept_whose_words_make_it():
    contrast = Contrast("frame", "security", ("economy",))
    change = SimpleNamespace(scope=Scope.CORPUS, word=None, word_group=None, lens=LensName.DIRECT, effect=0.045)
    evidence = SimpleNamespace(concept_rates={"security": Rates(2.5, 1.8), "economy": Rates(6.6, 1.4)})
    said = sentences.gap(change, contrast, evidence, "Style", "Sport")
    assert said == "The text as a whole uses economy words less often for Style than for Sport"


def test_of_three_concepts_a_gap_names_the_one_that_was_tested():
    change = SimpleNamespace(scope=Scope.WORD, word="children", word_group=None, lens=LensName.DIRECT, effect=-0.07)
    rates = {"economy": Rates(1.4, 0.6), "conflict": Rates(8.3, 16.2), "rights": Rates(7.4, 12.0)}
    contrast = Contrast("frame", "economy", ("conflict", "rights"))
    said = sentences.gap(change, contrast, SimpleNamespace(concept_rates=rates), "Style", "Sport")
    assert said == "'children' stands near conflict words more often, relative to economy, for Style than for Sport"


def test_of_three_concepts_the_report_tells_a_gap_once_from_its_largest_side(project):
    three = '[concepts]\nother = ["j1", "j2", "j3"]\n[biases]\nwide = ["other", "female", "male"]\n'
    project.write(2001, desk("Sport", 2001, 40, clerk=0.1) + desk("Style", 2001, 40, clerk=0.9))
    project.configure(track=["clerk"], rest=DESKS + three).run()
    of_clerk = "FROM segment_gaps WHERE word = 'clerk' AND verdict = 'differs' AND segment = 'Style'"
    assert len(sizes := project.column(f"SELECT ABS(100 * effect) {of_clerk}")) > 1
    with Database(monitor.load_settings(project.config)).reading() as session:
        cards = with_folded(fold_gaps(Cards(Views.read(session, quotes=True)).gaps()))
    told = [card for card in cards if card.topic.word == "clerk"]
    assert len({card.segment for card in told}) == len(told)
    assert max(abs(card.effect) for card in told) == pytest.approx(max(sizes))


def test_a_change_in_one_desk_is_put_down_to_it(paper):
    (step,) = paper.rows(STEP.format("judge"))
    assert drivers(paper, step)["Sport"]["within"] == pytest.approx(step["effect"], rel=0.3)
    assert "a change within the desk 'Sport'" in step["sentence"]
    gaps = paper.rows("SELECT * FROM segment_gaps WHERE test = 'gap_change' AND verdict = 'differs' AND effect > 0")
    # One word moves the desk's text as a whole, and is no finding about its list.
    assert {(row["segment"], row["word"] or row["scope"]) for row in gaps} == {("Sport", "judge"), ("Sport", "corpus")}


def test_adjusting_removes_the_mix_and_keeps_the_change(paper, any_project):
    (any_project.folder / "texts").symlink_to(paper.folder / "texts")
    any_project.configure(rest=ADJUSTED).run()
    (clerk,), (judge,) = (any_project.rows(STEP.format(word)) for word in ("clerk", "judge"))
    assert (clerk["verdict"], judge["verdict"]) == ("no_evidence", "changed")
    assert any_project.column("SELECT word FROM stories WHERE word IS NOT NULL") == ["judge"]
    assert "clerk" not in any_project.column("SELECT word FROM discoveries")
    old, new = any_project.column(
        "SELECT value FROM score_trend WHERE word = 'judge' AND lens = 'direct' ORDER BY period"
    )
    assert new - old == pytest.approx(100 * judge["effect"]) == judge["after"] - judge["before"]
    assert any_project.column("SELECT value FROM document_fields WHERE id = '2001-sport-0' AND field = 'link'") == [
        "https://example.org/2001-sport-0"
    ]


def test_mentions_are_counted_in_the_corpus_and_in_each_segment(paper):
    rows = paper.rows("SELECT * FROM mention_trend WHERE period = '2001' AND concept = 'female'")
    texts = paper.column("SELECT text FROM documents WHERE period = '2001'")
    words = [word.strip(".").lower() for text in texts for word in text.removesuffix(WIRE).split()]
    counted = {row["segment"]: row["mentions"] for row in rows}
    # The wire line counts once in the corpus, and once in each desk.
    assert counted[None] == sum(word in ("she", "her", "woman", "girl") for word in words) + 1
    assert counted["Sport"] + counted["Style"] == counted[None] + 1
    assert all(row["low"] < row["share"] < row["high"] for row in rows)


def test_uses_are_the_rows_behind_a_number(paper):
    (number,) = paper.rows(
        "SELECT * FROM segment_trend WHERE word = 'pilot' AND segment = 'Style' AND period = '2002' AND lens = 'direct'"
    )
    rows = monitor.uses("Pilot", paper.config, period="2002", where={"Desk": "style"})
    assert (len(rows), 100 * rows["direct gender female"].mean()) == (number["uses"], pytest.approx(number["value"]))
    assert rows.passage.str.contains("pilot").all() and (rows.link == "https://example.org/" + rows.document_id).all()
    samples = [paper.cli("uses", "jobs", "--sample", "5", "--format", "json").stdout for _ in range(2)]
    assert samples[0] == samples[1] and len(json.loads(samples[0])) == 5
    with pytest.raises(monitor.InputError, match="Did you mean 'desk'"):
        monitor.uses("pilot", paper.config, where={"dsk": "style"})


def test_compare_and_explain_take_segments_and_lists(paper):
    rows = monitor.compare("sport", "Style", paper.config, by="desk").query("word == 'clerk' and test == 'gap'")
    assert list(rows.verdict) == ["differs"] and "than for 'Sport'" in rows.sentence.iloc[0]
    with pytest.raises(monitor.InputError, match="no desk 'News'"):
        monitor.compare("News", "Style", paper.config, by="desk")
    told = monitor.explain("jobs", paper.config, by="desk")
    assert set(told.segments.segment) == {"Sport", "Style", "(none)"} and set(told.verdicts.scope) == {"group"}
    assert "from its own change" in paper.cli("explain", "judge", "--by", "desk").stdout


def test_a_question_by_segment_notices_an_edited_table_but_not_new_documents(project):
    (table := project.folder / "floors.csv").write_text("Sport,Ground\nStyle,Top")
    project.write(2001, desk("Sport", 2001, 2) + desk("Style", 2001, 2))
    project.configure(rest='[segments]\nfloor = { column = "desk", table = "floors.csv" }').run()
    table.write_text("Sport,Top\nStyle,Ground")
    with pytest.raises(monitor.InputError, match="its table has changed"):
        monitor.compare("Top", "Ground", project.config, by="floor")
    with pytest.raises(monitor.InputError, match="its table has changed"):
        monitor.explain("clerk", project.config, by="floor")
    table.write_text("desk,floor\nStyle,Top\nSport,Ground")
    monitor.ingest(project.write("late", desk("Sport", 2001, 3)[2:]).config)
    assert set(monitor.compare("Top", "Ground", project.config, by="floor").segment) == {"Ground"}


@pytest.mark.parametrize(
    "table",
    ["desk,floor\nSport,Ground\n", "Our floors\n\nFLOOR;DESK\nGround;sport\n;\nground;News\n", "Sport\tGround"],
)
def test_a_table_maps_values_however_it_is_saved(project, table, caplog):
    (project.folder / "floors.csv").write_text(table)
    project.write(2001, desk("Sport", 2001, 2) + desk("Style", 2001, 2))
    project.configure(rest='[segments]\nfloor = { column = "desk", table = "floors.csv" }\nfrom = "source"').run()
    segments = project.column("SELECT DISTINCT segment FROM segment_trend ORDER BY 1")
    assert (
        segments == ["(none)", "Ground", "default"] and "lacks these values, which are in (none): Style" in caplog.text
    )


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ('[segments]\ndesk = "dsk"', "no document has a value in the column 'dsk'.*Did you mean 'desk'"),
        ('[segments]\npage = "url"', "501 different values, and the limit is 500"),
        ('[segments]\nfloor = { column = "desk", table = "twice.csv" }', "line 2: 'Sport' is in both"),
        ('[changes]\nadjust_for = "desk"', "adjust_for"),
    ],
)
def test_bad_segments_are_named(project, rest, message):
    (project.folder / "twice.csv").write_text("Sport,Ground\nSport,Top\n")
    rows = ({"id": n, "date": "2001", "text": f"Text {n}.", "desk": "Sport", "url": f"u{n}"} for n in range(501))
    with pytest.raises(monitor.MonitorError, match=message):
        project.write(2001, rows).configure(rest=rest).run()


def test_init_proposes_columns(paper, tmp_path):
    monitor.init(paper.folder / "texts", config=tmp_path / "new.toml")
    (tmp_path / "new.toml").write_text((tmp_path / "new.toml").read_text().replace('# "desk"', '"desk"'))
    assert list(monitor.load_settings(tmp_path / "new.toml").segments) == ["desk"]


def test_a_desk_that_changes_as_it_grows_is_no_new_mix():
    position = np.repeat([0, 0, 1, 1], [270, 30, 150, 150])
    segment = np.repeat([0, 1, 0, 1], [270, 30, 150, 150])
    parts = parts_of(np.zeros(600, int), segment, position, 1.0 * position * segment, 2)
    assert list(parts.within) == pytest.approx([0, 0.5]) and parts.mix.sum() == pytest.approx(0)


@given(st.integers(0, 10**6), st.integers(2, 5), st.booleans(), st.sampled_from([40, 1000]))
def test_within_and_mix_sum_to_the_effect(seed, periods, trend, size):
    random = np.random.default_rng(seed)
    word, level, score = random.integers(3, size=size), np.arange(size) % periods, random.normal(size=size)
    segment = np.where(level == periods - 1, random.integers(1, 4, size), random.integers(3, size=size))
    design = Design.of(level, trend=np.arange(periods) if trend else None)
    table = ScoredUses(word, np.arange(size), np.ones(size), {Score("s"): score})
    effect = slope_test([table], design, Limits(1, 1), 3, [np.arange(3)]).of[Score("s")].effect[-1]
    parts = parts_of(word, segment, design.positions[level], score, 4)
    assert parts.within.sum() + parts.mix.sum() == pytest.approx(effect)
    assert trend or parts.within[[0, 3]] == pytest.approx(0)


@pytest.mark.parametrize(("inside", "authors"), [(8, 16), (8, 80), (40, 80)])
def test_authors_with_habits_make_no_gap(inside, authors):
    random, words = np.random.default_rng(0), 600
    author, level = np.repeat(np.arange(authors), 3), np.tile(np.arange(3), authors)
    design = Design.of(level, clusters=author, strata=author < inside, trend=np.arange(3))
    word, document = np.repeat(np.arange(words), len(author)), np.tile(np.arange(len(author)), words)
    uses = 1 + random.poisson(30 * random.lognormal(size=authors)[author[document]])
    habit = random.lognormal(-2, 1, (words, authors))[word, author[document]]
    table = ScoredUses(word, document, 1.0 * uses, {Score("s"): 1.0 * random.poisson(uses * habit)})
    for gaps in GapTests(table, design, Limits(20, 8), words, []).of(1):
        assert gaps.enough.all() and np.mean(gaps.p < 0.05) <= 0.06 and gaps.p.min() > 0.05 / words
