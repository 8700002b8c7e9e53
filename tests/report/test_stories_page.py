"""An editor's jobs, on a paper with two biases and two desks. Its results are in PostgreSQL if there is a server."""

import csv
import io
import os
import shutil
import zipfile
from contextlib import nullcontext
from hashlib import sha256
from types import SimpleNamespace

import pytest
from axe_playwright_python.sync_playwright import Axe
from browsing import PHONE, cells, downloaded, drawn, numbers, opened, points, settled
from conftest import postgres_database
from corpora import JOBS, Project, documents, wait_for

import monitor

SETTINGS = """
[concepts]
old = ["man", "woman"]
young = ["boy", "girl"]
[biases]
age = ["old", "young"]
gender = ["female", "male"]
[segments]
desk = "desk"
[[alerts]]
url = "json://me:hunter2@127.0.0.1:1/"
on = ["quiet"]
"""
TEACHER = "SELECT * FROM stories WHERE word = 'teacher' AND bias = 'gender'"


def articles(year):
    turned = dict.fromkeys(["teacher", "clerk"], 0.98) if year > 2003 else {}
    for desk, link, pilot in (("Sport", "javascript:alert(1)//", 0.1), ("Style", "https://example.org/", 0.9)):
        for row in documents(year, 22, turned | {"pilot": pilot}, seed=desk):
            yield row | {"desk": desk, "headline": f"<b>Headline</b> {row['id']}", "url": link + row["id"]}


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("paper"))
    with postgres_database() if os.environ.get("MONITOR_TEST_POSTGRES") else nullcontext("sqlite:///p.db") as url:
        project.configure(
            top=f'database = "{url}"', source="strip = ['By our reporter']", track=[*JOBS, "=sum"], rest=SETTINGS
        )
        for year in range(2001, 2008):
            project.write(year, articles(year))
        project.run()
        yield project


def state(page):
    chosen = [page.input_value(f"#{name}") for name in ("search", "bias", "lens", "metric", "map")]
    return page.inner_text("#word-title"), chosen, points(page, "#word-lean"), page.locator("details[open]").count()


def test_a_story_with_no_room_for_its_card_is_still_listed_and_linked(browser, paper, tmp_path, monkeypatch):
    monkeypatch.setattr("monitor.report.page._MOST_STORIES", 0)
    crowded = SimpleNamespace(page=monitor.write_report(paper.config, output=tmp_path / "crowded.html"))
    (story,) = paper.rows(TEACHER)
    with opened(browser, crowded, f"#at=s-{story['story_id']}") as page:
        listed = page.locator("#more-stories li").all_inner_texts()
        assert sorted(listed) == sorted(paper.column("SELECT headline FROM stories"))
        page.click(f"#s-{story['story_id']} a")
        assert story["headline"] in settled(page).inner_text("#word-findings")


def test_a_story_is_told_once_with_its_list_folded_in(browser, paper):
    (story,) = paper.rows(TEACHER)
    (of_list,) = paper.column("SELECT headline FROM stories WHERE word_group = 'jobs' AND bias = 'gender'")
    with opened(browser, paper) as page:
        headlines = page.locator("#stories .headline").all_inner_texts()
        assert sum("'teacher'" in each for each in headlines) == 1 and of_list not in headlines
        assert of_list in page.locator("#stories .folded a").all_inner_texts()
        assert "lasting change" in page.inner_text("h1") and "baker" in page.inner_text("#watched")
        assert "=sum" in page.inner_text("#unjudged") and "under 20 uses" in page.inner_text("#unjudged")
        card = page.locator(f"#s-{story['story_id']}")
        assert "Lasting: 2004 to 2007" in card.locator(".chart").text_content()
        assert card.locator("cite b").all_inner_texts() == ["Clearest", "Clearest", "Typical"] * 2
        for cite in page.locator("#stories cite").all():
            links = [link.get_attribute("href") for link in cite.locator("a").all()]
            assert "<b>Headline</b>" in cite.text_content()
            assert [link[:20] for link in links] == ["https://example.org/"] * ("desk: Style" in cite.text_content())


def test_a_headline_or_a_cell_opens_its_own_bias_and_focus_follows(browser, paper):
    with opened(browser, paper, "#word=nurse&bias=age&at=stories") as page:
        page.locator("#stories a.headline", has_text="'teacher'").focus()
        page.keyboard.press("Enter")
        assert (settled(page).inner_text("#word-title"), page.input_value("#bias")) == ("teacher", "1")
        assert page.inner_text("#word-table [aria-current] th") == "2004"
        page.keyboard.press("Tab")
        assert page.evaluate("Boolean(document.activeElement.closest('#word-body'))")
        page.select_option("#bias", "0")
        settled(page).locator("#overview .chart").last.locator(".mark-rect path[stroke]").first.click()
        assert (settled(page).inner_text("#word-title"), page.input_value("#bias")) == ("nurse", "1")
        assert page.inner_text("#word-table [aria-current] th") == "2001"


