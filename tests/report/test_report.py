import json

import pytest
from browsing import PHONE, cells, opened, points, settled
from conftest import BI_ENCODER, CROSS_ENCODER, MARKUP
from corpora import JOBS, documents, planted_vectors, write_vectors

import monitor


def test_every_chart_draws_and_text_stays_text(browser, story):
    with opened(browser, story) as page:
        assert "moved toward female" in page.inner_text("#stories")
        assert MARKUP in page.text_content("#stories") and page.evaluate("window.ran") is None
        assert page.locator("#stories mark.own").count() > 0
        for chart in page.locator(".chart:visible").all():
            assert chart.locator(".role-mark path").count() > 0 and chart.get_attribute("aria-label")
        assert "constructor" in page.text_content("#overview .chart")


def test_a_cell_with_too_little_data_has_no_colour(browser, story):
    judged = story.column(
        "SELECT COUNT(*) FROM score_trend s LEFT JOIN changes c ON c.word = s.word AND c.period = s.period "
        "AND c.test = 'period' AND c.kind = 'bias' WHERE s.lens = 'direct' AND s.scope = 'word' AND s.uses >= 20 "
        "AND COALESCE(c.verdict, '') <> 'too_little_data' AND s.word IN (SELECT word FROM tracked_words)"
    )[0]
    with opened(browser, story) as page:
        assert page.locator("#overview .role-mark.mark-rect path[stroke]").count() == judged
        page.locator("#overview .role-mark text").last.hover(force=True)
        assert "Not judged" in page.inner_text("#vg-tooltip-element")


def test_the_optional_sections_draw(browser, complete):
    with opened(browser, complete, **PHONE) as page:
        for section in ("#world", "#downstream"):
            charts = page.locator(f"{section} figure:not(.empty) .chart").all()
            assert len(charts) >= 3 and all(chart.locator(".mark-symbol path").count() > 0 for chart in charts)
        before = points(page, "#world")
        page.select_option("#world select", "ppmi")
        assert points(settled(page), "#world") != before
        titles = page.locator("#downstream h4").all_inner_texts()
        assert len(set(titles)) == len(titles) == page.locator(".conclusion").count()
        assert all(title.startswith("gender: ") for title in titles)
        assert "A point is missing in 2003: too little text" in page.inner_text("#downstream")
        assert "weak evidence" in page.inner_text("#analogies")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_a_word_that_the_first_period_lacks_has_its_chart_and_each_finding_once(browser, project):
    project.configure(track=["mouse"]).add(2001, mouse_topic=None).add(2002, 2003)
    project.add(2004, 2005, 2006, mouse_topic=9).run()
    (story,) = project.rows("SELECT * FROM stories WHERE kind = 'drift'")
    assert story["period"] in project.column("SELECT period FROM discoveries WHERE word = 'mouse'")
    with opened(browser, project, "#word=mouse&from=first") as page:
        assert "from those of the previous period" in page.inner_text(f"#s-{story['story_id']}")
        assert "too rare in the first period" in page.inner_text("#word-drift")
        headlines = page.locator("#word-findings a").all_inner_texts()
        assert [each for each in headlines if "differently in 2004" in each] == [story["headline"]]
        assert len(set(headlines)) == len(headlines)


def test_a_distance_that_rests_on_few_uses_is_a_cross_and_not_the_baseline(browser, project):
    seldom = [*list(documents(2001))[:4], *list(documents(2001, mouse_topic=None))[4:]]
    project.configure(track=["mouse"]).write(2001, seldom).add(2002, 2003)
    project.add(2004, 2005, 2006, mouse_topic=9).run()
    (story,) = project.rows("SELECT * FROM stories WHERE kind = 'drift'")
    crosses = "[aria-label*='Too few uses']"
    with opened(browser, project, f"#at=s-{story['story_id']}") as page:
        card = page.locator(f"#s-{story['story_id']}")
        assert "from those of the previous period" in card.inner_text() and "under 20 uses" in card.inner_text()
        card.locator(crosses).wait_for()
        assert "period: 2002" in card.locator(crosses).get_attribute("aria-label")
    with opened(browser, project, "#word=mouse&from=first") as page:
        page.locator("#word-drift").scroll_into_view_if_needed()
        page.locator(f"#word-drift {crosses}").first.wait_for()
        assert page.locator(f"#word-drift {crosses}").count() == 5
    drawn = monitor.charts(project.config).drift("mouse").data["values"]
    assert [row["period"] for row in drawn if row["scant"] and row["value"]] == ["2002"]


def test_search_switches_and_links(browser, story):
    with opened(browser, story, "#word=constructor") as page:
        assert page.inner_text("#word-title") == "constructor"
        centred = points(page, "#word-lean")
        assert len(centred) == 5 and "2100 (provisional)" in centred[-1]
        page.select_option("#metric", "cooccurrence")
        assert points(settled(page), "#word-lean") != centred
        page.fill("#search", "LATE")
        assert settled(page).locator("#word-body").is_hidden()
        page.press("#search", "Enter")
        assert len(points(settled(page), "#word-lean")) == 2
        assert page.inner_text("#word-table").count("word too rare") == 3
        page.fill("#search", "=sum")
        assert "Nothing to draw" in settled(page).inner_text("#word-lean")
        page.locator("#discovered details.card > summary").first.click()
        page.wait_for_selector("#discovered .mark-symbol path")


