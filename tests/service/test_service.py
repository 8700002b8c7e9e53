import signal
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from corpora import Project, documents, wait_for

import monitor
from monitor.settings.cron import Cron

pytestmark = pytest.mark.usefixtures("no_discoveries")

TURNED = {"female_share": {"nurse": 0.05}}


def hook(web):
    return f'[[alerts]]\nurl = "json://{web.address}/hook"'


def about_nurse(web):
    return [post for post in web.posts if "'nurse' moved" in post["title"]]


def fire_times(expression, zone, start, count):
    times = [datetime.fromisoformat(start)]
    for _ in range(count):
        times.append(Cron(expression, zone).next_after(times[-1]))
    return times[1:]


@pytest.mark.quick
def test_cron_means_what_cron_means():
    assert fire_times("0 3 * * 0", "UTC", "2025-01-01T00:00Z", 1)[0].strftime("%A") == "Sunday"
    assert [time.day for time in fire_times("0 3 13 * fri", "UTC", "2025-01-01T00:00Z", 3)] == [3, 10, 13]


@pytest.mark.quick
@pytest.mark.parametrize("expression", ["30 2 * * *", "30 1 * * *"])
def test_one_run_a_day_across_both_clock_changes(expression):
    days = [time.date() for time in fire_times(expression, "America/New_York", "2025-03-01T00:00Z", 260)]
    assert days == [days[0] + timedelta(days=n) for n in range(260)]


@pytest.mark.parametrize("any_project", ["postgresql"], indirect=True)
def test_a_finding_alerts_once_when_its_period_closes(any_project, web, at):
    project = any_project.configure(rest=hook(web)).add(2001, 2002)
    at("2003-06-01")
    project.run()
    assert [post["title"] for post in web.posts] == ["[corpus] first results, 0 finding(s)"]
    assert project.add(2003, **TURNED).run().new_findings == []
    assert project.column(
        "SELECT provisional FROM changes WHERE word = 'nurse' AND period = '2003' AND verdict = 'changed'"
    )[0]

    at("2004-01-05")
    assert project.run().models_trained == 0
    (alert,) = about_nurse(web)
    assert "toward male in 2003" in alert["message"] and "document 2003-" in alert["message"]
    at("2005-02-01")
    project.write("late", documents(2003, 5, seed=1, **TURNED)).add(2004, **TURNED).run()
    assert project.column(
        "SELECT repeats FROM changes WHERE word = 'nurse' AND period = '2004' AND test = 'period' AND bias > ''"
    )[0]
    assert [post["title"] for post in about_nurse(web)] == [alert["title"], f"{alert['title']}, and has stayed so"]


def test_an_alert_that_cannot_be_sent_is_kept(project, web):
    web.status = 500
    project.configure(rest=hook(web)).add(2001).add(2002, **TURNED).run()
    assert monitor.status(project.config).alerts_unsent[0] == 1
    web.status = 200
    project.run()
    project.run()
    (summary,) = web.posts
    assert "'nurse' moved toward male" in summary["message"]


def test_failures_and_silence_alert_once(project, web, at):
    at("2010-01-01")
    project.configure(source='quiet_after = "10d"', rest=hook(web)).add(2001).run()
    at("2010-02-01")
    project.run()
    project.run()
    (project.folder / "texts/2001.jsonl").unlink()
    for _ in range(2):
        with pytest.raises(monitor.InputError):
            project.run()
    assert [post["title"] for post in web.posts[1:]] == [
        "[corpus] source 'default' has gone quiet",
        "[corpus] the run failed",
    ]
    assert project.cli("status").returncode == 1


def test_the_scheduler_catches_up_survives_failure_reloads_and_stops(project, tmp_path, at, monkeypatch):
    yearly = 'schedule = "0 3 1 1 *"'
    at("2020-01-30")
    project.configure(top=yearly).add(2001).run()
    monkeypatch.undo()
    late = monitor.status(project.config).iloc[0]
    assert "days" in late.overdue_by and not late.healthy
    broken = Project(tmp_path / "broken").configure(top=f'name = "broken"\n{yearly}')
    launcher, log = Path(__file__).parents[2] / "scheduler.py", tmp_path / "log"
    with log.open("w") as errors:
        process = subprocess.Popen([sys.executable, launcher, "-c", broken.config, "-c", project.config], stderr=errors)
    try:
        wait_for(lambda: "corpus: run finished" in log.read_text() and "broken: run failed" in log.read_text())
        assert project.column("SELECT status FROM run_history") == ["ok", "ok"]
        assert monitor.status(project.config).healthy[0] and not monitor.status(broken.config).healthy[0]
        project.configure(top='schedule = "0 4 2 2 *"')
        wait_for(lambda: "scheduled for '0 4 2 2 *'" in log.read_text())
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0
    finally:
        process.kill()
    assert all(line[:2] == "20" for line in log.read_text().splitlines()), "one dated line an event"
