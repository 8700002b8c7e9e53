import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager

import psutil
import pytest
import sqlalchemy as sa
from corpora import JOBS, Project, wait_for

import monitor
from monitor.results import migrate
from monitor.results.database import Database, Session
from monitor.tasks import workers
from monitor.tasks.workspace import Task, Workspace

pytestmark = pytest.mark.trains_anew

YEARS = range(2001, 2003)
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}


def prepare(project, rest=""):
    return project.configure(splits=2, rest=rest).add(*YEARS)


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    project = prepare(Project(tmp_path_factory.mktemp("undisturbed")))
    project.run()
    return project.values()


def models(project):
    return len(list(project.folder.glob("workspace/*/train-*")))


@contextmanager
def training(project):
    """A run in another process, frozen once it has a model, with its children."""
    with subprocess.Popen(project.command("run", "--jobs", "2"), stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_for(lambda: models(project))
            children = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(signal.SIGSTOP)
            yield process, children
        finally:
            process.kill()
    wait_for(lambda: not any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in children))


def test_after_sigkill_the_next_run_finishes_with_the_same_values(undisturbed, any_project, web):
    project = prepare(any_project, f'[[alerts]]\nurl = "json://{web.address}"')
    with training(project):
        with pytest.raises(monitor.AlreadyRunning):
            project.run()
        assert project.rows("SELECT * FROM bias_trend") == []
    assert monitor.status(project.config).last_status[0] == "interrupted"
    kept = models(project)
    assert project.run().models_trained == 5 * len(YEARS) - kept
    assert project.values() == undisturbed
    assert len(web.posts) == 1


@pytest.mark.parametrize("victim", ["worker", "run"])
def test_a_dead_worker_or_sigterm_ends_the_run_cleanly(undisturbed, project, victim):
    with training(prepare(project)) as (process, children):
        if victim == "worker":
            next(child for child in children if "LokyProcess" in " ".join(child.cmdline())).kill()
        else:
            process.terminate()
        process.send_signal(signal.SIGCONT)
        errors = process.communicate()[1]
    assert process.returncode != 0 and "Traceback" not in errors
    assert project.column("SELECT status FROM run_history") == ["failed" if victim == "worker" else "interrupted"]
    project.run()
    assert project.values() == undisturbed


NURSE = "SELECT metric, period, value FROM bias_trend WHERE word = 'nurse' ORDER BY 1, 2"


@pytest.mark.parametrize("unnoticed", [False, True])
def test_a_damaged_model_alone_is_trained_again(project, unnoticed):
    project.add(2001, 2002).run()
    before, model = project.rows(NURSE), next(project.folder.glob("workspace/*/train-*"))
    data, stat = bytearray(model.read_bytes()), model.stat()
    data[len(data) // 3] ^= 0xFF
    model.write_bytes(data)
    if unnoticed:
        os.utime(model, ns=(stat.st_atime_ns, stat.st_mtime_ns))
        project.configure(track=[*JOBS, "mouse"])  # so that the model is read
    assert project.run().models_trained == 1
    assert project.rows(NURSE) == before


def run_with_little_room(command, bytes_per_file):
    resource = pytest.importorskip("resource")

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (bytes_per_file, bytes_per_file))

    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}  # or the limit would leave a library's bytecode cut short
    return subprocess.run(command, capture_output=True, text=True, preexec_fn=limit_files, env=env)


def test_a_full_disk_loses_nothing(project):
    project.add(2001).run()
    before = project.values()
    project.add(2002)
    failed = run_with_little_room(project.command("run"), bytes_per_file=60_000)
    assert failed.returncode == 1 and "Traceback" not in failed.stderr
    assert project.values() == before
    assert project.run().models_trained == 1


def test_a_database_with_no_room_says_so(project):
    project.add(2001, count=3).run()
    project.add(2002, count=3)
    failed = run_with_little_room(project.command("ingest"), bytes_per_file=0)
    assert failed.returncode == 1 and "Check that its disk has room" in failed.stderr


def test_status_tells_of_a_disk_too_full_to_record_a_failure(project, monkeypatch):
    project.add(2001, count=3).run()
    assert monitor.status(project.config).healthy.item()
    full = shutil.disk_usage(project.folder)._replace(free=4096)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: full)
    status = monitor.status(project.config)
    assert not status.healthy.item() and "disk is full" in status.problems.item()


