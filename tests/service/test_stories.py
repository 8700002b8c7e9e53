"""Stories and their alerts, in months too small for a model."""

import os
import random

import pytest
from corpora import FEMALE, MALE, TOPICS, Project, documents

import monitor
from monitor.tasks.revisions import METHOD_REVISIONS

pytestmark = pytest.mark.usefixtures("no_discoveries")

NURSE = "SELECT * FROM stories WHERE word = 'nurse' ORDER BY period_start"


def month(number):
    return f"{2001 + number // 12}-{number % 12 + 1:02}"


def articles(number, female, count=60, part=0):
    """Each has "nurse" once, female at this share, among steady jobs."""
    rng = random.Random(f"{number} {part}")
    for article in range(count):
        shares = {"nurse": female, "judge": 0.5, "pilot": 0.5, "baker": 0.5, "someone": 0.5, "another": 0.5}
        sentences = (
            [*rng.choices(sum(TOPICS, []), k=4), job, rng.choice(FEMALE if rng.random() < share else MALE)]
            + rng.choices(sum(TOPICS, []), k=4)
            for job, share in shares.items()
        )
        text = " ".join(" ".join(words).capitalize() + "." for words in sentences)
        yield {"id": f"{number}-{part}-{article}", "date": f"{month(number)}-15", "text": text}


class Newsroom(Project):
    def open(self, web=None, on=None, track=("nurse", "judge", "pilot", "baker"), source=""):
        alert = f'[[alerts]]\nurl = "json://{web.address}/hook"\n' if web else ""
        self.configure(track=list(track), source=source, rest=alert + (f"on = {on}" if on else ""))
        text = self.config.read_text().replace('"year"', '"month"').replace("min_tokens = 2000", "")
        self.config.write_text(text)
        return self

    def receive(self, shares, first=0, **options):
        for number, share in enumerate(shares, first):
            self.write(f"{number}-{options.get('part', 0)}", articles(number, share, **options))
        return self

    def replay(self, shares, first, **options):
        runs = (self.receive([share], number, **options).run() for number, share in enumerate(shares, first))
        return [sentence for run in runs for sentence in run.new_findings]


@pytest.fixture
def newsroom(tmp_path):
    return Newsroom(tmp_path)


def told(web):
    return [post["title"].removeprefix("[corpus] ") for post in web.posts if "'nurse'" in post["title"]]


@pytest.mark.parametrize(
    "any_project", ["postgresql" if os.getenv("MONITOR_TEST_POSTGRES") else "sqlite"], indirect=True
)
def test_a_campaign_is_one_story_that_is_new_then_lasting_then_ended(any_project, web, tmp_path_factory):
    newsroom, shares = Newsroom(any_project.folder).open(web), [0.15] * 5 + [0.85] * 3 + [0.15] * 3
    newsroom.receive(shares[:5]).run()
    seen = []
    for number, share in enumerate(shares[5:], 5):
        newsroom.receive([share], number).run()
        (story,) = newsroom.rows(NURSE)
        seen.append((story["story_id"], story["period"], story["course"]))
    assert len({each[:2] for each in seen}) == 1
    assert list(dict.fromkeys(course for *_, course in seen)) == ["new", "lasting", "ended"]
    assert (story["period"], story["last_period"]) == ("2001-06", "2001-08")
    assert story["low"] < 1.4 < story["high"] and story["low"] < story["effect"] < story["high"]
    began = "'nurse' moved toward female in 2001-06"
    assert told(web) == [began, f"{began}, and has stayed so"]
    assert newsroom.column(
        "SELECT COUNT(*) FROM changes WHERE word = 'nurse' AND verdict = 'changed' "
        "AND test = 'period' AND repeats IS NULL"
    ) == [1]

    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MONITOR_DATABASE_URL", raising=False)
        whole = Newsroom(tmp_path_factory.mktemp("whole")).open().receive(shares)
        whole.run()
        assert [row | {"run_id": 0} for row in whole.rows(NURSE)] == [story | {"run_id": 0}]


def test_one_digest_tells_that_a_lasting_story_has_ended(newsroom, web):
    newsroom.open(web, on=["digest"]).receive([0.15] * 5 + [0.85] * 3).run()
    newsroom.receive([0.15] * 3, first=8).run()
    newsroom.replay([0.15], first=11)
    (digest,) = (post for post in web.posts if "have ended" in post["message"])
    assert "2001-11" in digest["title"] and "went back after 2001-08" in digest["message"]


def test_a_spike_is_no_trend_and_its_return_no_second_finding(newsroom, web):
    newsroom.open(web).receive([0.1] * 5, count=300).run()
    assert len([each for each in newsroom.replay([0.95, 0.1], 5, count=300) if each.startswith("'nurse'")]) == 1
    assert [(row["period"], row["course"]) for row in newsroom.rows(NURSE)] == [("2001-06", "spike")]
    rows = newsroom.rows("SELECT * FROM changes WHERE word = 'nurse' AND verdict = 'changed' ORDER BY period")
    assert [(row["test"], row["repeats"]) for row in rows] == [("period", None), ("period", rows[0]["finding_id"])]
    assert len(told(web)) == 1


