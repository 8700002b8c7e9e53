"""Feeds and downloads, from a server on loopback."""

import gzip
import json
import sqlite3
import time
from contextlib import closing, suppress
from datetime import UTC
from unittest.mock import patch

import fsspec
import pytest
from corpora import feed_item, rss, web_sources

import monitor
from monitor.sources import limits

pytestmark = pytest.mark.quick
CSV = "date,text\n2020-03-03,Привет, мир\n".replace(", м", " м")


@pytest.fixture
def poll(project, web):
    def serve_and_ingest(page, source="", name="news"):
        web.pages[f"/{name}"] = page
        monitor.ingest(web_sources(project, web, name, source=source).config)
        return sorted(project.column("SELECT text FROM documents"))

    return serve_and_ingest


def served(body, **headers):
    return lambda request: request.answer(200, body, {key.replace("_", "-"): each for key, each in headers.items()})


@pytest.mark.parametrize("shared", ["<link>http://example.org/</link>", "<title>Notice</title>", ""])
def test_entries_with_one_link_or_title_are_a_document_each(poll, project, shared):
    days = [1, 1, 2, 3, 4]
    items = [feed_item(text=f"Word{n}", date=f"2020-03-0{day}", more=shared) for n, day in enumerate(days)]
    for shown in (items[:2], items[1:3], items[3:4], items[4:], items[::-1]):
        texts = poll(rss(*shown))
    assert [text[-5:] for text in texts] == [f"Word{n}" for n in range(5)]
    assert len(set(project.column("SELECT id FROM documents"))) == 5


def test_an_edited_entry_with_its_own_link_stays_one_document(poll):
    poll(rss(feed_item(text="Frist", more="<link>http://example.org/1</link>")))
    assert poll(rss(feed_item(text="First", more="<link>http://example.org/1</link>"))) == ["First"]


def article(text, title="Title", date="2020-03-03", guid=1):
    return feed_item(guid, text, date, more=f"<title>{title}</title><link>http://example.org/{title}</link>")


@pytest.mark.parametrize(
    ("whole", "later"),
    [("Many words. " * 20, "Subscribe to read."), ("A few more words", "")],
    ids=["paywall", "title"],
)
def test_an_entry_that_is_cut_down_keeps_its_stored_text(poll, project, caplog, whole, later):
    stored = poll(rss(article(whole)))
    assert poll(rss(article(later), article("New", guid=2)))[0] == stored[0] and "most of their text" in caplog.text
    assert poll(rss(article(whole + "Corrected.")))[0].endswith("Corrected.")
    assert poll(rss(article(whole)), 'text = "title"')[0] == "Title"


def test_a_guid_that_is_used_again_does_not_replace_its_first_entry(poll):
    poll(rss(article("Frist")))
    poll(rss(article("First", date="2020-03-04")))
    for head in ("", "<title>Read again</title>"):
        texts = poll(rss(article("Second", title="Other", date="2020-09-09"), head=head))
    assert texts == ["Other\n\nSecond", "Title\n\nFirst"]


def linked(guid, text, link="http://example.org/a"):
    return feed_item(guid, text, more=f"<title>Notice</title><link>{link}</link>")


@pytest.mark.parametrize(
    ("before", "after", "count"),
    [
        ([linked(1, "Line 1")], [linked("new-1", "Line 1")], 1),
        ([linked(1, "Line 1")], [linked("new-1", "Line 1. Read more")], 1),
        ([linked(None, "Line 1")], [linked(None, "Line 1", "https://www.example.org/a/")], 1),
        ([linked(1, "Line 1")], [linked(2, "Line 10")], 2),
        ([linked(1, "Line 1 is late")], [linked(2, "Line 1")], 2),
        ([linked(1, "Line 1")], [linked(2, "Line 1", "http://example.org/b")], 2),
        ([linked(1, "Line 1")], [linked(2, "Line 1 again"), linked(1, "Line 1")], 2),
        ([feed_item(1)], [feed_item(2)], 2),
    ],
)
def test_an_entry_under_a_new_id_is_one_document_if_nothing_is_lost_by_that(any_project, web, before, after, count):
    config = web_sources(any_project, web, "news").config
    added = []
    for items in (before, after, after):
        web.pages["/news"] = rss(*items)
        added += list(monitor.ingest(config).added)
    assert added == [1, count - 1, 0] and len(any_project.column("SELECT id FROM documents")) == count


