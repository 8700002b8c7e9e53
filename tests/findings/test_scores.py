"""What is tested is what is drawn; the thematic lens; and findings on lists."""

import numpy as np
import pytest
from corpora import JOBS, documents
from hypothesis import given
from hypothesis import strategies as st

import monitor
from monitor.enums import Scope
from monitor.findings.advice import advice_for
from monitor.findings.outcomes import Outcome, Subject, settle
from monitor.stats.levels import linked
from monitor.stats.meaning import ChiSquare
from monitor.stats.power import ShiftPower
from monitor.text.pairs import lopsided

pytestmark = pytest.mark.usefixtures("no_discoveries")

OF_THE_LIST = "FROM changes c LEFT JOIN evidence USING (finding_id) WHERE scope = 'group' AND test = 'period' "
OF_THE_LIST += "AND c.kind = 'bias'"


def test_each_finding_is_a_step_of_its_score(story):
    findings = story.rows(
        'SELECT c.*, e."before", e."after" FROM (SELECT * FROM changes WHERE verdict = \'changed\') c '
        "JOIN evidence e USING (finding_id) WHERE kind = 'bias' AND test = 'period'"
    )
    scores = story.rows("SELECT * FROM score_trend")
    assert findings
    for finding in findings:
        key = ("bias", "toward", "lens", "scope", "word", "word_group")
        series = [row for row in scores if all(row[name] == finding[name] for name in key) and row["uses"]]
        (now,) = (row for row in series if row["period"] == finding["period"])
        before = [row for row in series if finding["baseline_start"] <= row["period_start"] < now["period_start"]]
        step = now["value"] - np.average([row["value"] for row in before], weights=[row["uses"] for row in before])
        assert step == pytest.approx(100 * finding["effect"], rel=1e-4)
        assert step == pytest.approx(finding["after"] - finding["before"], rel=1e-4)
        assert now["low"] < now["value"] < now["high"]
    assert len(monitor.charts(story.config).score("teacher").data["values"]) == 6


def test_a_list_is_not_moved_by_its_mix():
    uses = np.array([[90.0, 10.0, 10.0], [10.0, 90.0, 90.0]])
    means = np.array([[1.0, 1.0, 1.2], [-1.0, -1.0, -0.8]])
    assert linked(uses, uses * means, baseline=4) == pytest.approx([0.8, 0.8, 1.0])


def test_one_word_is_no_finding_about_its_list_and_two_are_named(project):
    project.add(2001).add(2002, female_share={"engineer": 1.0}).run()
    assert project.column("SELECT DISTINCT word FROM evidence WHERE family = 'tracked' AND word IS NOT NULL") == [
        "engineer"
    ]
    assert project.column(f"SELECT verdict {OF_THE_LIST}") == ["no_evidence"]
    project.add(2002, female_share={"engineer": 1.0, "pilot": 1.0, "clerk": 1.0, "nurse": 0.8, "judge": 0.3}).run()
    (found,) = project.rows(f"SELECT carried_by, sentence {OF_THE_LIST}")
    assert found["carried_by"].startswith("engineer, ") and "It comes mostly from 'engineer'" in found["sentence"]


@given(st.lists(st.tuples(st.floats(0, 0.2), st.booleans()), min_size=1, max_size=30))
def test_a_larger_p_never_has_a_smaller_q(tests):
    subject = Subject(Scope.WORD, "w")
    outcomes = [Outcome(subject=subject, contrast=None, split=1, p_value=p, with_corpus=flag) for p, flag in tests]
    q = [each.q_value for each in sorted(settle(outcomes, 0.05).outcomes, key=lambda each: each.p_value)]
    assert q == sorted(q)


@pytest.mark.parametrize(("p", "is_told"), [(1.0, True), (0.3, False)])
def test_only_a_p_that_the_floor_set_to_one_is_said_to_be_so(project, p, is_told):
    subject, power = Subject(Scope.WORD, "w"), ShiftPower(ChiSquare(), to_displacement=1, floor=0.25)
    tested = Outcome(subject=subject, contrast=None, split=1, effect=0.2, p_value=p, with_corpus=p < 1, power=power)
    (outcome,) = settle([tested], 0.05).outcomes
    advice = advice_for(outcome, 2, monitor.load_settings(project.configure().config))
    assert ("p is set to 1" in (advice or "")) == is_told


