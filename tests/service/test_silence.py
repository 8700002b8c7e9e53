"""Troubles that raise no error in any run, and must still reach a person."""

import os
import sqlite3
import subprocess
import zipfile
from contextlib import closing
from datetime import UTC, datetime

import pytest
from conftest import postgres_database
from corpora import Project, feed_item, rss, titles, wait_for, web_sources

import monitor
from monitor.errors import AlreadyRunning
from monitor.results import runs
from monitor.results.database import Database
from monitor.service.sending import recipients_of

pytestmark = pytest.mark.usefixtures("no_discoveries")


def problems(project):
    return monitor.status(project.config).problems[0] or ""


def alerting(web):
    return f'[[alerts]]\nurl = "json://{web.address}"\n'


@pytest.mark.parametrize(("earlier_end", "stuck_on"), [("2020-01-01", "2020-02-03"), ("2020-01-03", "2020-02-08")])
def test_a_run_that_never_ends_shows_and_alerts_once(any_project, web, at, earlier_end, stuck_on):
    project = any_project.configure(rest=alerting(web)).add(2001, count=3)
    database = Database(settings := monitor.load_settings(project.config))
    with database.locked():
        with database.writing() as session:
            at("2020-01-01")
            earlier = runs.start(session, settings)
            at(earlier_end)
            runs.finish(session, earlier, "ok", "Results updated.")
            at("2020-02-01")
            runs.start(session, settings)
        for day in ("2020-02-02", "2020-02-03", "2020-02-07", "2020-02-08"):
            at(day)
            with pytest.raises(AlreadyRunning):
                project.run()
            assert ("has not ended" in problems(project)) == bool(titles(web)) == (day >= stuck_on)
    project.run()
    assert titles(web) == ["a run is stuck"] and not problems(project)


def test_a_lock_file_that_cannot_be_opened_shows_and_alerts_once(project, web):
    project.configure(rest=alerting(web)).add(2001, count=3).run()
    (lock,) = project.folder.glob("*.lock")
    lock.unlink(), lock.mkdir()  # permissions would not stop root
    for _ in range(2):
        with pytest.raises(monitor.DatabaseError, match="lock file"):
            project.run()
    assert titles(web) == ["the run failed"] and lock.name in problems(project)


def test_a_schedule_that_never_starts_is_overdue(project, at):
    saved = datetime(2020, 1, 1, 12, tzinfo=UTC).timestamp()
    os.utime(project.configure(top='schedule = "0 3 * * *"').config, (saved, saved))
    at("2020-01-02")
    assert not problems(project)
    at("2020-01-03")
    assert problems(project) == "A run is overdue."
    os.utime(project.configure().config, (saved, saved))
    assert not problems(project), "without a schedule of its own, it may be run by hand"


def test_another_problem_does_not_hide_a_failed_run(project, web, at):
    web.pages["/news"] = rss(feed_item(1))
    at("2021-01-01")
    web_sources(project, web, "news", source='quiet_after = "1d"').run()
    at("2021-02-01")
    with pytest.raises(monitor.InputError):
        web_sources(project, web, "news", source='quiet_after = "1d"', rest='[segments]\ndesk = "unknown"').run()
    assert "no new documents" in problems(project) and "The last run failed." in problems(project)


def test_a_source_that_never_delivers_goes_quiet(project, web, at):
    web.pages |= {"/empty": rss(), "/news": rss(feed_item(0))}
    web_sources(project, web, "empty", "news", source='quiet_after = "10d"')
    for day in (1, 9, 12, 13):
        at(f"2021-01-{day:02}")
        web.pages["/news"] = rss(feed_item(day))
        project.run()
        assert ("no documents since it was first read, at 2021-01-01" in problems(project)) == (day > 11)
    web.pages["/empty"] = rss(feed_item(1))
    project.run()
    assert titles(web) == ["source 'empty' has gone quiet"] and not problems(project)


def test_a_file_that_is_damaged_again_alerts_again(any_project, web):
    project = any_project.configure(rest=alerting(web)).add(2001, count=3)
    project.config.write_text(project.config.read_text().replace("*.jsonl", "*"))
    for times in (1, 2, 3):
        (export := project.folder / "texts/latest.jsonl.gz").write_bytes(b"\x1f\x8b\x08")
        project.run(), project.run()
        assert titles(web) == ["source 'default' has a damaged file"] * times
        export.unlink()
        project.run()


@pytest.mark.parametrize("url", ["slack:/typo", "${UNSET_HOOK}"])
def test_a_mistake_in_one_address_is_told_to_the_others(project, web, url):
    project.configure(rest=alerting(web)).add(2001, count=3).run()
    for _ in range(2):
        with pytest.raises(monitor.SettingsError):
            project.configure(rest=f'[[alerts]]\nurl = "{url}"\n{alerting(web)}').run()
    assert titles(web) == ["the run failed"]


def test_the_scheduler_starts_without_a_faulty_project_and_takes_it_in_later(project, tmp_path, web):
    yearly = 'schedule = "0 3 1 1 *"'
    project.configure(top=yearly).add(2001, count=3).run()
    faulty = Project(tmp_path / "faulty").configure(top='name = "faulty"', rest=alerting(web)).add(2001, count=3)
    faulty.run()
    faulty.configure(top='name = "faulty"\nperod = "year"', rest=alerting(web))
    for configs in ([faulty.config], [project.config, tmp_path / "missing.toml"]):
        with pytest.raises(monitor.InputError):
            monitor.schedule(*configs)
    assert titles(web) == ["the run failed"]

    with (log := tmp_path / "log").open("w") as errors:
        process = subprocess.Popen(project.command("schedule", "-c", faulty.config), stderr=errors)
    try:
        wait_for(lambda: "corpus: scheduled" in log.read_text())
        assert "waits until it is corrected" in log.read_text() and "faulty: scheduled" not in log.read_text()
        faulty.configure(top=f'name = "faulty"\n{yearly}')
        wait_for(lambda: "faulty: scheduled" in log.read_text())
    finally:
        process.kill()
    assert titles(web) == ["the run failed"]


