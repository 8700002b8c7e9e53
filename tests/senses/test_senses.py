"""Senses, and drift that needs no half-models."""

import json
import random
import re
from dataclasses import replace
from itertools import count

import numpy as np
import pandas as pd
import pytest
from browsing import opened
from corpora import FEMALE, MALE, TOPICS, Project, documents

import monitor
from monitor.findings.advice import ON_ECHOES
from monitor.measures.space import unit
from monitor.report.cards import Cards
from monitor.report.page import render
from monitor.report.senses import legend_notes, senses_of
from monitor.report.summary import summarise
from monitor.report.views import Views
from monitor.results.database import Database
from monitor.results.records import ConceptChoice
from monitor.senses.company import Company
from monitor.senses.shares import shares_of
from monitor.settings.schema import Contextual
from monitor.stats.senses import centres_of, nearest_sense, with_new_senses
from monitor.study.sense_moves import HeadStart
from monitor.tasks.revisions import METHOD_REVISIONS

pytestmark = pytest.mark.usefixtures("no_discoveries")

MINISTER, CLERK = TOPICS[8], TOPICS[9]
SHARES = {2001: 0.0, 2002: 0.0, 2003: 0.4, 2004: 0.8}


def with_secretaries(year, clerks):
    """The minister stands near male words and the clerk near female ones, in every year."""
    rng = random.Random(year)
    for row in documents(year):
        for _ in range(3):
            topic, people = (CLERK, FEMALE) if rng.random() < clerks else (MINISTER, MALE)
            words = [*rng.choices(topic, k=4), "secretary", rng.choice(people), *rng.choices(topic, k=4)]
            row["text"] += f" {' '.join(words).capitalize()}."
        yield row


def office_with(folder, years):
    project = Project(folder).configure(track=["secretary", "nurse", "unicorn"])
    for year in years:
        project.write(year, with_secretaries(year, SHARES[year]))
    project.run()
    return project


def tell_senses_apart_in_period(number, monkeypatch):
    """For a project with one tracked word."""
    periods = count(1)

    def only_then(vectors, senses, *rest):
        return with_new_senses(vectors, senses, *rest) if next(periods) == number else senses

    monkeypatch.setattr("monitor.senses.sorter.with_new_senses", only_then)


def views_of(project):
    with Database(monitor.load_settings(project.config)).reading() as session:
        return Views.read(session, quotes=True)


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    return office_with(tmp_path_factory.mktemp("office"), SHARES)


@pytest.mark.quick
def test_a_new_sense_has_its_share_its_label_and_its_passages(office):
    clerk = office.rows("SELECT * FROM senses WHERE word = 'secretary' AND sense = 2 ORDER BY period")
    assert [row["period"] for row in clerk] == ["2003", "2004"]
    assert all(row["low"] < SHARES[int(row["period"])] < row["high"] < row["low"] + 0.2 for row in clerk)
    assert set(clerk[0]["label"].split(", ")) <= set(CLERK) and clerk[0]["label"] == clerk[1]["label"]
    assert office.column("SELECT SUM(share) FROM senses GROUP BY word, period") == pytest.approx([1] * 8)
    assert office.column("SELECT MAX(sense) FROM senses GROUP BY word ORDER BY word") == [1, 2]
    passages = office.rows(
        "SELECT p.*, d.text FROM sense_passages p JOIN documents d ON d.id = p.document_id WHERE word = 'secretary'"
    )
    assert len(passages) == 6 and clerk[0]["label"] in office.page.read_text(encoding="utf-8")
    for row in passages:
        assert row["passage"] in row["text"] and row["passage"].split()[1] in (MINISTER, CLERK)[row["sense"] - 1]
        assert "secretary" in [row["passage"][start:end] for start, end, _ in json.loads(row["marks"])]


def test_a_label_leaves_out_a_word_that_only_earlier_uses_of_its_sense_had(project):
    project.configure(track=["secretary"])
    for year, clerks, company in ((2001, 0, []), (2002, 9, ["typewriter"]), (2003, 14, [])):
        rows, rng = list(with_secretaries(year, 0)), random.Random(year)
        for row in rows[:clerks]:
            row["text"] += (
                " ".join(["", *rng.choices(CLERK, k=4), *company, "secretary", *rng.choices(CLERK, k=4)]) + "."
            )
        project.write(year, rows)
    project.run()
    (clerk,) = project.rows("SELECT * FROM senses WHERE sense = 2")
    assert clerk["period"] == "2003" and "typewriter" not in clerk["label"] and clerk["label"] == clerk["words_near"]
    own = monitor.uses("secretary", project.config, sense=2, period="2003")
    assert set(project.column("SELECT passage FROM sense_passages WHERE sense = 2")) <= set(own.passage)