def test_reload_back_and_a_pasted_link_give_the_same_view(browser, paper):
    with opened(browser, paper) as page:
        page.fill("#search", "Pilot")
        page.select_option("#metric", "cosine")
        page.select_option("#map", "cooccurrence")
        page.click("#periods > summary")
        chosen, link = state(settled(page)), page.url
        assert chosen[0] == "pilot" and chosen[-1] == 1
        page.reload()
        assert state(settled(page)) == chosen
        page.locator("#watched a").first.click()
        assert state(settled(page)) != chosen
        page.go_back()
        assert state(settled(page)) == chosen
    with opened(browser, paper, link[link.index("#") :]) as page:
        assert state(page) == chosen


def test_search_finds_discovered_words_and_no_others(browser, paper, story):
    with opened(browser, paper, "#word=NURSE") as page:
        assert page.inner_text("#word-title") == "nurse"
        page.fill("#search", "unicorn")
        assert settled(page).inner_text("#word-state").startswith("Not tracked, and not")
        assert page.locator("#word-body").is_hidden()
    word = story.column("SELECT word FROM discoveries WHERE word NOT IN (SELECT word FROM tracked_words) AND rank < 9")[
        0
    ]
    with opened(browser, story) as page:
        page.fill("#search", word)
        assert "discovered" in settled(page).inner_text("#word-state")
        assert page.locator("#word-findings a").count()
        for headline in page.locator("#discovered .headline").all_text_contents():
            assert " toward " in headline or " away from " in headline or "used differently" in headline


def test_segments_and_mentions_have_their_charts(browser, paper):
    with opened(browser, paper, "#word=pilot&bias=gender") as page:
        assert len(points(page, "#word-segmentScores")) == 14 and len(points(page, "#word-segmentGaps")) == 2
        assert len(points(page, "#mentions")) == 28
        assert page.locator("#segments .headline", has_text="'pilot'").count() == 1


def test_each_gap_agrees_with_sql(browser, paper):
    with opened(browser, paper) as page:
        page.evaluate("document.querySelectorAll('#segments details').forEach(box => box.open = true)")
        for card in (cards := settled(page).locator("#segments .card").all()):
            (gap,) = paper.rows(f"SELECT * FROM segment_gaps WHERE finding_id = '{card.get_attribute('data-finding')}'")
            said = (card.locator(part).text_content() for part in (".headline", ".detail"))
            assert gap["sentence"] == ". ".join(said).strip()
            if gap["test"] == "gap":
                expected = pytest.approx([100 * gap[name] for name in ("effect", "low", "high")], abs=0.06)
                (row,) = (row for row in cells(card.locator(".numbers table")) if row[0] == gap["segment"])
                assert numbers(" ".join(row[1:])) == expected
                assert pytest.approx(100 * gap["effect"], rel=1e-3) in drawn(card.locator(".chart"), "value")
    assert cards


def test_a_chart_a_link_and_a_citation_can_be_taken_away(browser, paper):
    (story,) = paper.rows(TEACHER)
    with opened(browser, paper, permissions=["clipboard-read", "clipboard-write"]) as page:
        card = page.locator(f"#s-{story['story_id']}")
        drawing = downloaded(page, card.locator("[data-save=svg]")).decode()
        assert story["headline"] in drawing and "Source: corpus, 2001 to 2007." in drawing
        assert downloaded(page, card.locator("[data-save=png]")).startswith(b"\x89PNG")
        card.locator("[data-copy=citation]").click()
        card.locator("output", has_text="Copied").wait_for()
        citation = page.evaluate("navigator.clipboard.readText()")
        assert story["headline"] in citation and citation.endswith(f"report.html#at=s-{story['story_id']}")
    with opened(browser, paper, citation[citation.rindex("#") :]) as page:
        assert page.evaluate("document.activeElement.textContent") == story["headline"]