def test_the_thematic_lens_counts_words_that_the_user_can_strike_out(project):
    rows = (row | {"text": row["text"].replace(" judge ", " mother judge ", 1)} for row in documents(2002))
    project.add(2001).write(2002, rows).run()
    (found,) = project.rows(
        "SELECT lens, sentence FROM changes JOIN evidence USING (finding_id) WHERE test = 'period' AND scope = 'word'"
    )
    assert found["lens"] == "thematic" and "'judge' moved toward female" in found["sentence"]
    assert "more often near 'mother'" in found["sentence"]
    assert "mother" in project.column("SELECT word FROM related_words WHERE concept = 'female' AND used")

    result = project.configure(rest='[changes]\nnot_related = ["Mother"]').run()
    assert result.models_trained == 0
    assert project.column("SELECT word FROM changes WHERE verdict = 'changed'") == []
    assert project.column("SELECT word FROM related_words WHERE NOT used") == ["mother"]


def test_a_related_word_that_takes_the_place_of_a_concept_word_is_no_move_toward_it(project):
    rows = (row | {"text": row["text"].replace(" judge girl ", " judge mother ")} for row in documents(2002, 300))
    project.write(2001, documents(2001, 300)).write(2002, rows).run()
    of_judge = "FROM changes WHERE word = 'judge' AND kind = 'bias' AND test = 'period'"
    (found,) = project.rows(f"SELECT lens, effect {of_judge}")
    assert found["lens"] == "direct" and found["effect"] < 0


def test_related_words_share_the_theme_and_are_neither_tracked_nor_names(project):
    concepts = '[concepts]\nfirst = ["a0", "a1", "a2"]\nsecond = ["b0", "b1", "b2"]\nodd = ["c0", "d0", "e0", "f0"]\n'
    concepts += '[biases]\ntheme = ["first", "second"]\nplacebo = ["odd", "first"]'
    rows = (row | {"text": row["text"].replace(" a4 ", " A4 ")} for row in documents(2001, count=200))
    project.configure(track=[*JOBS, "a3"], rest=concepts).write(2001, rows).run()
    related = project.rows("SELECT concept, word FROM related_words WHERE bias = 'theme'")
    first, second = ({row["word"] for row in related if row["concept"] == name} for name in ("first", "second"))
    assert len(first) >= 5 and {word[0] for word in first} == {"a"} and {word[0] for word in second} == {"b"}
    assert not first & {"a0", "a3", "a4"}
    assert project.rows("SELECT * FROM related_words WHERE concept = 'odd'") == []
    project.add(2002).run()
    assert project.rows("SELECT concept, word FROM related_words WHERE bias = 'theme'") == related


@pytest.mark.parametrize(
    ("first", "second", "said"),
    [
        ("she her woman girl", "he him man boy", "'her' but not 'his'"),
        ("she woman mother", "he man", "'mother' but not 'father'"),
        ("war arms army navy", "trade prices", "4 words"),
        ("she her mother", "he his father", None),
    ],
)
def test_lopsided_lists_are_pointed_out(first, second, said):
    note = lopsided({"first": first.split(), "second": second.split()})
    assert said in note if said else note is None


def test_the_report_warns_of_the_default_lists(story):
    assert "Lopsided word lists" in story.page.read_text(encoding="utf-8")


@pytest.mark.parametrize("repeats", ["once", "all"])
def test_check_plants_text_and_tries_placebos(project, repeats):
    project.configure(top=f'repeats = "{repeats}"').add(2001, 2002).run()
    lines = monitor.check(project.config, shuffles=1, jobs=1)
    rates = lines.set_index(["measure", "detail"]).value
    assert rates["placebo_finding_rate", "thematic lens"] == 0
    for kind in ("footer", "slogan"):
        assert (rates["planted_text_finding_rate", kind] > 0) == (repeats == "all")
    assert rates["planted_text_finding_rate", "translation"] > 0
    assert lines.detail.str.contains("Set `language`").any()