def test_each_period_has_the_words_near_a_sense_then_while_its_label_stays(tmp_path, browser):
    project = office_with(tmp_path, [2002, 2003])
    (label,) = project.column("SELECT label FROM senses WHERE sense = 2")
    later = [word for word in CLERK if word not in label.split(", ")]
    clerks = (f" {' '.join(random.Random(n).choices(later, k=6))} secretary." for n in range(50))
    project.write(2004, (row | {"text": row["text"] + next(clerks)} for row in with_secretaries(2004, 0))).run()
    (row,) = project.rows("SELECT * FROM senses WHERE sense = 2 AND period = '2004'")
    assert row["label"] == label and set(row["words_near"].split(", ")) <= set(later)
    assert project.column("SELECT DISTINCT words_near FROM senses WHERE word = 'nurse'") == [None]
    assert f"In 2004 it stood near: <b>{row['words_near']}</b>" in project.page.read_text(encoding="utf-8")
    assert row["words_near"] in monitor.explain("secretary", project.config).senses.words_near.tolist()
    for name in (row["words_near"], row["words_near"].split(", ")[0].upper()):
        assert set(monitor.uses("secretary", project.config, sense=name).sense) == {2}
    with opened(browser, project, "#word=secretary") as page:
        assert f"2. {label}later mostly: {row['words_near']}" in page.text_content("#word-senses .role-legend")
        (divide,) = page.locator("#word-senses .mark-rule.role-mark line").all()
        first_bar = page.locator("#word-senses .mark-rect.role-mark path").first.bounding_box()
        assert divide.bounding_box()["x"] == pytest.approx(first_bar["x"] + first_bar["width"], abs=6)
    drawn = monitor.charts(project.config).senses("secretary").data["values"]
    assert {each["note"] for each in drawn if each["sense"] == 2} == {f"later mostly: {row['words_near']}"}


@pytest.mark.parametrize(("sorted_back", "rose_from"), [(2, 35 / 2), (1, 35)])
def test_a_sense_that_is_told_apart_late_did_not_rise_from_nothing(project, monkeypatch, sorted_back, rose_from):
    monkeypatch.setattr("monitor.study.study._SORTED_BACK", sorted_back)
    project.configure(track=["secretary"])
    for year, clerks in ((2001, 0.0), (2002, 0.35), (2003, 0.8)):
        project.write(year, with_secretaries(year, clerks))
    tell_senses_apart_in_period(3, monkeypatch)
    project.run()
    (row,) = project.rows("SELECT * FROM senses WHERE sense = 2")
    assert row["period"] == "2003" and row["share_before"] == pytest.approx(0.35, abs=0.08)
    told = "SELECT sentence FROM evidence WHERE headline LIKE '% in 2003'"
    rises = [int(each) for each in re.findall(r"rose from (\d+)%", " ".join(project.column(told)))]
    assert rises and rises == pytest.approx([rose_from] * len(rises), abs=8)
    assert f"already {row['share_before']:.0%} before it was told apart" in project.page.read_text(encoding="utf-8")
    assert f"it had about {row['share_before']:.0%}" in project.printed("explain", "secretary")
    minister = monitor.explain("secretary", project.config, sense=1)
    assert set(minister.verdicts.verdict) == {"no_evidence"}
    assert len(monitor.uses("secretary", project.config, sense=2, period="2002")) == round(150 * row["share_before"])


