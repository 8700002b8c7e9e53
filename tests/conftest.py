import gc
import json
import os
import shutil
import threading
import uuid
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import sqlalchemy as sa
from corpora import JOBS, SKEWED, Project, documents
from hypothesis import settings

from monitor import clock
from monitor.embedding.train import train
from monitor.results.engine import create_engine
from monitor.results.migrate import migrate
from monitor.tasks.workspace import Task, Workspace

settings.register_profile("quick", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("quick")
os.environ.pop("MONITOR_DATABASE_URL", None)  # never the developer's own results
os.environ.setdefault("OMP_NUM_THREADS", "1")  # two test processes, each with a thread for every core, crawl
gc.set_threshold(50_000, 20, 100)  # with so many libraries loaded, each full collection takes half a second

MARKUP = "</script><!--<script>window.ran=1</script><img src=x>"
BI_ENCODER, CROSS_ENCODER = "sentence-transformers/all-MiniLM-L6-v2", "cross-encoder/ms-marco-MiniLM-L6-v2"
LISTS = 'hers = ["nurse", "teacher", "clerk", "baker"]\nhis = ["engineer", "constructor", "pilot", "judge"]\n'
TOGETHER = {
    "torch": [
        f"test_{name}" for name in ("downstream", "pretrained", "remedies", "report", "encoder", "optional_metrics")
    ],
    "story": [f"test_{name}" for name in ("cli", "scores", "verdicts", "run", "docs")],
}
EVERYTHING = """
[weat]
work = ["hers", "his"]
[world]
path = "shares.csv"
[analogies]
questions = [["he", "engineer", "she"], ["he", "unicorn", "she"]]
[search]
[classifier]
"""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file runs in one process, and so do the files that share a slow import or fixture."""
    for item in items:
        group = next((name for name, files in TOGETHER.items() if item.path.stem in files), item.path.stem)
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    return Workspace(str(tmp_path_factory.mktemp("trained")))


@pytest.fixture(autouse=True)
def reused_models(request, trained):
    """Many tests train on the same text. Those that ask whether training repeats itself are marked `trains_anew`."""
    run = Task.run

    def run_or_copy(task, workspace):
        if task.function is not train:
            run(task, workspace)
        elif trained.is_sound(task.name):
            workspace.write(task.name, trained.read_all(task.name).items())
        else:
            run(task, workspace)
            trained.write(task.name, workspace.read_all(task.name).items())

    with pytest.MonkeyPatch.context() as patch:
        if not request.node.get_closest_marker("trains_anew"):
            patch.setattr(Task, "run", run_or_copy)
        yield


@pytest.fixture(scope="session", autouse=True)
def shortcuts(tmp_path_factory):
    """Two steps that would take a third of each small run. Commands in their own process take neither shortcut."""
    migrated = tmp_path_factory.mktemp("migrated") / "monitor.db"

    def copy_then_migrate(engine):
        if engine.dialect.name == "sqlite" and not Path(engine.url.database).exists():
            if not migrated.exists():
                migrate(template := create_engine(engine.url.set(database=str(migrated))))
                template.dispose()
            shutil.copy(migrated, engine.url.database)
        migrate(engine)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("monitor.results.database.migrate", copy_then_migrate)
        patch.setattr("monitor.text.sifting._EXCERPTS", 30)
        yield


@pytest.fixture
def no_discoveries(monkeypatch):
    """For tests of tracked words alone. Searching the vocabulary takes a sixth of a small run."""
    monkeypatch.setattr("monitor.findings.tasks.discover", lambda lenses, background: [])


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path).configure()


@contextmanager
def postgres_database(encoding="UTF8"):
    if not (server := os.environ.get("MONITOR_TEST_POSTGRES")):
        pytest.skip("MONITOR_TEST_POSTGRES is not set")
    name = f"test_{uuid.uuid4().hex}"
    with sa.create_engine(server, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool).connect() as admin:
        admin.exec_driver_sql(f"CREATE DATABASE {name} ENCODING '{encoding}' TEMPLATE template0")
        yield sa.make_url(server).set(database=name).render_as_string(hide_password=False)
        admin.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgresql"])
def any_project(request, project, monkeypatch):
    """A project on each database in turn."""
    if request.param == "sqlite":
        yield project
        return
    with postgres_database() as url:
        monkeypatch.setenv("MONITOR_DATABASE_URL", url)
        yield project


@pytest.fixture(scope="session")
def story(tmp_path_factory):
    """Five years. In 2003 "teacher" turns female and "mouse" changes topic; 2005 is tiny; 2100 is still open."""
    project = Project(tmp_path_factory.mktemp("story"))
    project.configure(track=[*JOBS, "mouse", "latecomer", "=sum", "a0 a1"], splits=2).add(2001, 2002)
    for year in (2003, 2004, 2100):
        rows = list(documents(year, female_share={"teacher": 0.97}, mouse_topic=9))
        for row in rows:
            row["text"] = row["text"].replace(" teacher ", f" {MARKUP} teacher ") if year == 2003 else row["text"]
            row["text"] += " Latecomer b1 b2." if year > 2003 else ""
        project.write(year, rows)
    project.write(2005, [{"id": "tiny", "date": "2005-01-01", "text": "The nurse said five words."}])
    project.run()
    return project


@pytest.fixture(scope="session")
def complete(tmp_path_factory):
    """Every optional part that needs no pretrained model. Nobody leans in 2001, and jobs do in 2002."""
    project = Project(tmp_path_factory.mktemp("complete"))
    rows = (f"{job},{year},{share}" for job, share in SKEWED.items() for year in (1990, 2001, 2002))
    (project.folder / "shares.csv").write_text("\n".join(["word,year,share", *rows]))
    project.configure(top='metrics = "all"', splits=2, rest=EVERYTHING)
    project.config.write_text(project.config.read_text().replace("[training]", f"{LISTS}[training]"))
    project.add(2001, female_share=dict.fromkeys(JOBS, 0.5), count=80).add(2002, female_share=SKEWED, count=80)
    project.write(2003, [{"id": "tiny", "date": "2003-01-01", "text": "The nurse said five words."}]).run()
    return project


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (path := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def neural():
    pytest.importorskip("sentence_transformers", reason="the neural extra is not installed")


@pytest.fixture(scope="session")
def shared():
    """A folder that holds data/ and reference/, which cannot be shipped."""
    if not (folder := os.environ.get("MONITOR_TEST_DATA")):
        pytest.skip("MONITOR_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def expected(shared):
    entries = json.loads((shared / "reference/expected.json").read_text())

    def approximately(key, *path):
        value = entries[key]["value"]
        for step in path:
            value = value[step]
        return pytest.approx(value, abs=entries[key]["tolerance"])

    approximately.raw = {key: entry["value"] for key, entry in entries.items()}
    return approximately


@pytest.fixture
def at(monkeypatch):
    def set_clock(moment):
        monkeypatch.setattr(clock, "now", lambda: datetime.fromisoformat(moment).replace(tzinfo=UTC))

    return set_clock


@pytest.fixture
def web():
    with loopback_server() as server:
        yield server


@contextmanager
def loopback_server():
    """A server on loopback. It serves `pages` with an ETag, and keeps what is posted while `status` is 200.

    A page is bytes, or a function that answers the request itself. `refuses` picks posts to answer with 413.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.hold.wait()
            body = server.pages.get(self.path, server.pages.get(self.path.partition("?")[0]))
            if callable(body):
                return body(self)
            tag = f'"{hash(body)}"'
            status = 404 if body is None else 304 if self.headers["If-None-Match"] == tag else 200
            self.answer(status, body if status == 200 else b"", {"ETag": tag})

        def answer(self, status, body=b"", headers=None):
            server.answers.append(status)
            self.send_response(status)
            for name, value in (headers or {}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"]))) | {"path": self.path}
            if callable(page := server.pages.get(self.path)):
                return page(self)
            status = 413 if server.refuses(body) else server.status
            if status == 200:
                server.posts.append(body)
            self.send_response(status)
            self.end_headers()

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.pages, server.posts, server.answers, server.status = {}, [], [], 200
    server.address, server.hold = f"127.0.0.1:{server.server_port}", threading.Event()
    server.refuses = lambda post: False
    server.hold.set()
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield server
    server.hold.set()
    server.shutdown()
    server.server_close()
