"""Documents that are gone from the database, and that their source cannot give again."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from corpora import feed_item, rss, titles, web_sources

import monitor

pytestmark = pytest.mark.usefixtures("no_discoveries")


def problems(project):
    return monitor.status(project.config).problems[0] or ""


def poll(project, web, entry):
    web.pages["/news"] = rss(feed_item(entry, f"A nurse {entry}"))
    project.run()


def backed_up(project):
    return shutil.copy(project.folder / "monitor.db", project.folder / "backup.db")


@pytest.mark.parametrize("has_mark", [True, False])
def test_a_database_that_was_lost_is_told_once(project, web, at, has_mark):
    at("2040-01-01")  # so the new database's first run has the id and the second of the lost one
    assert not problems(web_sources(project, web, "news"))
    poll(project, web, 1)
    if not has_mark:
        shutil.rmtree(next(project.folder.glob("workspace/*/history")))
    (project.folder / "monitor.db").unlink()
    assert "restore it" in problems(project)
    poll(project, web, 2)
    assert "restore it" in problems(project)
    poll(project, web, 3)
    assert titles(web) == ["the database lacks earlier runs"] and not problems(project)


def test_restoring_the_database_ends_the_problem_at_once(project, web, at):
    poll(web_sources(project, web, "news"), web, 1)
    backup = backed_up(project)
    poll(project, web, 1)  # the backup lacks this run, but none of its documents
    (project.folder / "monitor.db").unlink()
    at("2040-01-01")
    poll(project, web, 2)
    assert "restore it" in problems(project)
    shutil.copy(backup, project.folder / "monitor.db")
    assert not problems(project)


def test_an_older_backup_is_noticed_also_after_an_ingest(project, web):
    poll(web_sources(project, web, "news"), web, 1)
    backup = backed_up(project)
    poll(project, web, 2), poll(project, web, 3)
    shutil.copy(backup, project.folder / "monitor.db")
    monitor.ingest(project.config)
    assert "The database lacks the run of" in problems(project)
    poll(project, web, 4), poll(project, web, 5)
    assert titles(web) == ["the database lacks earlier runs"] and not problems(project)


@pytest.mark.parametrize("rolling", [True, False])
def test_of_files_only_a_rolling_table_needs_a_person(project, rolling):
    project.configure(source="rolling = true" * rolling).add(2001, count=3).run()
    (project.folder / "monitor.db").unlink()
    assert ("restore" in problems(project)) == ("restore" in " ".join(project.run().notes)) == rolling


def test_a_new_name_that_leaves_a_feed_s_entries_behind_is_told_once(any_project, web):
    project = web_sources(any_project, web, "news", top='name = "old"')
    for entry in range(4):
        poll(project, web, entry)
    web_sources(project, web, "news", top='name = "new"')
    poll(project, web, 4)
    assert "under the name 'old'" in problems(project)
    assert not problems(web_sources(project, web, "news", top='name = "old"'))
    poll(web_sources(project, web, "news", top='name = "new"'), web, 5)
    assert titles(web) == ["the corpus has begun anew"] and not problems(project)
    for marks in project.folder.glob("workspace/*/history"):  # as after an upgrade from a version that left none
        shutil.rmtree(marks)
    assert not problems(project)


def test_a_query_s_project_tells_of_an_older_backup(project):
    def deliver(day):
        with closing(sqlite3.connect(project.folder / "cms.db")) as cms:
            cms.execute("CREATE TABLE IF NOT EXISTS posts (id, date, text)")
            cms.executescript(f"DELETE FROM posts; INSERT INTO posts VALUES ({day}, '2020', 'A nurse {day}')")
        project.run()

    source = 'database = "sqlite:///cms.db"\nquery = "SELECT * FROM posts"'
    project.config.write_text(project.config.read_text().replace('path = "texts/*.jsonl"', source))
    deliver(1)
    backup = backed_up(project)
    deliver(2)
    shutil.copy(backup, project.folder / "monitor.db")
    assert "restore it" in problems(project)