def test_each_issue_under_one_guid_and_title_is_a_document(poll, project):
    march, may = (" ".join(f"{month}{n}" for n in range(40)) for month in ("March", "May"))
    for text, date in ((march, "2020-03-03"), (f"{march} more", "2020-03-04"), (may, "2020-05-05"), ("", "2020-09-09")):
        poll(rss(article(text, date=date)))
    stored = project.rows("SELECT date, text FROM documents ORDER BY date")
    assert [(row["date"], row["text"][-5:]) for row in stored] == [("2020-03-04", " more"), ("2020-05-05", "May39")]


@pytest.mark.parametrize("zone", ["JST", "PKT"])
def test_entries_whose_zone_was_taken_for_utc_are_not_doubled(poll, project, zone):
    items = [feed_item("same", f"Entry {n}", f"0{n} Dec 2020 03:00 {zone}") for n in (1, 2, 3)]
    with patch("monitor.sources.readers.from_feed._zone_left", return_value=UTC):
        poll(rss(*items))
    assert len(poll(rss(*items[::-1]))) == 3
    assert not any(date.endswith("+00:00") for date in project.column("SELECT date FROM documents"))


@pytest.mark.parametrize(("tag", "period"), [("updated", "2020-03"), ("published", "2020-12")])
def test_a_later_edit_does_not_move_an_entry_but_another_date_of_publication_does(poll, project, tag, period):
    for day, text in (("2020-03-03", "Frist"), ("2020-12-12", "First")):
        entry = f"<entry><id>1</id><{tag}>{day}T10:00:00Z</{tag}><title>T</title><summary>{text}</summary></entry>"
        poll(f'<feed xmlns="http://www.w3.org/2005/Atom">{entry}</feed>'.encode())
    assert project.rows("SELECT period, text FROM documents") == [{"period": period, "text": "T\n\nFirst"}]


@pytest.mark.parametrize("tag", ["media:description", "itunes:summary"])
def test_a_caption_does_not_replace_the_article(poll, tag):
    caption = f"<{tag}>A caption</{tag}>"
    after = feed_item(2, "Two").replace("</item>", f"{caption}</item>")
    assert poll(
        rss(
            feed_item(1, "One", more=caption),
            after,
            feed_item(3, "", more=caption).replace("<description></description>", ""),
        )
    ) == [
        "A caption",
        "One",
        "Two",
    ]


@pytest.mark.parametrize("date", ["25-12-2020", "2020/03/04", "1583143200", "2020-03-01 00:30:00", "3. März 2020"])
def test_a_date_is_read_as_in_a_csv(project, web, date):
    web.pages |= {"/feed": rss(feed_item(1, date=date)), "/rows.csv": f"date,text\n{date},Some words\n".encode()}
    monitor.ingest(web_sources(project, web, "feed", "rows.csv", top='timezone = "America/New_York"').config)
    first, second = project.rows("SELECT date, period FROM documents")
    assert first == second and first["date"].startswith("2020")


@pytest.mark.parametrize(
    ("time", "period"),
    [("03:00 JST", "2020-11"), ("03:00:00 CET", "2020-12"), ("00:30 BST", "2020-11"), ("00:30 IST", "2020-12")],
)
def test_a_zone_is_known_by_its_name_or_said_not_to_be(poll, project, caplog, time, period):
    poll(rss(feed_item(1, date=f"Tue, 01 Dec 2020 {time}")))
    assert project.column("SELECT period FROM documents") == [period]
    assert ("several meanings" in caplog.text) == ("IST" in time)


def test_what_stands_for_no_date_makes_no_period(poll, project):
    dates = ["2020-03-03", "2020-03-04", "Thu, 01 Jan 1970 00:00:00 +0000", "2 hours ago"]
    assert len(poll(rss(*(feed_item(n, date=date) for n, date in enumerate(dates))))) == 2
    reasons = project.column("SELECT reason FROM rejected_rows ORDER BY line")
    assert reasons == ["no date", "the date '2 hours ago' has no year"]


def test_a_rejected_entry_stays_listed_until_it_comes_right(poll, project):
    for entries, rejected in (({1: "never", 2: "soon"}, 2), ({2: "soon"}, 2), ({}, 2), ({2: "2020-03-03"}, 1)):
        poll(rss(*map(feed_item, "abc"), *(feed_item(guid, date=date) for guid, date in entries.items())))
        assert len(reasons := project.column("SELECT reason FROM rejected_rows")) == rejected
    assert "'never'" in reasons[0]