def test_unrelated_uses_are_not_counted_in_a_sense_that_came_later(project, caplog):
    rng, unrelated = random.Random(0), [word for topic in TOPICS[:8] for word in topic]
    project.configure(track=["secretary"])
    for year, clerks in ((2001, 0), (2002, 0), (2003, 0.6)):
        rows = list(with_secretaries(year, clerks))
        for row in rows[:3]:  # too few to be a sense of their own
            row["text"] += f" {' '.join(rng.sample(unrelated, 8))} secretary {rng.choice(MALE)}."
        project.write(year, rows)
    project.run()
    (first,) = project.rows("SELECT * FROM senses WHERE sense = 2")
    assert (first["period"], first["share_before"]) == ("2003", 0)
    assert " rose from 0% to " in project.column("SELECT headline FROM stories WHERE kind = 'drift'")[0]
    assert set(monitor.uses("secretary", project.config, sense=2).period) == {"2003"}
    assert "Sense 2 counts as absent in 2001, 2002: " in caplog.text
    assert monitor.uses("secretary", project.config, sense=2, period="2002").empty
    assert "Sense 2 counts as absent in 2002: " in caplog.text, "it sorts only the periods asked for"


def test_a_period_with_too_few_uses_for_senses_is_sorted_by_the_first_ones(project):
    few = [*list(with_secretaries(2001, 0))[:12], *list(documents(2001))[12:]]
    project.configure(track=["secretary"]).write(2001, few).write(2002, with_secretaries(2002, 0.7)).run()
    assert project.column("SELECT DISTINCT period FROM senses") == ["2002"]
    assert project.column("SELECT share_before FROM senses ORDER BY 1") == pytest.approx([0, 1], abs=0.1)
    page = project.page.read_text(encoding="utf-8")
    assert page.count("Just before it was told apart") == 1, "the first sense came out of no other"
    assert " rose from 0% to " in project.column("SELECT headline FROM stories WHERE kind = 'drift'")[0]


@pytest.mark.parametrize(("later", "is_named"), [((0.7, 0.7), True), ((0.3, 0.4), False), ((0.9, 0.2), False)])
def test_a_lasting_story_names_only_a_sense_that_kept_half_of_its_move(project, monkeypatch, later, is_named):
    def with_later_share(period, *rest):
        for share in shares_of(period, *rest):
            clerks = {"2004": later[0], "2005": later[1]}.get(period)
            yield replace(share, uses=round(100 * (1 - clerks, clerks)[share.sense])) if clerks else share

    monkeypatch.setattr("monitor.senses.sorter.shares_of", with_later_share)
    project.configure(track=["secretary"])
    for year in range(2001, 2006):
        project.write(year, with_secretaries(year, 0.9 * (year >= 2003)))
    project.run()
    (headline,) = project.column("SELECT headline FROM stories WHERE kind = 'drift' AND word = 'secretary'")
    assert "has stayed so" in headline and ("the sense" in headline) == is_named


def test_a_story_s_headline_gives_the_share_that_its_sense_had_already(project, monkeypatch):
    monkeypatch.setattr("monitor.study.sense_moves._head_start", lambda *_: HeadStart("2002", 0.6))
    (headline,) = office_with(project.folder, [2002, 2004]).column("SELECT headline FROM stories WHERE kind = 'drift'")
    assert re.search(r" by 2004: the sense .* rose .*, and had 60% in 2002 already$", headline)


def test_a_sentence_says_when_its_later_shares_are_not_the_stored_ones(project, monkeypatch):
    project.configure(track=["secretary"])
    for year, clerks in ((2001, 0), (2002, 0.8), (2003, 0.8)):
        project.write(year, with_secretaries(year, clerks))
    tell_senses_apart_in_period(3, monkeypatch)
    project.run()
    told = project.rows("SELECT headline, sentence FROM evidence WHERE sentence LIKE '%the sense%'")
    noted = {"over time" in row["headline"]: "go by the senses of 2003" in row["sentence"] for row in told}
    assert noted == {True: True, False: False}


@pytest.mark.parametrize("words_gone", [2, 3])
def test_a_sense_that_rose_or_fell_among_other_words_is_named_by_those_too(office, tmp_path, words_gone):
    assert not any("first labelled" in sentence for sentence in office.column("SELECT sentence FROM evidence"))
    project = office_with(tmp_path, [2002, 2003])
    (label,) = project.column("SELECT label FROM senses WHERE sense = 2")
    of_label = re.compile(rf"\b({'|'.join(label.split(', ')[-words_gone:])})\b", re.IGNORECASE)
    later = (row | {"text": of_label.sub("the", row["text"])} for row in with_secretaries(2004, 0.9))
    project.write(2004, later).run()
    (near,) = project.column("SELECT words_near FROM senses WHERE sense = 2 AND period = '2004'")
    sentences = project.column("SELECT sentence FROM evidence")
    rose = rf"the sense '{near}' rose from \d+% \(when it stood near '{label}'\) to "
    assert any(re.search(rose, sentence) for sentence in sentences)
    project.write(2005, with_secretaries(2005, 0)).run()
    sentences = project.column("SELECT sentence FROM evidence")
    assert any(f"the sense '{near}' (first labelled '{label}') fell" in sentence for sentence in sentences)