def test_periods_read_the_same_in_any_time_zone_and_fit_a_phone(browser, story):
    drawn = []
    for zone in ("America/Los_Angeles", "Pacific/Auckland"):
        with opened(browser, story, "#word=nurse", timezone_id=zone, **PHONE) as page:
            drawn.append((points(page, "#word-lean"), page.text_content("#word-lean")))
            assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert drawn[0] == drawn[1] and "2001" in drawn[0][1]


def test_the_table_shows_what_the_findings_say(browser, story):
    with opened(browser, story, "#word=mouse") as page:
        rows = {row[0]: row for row in cells(page.locator("#word-table"))}
    assert "used differently" in rows["2003"][5].lower() and rows["Long-run trend"][5] == "Used differently"
    assert "too little data" in rows["2005"][4].lower() and rows["2002"][4] == "No evidence of change"


def test_a_phone_shows_every_verdict_and_label(browser, story):
    boxes = "all => all.map(each => each.getBoundingClientRect().toJSON())"
    with opened(browser, story, "#word=teacher", **PHONE) as page:
        assert max(box["right"] for box in page.locator("#word-table td").evaluate_all(boxes)) <= 375
        assert "2003" in page.locator("#word-score .role-mark text").all_text_contents()
        labels = page.locator("#word-path .role-mark text").evaluate_all(boxes)
    for at, one in enumerate(labels):
        for other in labels[:at]:
            apart = (("right", "left"), ("bottom", "top"))
            assert any(a[end] <= b[start] for end, start in apart for a, b in ((one, other), (other, one)))
    assert len(labels) > 3


@pytest.mark.parametrize(
    ("counts", "headline", "said", "unsaid"),
    [
        ([50], "One period so far", "verdicts begin with the next one", "No word stood out"),
        ([3, 3], "Too little data to judge", "No period had the 2,000 words", "we trained"),
        ([50, 50, 2, 2, 2], "Too little data for", "Longer periods would help", "random halves"),
    ],
)
def test_a_report_with_no_findings_gives_the_true_reason(browser, project, counts, headline, said, unsaid):
    for year, count in enumerate(counts, 2001):
        project.add(year, count=count)
    project.run()
    with opened(browser, project) as page:
        assert page.inner_text("h1").startswith(headline)
        assert said in page.text_content("header") + page.text_content("main")
        assert unsaid not in page.text_content("main")
        assert ("The corpus shrank" in page.inner_text("#health")) == (counts[-1] < counts[0])


def test_imported_vectors_claim_no_training_and_one_value_has_a_true_axis(browser, tmp_path, project):
    (tmp_path / "vectors").mkdir()
    write_vectors(tmp_path / "vectors/2001.txt", *planted_vectors())
    (tmp_path / "shares.csv").write_text(
        "word,year,share\n" + "".join(f"{job},2001,0.{33 + 8 * (n % 2)}\n" for n, job in enumerate(JOBS))
    )
    given = f'vectors = "vectors/*.txt"\nperiod = "year"\n[track]\njobs = {json.dumps(JOBS)}\n'
    project.config.write_text(f'{given}[world]\npath = "shares.csv"\n[concepts]\nfemale = ["she"]\nmale = ["he"]')
    project.run()
    with opened(browser, project) as page:
        method = page.inner_text("#method-text")
        assert "existing word vectors" in method and not any(
            word in method for word in ("trained", "halves", "rotated")
        )
        assert "0.37" in page.locator("#world .chart").last.locator(".role-axis-label text").all_text_contents()


def test_the_neural_charts_draw(browser, project, neural):
    search = (
        f'[search]\nbi_encoder = "{BI_ENCODER}"\ncross_encoder = "{CROSS_ENCODER}"\ndepth = 10\ntransfer_seeds = 1\n'
    )
    project.configure(rest=f'{search}[contextual]\nmodel = "{BI_ENCODER}"\nsentences = 10').add(2001, count=20).run()
    with opened(browser, project, "#word=nurse&metric=contextual_cosine") as page:
        assert "series: cross-encoder" in " ".join(points(page, "#downstream"))
        assert "gender: does pretraining add lean?" in page.inner_text("#downstream")
        assert page.input_value("#metric") == "contextual_cosine" and points(page, "#word-lean")


def test_passages_can_be_left_out(story, tmp_path):
    settings = monitor.load_settings(story.config).model_copy(update={"passages": False})
    page = monitor.write_report(settings, output=tmp_path / "r.html").read_text(encoding="utf-8")
    assert "moved toward female" in page and "<blockquote" not in page and "window.ran=1" not in page


def test_charts_for_notebooks_and_papers(project, tmp_path, monkeypatch):
    project.configure(track=["nurse"]).add(2001).add(2002, female_share={"nurse": 0.05}).run()
    gallery = monitor.charts(project.config)
    assert all(chart.to_dict()["description"] for _, chart in gallery.all())
    stored = project.column("SELECT value FROM bias_trend WHERE metric = 'cosine' ORDER BY period")
    assert [row["value"] for row in gallery.bias("nurse", metric="cosine").data["values"]] == pytest.approx(
        stored, rel=1e-3
    )
    monitor.write_report(project.config, charts=tmp_path / "charts")
    monkeypatch.setattr(type(gallery), "all", lambda _: [("nurse-gender-female", gallery.bias("nurse"))])
    monitor.write_report(project.config, charts=tmp_path / "charts", chart_format="png")
    for kind, start in (("svg", b"<svg"), ("png", b"\x89PNG")):
        assert (tmp_path / f"charts/nurse-gender-female.{kind}").read_bytes().startswith(start)
    with pytest.raises(monitor.InputError, match="Give one tracked word as a string, not a list"):
        gallery.bias(["nurse"])