def test_a_feed_cut_short_is_an_error_and_stored_text_stays(poll, project):
    whole = rss(feed_item(1, "The whole article", more="<title>Title</title>"))
    stored = poll(whole)
    with pytest.raises(monitor.InputError, match="cut short"):
        poll(whole[: whole.index(b"whole")])
    assert project.column("SELECT text FROM documents") == stored
    assert poll(rss(feed_item(1, "Tom & Jerry"))) == ["Tom & Jerry"], "a stray & is no cut"


@pytest.mark.parametrize("charset", ["koi8-r", "windows-1251"])
def test_a_declared_charset_is_used(poll, charset):
    feed = rss(feed_item(1, "Привет мир")).decode().encode(charset)
    assert set(poll(served(feed, Content_Type=f"text/xml; charset={charset}"))) == {"Привет мир"}
    assert set(poll(feed, f'encoding = "{charset}"', name="set")) == {"Привет мир"}
    assert set(poll(served(CSV.encode(charset), Content_Type=f"text/csv; charset={charset}"), name="a")) == {
        "Привет мир"
    }
    assert poll(served(CSV.encode(), Content_Type="text/csv; charset=iso-8859-1"), name="b") == ["Привет мир"] * 4


def paged(number, entries, host=""):
    return rss(*(feed_item(n, f"Entry {n}") for n in entries), head=f'<atom:link rel="next" href="{host}/p{number}"/>')


def test_pages_are_followed_until_nothing_is_new(poll, web, monkeypatch, caplog):
    web.pages |= {"/p2": paged(3, [3, 2]), "/p3": paged(4, [1, 0], host="http://elsewhere.invalid")}
    assert len(poll(paged(2, [5, 4]))) == 6 and "another host" in caplog.text
    web.answers.clear()
    assert len(poll(paged(2, [6, 5]))) == 7 and len(web.answers) == 2
    monkeypatch.setattr(limits, "FEED_PAGES", 2)
    web.pages |= {"/p2": paged(3, [8]), "/p3": paged(4, [7])}
    assert len(poll(paged(2, [9]))) == 9 and "limit of 2 pages" in caplog.text


def test_a_page_with_no_entry_to_read_is_passed_over_but_not_without_end(poll, web):
    undated = rss(feed_item(9, date=""), head='<atom:link rel="next" href="/p4"/>')
    web.pages |= {"/p2": paged(3, []), "/p3": undated, "/p4": paged(5, [2, 1])}
    web.pages |= {f"/p{number}": paged(number + 1, []) for number in range(5, 20)}
    assert poll(paged(2, [3])) == ["Entry 1", "Entry 2", "Entry 3"] and len(web.answers) == 7


def test_a_json_feed_is_paged_and_keeps_what_it_drops(poll, project, web, caplog):
    def page(number, text="Entry", **more):
        item = {"id": str(number), "content_text": f"{text} {number}", "date_published": "2020-03-03T10:00:00Z"}
        feed = {"version": "https://jsonfeed.org/version/1.1", "title": "News", "items": [item], **more}
        return served(json.dumps(feed).encode(), Content_Type="application/feed+json")

    web.pages["/p2"] = page(1)
    with patch("monitor.sources.documents.is_json_feed", return_value=False):  # as an earlier version read it
        poll(page(2))
    assert poll(page(3, next_url="/p2")) == ["Entry 1", "Entry 2", "Entry 3"] == poll(page(2))
    assert poll(page(3, "Edited")) == ["Edited 3", "Entry 1", "Entry 2"]
    assert list(monitor.ingest(project.config, prune=True).pruned) == [0]
    poll(served(CSV.encode(), Content_Type="text/csv", Link='</p2>; rel="next"'), name="table")
    assert "table has further pages" in caplog.text


def test_a_failure_names_its_page_and_its_likely_cause(poll):
    for page, cause in (
        (b"\n<!DOCTYPE html><html><body>Log in</body></html>", "news answered with a web page.*login"),
        (b'{"error": "expired"}', "news answered with JSON.*token"),
        (lambda request: request.answer(401), "news answered 401.*password or token"),
        (paged(2, [1]), "Page 2 of .*news answered 404"),
    ):
        with pytest.raises(monitor.InputError, match=cause):
            poll(page)