def test_a_sense_gets_further_passages_once_its_company_has_changed(tmp_path):
    project = office_with(tmp_path, [2002, 2003])
    (label,) = project.column("SELECT label FROM senses WHERE sense = 2")
    of_label = re.compile(rf"\b({'|'.join(label.split(', '))})\b", re.IGNORECASE)
    kept = next(word for word in CLERK if word not in label)
    for year in (2004, 2005):
        project.write(year, (row | {"text": of_label.sub(kept, row["text"])} for row in with_secretaries(year, 0.6)))
    half_minister = " ".join([*MINISTER[:3], CLERK[0], "secretary", *CLERK[1:5]])
    project.write(
        "odd", [{"id": "odd", "date": "2004-06-01", "text": f"{half_minister.capitalize()} {CLERK[5]}."}]
    ).run()
    passages = project.rows("SELECT * FROM sense_passages WHERE word = 'secretary' AND sense = 2 ORDER BY rank")
    assert [(row["rank"], row["period"]) for row in passages] == list(enumerate(["2003"] * 3 + ["2004"] * 3, 1))
    assert "odd" not in {row["document_id"] for row in passages}, "it is the least central"
    unchanged, changed = senses_of(views := views_of(project), Cards(views))["secretary"]
    assert [quote.text for quote in changed.quotes] == [row["passage"] for row in passages[3:5]]
    assert (unchanged.quoted_anew_in, changed.quoted_anew_in) == (None, "2004")
    page = project.page.read_text(encoding="utf-8")
    (near,) = project.column("SELECT words_near FROM senses WHERE sense = 2 AND period = '2004'")
    assert page.count("these passages are from 2004") == 1
    assert f"<h4>2. {label} (later: {near})</h4>" in page and f"<h4>1. {unchanged.label}</h4>" in page
    back = (row | {"text": row["text"].replace(kept, "the")} for row in with_secretaries(2006, 0.6))
    project.write(2006, back).run()
    assert senses_of(views := views_of(project), Cards(views))["secretary"][1].quoted_anew_in == "2006"


def test_one_odd_period_gives_a_sense_passages_for_itself_and_for_the_way_back_and_no_more(tmp_path):
    project = office_with(tmp_path, [2002, 2003])
    (label,) = project.column("SELECT label FROM senses WHERE sense = 2")
    all_but_the_first = re.compile(rf"\b({'|'.join(label.split(', ')[1:])})\b", re.IGNORECASE)
    odd = (row | {"text": all_but_the_first.sub("the", row["text"])} for row in with_secretaries(2004, 0.6))
    project.write(2004, odd)
    for year in range(2005, 2010):
        project.write(year, with_secretaries(year, 0.6))
    project.run()
    quoted_in = project.column("SELECT DISTINCT period FROM sense_passages WHERE sense = 2 ORDER BY period")
    assert quoted_in[:2] == ["2003", "2004"] and len(quoted_in) == 3


def test_a_run_says_once_why_a_sense_with_no_label_is_named_anew(tmp_path, monkeypatch):
    monkeypatch.setattr(Company, "label", lambda *_: [])
    with monkeypatch.context() as earlier_version:
        earlier_version.delitem(METHOD_REVISIONS, "unlabelled")
        project = office_with(tmp_path, [2002, 2003])
    assert ["now gives its number" in " ".join(project.run().notes) for _ in range(2)] == [True, False]
    assert any("set apart (number 2) rose" in each for each in project.column("SELECT headline FROM stories"))


