"""What the scheduler does about a run that hangs, and a folder that goes away."""

import threading

import pytest
from corpora import Project, feed_item, rss, titles, wait_for, web_sources

from monitor.service.runner import Runner


@pytest.fixture
def project(tmp_path, web):
    web.pages["/news"] = rss(feed_item(1))
    return web_sources(Project(tmp_path / "news"), web, "news")


@pytest.fixture
def runner(project):
    stopping = threading.Event()
    yield (runner := Runner(project.config, ["--jobs", "1"], stopping))
    stopping.set()
    runner.wait_for_stuck_run()


def test_a_stuck_run_alerts_once_gives_up_its_turn_and_may_still_end(project, runner, web, at, monkeypatch):
    monkeypatch.setattr("monitor.service.runner._ASK_IF_STUCK_EVERY", 0)
    at("2100-01-01")  # the child keeps the true time
    web.hold.clear()
    for _ in range(2):
        runner.run()
    assert titles(web) == ["a run is stuck"]
    assert project.column("SELECT status FROM run_history") == ["running"]
    monkeypatch.undo()
    web.hold.set()
    wait_for(lambda: project.column("SELECT status FROM run_history") == ["ok"])


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_a_folder_that_goes_alerts_once_and_is_not_made_anew(project, runner, web, tmp_path, leaves_mount_point):
    project.folder.rename(tmp_path / "moved")
    if leaves_mount_point:
        project.folder.mkdir()
    web.status = 503
    runner.run()
    web.status = 200
    for _ in range(2):
        runner.run()
    assert titles(web) == ["the run failed"] and "has gone" in web.posts[0]["message"]
    assert runner.last_run() is None and project.folder.exists() == leaves_mount_point
    assert not list(project.folder.glob("*"))
    (tmp_path / "moved").rename(project.folder)
    runner.run()
    assert project.column("SELECT status FROM run_history") == ["ok"]