def test_a_table_is_known_however_it_is_served(poll, web, monkeypatch):
    monkeypatch.setattr(limits, "FEED_BYTES", 10)
    web.pages["/data.csv"] = CSV.encode()
    poll(lambda request: request.answer(302, headers={"Location": "/data.csv"}), name="moved")
    poll(CSV.encode(), 'format = "csv"', name="large")
    poll(served(CSV.encode(), Content_Disposition='attachment; filename="rows.csv"'), name="attached")
    poll(gzip.compress(CSV.encode()), name="packed.csv.gz")
    assert poll(served(gzip.compress(CSV.encode()), Content_Encoding="gzip"), name="a.csv.gz") == ["Привет мир"] * 5


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\n\r\n", b"HTTP/1.0 200 OK\r\nSlow: "])
@pytest.mark.parametrize("setting", ["", 'deadline = "1s"'])
def test_a_trickle_ends_at_the_deadline(poll, project, monkeypatch, start, setting):
    def trickle(request):
        with suppress(OSError):
            request.wfile.write(start)
            for _ in range(60):
                request.wfile.write(b"x")
                time.sleep(0.05)

    monkeypatch.setattr(limits, "HTTP_SECONDS", 30 if setting else 0.4)
    with pytest.raises(monitor.InputError, match="Source 'news'.*deadline"):
        poll(trickle, setting)
    assert not monitor.status(project.config).healthy[0]


def test_retry_after_is_honoured(poll, web, at):
    at("2020-01-01 10:00")
    for page in (lambda request: request.answer(429, headers={"Retry-After": "3600"}), rss(feed_item(1))):
        with pytest.raises(monitor.InputError, match="429.*until 2020-01-01 11:00"):
            poll(page)
    at("2020-01-01 11:01")
    assert poll(rss(feed_item(1))) and web.answers == [429, 200]


@pytest.mark.parametrize("dry_run", [False, True])
def test_no_write_lock_is_held_during_a_download(project, web, dry_run):
    def write_meanwhile(request):
        with closing(sqlite3.connect(project.folder / "monitor.db", timeout=0)) as other:
            other.execute("BEGIN IMMEDIATE")
        request.answer(200, rss(feed_item(1)))

    web.pages |= {"/a": write_meanwhile, "/b": write_meanwhile}
    assert list(monitor.ingest(web_sources(project, web, "a", "b").config, dry_run=dry_run).added) == [1, 1]
    assert project.column("SELECT count(*) FROM documents") == [0 if dry_run else 2]


def test_a_renamed_feed_keeps_the_entries_that_it_has_dropped(any_project, web, caplog):
    def ingest_as(name, entries):
        web.pages["/news"] = rss(*(feed_item(n, f"Entry {n}") for n in entries))
        config = web_sources(any_project, web, "news").config
        config.write_text(config.read_text().replace('name = "news"', f'name = "{name}"'))
        monitor.ingest(config)
        return any_project.column("SELECT source FROM documents WHERE status = 'counted'")

    ingest_as("default", [1, 2])
    assert ingest_as("wire", [2, 3]) == ["wire"] * 3
    assert ingest_as("default", [2, 3]) == ["default"] * 3
    web.pages["/moved"] = rss(feed_item(4))
    monitor.ingest(web_sources(any_project, web, "moved").config)
    assert "no source is named 'default' any more" in caplog.text


def test_a_renamed_feed_gives_nothing_to_another_source_at_its_address(project, web):
    for second, entries in (("b", [1, 2]), ("c", [3])):
        web.pages["/a"] = rss(*(feed_item(n, f"Entry {n}", more=f"<author>{n % 2}</author>") for n in entries))
        config = web_sources(project, web, "a", second, source="where = { author = 0 }").config
        config.write_text("author = 1".join(config.read_text().replace(f'/{second}"', '/a"').rsplit("author = 0", 1)))
        monitor.ingest(config)
    assert project.column("SELECT source FROM documents WHERE status = 'counted' ORDER BY id") == ["c", "a", "c"]


def test_remote_files_are_read_from_a_copy(project):
    fsspec.filesystem("memory").pipe("/feeds-test/rows.csv", CSV.encode())
    project.config.write_text(project.config.read_text().replace('texts/*.jsonl"\nid = "id', "memory://feeds-test"))
    assert list(monitor.ingest(project.config).added) == [1]
