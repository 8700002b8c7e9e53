import csv
import shutil
from contextlib import contextmanager

import pytest
from conftest import MARKUP
from playwright.sync_api import sync_playwright

import monitor


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@contextmanager
def opened(browser, story, fragment="", **options):
    """Fails on any console error, and on any request but for the page itself."""
    url, problems = (story.folder / "report.html").as_uri(), []
    page = browser.new_context(offline=True, **options).new_page()
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: request.url.startswith((url, "blob:", "data:")) or problems.append(request.url))
    page.goto(url + fragment)
    yield settled(page)
    page.context.close()
    assert problems == []


def settled(page):
    page.wait_for_selector("body[data-drawing=no]", timeout=120_000)
    return page


def points(page, chart):
    labels = page.locator(f"{chart} .mark-symbol path").evaluate_all(
        "all => all.map(p => p.getAttribute('aria-label'))"
    )
    return sorted(set(labels))


def test_every_chart_draws_and_text_stays_text(browser, story):
    with opened(browser, story) as page:
        assert "moved toward female" in page.inner_text("#findings")
        assert MARKUP in page.text_content("#findings") and page.evaluate("window.ran") is None
        assert page.locator("#findings mark.own").count() > 0
        for chart in page.locator(".chart:visible").all():
            assert chart.locator(".role-mark path").count() > 0 and chart.get_attribute("aria-label")
        heat = page.locator("#overview .chart").first
        cells = story.column("SELECT COUNT(value) FROM bias_trend WHERE metric = 'centred_cosine'")[0]
        assert (
            heat.locator(".role-mark.mark-rect path[stroke]").count() == cells and "constructor" in heat.text_content()
        )


def test_the_optional_sections_draw(browser, complete):
    with opened(browser, complete, viewport={"width": 375, "height": 700}) as page:
        for section in ("#world", "#downstream"):
            charts = page.locator(f"{section} .chart:not(.empty)").all()
            assert len(charts) >= 3 and all(chart.locator(".mark-symbol path").count() > 0 for chart in charts)
        before = points(page, "#world")
        page.select_option("#world select.metric", "ppmi")
        assert points(settled(page), "#world") != before
        assert "weak evidence" in page.inner_text("#analogies")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_search_switches_and_links(browser, story):
    with opened(browser, story, "#word=constructor") as page:
        assert page.inner_text("#word-title") == "constructor"
        centred = points(page, "#word-bias")
        assert len(centred) == 5 and "2100 (provisional)" in centred[-1]
        page.select_option("#metric", "cooccurrence")
        assert points(settled(page), "#word-bias") != centred
        page.fill("#search", "LATE")
        assert len(points(settled(page), "#word-bias")) == 2
        assert page.inner_text("#word-table").count("word too rare") == 3
        page.fill("#search", "sum")
        assert "Too little text" in settled(page).inner_text("#word-bias")
        page.locator("#discovered details.finding summary").first.click()
        page.wait_for_selector("#discovered .mark-symbol path")


def test_periods_read_the_same_in_any_time_zone_and_fit_a_phone(browser, story):
    drawn = []
    for zone in ("America/Los_Angeles", "Pacific/Auckland"):
        with opened(browser, story, "#word=nurse", timezone_id=zone, viewport={"width": 375, "height": 700}) as page:
            drawn.append((points(page, "#word-bias"), page.text_content("#word-bias")))
            assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert drawn[0] == drawn[1] and "2001" in drawn[0][1]


def test_the_download_holds_the_stored_numbers_and_no_formula(browser, story):
    with opened(browser, story) as page:
        with page.expect_download() as download:
            page.click("[data-download=bias]")
        rows = list(csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines()))
    stored = story.rows("SELECT * FROM bias_trend ORDER BY metric, word, period")
    assert [float(row["value"] or 0) for row in rows] == pytest.approx([row["value"] or 0 for row in stored], rel=1e-3)
    assert "'=sum" in {row["word"] for row in rows}


def test_passages_can_be_left_out(story, tmp_path):
    settings = monitor.load_settings(story.config).model_copy(update={"passages": False})
    page = monitor.write_report(settings, output=tmp_path / "r.html").read_text(encoding="utf-8")
    assert "moved toward female" in page and "<blockquote" not in page and "window.ran=1" not in page


def test_charts_for_notebooks_and_papers(project, tmp_path):
    project.configure(track=["nurse"]).add(2001).add(2002, female_share={"nurse": 0.05}).run()
    gallery = monitor.charts(project.config)
    assert all(chart.to_dict()["description"] for _, chart in gallery.all())
    stored = project.column("SELECT value FROM bias_trend WHERE metric = 'cosine' ORDER BY period")
    assert [row["value"] for row in gallery.bias("nurse", metric="cosine").data["values"]] == pytest.approx(
        stored, rel=1e-3
    )
    for kind, start in (("svg", b"<svg"), ("png", b"\x89PNG")):
        monitor.write_report(project.config, charts=tmp_path / "charts", chart_format=kind)
        assert (tmp_path / f"charts/nurse-gender-female.{kind}").read_bytes().startswith(start)