def test_a_sense_whose_label_goes_to_a_new_one_is_shown_by_what_is_left(project, monkeypatch):
    project.configure(track=["secretary"])
    for year, clerks in ((2001, 0.1), (2002, 0.7)):
        rows = with_secretaries(year, clerks)
        of_clerks = re.compile(rf"secretary ({'|'.join(FEMALE)})")
        project.write(year, (row | {"text": of_clerks.sub("typing secretary", row["text"])} for row in rows))
    tell_senses_apart_in_period(2, monkeypatch)
    project.run()
    old, new = project.rows("SELECT * FROM senses WHERE period = '2002' ORDER BY sense")
    assert old["label"].startswith("typing") and new["label"].startswith("typing")
    further = project.rows("SELECT rank, passage FROM sense_passages WHERE sense = 1 AND period = '2002' ORDER BY rank")
    assert [row["rank"] for row in further] == [4, 5, 6] and not any("typing" in row["passage"] for row in further)
    shown = senses_of(views := views_of(project), Cards(views))["secretary"][0].quotes
    assert [quote.text for quote in shown] == [row["passage"] for row in further[:2]]
    assert legend_notes(views)[0] == {"word": "secretary", "sense": 1, "note": f"later mostly: {old['words_near']}"}
    fallen = re.findall(r"the sense '([^']*)'[^%]* fell", " ".join(project.column("SELECT sentence FROM evidence")))
    assert fallen and all(set(name.split(", ")) <= set(MINISTER) for name in fallen)


def test_the_report_begins_with_the_words_whose_senses_moved_most(office):
    uses = {
        "nurse": [(60, 20, 20), (40, 30, 30)],
        "secretary": [(50, 25, 25), (50, 20, 30), (0, 2, 0)],  # two uses tell nothing
        "unicorn": [(45, 50, 5), (45, 10, 45)],  # its first sense stands still
    }
    rows = [
        {"word": word, "period": str(year), "period_start": f"{year}-01-01", "sense": sense}
        | {"uses": count, "share": count / sum(counts), "label": "", "words_near": None}
        for word, periods in uses.items()
        for year, counts in enumerate(periods, 2001)
        for sense, count in enumerate(counts, 1)
    ]
    views = views_of(office)
    views.frames["senses"] = pd.DataFrame(rows)
    assert list(senses_of(views, Cards(views))) == ["unicorn", "nurse", "secretary"]


def test_a_label_has_one_form_of_a_word():
    words = ["", "climate", "change", "changes", "global", "effects"]
    company = Company(words, np.array([10**6, 10, 10, 10, 10, 10]), None, np.zeros(0, int))
    context = np.tile(np.pad([2, 0, 3, 0, 4, 0, 5], (0, 13)), (10, 1))
    label = company.label(context, np.arange(10), np.ones(10, bool), word=1)
    assert [words[number] for number in label] == ["change", "global", "effects"]


def test_a_broad_sense_does_not_take_in_the_new_wordings_of_a_narrow_one():
    broad, narrow = np.eye(60)[:2]
    noise = np.random.default_rng(0).normal(size=(3, 100, 60))
    known = unit(np.vstack([broad + 0.4 * noise[0], narrow + 0.05 * noise[1]]))
    centres = centres_of(known, np.repeat([0, 1], 100))
    assert nearest_sense(unit(narrow + 0.3 * noise[2]), centres).mean() > 0.9


@pytest.mark.parametrize(
    ("method", "said"),
    [
        ("senses", "senses in 2002, 2003 are sorted anew"),
        ("moves", "2003 say of senses may change"),
        ("sense_labels", "2003 may get other labels"),
        ("sense_names", "2003 may name other senses"),
        ("whole_uses", "its senses in 2002, 2003 change"),
        ("later_passages", "A sense in 2002, 2003 may gain or lose later passages"),
        ("sides", "2003 may word a sense's move anew"),
    ],
)
def test_a_run_says_once_why_senses_changed(tmp_path, monkeypatch, method, said):
    with monkeypatch.context() as earlier_version:
        earlier_version.delitem(METHOD_REVISIONS, method)
        project = office_with(tmp_path, [2002, 2003])
    assert sum(said in note for note in project.run().notes) == 1
    assert not any("senses" in note for note in project.write(2004, with_secretaries(2004, 0.8)).run().notes)