@pytest.mark.quick
def test_the_log_says_how_an_address_refused(project, web, caplog):
    web.status = 401
    (recipient,) = recipients_of(monitor.load_settings(project.configure(rest=alerting(web)).config))
    assert not recipient.send("Title", "Body") and "alerts[1] answered 401." in caplog.text


def test_a_bundle_warns_of_documents_that_its_results_lack(project, caplog, monkeypatch):
    monkeypatch.setattr("monitor.commands.bundle.save_charts", lambda *_: None)  # they take seconds

    def readme():
        return zipfile.Path(monitor.bundle(project.folder / "paper.zip", project.config), "README.txt").read_text()

    project.add(2001, count=3).run()
    assert "other documents" not in readme() + caplog.text
    monitor.ingest(project.add(2002, count=3).config)
    assert "other documents" in readme() and "other documents" in caplog.text


def grown(good, undated=0, empty=0):
    rows = [f"{n},2020-03-01,Words {n}" for n in range(good)]
    rows += [f"u{n},2459000.5,Words" for n in range(undated)] + [f"e{n},2020-03-01," for n in range(empty)]
    return "\n".join(["id,date,text", *rows, ""])


@pytest.mark.parametrize("names", ["aaaaaaaa", "abcdefgh"])
@pytest.mark.parametrize("fault", ["undated", "empty"])
def test_a_growing_table_whose_new_rows_are_rejected_shows_and_alerts_once(project, web, names, fault):
    of_tables(project, rest=alerting(web))
    deliveries = [(100, 12), (103, 12), (103, 18), (103, 24), (103, 24), (103, 30), (105, 30), (105, 45)]
    shown = []
    for name, (good, bad) in zip(names, deliveries, strict=True):
        (project.folder / f"texts/{name}.csv").write_text(grown(good, **{fault: bad}))
        project.run()
        shown.append("more new rows rejected than stored" in problems(project))
    assert shown == [False, False, False, True, True, True, False, True]
    assert titles(web).count("the new rows of source 'default' are rejected") == 2


def test_rows_with_no_text_beside_sound_ones_need_nobody_and_a_repair_ends_the_problem(any_project):
    of_tables(any_project)
    exports = grown(50), grown(51, empty=20), grown(52, 20, empty=20), grown(52, empty=20)
    assert [bool(ingest_of(any_project, "all.csv", each)) for each in exports] == [False, False, True, False]


def ingest_of(project, name, content):
    (project.folder / "texts" / name).write_text(content)
    monitor.ingest(project.config)
    return problems(project)


def of_tables(project, source="", rest=""):
    project.configure(source=source, rest=rest).write("none", [])
    project.config.write_text(project.config.read_text().replace("*.jsonl", "*.csv"))
    return project


def test_old_rejections_are_not_new_after_an_empty_export(project):
    ingest_of(of_tables(project), "first.csv", grown(1))
    assert not any(ingest_of(project, "all.csv", each) for each in (grown(100, 12), grown(0), grown(100, 12)))


def test_other_desks_rows_without_text_need_nobody(project):
    ingest_of(of_tables(project, 'where = { id = "0" }'), "all.csv", grown(50))
    assert not ingest_of(project, "all.csv", grown(90, empty=12))


def test_the_problem_of_rejected_rows_ends_with_their_file(project):
    ingest_of(of_tables(project), "a.csv", grown(50))
    assert "rejected" in ingest_of(project, "b.csv", grown(50, 12))
    (project.folder / "texts/b.csv").unlink()
    assert not ingest_of(project, "a.csv", grown(50))


@pytest.mark.parametrize("step", ["monitor.sources.opening.locate", "monitor.sources.opening.read_file"])
def test_an_error_that_nobody_foresaw_fails_one_source_alone(project, monkeypatch, step):
    def broken(*_):
        raise NotImplementedError("a driver's own\nlong story")

    with closing(sqlite3.connect(project.folder / "cms.db")) as cms, cms:
        cms.execute("CREATE TABLE posts AS SELECT '2001' AS date, 'A post' AS text")
    query = 'name = "files"\n[[sources]]\nname = "cms"\ndatabase = "sqlite:///cms.db"\nquery = "SELECT * FROM posts"'
    project.configure(source=query).add(2001, count=3)
    monkeypatch.setattr(step, broken)
    with pytest.raises(monitor.InputError, match=r"Source 'files'.*\(NotImplementedError: a driver's own\)"):
        monitor.ingest(project.config)
    assert project.column("SELECT source FROM documents") == ["cms"] and "Source 'files'" in problems(project)


def test_status_does_not_wait_for_good_behind_a_locked_table(project, monkeypatch):
    monkeypatch.setattr("monitor.service.status._SECONDS_FOR_A_LOCK", 0.2)
    with postgres_database() as url:
        monkeypatch.setenv("MONITOR_DATABASE_URL", url)
        with Database(monitor.load_settings(project.config)).engine.begin() as vacuum:
            vacuum.exec_driver_sql("LOCK monitor_documents")
            with pytest.raises(monitor.DatabaseError, match="lock timeout"):
                monitor.status(project.config)
