"""Keeps what the checked-out release stores: python tests/releases/freeze.py FOLDER

It needs pg_dump, and a server in MONITOR_TEST_POSTGRES. Commit the folder, and never make it again.
"""

import json
import lzma
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import sqlalchemy as sa

sys.path.insert(0, str(Path(__file__).parents[1]))

from conftest import loopback_server, postgres_database
from corpora import JOBS, SKEWED, Project, documents

import monitor
from releases.interface import describe

FOOTER = "\n\nAsk the nurse at the front desk for a copy, and she will print it."
OPTIONAL_PARTS = """
[[alerts]]
url = "json://${HOOK}/hook"
[world]
path = "../shares.csv"
[analogies]
questions = [["he", "engineer", "she"]]
[search]
[classifier]
[segments]
desk = "desk"
"""


def build(folder, web):
    """Two corpora in one database. "news" fills every view; the later pages of "notices" share a footer."""
    shares = (f"{job},{share}" for job, share in SKEWED.items())
    (folder / "shares.csv").write_text("\n".join(["word,share", *shares]))
    top = 'name = "{}"\ndatabase = "sqlite:///../monitor.db"\n'
    news = Project(folder / "news")
    news.configure(top.format("news") + 'metrics = "all"', track=[*JOBS, "mouse"], splits=1, rest=OPTIONAL_PARTS)
    news.write("odd", [{"id": "undated", "text": "No date here."}, {"id": "tiny", "date": "1999", "text": "A nurse."}])
    web.status = 200
    _deliver(news, 2001)
    _deliver(news, 2002).run()
    web.status = 500  # so the alerts of the next run stay pending
    _deliver(news, 2003, female_share={"nurse": 0.05}, mouse_topic=9).run()

    notices = Project(folder / "notices").configure(top.format("notices")).add(2001, count=20)
    notices.write(2002, (row | {"text": row["text"] + FOOTER} for row in documents(2002, count=20))).run()


def _deliver(project, year, **options):
    rows = enumerate(documents(year, **options))
    return project.write(year, (row | {"desk": "ab"[number % 2]} for number, row in rows))


def rows_of_every_view(url):
    engine = sa.create_engine(url, poolclass=sa.NullPool)
    with engine.connect() as connection:
        return {
            view: [dict(row) for row in connection.exec_driver_sql(f"SELECT * FROM {view}").mappings()]
            for view in sorted(sa.inspect(engine).get_view_names())
        }


def save_rows(url, path):
    path.write_bytes(lzma.compress(json.dumps(rows_of_every_view(url)).encode()))


def freeze(target, web):
    target.mkdir()
    entries = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in describe().items())
    (target / "interface.json").write_text("{\n" + ",\n".join(entries) + "\n}\n")
    os.environ["HOOK"] = web.address

    with tempfile.TemporaryDirectory() as folder:
        build(Path(folder), web)
        save_rows(f"sqlite:///{folder}/monitor.db", target / "sqlite-rows.json.xz")
        with tarfile.open(target / "project.tar.xz", "w:xz") as archive:
            archive.add(folder, ".", filter=lambda file: None if file.name.endswith((".html", ".lock")) else file)

    # Training is deterministic, so this database names the files of the workspace above.
    with tempfile.TemporaryDirectory() as folder, postgres_database() as url:
        os.environ["MONITOR_DATABASE_URL"] = url
        build(Path(folder), web)
        save_rows(url, target / "postgresql-rows.json.xz")
        command = ["pg_dump", "--no-owner", "--no-privileges", "--rows-per-insert=500", url]
        dump = subprocess.run(command, capture_output=True, check=True).stdout
        statements = [line for line in dump.splitlines() if not line.startswith((b"\\restrict", b"\\unrestrict"))]
        (target / "postgresql.sql.xz").write_bytes(lzma.compress(b"\n".join(statements)))


if __name__ == "__main__":
    print(f"Freezing {Path(monitor.__file__).parent}")
    with loopback_server() as server:
        freeze(Path(sys.argv[1]), server)