def test_a_story_of_drift_names_the_sense_without_half_models(office):
    assert summarise(views_of(office), []).no_discoveries == "No word stood out from chance."
    (story,) = office.rows("SELECT * FROM stories WHERE kind = 'drift'")
    (label,) = office.column("SELECT DISTINCT label FROM senses WHERE sense = 2")
    assert story["word"] == "secretary" and f"the sense '{label}' rose from 0% to " in story["headline"]
    assert (
        "fell from 100%"
        in office.column(f"SELECT sentence FROM evidence WHERE finding_id = '{story['finding_id']}'")[0]
    )


@pytest.mark.parametrize(("kind", "said"), [("bias", "lean otherwise"), ("drift", "be used differently")])
def test_the_words_with_no_finding_say_what_did_move(office, kind, said):
    views = views_of(office)
    views.frames["stories"] = views["stories"].head(0)
    changes = views["changes"]
    changes.loc[changes.verdict == "changed", "verdict"] = "no_evidence"
    changes.loc[(changes.word == "nurse") & (changes.kind == kind), "verdict"] = "corpus_wide"
    watched = render(views, "").partition('id="watched"')[2].partition("</div>")[0]
    assert re.findall(r"came to (.*?), but .*?>(\w+)</a>", watched) == [(said, "nurse")]
    assert re.findall(r">(\w+)</a>", watched.partition("without a finding")[2]) == ["secretary"]


@pytest.mark.parametrize(("kind", "lacking"), [("bias", "lean"), ("drift", "meaning")])
def test_a_word_that_only_one_kind_of_test_could_judge_is_named_as_such(office, kind, lacking):
    views = views_of(office)
    assert "meaning would have to move by about 0." in render(views, "") and "but not for" not in render(views, "")
    changes = views["changes"]
    changes.loc[(changes.word == "nurse") & (changes.kind == kind), "verdict"] = "too_little_data"
    unjudged = render(views, "").partition('id="unjudged"')[2].partition("</div>")[0]
    assert re.findall(r"but not for (\w+):.*?>(\w+)</a>", unjudged) == [(lacking, "nurse")]


@pytest.mark.parametrize(
    ("language", "model", "warns"),
    [
        ("de", None, True),
        ("de", "FacebookAI/roberta-large", True),
        ("en", None, False),
        ("de", "xlm-roberta-base", False),
    ],
)
def test_the_report_warns_of_the_english_encoder_on_another_language(office, language, model, warns):
    views = views_of(office)
    views.settings.update(language=language, contextual={"model": model or Contextual().model})
    assert bool(re.search("encoder is for English.*xlm-roberta-base.* and layers = 11", render(views, ""))) == warns


@pytest.mark.parametrize(("kind", "listed"), [("drift", ["nurse"]), ("bias", [])])
def test_the_report_points_out_a_quiet_word_whose_change_of_meaning_rested_on_echoes(office, kind, listed):
    views = views_of(office)
    changes = views["changes"]
    changes.loc[changes.kind == kind, "advice"] = ON_ECHOES
    changes.loc[changes.word == "unicorn", "advice"] = None
    pointed_out = render(views, "").partition("so read their uses:</p>")[2].partition("These have")[0]
    assert re.findall(r">(\w+)</a>", pointed_out.partition('class="note"')[0]) == listed


def test_what_is_tested_is_what_is_drawn(tmp_path):
    project = office_with(tmp_path, [2002, 2003])
    drawn = "SELECT value - noise_floor FROM drift_trend WHERE metric = 'context_displacement' AND reference = 'first'"
    tested = "SELECT effect FROM changes WHERE kind = 'drift' AND test = 'period'"
    drawn, tested = (project.column(f"{each} AND period = '2003' AND word = 'secretary'") for each in (drawn, tested))
    assert drawn == pytest.approx(tested) and tested[0] > 0.1


@pytest.mark.trains_anew
def test_no_value_depends_on_a_later_period_or_the_order_of_arrival(office, tmp_path):
    def rows(project, last):
        queries = (
            "word, sense, period, label, share, low, words_near, share_before FROM senses",
            "word, sense, rank, passage FROM sense_passages",
        )
        found = [project.rows(f"SELECT {each} WHERE period <= '{last}' ORDER BY 1, 2, 3") for each in queries]
        return found, project.values(f"period <= '{last}'" if last == 2004 else "period = '2002'")

    project = office_with(tmp_path, [2002, 2003])
    project.write(2001, with_secretaries(2001, 0)).run()
    assert rows(project, 2003)[0] == rows(office, 2003)[0]
    project.write(2004, with_secretaries(2004, 0.8)).run()
    assert rows(project, 2004) == rows(office, 2004)