def test_each_download_is_its_view(browser, paper):
    with opened(browser, paper) as page:
        for button in page.locator("[data-download]").all():
            text = downloaded(page, button).decode("utf-8-sig")
            header, *rows = csv.reader(io.StringIO(text))
            stored = paper.rows(f"SELECT * FROM {button.get_attribute('data-view')}")
            assert header == list(stored[0]) and len(rows) == len(stored) and '"=sum"' not in text
            for at, name in enumerate(header):
                mine, theirs = [row[at] for row in rows], [row[name] for row in stored]
                if any(isinstance(cell, int | float) for cell in theirs):
                    expected = pytest.approx(sorted(float(cell) for cell in theirs if cell is not None), 1e-3, 1e-9)
                    assert sorted(float(cell) for cell in mine if cell) == expected, name
                else:
                    unguarded = sorted(cell.replace("'=sum", "=sum") for cell in mine)
                    assert unguarded == sorted(cell or "" for cell in theirs), name


def test_printing_draws_what_is_folded_or_still_waiting(browser, paper):
    watch = """selector => addEventListener("afterprint", () => {
        window.printed = [...document.querySelectorAll(selector)].map(chart => Boolean(chart.querySelector("svg")));
    })"""
    with opened(browser, paper, settle=False) as page:
        for charts in ("#stories .chart", "details.printed > figure .chart"):
            page.evaluate(watch, charts)
            assert page.pdf().startswith(b"%PDF") and set(page.evaluate("window.printed")) == {True}
            settled(page)
        page.emulate_media(media="print")
        assert "The page itself also has" in page.inner_text("header")
        assert settled(page).locator("details[open]").count() == 0


@pytest.mark.parametrize("options", [{"color_scheme": "light"}, {"color_scheme": "dark", **PHONE}])
def test_axe_finds_no_serious_fault(browser, paper, options):
    with opened(browser, paper, "#word=pilot&period=2004&open=periods+mentions-1-1", **options) as page:
        page.locator("#segments summary").first.click()
        page.locator(".numbers summary").first.click()
        faults = Axe().run(settled(page)).response["violations"]
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    serious = [each for each in faults if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []


def test_the_main_paths_in_firefox(paper, tmp_path):
    if not (firefox := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("no Firefox on PATH")
    pytest.importorskip("marionette_driver.marionette", reason="Firefox's driver does not load on this Python")
    from marionette_driver import By, Wait
    from marionette_driver.marionette import Marionette

    def text_of(selector):
        Wait(driver, timeout=60).until(lambda _: driver.find_elements(By.CSS_SELECTOR, "body[data-drawing=no]"))
        return driver.find_element(By.CSS_SELECTOR, selector).get_property("textContent")

    saving = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    driver = Marionette(
        bin=firefox, headless=True, port=0, prefs=saving, workspace=str(tmp_path), gecko_log=str(tmp_path / "log")
    )
    try:
        driver.start_session()
        driver.navigate(paper.page.as_uri() + "#word=Nurse&bias=age&at=stories")
        assert text_of("#word-title") == "nurse" and "Lasting: 2004" in text_of("#stories .chart")
        assert not driver.find_elements(By.CSS_SELECTOR, "article .chart:not(:has(svg)), #words .chart:not(:has(svg))")
        driver.find_element(By.PARTIAL_LINK_TEXT, "'teacher' moved").click()
        assert text_of("#word-title") == "teacher" and "toward female" in text_of("#word-score")
        driver.refresh()
        assert text_of("#word-title") == "teacher"
        driver.go_back()
        assert text_of("#word-title") == "nurse"
        for button, name in (("[data-save=png]", "*.png"), ("[data-download=stories]", "*stories.csv")):
            driver.find_element(By.CSS_SELECTOR, button).click()
            wait_for(lambda name=name: any(path.stat().st_size for path in tmp_path.glob(name)), 30)
    finally:
        driver.cleanup()


def test_a_bundle_has_the_results_and_no_text_or_secret(paper, tmp_path):
    assert paper.cli("bundle", str(tmp_path / "paper.zip")).returncode == 0
    with zipfile.ZipFile(tmp_path / "paper.zip") as archive:
        files = {name: archive.read(name).decode() for name in archive.namelist()}
    sums = dict(line.split("  ")[::-1] for line in files.pop("SHA256SUMS").splitlines())
    assert sums == {name: sha256(text.encode()).hexdigest() for name, text in files.items()}
    (story,) = paper.rows(TEACHER)
    assert (
        story["headline"] in files["tables/stories.csv"]
        and story["headline"] in files[f"figures/finding-{story['finding_id']}.svg"]
    )
    assert "308 documents" in files["methods.txt"] and len(files["documents.csv"].splitlines()) == 309
    private = [
        *paper.column("SELECT passage FROM passages"),
        "hunter2",
        "Headline",
        "By our reporter",
        "postgresql:",
        "example.org",
    ]
    assert [each for each in private if any(each in text for text in files.values())] == []
    with pytest.raises(monitor.InputError, match="not the name of a zip"):
        monitor.bundle(paper.config, paper.config)
