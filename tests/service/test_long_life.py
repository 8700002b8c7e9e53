"""Sources that fail, alerts that are refused, and databases that go away."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from unittest.mock import Mock

import pytest
import sqlalchemy as sa
from corpora import JOBS, Project, feed_item, rss, titles, web_sources

import monitor
from monitor.results.database import Database
from monitor.service import alerts
from monitor.service.sending import Recipient, recipients_of, send_queued
from monitor.study.study import Study


@pytest.fixture(autouse=True)
def no_report(monkeypatch):
    """It takes longer than all the rest of these runs."""
    monkeypatch.setattr("monitor.service.job.save_report", lambda *_: None)
    monkeypatch.setattr("monitor.service.job.warm_up", lambda: None)


def problems(project):
    row = monitor.status(project.config).iloc[0]
    assert row.healthy == (not row.problems)
    return row.problems


def queue(project, *bodies):
    settings = monitor.load_settings(project.config)
    with Database(settings).writing() as session:
        for body in bodies:
            alerts.queue(session, settings, alerts.Message(body, body[:5], body), {1})


def send(project):
    settings = monitor.load_settings(project.config)
    send_queued(Database(settings), settings, recipients_of(settings))


def test_a_failure_that_is_told_late_says_when_it_was(project, web, at):
    web_sources(project, web, "news")
    at("2020-04-01")
    web.status = 503
    with pytest.raises(monitor.InputError):
        project.run()
    at("2020-04-08")
    web.status, web.pages["/news"] = 200, rss(feed_item(1))
    project.run()
    assert titles(web) == ["the run failed"] and "This failure is of 2020-04-01" in web.posts[0]["message"]


def test_a_healthy_feed_loses_nothing_while_another_is_down(any_project, web):
    project = web_sources(any_project, web, "down", "well")
    for poll in range(7):
        is_down = 0 < poll < 6
        web.pages["/down"] = (lambda request: request.answer(503)) if is_down else rss(feed_item(1))
        web.pages["/well"] = rss(*(feed_item(n, f"A nurse {n}") for n in range(5 * poll, 5 * poll + 5)))
        if is_down:
            with pytest.raises(monitor.InputError, match="Source 'down'.*503"):
                project.run()
            assert "Source 'down'" in problems(project)
        else:
            project.run()
        assert project.column("SELECT documents FROM period_stats") == [5 * poll + 6]
    assert titles(web) == ["the run failed on source 'down'"] and not problems(project)


def test_a_second_source_that_fails_has_its_own_alert(project, web):
    web_sources(project, web, "a", "b")
    for pages in ("b", "", "", "ab", "b"):
        web.pages = {f"/{name}": rss(feed_item(1)) for name in pages}
        with suppress(monitor.InputError):
            project.run()
    assert [title[-2] for title in titles(web)] == ["a", "b", "a"]


def test_a_mistyped_source_goes_on_counting(project):
    project.add(2001, count=3).run()
    before = project.values()
    project.config.write_text(project.config.read_text().replace("texts/", "txets/"))
    with pytest.raises(monitor.InputError, match="No file"):
        project.run()
    assert set(project.column("SELECT status FROM documents")) == {"counted"} and project.values() == before


def test_a_damaged_file_among_others_is_told_once(project, web):
    project.configure(rest=f'[[alerts]]\nurl = "json://{web.address}"').add(2001, count=3)
    project.config.write_text(project.config.read_text().replace("*.jsonl", "*"))
    (project.folder / "texts/cut.jsonl.gz").write_bytes(b"\x1f\x8b\x08")
    project.run(), project.run()
    assert "cut.jsonl.gz" in problems(project) and titles(web) == ["source 'default' has a damaged file"]
    (project.folder / "texts/cut.jsonl.gz").unlink()
    project.run()
    assert not problems(project)


def test_a_later_export_cannot_fall_back_on_a_column_that_the_first_ones_passed_over(project):
    dated = {"date": "2001-01-01"}
    project.write(1, [dated | {"id": "a", "text": "The article", "abstract": "Its gist", "summary": "Its summary"}])
    project.write(2, [dated | {"id": "b", "abstract": "All that there is"}])
    monitor.ingest(project.config)
    (project.folder / "texts/1.jsonl").unlink()
    monitor.ingest(project.write(3, [dated | {"id": "c", "abstract": "Another gist"}]).config)
    with pytest.raises(monitor.InputError, match=r"4\.jsonl: the text would now come from the column 'summary'"):
        monitor.ingest(project.write(4, [dated | {"id": "a", "story": "The article", "summary": "Its summary"}]).config)
    assert project.column("SELECT text FROM documents WHERE id = 'a'") == ["The article"]


@pytest.mark.parametrize(
    ("header", "text", "rows", "is_told"),
    [("id,date,body", "Words", 2, True), ("id,date,text", "", 10, True), ("id,date,text", "", 2, False)],
)
def test_a_later_table_that_gives_nothing_is_told_whatever_its_format(project, header, text, rows, is_told):
    project.configure(source='text = "text"').add(2001, count=9)
    project.config.write_text(project.config.read_text().replace("*.jsonl", "*"))
    monitor.ingest(project.config)
    lines = (f"\nn{number},2001-01-01,{text}" for number in range(rows))
    (project.folder / "texts/later.csv").write_text(header + "".join(lines))
    project.run()
    assert ("later.csv" in (problems(project) or "")) == is_told


def test_an_export_that_numbers_its_rows_anew_overwrites_no_article_of_an_earlier_one(project):
    def export(name, day, text):
        rows = ({"id": number, "date": f"2001-01-0{day}", "text": f"{text} {number}"} for number in range(3))
        project.write(name, rows).run()
        return project.column("SELECT text FROM documents WHERE id = '0'")

    export("first", 1, "The old story")
    assert export("second", 2, "The old story, mended") == ["The old story, mended 0"] and not problems(project)
    assert export("third", 3, "Quite another article") == ["The old story, mended 0"]
    assert "third.jsonl" in problems(project)


@pytest.mark.parametrize("row", [{"body": "Words", "date": "2001-01-01"}, {"text": "Words", "date": "never"}])
def test_a_later_export_that_cannot_be_read_is_told_once(project, web, row):
    project.configure(source='text = "text"', rest=f'[[alerts]]\nurl = "json://{web.address}"').add(2001, count=9)
    project.config.write_text(project.config.read_text().replace("*.jsonl", "*"))
    project.write("speakers", [{"name": "Chair"}]).run()
    (project.folder / "texts/notes.odt").write_text("Not an export")
    project.run()
    assert not problems(project)
    project.write("later", [row | {"id": "a"}]).run(), project.run()
    monitor.ingest(project.config, prune=True)
    assert "1 file(s) that cannot be read, such as later.jsonl" in problems(project)
    assert titles(web) == ["source 'default' has a damaged file"]
    project.write("later", [{"id": "a", "text": "Sound words", "date": "2001-01-01"}]).run()
    assert not problems(project)


def test_rows_that_a_new_address_leaves_behind_are_told_once(any_project, web):
    web.pages |= {"/a.csv?key=old": b"date,text\n2020-03-03,First", "/a.csv?key=new": b"date,text\n2020-03-04,Next"}
    config = web_sources(any_project, web, "a").config
    config.write_text(config.read_text().replace('/a"', '/a.csv?key=old"'))
    any_project.run()
    config.write_text(config.read_text().replace("key=old", "key=new"))
    any_project.run(), any_project.run()
    assert titles(web) == ["earlier documents of source 'a' no longer count"] and "rolling" in problems(any_project)


@pytest.mark.quick
def test_a_refused_message_blocks_none_shows_and_is_tried_shorter(project, web):
    entries = "".join(f'[[alerts]]\nurl = "json://{web.address}/{path}"\n' for path in "ab")
    queue(project.configure(rest=entries), "long " * 500, "never", "after")
    web.refuses = lambda post: len(post["message"]) > 2000 or post["message"] == "never"
    send(project)
    assert titles(web) == ["after", "an alert could not be sent"] and "2 alert(s)" in problems(project)
    send(project)
    assert web.posts[2]["message"].endswith("alert_history.)") and "1 alert(s)" in problems(project)
    assert project.cli("status").returncode == 1 and project.cli("status", "--dismiss-alerts").returncode == 0


@pytest.mark.quick
def test_a_message_fits_its_service_and_stays_text(project, web, monkeypatch):
    project.configure(rest=f'[[alerts]]\nurl = "discord://{"1" * 18}/{"a" * 64}"')
    (discord,) = recipients_of(monitor.load_settings(project.config))
    sent = []
    monkeypatch.setattr(type(discord.service[0]), "send", lambda _, body, title="", **__: sent.append(title + body))
    discord.send("Title", "word " * 1000)  # the service's own limits, with nothing sent to it
    assert 1500 < len(sent[0]) <= 2000 and sent[0].endswith("alert_history.)")

    project.configure(rest=f'[[alerts]]\nurl = "json://{web.address}?format=markdown"')
    markdown: Recipient = recipients_of(monitor.load_settings(project.config))[0]
    markdown.send("Title", "*a* [b](c)")
    assert "*a*" not in web.posts[0]["message"] and "[b](c)" not in web.posts[0]["message"]


@pytest.mark.parametrize(
    ("status", "query", "arrives", "waits"),
    [(301, "", 0, True), (302, "", 0, True), (302, "?redirect=yes", 0, False), (307, "", 1, False)],
)
def test_a_redirect_that_drops_an_alert_is_no_delivery(project, web, caplog, status, query, arrives, waits):
    web.pages = {"/old": lambda request: request.answer(status, headers={"Location": "/new"}), "/new": b"Log in"}
    queue(project.configure(rest=f'[[alerts]]\nurl = "json://{web.address}/old{query}"'), "news")
    send(project)
    assert len(web.posts) == arrives
    assert bool(problems(project)) == ("answered with a redirect" in caplog.text) == waits


def test_a_backlog_follows_its_address(project, web):
    first, second = (f'[[alerts]]\nurl = "json://{web.address}/{path}"\n' for path in "ab")
    queue(project.configure(rest=first + second), "for a")
    send(project.configure(rest=second))
    assert web.posts == [] and not problems(project)
    send(project.configure(rest=second + first))
    assert [post["path"] for post in web.posts] == ["/a"]


def test_a_database_that_is_down_alerts_once_each_time(project, web):
    project.configure(rest=f'[[alerts]]\nurl = "json://{web.address}"').add(2001, count=3)
    database = project.folder / "monitor.db"
    for outages in (1, 2):
        database.unlink(missing_ok=True)
        database.mkdir()
        for _ in range(3):
            with pytest.raises(monitor.DatabaseError):
                project.run()
        database.rmdir()
        project.run()
        assert titles(web) == ["the run failed"] * outages


@pytest.mark.parametrize("mistake", ['timezone = "Mars"', 'database = "sqlite:///${SET_ONLY_IN_MY_SHELL}"'])
def test_a_mistake_in_the_settings_of_a_running_project_alerts_once_and_shows(project, web, mistake):
    alerting = f'[[alerts]]\nurl = "json://{web.address}"'

    def fail_twice():
        for _ in range(2):
            with pytest.raises(monitor.SettingsError):
                project.configure(top=mistake, rest=alerting).run()
        project.configure(rest=alerting).add(2001, count=3)

    fail_twice()
    assert not titles(web) and not problems(project), "it is still being set up"
    project.run()
    fail_twice()
    assert titles(web) == ["the run failed"] and web.posts[-1]["message"] in problems(project)
    project.run()
    (other := project.folder / "other.toml").write_text(project.config.read_text().replace("texts/", "others/"))
    with pytest.raises(monitor.SettingsError, match="another project"):
        monitor.run(other)
    assert not problems(project) and len(titles(web)) == 1, "a stranger's mistake is not this project's"


@pytest.mark.parametrize("fault", [monitor.InputError, monitor.DatabaseError])
def test_status_drops_a_mistake_that_was_mended_even_if_the_next_run_fails(project, monkeypatch, fault):
    project.add(2001, count=3).run()
    with pytest.raises(monitor.SettingsError):
        project.configure(top='timezone = "Mars"').run()
    assert "Mars" in problems(project.configure())
    monkeypatch.setattr("monitor.service.job._bring_up_to_date", Mock(side_effect=fault("Another fault.")))
    with pytest.raises(fault):
        project.run()
    assert problems(project) == "The last run failed."


def test_status_keeps_a_failure_that_the_database_could_not_record(project, monkeypatch):
    def fail_without_a_lock(*_):
        take_the_lock_away(project)
        raise monitor.InputError("Another fault.")

    project.add(2001, count=3).run()
    monkeypatch.setattr("monitor.service.job._bring_up_to_date", fail_without_a_lock)
    with pytest.raises(monitor.InputError):
        project.run()
    assert "Another fault." in problems(project)


def take_the_lock_away(project):
    if not (url := os.environ.get("MONITOR_DATABASE_URL")):
        next(project.folder.glob("*.lock")).unlink()
        return
    with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
        others = "datname = current_database() AND pid <> pg_backend_pid()"
        connection.exec_driver_sql(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")


@pytest.mark.parametrize("overtaken", [False, True])
def test_a_run_that_lost_its_lock_cannot_publish(any_project, web, monkeypatch, overtaken):
    project = any_project.configure(rest=f'[[alerts]]\nurl = "json://{web.address}"').add(2001, count=10)
    complete = Study.complete

    def lose_the_lock(study):
        answers = complete(study)
        monkeypatch.setattr(Study, "complete", complete)
        take_the_lock_away(project)
        if overtaken:
            project.add(2002, count=10).run()
        return answers

    monkeypatch.setattr(Study, "complete", lose_the_lock)
    with pytest.raises(monitor.DatabaseError, match="lost its lock"):
        project.run()
    assert project.column("SELECT period FROM period_stats ORDER BY 1") == ["2001", "2002"] * overtaken
    assert titles(web) == ["the run failed"] * (not overtaken)
    if overtaken:
        assert project.run().models_trained == 0


def fail_in_a_transaction(project, monkeypatch):
    def as_on_a_restart(*_):
        take_the_lock_away(project)
        raise monitor.DatabaseError("The database failed: the connection is lost")

    with monkeypatch.context() as patch, pytest.raises(monitor.DatabaseError):
        patch.setattr("monitor.service.job.why_stale", as_on_a_restart)
        project.run()


def test_a_restart_within_a_transaction_is_recorded_and_its_alert_kept(project, web, monkeypatch):
    project.configure(rest=f'[[alerts]]\nurl = "json://{web.address}"').add(2001, count=3)
    web.status = 503
    fail_in_a_transaction(project, monkeypatch)
    web.status = 200
    project.run()
    assert project.column("SELECT status FROM run_history ORDER BY id") == ["failed", "ok"]
    assert titles(web) == ["the run failed"]


def test_a_restart_that_ends_an_outage_is_no_second_alert(project, web, monkeypatch):
    project.configure(rest=f'[[alerts]]\nurl = "json://{web.address}"').add(2001, count=3)
    (project.folder / "monitor.db").mkdir()
    with pytest.raises(monitor.DatabaseError):
        project.run()
    (project.folder / "monitor.db").rmdir()
    fail_in_a_transaction(project, monkeypatch)
    assert titles(web) == ["the run failed"]


def test_two_projects_cannot_take_one_name(any_project, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("news", "speeches"):
        Project(tmp_path / name).add(2001, count=3, seed=name)
        monitor.init(f"{name}/texts/2001.jsonl", config=f"{name}.toml")
        monitor.ingest(f"{name}.toml", prune=True)
    assert any_project.column("SELECT count(*) FROM documents GROUP BY corpus") == [3, 3]

    speeches = tmp_path / "speeches.toml"
    speeches.write_text(speeches.read_text().replace('"2001-2"', '"2001"'))
    with pytest.raises(monitor.SettingsError, match="belongs to another project.*news.toml"):
        monitor.ingest(speeches, prune=True)
    monitor.ingest((tmp_path / "news.toml").rename("renamed.toml"))
    assert list(monitor.ingest(speeches, take_over=True).added) == [3]


def test_the_run_says_which_verdicts_more_words_changed(project):
    project.add(2001).add(2002, female_share={"teacher": 0.97}).run()
    (q,) = project.column("SELECT q_value FROM changes WHERE word = 'teacher' AND test = 'period' AND kind = 'bias'")
    strict = f"[changes]\nfalse_discovery_rate = {2 * q}"
    project.configure(rest=strict).run()
    notes = project.configure(track=[*JOBS, *(f"{a}{n}" for a in "ij" for n in range(20))], rest=strict).run().notes
    assert "teacher (female, 2002) is no_evidence" in " ".join(notes)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the soak forks its runs")
def test_weeks_of_troubles_lose_nothing():
    """The short form of the soak, which starts a PostgreSQL cluster of its own."""
    kind = "postgresql" if os.environ.get("MONITOR_TEST_POSTGRES") else "sqlite"
    script = Path(__file__).parents[2] / "benchmarks/soak.py"
    soak = subprocess.run([sys.executable, script, kind, "--short"], capture_output=True, text=True)
    assert soak.returncode == 0, soak.stdout + soak.stderr
    assert " 0 faults" in soak.stdout