def test_a_finding_of_bias_says_when_the_senses_shifted_too(office):
    own = "SELECT finding_id FROM changes WHERE kind = 'bias' AND word = 'secretary' AND family = 'tracked'"
    found = office.rows(f"SELECT sentence FROM evidence WHERE finding_id IN ({own})")
    (label,) = office.column("SELECT DISTINCT label FROM senses WHERE sense = 2")
    assert found and all("Its senses shifted too" in row["sentence"] for row in found)
    assert all(f"the sense '{label}' rose from " in row["sentence"] for row in found)
    assert not office.rows("SELECT * FROM stories WHERE kind = 'bias' AND headline LIKE '%sense%'")


def test_a_finding_of_bias_in_one_steady_sense_has_no_such_warning(project):
    project.add(2001).add(2002, female_share={"teacher": 0.97}).run()
    sentences = project.column("SELECT sentence FROM evidence")
    assert sentences and not any("sense" in sentence for sentence in sentences)


def test_bias_keeps_to_one_sense(office):
    mixed, minister = (monitor.explain("secretary", office.config, sense=sense) for sense in (None, 1))
    assert "changed" in set(mixed.verdicts.verdict[mixed.verdicts.kind == "bias"])
    assert set(minister.verdicts.verdict) == {"no_evidence"} and minister.bias.empty
    assert minister.scores.value[minister.scores.lens == "direct"].tolist() == pytest.approx([-100] * 4)
    label = minister.senses.label[minister.senses.sense == 2].iloc[0]
    clerks, every = (monitor.uses("secretary", office.config, sense=sense) for sense in (label.split(", ")[0], None))
    assert set(clerks.sense) == {2} and set(clerks["direct gender female"]) == {1}
    assert clerks.passage.tolist() == every.passage[every.sense == 2].tolist()
    assert len(clerks) == sum(office.column("SELECT uses FROM senses WHERE sense = 2"))


def test_explain_shows_how_many_uses_the_shares_are_of(office):
    shown = office.cli("explain", "secretary").stdout
    (counts,) = (line.split()[2:] for line in shown.splitlines() if "Uses sorted" in line)
    stored = office.column("SELECT SUM(uses) FROM senses WHERE word = 'secretary' GROUP BY period ORDER BY period")
    assert list(map(int, counts)) == stored


def test_a_lone_sense_is_not_taken_for_a_choice_among_uses(office, caplog):
    assert re.search("Only one sense of 'nurse' was found.*\nAn encoder", office.printed("explain", "nurse"))
    monitor.uses("secretary", office.config, sense=1)
    assert "holds all its uses" not in caplog.text
    assert len(monitor.uses("nurse", office.config, sense=1)) == len(monitor.uses("nurse", office.config))
    assert "holds all its uses" in caplog.text


def test_explain_says_why_the_first_period_has_no_senses(project, office):
    texts = [row["text"] for row in with_secretaries(2002, 0.5)]
    books = [{"id": f"book {at}", "date": "2002-06-01", "text": " ".join(texts[at::3])} for at in range(3)]
    project.configure(track=["secretary"]).write(2002, books)
    project.write(2003, with_secretaries(2003, 0.5)).run()
    assert "Its senses begin in 2003: they take 40 uses in 5 documents" in project.printed("explain", "secretary")
    assert "Its senses begin" not in office.printed("explain", "secretary")


def test_explain_says_when_a_word_has_no_room_for_another_sense(project):
    def with_senses(number):
        rng = random.Random(0)
        for row in documents(2001):
            for topic in rng.sample(TOPICS[:number], 4):
                row["text"] += f" {' '.join([*rng.choices(topic, k=4), 'secretary', *rng.choices(topic, k=4)])}."
            yield row

    project.configure(track=["secretary"]).write(2001, with_senses(7)).run()
    assert "Since 2001 it has 5 senses, the most" in project.printed("explain", "secretary")
    project.write(2001, with_senses(4)).run()
    assert project.column("SELECT MAX(sense) FROM senses") == [4]
    assert "the most there can be" not in project.printed("explain", "secretary")