def test_a_step_in_late_documents_is_told(newsroom, web):
    newsroom.open(web).receive([0.15] * 4).receive([0.15], 4, count=3).run()
    newsroom.receive([0.85], 4, part=1).run()
    newsroom.replay([0.85] * 4, 5)
    assert [(row["period"], row["course"]) for row in newsroom.rows(NURSE)] == [("2001-05", "lasting")]
    assert len(told(web)) == 2


def test_june_before_may_is_one_story(newsroom, web):
    newsroom.open(web).receive([0.15] * 4).run()
    newsroom.replay([0.85], 5)
    (june,) = newsroom.rows(NURSE)
    newsroom.replay([0.85], 4)
    newsroom.replay([0.85], 6)
    (story,) = newsroom.rows(NURSE)
    assert (june["period"], story["period"], story["story_id"]) == ("2001-06", "2001-05", june["story_id"])
    assert ["has stayed" in title for title in told(web)] == [False, True]


def test_a_slow_drift_is_one_gradual_story(newsroom, web):
    shares = [0.27 + 0.46 * number / 23 for number in range(24)]
    newsroom.open(web, on='"lasting"').receive(shares[:6]).run()
    for first in range(6, 24, 3):
        newsroom.receive(shares[first : first + 3], first).run()
    (story,) = newsroom.rows(NURSE)
    assert story["course"] == "gradual" and "toward female gradually" in story["headline"]
    assert len(told(web)) == 1


def test_a_dozen_uses_a_month_pool_into_a_story_with_evidence(newsroom):
    newsroom.open().receive([0.1] * 6 + [0.9] * 5, count=12)
    assert any(sentence.startswith("'nurse'") for sentence in newsroom.run().new_findings)
    (story,) = newsroom.rows(NURSE)
    assert (story["course"], story["period"], story["new_in"]) == ("lasting", "2001-07", None)
    (evidence,) = newsroom.rows(f"SELECT * FROM evidence WHERE finding_id = '{story['finding_id']}'")
    assert evidence["after"] - evidence["before"] == pytest.approx(100 * story["effect"])
    passages = newsroom.rows(f"SELECT side, period FROM passages WHERE finding_id = '{story['finding_id']}'")
    assert {(row["side"], row["period"] >= "2001-07") for row in passages} == {("before", False), ("after", True)}
    assert "and has stayed so" in newsroom.page.read_text(encoding="utf-8")
    assert list(monitor.explain("nurse", newsroom.config).stories.story_id) == [story["story_id"]]
    explained = " ".join(newsroom.printed("explain", "nurse").split())
    assert evidence["sentence"] in explained and "No findings" not in explained
    assert newsroom.rows("SELECT * FROM stories WHERE scope = 'group'") == []

    (last,) = newsroom.rows(
        "SELECT * FROM changes WHERE word = 'nurse' AND period = '2001-11' AND test = 'period' AND bias > ''"
    )
    assert (last["verdict"], last["reason"]) == ("too_little_data", "too_few_uses")
    assert "48 use(s) before and 12 after" in last["advice"] and "1 more period" in last["advice"]


def test_three_authors_in_many_months_are_still_too_few(newsroom):
    for number in range(12):
        rows = articles(number, 0.1 if number < 6 else 0.9)
        newsroom.write(number, (row | {"author": f"a{at % 3}"} for at, row in enumerate(rows)))
    newsroom.open(source='cluster = "author"').run()
    assert newsroom.rows(NURSE) == []
    assert newsroom.column("SELECT DISTINCT reason FROM changes WHERE kind = 'bias'") == ["too_few_units"]


def test_on_chooses_the_alerts_and_the_digest_says_when_nothing_changed(newsroom, web):
    newsroom.open(web, on='["digest"]').receive([0.15] * 4).run()
    assert [len(newsroom.replay([share], number)) > 0 for number, share in ((4, 0.15), (5, 0.85))] == [False, True]
    newsroom.run()
    _, quiet, changed = web.posts
    assert quiet["title"] == "[corpus] digest for 2001-05: nothing changed"
    assert "'nurse' moved toward female in 2001-06" in changed["message"]
    with pytest.raises(monitor.SettingsError, match="on"):
        newsroom.open(web, on='["daily"]').run()


def test_tracking_another_word_sends_nothing_about_the_past(newsroom, web):
    newsroom.open(web, track=["judge"]).receive([0.15] * 4 + [0.85] * 4).run()
    assert newsroom.open(web).run().new_findings == []
    assert newsroom.replay([0.85], 8) == []
    assert len(newsroom.rows(NURSE)) == 1 and told(web) == []