def test_readers_never_see_half_a_run(any_project, monkeypatch):
    any_project.add(2001).run()
    before, seen, insert = any_project.values(), [], Session.insert

    def look_then_insert(session, name, rows):
        if name == "changes":
            seen.append(any_project.values())
        insert(session, name, rows)

    monkeypatch.setattr(Session, "insert", look_then_insert)
    any_project.add(2002).run()
    assert seen and all(each == before != any_project.values() for each in seen)


def test_a_run_waits_for_another_writer(project):
    project.add(2001).run()
    with closing(sqlite3.connect(project.folder / "monitor.db", check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        threading.Timer(6, other.rollback).start()  # longer than SQLite's default patience
        assert project.add(2002).run().models_trained == 1


def test_a_newer_database_is_refused(any_project):
    with Database(monitor.load_settings(any_project.config)).writing() as session:
        session.connection.exec_driver_sql("UPDATE monitor_version SET version_num = '9999'")
    with pytest.raises(monitor.DatabaseError, match="newer"):
        any_project.add(2001).run()


def test_a_failed_migration_leaves_the_database_as_it_was(any_project, tmp_path, monkeypatch):
    any_project.add(2001).run()
    engine, before = Database(monitor.load_settings(any_project.config)).engine, any_project.values()
    folder = shutil.copytree(migrate.migrations_folder(), tmp_path / "migrations")
    head = max(path.name[:4] for path in folder.glob("versions/0*.py"))
    (folder / "versions/9998_broken.py").write_text(
        f"from alembic import op\nrevision, down_revision = '9998', '{head}'\n"
        "def upgrade():\n    op.execute('CREATE TABLE half (a INTEGER)')\n    op.execute('DELETE FROM monitor_bias')\n"
        "    op.execute('not sql')\n"
    )
    with monkeypatch.context() as patch, pytest.raises(monitor.DatabaseError):
        patch.setattr(migrate, "migrations_folder", lambda: folder)
        any_project.run()
    assert not sa.inspect(engine).has_table("half") and any_project.values() == before


def test_dask_gives_the_same_values_though_a_worker_is_killed(undisturbed, project):
    import dask
    from distributed import Client, LocalCluster

    prepare(project).configure(top=f'workspace = "file://{project.folder}/workspace"', splits=2)
    with (
        dask.config.set({"distributed.worker.profile.enabled": False}),
        LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as cluster,
        Client(cluster) as client,
    ):
        victim = min(client.run(os.getpid).values())
        with subprocess.Popen(project.command("run", "--dask", cluster.scheduler_address)) as process:
            wait_for(lambda: models(project))
            os.kill(victim, signal.SIGKILL)
        assert process.returncode == 0
    assert project.values() == undisturbed


@pytest.mark.parametrize("gone", [pytest.param("workers", marks=pytest.mark.quick), "scheduler"])
def test_a_dask_cluster_that_goes_fails_the_run(project, monkeypatch, gone):
    import dask
    from distributed import LocalCluster

    def train(workspace, seconds):
        time.sleep(seconds)
        return []

    monkeypatch.setattr(workers, "_DASK_SECONDS", 2)
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "2s"}),
        LocalCluster(n_workers=1, processes=False, protocol="tcp://", **LOOPBACK) as cluster,
    ):
        leave = (lambda: cluster.scale(0)) if gone == "workers" else (lambda: cluster.sync(cluster.scheduler.close))
        with (
            workers.Workers(Workspace(str(project.folder)), dask=cluster.scheduler_address) as pool,
            pytest.raises(monitor.MonitorError, match="Dask scheduler at .* is gone, or has had no worker"),
        ):
            pool.complete("Waiting", [Task(train, seconds) for seconds in (1, 1.1, 1.2)], meanwhile=leave)


@pytest.mark.quick
def test_workers_end_where_the_parents_id_never_changes():
    """As on Windows, which these tests do not run on."""
    with subprocess.Popen(["sleep", "60"]) as parent:
        watch = f"import os, monitor.tasks.workers as w; os.getppid = lambda: {parent.pid}; print(flush=True); "
        with subprocess.Popen(
            [sys.executable, "-c", f"{watch}w._die_with({parent.pid})"], stdout=subprocess.PIPE
        ) as worker:
            worker.stdout.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                worker.wait(0.5)
            parent.kill()
            assert worker.wait(60) == 1