def test_a_word_typed_without_its_accent_is_pointed_to_its_spelling(project):
    project.configure(track=["nurse"]).write(
        2001, [{"id": 1, "date": "2001-01-15", "text": "Ela chamara a câmara."}]
    ).run()
    with pytest.raises(monitor.InputError, match="Did you mean 'câmara'"):
        monitor.uses("camara", project.config)


def test_a_sense_with_no_use_in_a_period_says_so(office):
    assert office.printed("uses", "secretary", "--sense", "2", "--period", "2001") == "No use matches.\n"


def test_a_finding_in_one_sense_names_no_neighbours_of_the_whole_word(project):
    project.configure(track=["nurse"]).add(2001).add(2002, female_share={"nurse": 0.05}, mouse_topic=9).run()
    whole, one = (project.printed("explain", "nurse", *more) for more in ([], ["--sense", "1"]))
    assert "moved toward male" in whole and "Neighbours lost" in whole
    assert one.index("in sense 1 alone") < one.index("moved toward male") and "Neighbours" not in one


@pytest.mark.parametrize(
    ("word", "sense", "message"),
    [
        ("secretary", 3, r"Give its number: 1 \(i\d+"),
        ("jobs", 1, "is a list"),
        ("girl", "x", "does not name one sense"),
    ],
)
def test_a_sense_that_is_not_there_is_refused(office, word, sense, message):
    with pytest.raises(monitor.InputError, match=message):
        monitor.uses(word, office.config, sense=sense)


def test_the_report_draws_the_senses_and_obeys_passages(office, browser, tmp_path):
    page, (passage, *_) = browser.new_page(), office.column("SELECT passage FROM sense_passages WHERE sense = 2")
    page.goto(f"{office.page.as_uri()}#at=senses-0")
    page.wait_for_selector("#senses .chart svg")
    assert page.locator("#senses .mark-rect path").count() == 6
    assert passage in page.inner_text("#senses")
    quiet = office.folder / "quiet.toml"
    quiet.write_text(f"passages = false\n{office.config.read_text()}")
    page.goto(monitor.write_report(quiet, output=tmp_path / "quiet.html").as_uri())
    assert page.locator("#senses details").count() == 1 and not page.locator("blockquote").count()


@pytest.mark.parametrize(("apart", "least", "most"), [(0, 0, 3), (9, 38, 40)])
@pytest.mark.parametrize("size", [40, 150])
def test_one_cloud_is_one_sense_and_two_are_two(size, apart, least, most):
    random, divided = np.random.default_rng(size), 0
    for _ in range(40):
        vectors = random.normal(size=(size, 60)) / np.sqrt(np.arange(1, 61))
        vectors[: size // 3, 1] += apart
        nothing = np.zeros(size, int)
        divided += with_new_senses(vectors, nothing, np.arange(size), nothing > 0, nothing == 0, 1).max() > 0
    assert least <= divided <= most


def test_an_under_trained_model_is_named_and_gives_no_verdict(project):
    project.config.write_text(project.config.read_text().replace("epochs = 4", "epochs = 1").replace("baker", "mouse"))
    notes = project.add(2001).add(2002, mouse_topic=9, female_share={"teacher": 0.97}).run().notes
    assert any(note.startswith("Under-trained: 2001, 2002.") for note in notes)
    assert project.column("SELECT period FROM corpus_health WHERE aspect = 'training' ORDER BY 1") == ["2001", "2002"]
    assert project.column("SELECT DISTINCT reason FROM changes WHERE kind = 'drift'") == ["under_trained"]
    assert project.column("SELECT DISTINCT lens FROM changes WHERE lens IS NOT NULL") == ["direct"]
    assert "teacher" in project.column("SELECT word FROM changes WHERE verdict = 'changed'")


def test_the_related_words_outlast_a_spell_of_under_trained_models(project):
    def stored():
        with Database(monitor.load_settings(project.config)).reading() as session:
            return {choice.choice_key: choice.words for choice in session.read(ConceptChoice)}

    project.add(2001).run()
    chosen = stored()
    project.config.write_text(project.config.read_text().replace("epochs = 4", "epochs = 1"))
    assert any(note.startswith("Under-trained") for note in project.run().notes)
    assert stored() == chosen and not project.rows("SELECT * FROM related_words")