def test_a_story_has_not_stayed_so_once_a_later_one_goes_the_other_way(newsroom):
    newsroom.open().receive([0.05] * 5 + [0.98] * 5 + [0.65] * 6, count=100).run()
    rose, fell = (row["headline"] for row in newsroom.rows(NURSE))
    assert rose.endswith("in 2001-06, and was still so in 2001-10") and fell.endswith("in 2001-11, and has stayed so")


def test_a_change_of_meaning_has_a_course_too(project, monkeypatch):
    project.configure(track=["mouse", "judge"], splits=1).add(2001, 2002).add(2003, 2004, 2005, mouse_topic=9).run()
    drift = "SELECT period, course FROM stories WHERE kind = 'drift' AND word = 'mouse'"
    assert project.rows(drift) == [{"period": "2003", "course": "lasting"}]
    with monkeypatch.context() as long_ago:
        long_ago.setattr("monitor.study.following._MEANING_FOLLOWED_FOR", 1)
        (headline,) = monitor.explain("mouse", project.config).stories.query("kind == 'drift'").headline
    assert "in 2003, and was still so in 2004" in headline
    project.add(2004, 2005).run()
    assert project.rows(drift) == [{"period": "2003", "course": "spike"}]


def test_a_change_of_meaning_just_under_the_floor_says_why_it_is_no_finding(project):
    of_mouse = "SELECT * FROM changes WHERE word = 'mouse' AND kind = 'drift' AND test = 'period'"
    project.configure(track=["mouse", "judge"]).add(2001).add(2002, mouse_topic=9).run()
    (found,) = project.rows(of_mouse)
    project.configure(track=["mouse", "judge"], rest=f"[changes]\nmin_displacement = {found['effect'] + 0.01}").run()
    (short,) = project.rows(of_mouse)
    assert (found["verdict"], short["verdict"], short["p_value"]) == ("changed", "no_evidence", 1)
    assert project.column("SELECT DISTINCT word FROM changes WHERE advice LIKE '%min_displacement%'") == ["mouse"]
    assert short["advice"].startswith(f"Its effect is {found['effect']:.3f}, and a change of meaning counts from")


def test_a_word_that_moves_on_to_a_third_use_has_a_second_story_and_its_alert(project):
    project.configure(track=["mouse"]).add(2001, 2002).add(2003, mouse_topic=9).run()
    news = project.add(2004, 2005, mouse_topic=8).run().new_findings
    assert sum(each.startswith("'mouse' came to be used differently in 2004") for each in news) == 1
    first, second = project.column("SELECT headline FROM stories WHERE kind = 'drift' ORDER BY period")
    assert "in 2003, and that use then faded" in first and "in 2004" in second
    (note,) = project.column("SELECT note FROM stories WHERE kind = 'drift' AND period = '2003'")
    assert note == "One period stood out, and those since have under half of what was new in it."
    steps = "FROM changes WHERE kind = 'drift' AND test = 'period' AND verdict = 'changed' ORDER BY period"
    assert project.column(f"SELECT repeats {steps}") == [None, None, project.column(f"SELECT finding_id {steps}")[1]]
    assert list(monitor.explain("mouse", project.config).stories.query("kind == 'drift'").period) == ["2003", "2004"]


def test_a_change_of_meaning_that_goes_on_is_one_story_also_after_an_upgrade(project, monkeypatch):
    half_way = [*documents(2003, count=25, mouse_topic=9), *documents(2003, count=25, seed=1)]
    project.configure(track=["mouse"]).add(2001, 2002).write(2003, half_way).add(2004, mouse_topic=9)
    with monkeypatch.context() as earlier_version:
        earlier_version.delitem(METHOD_REVISIONS, "further")
        project.run()
    assert sum("stories of meaning from 2003 are followed anew" in note for note in project.run().notes) == 1
    steps = "FROM changes WHERE kind = 'drift' AND test = 'period' AND verdict = 'changed' ORDER BY period"
    assert project.column(f"SELECT period {steps}") == ["2003", "2004"]
    assert project.column("SELECT period FROM stories WHERE kind = 'drift'") == ["2003"]


def test_check_puts_the_periods_in_random_order_and_times_a_change(newsroom):
    newsroom.open().receive([0.5] * 16, count=100).run()
    lines = monitor.check(newsroom.config, shuffles=6, jobs=1).set_index(["measure", "detail"]).value
    assert lines["random_order_story_rate", "lasting or gradual"] <= 0.05
    small, large = (lines["periods_to_find", f"{size} more near 100 uses"] for size in (10, 50))
    assert 2 <= large <= 4 and not small <= large


def test_init_proposes_a_period_in_which_the_words_can_be_tested(newsroom, caplog):
    newsroom.open().receive([0.5] * 24, count=12)
    with caplog.at_level("INFO", "monitor"):
        monitor.init(config=newsroom.config)
    assert 'Try period = "quarter"' in caplog.text
