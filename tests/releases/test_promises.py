"""The two promises: programs keep working, and stored projects open whole."""

import json
import lzma
import shutil
from collections import Counter
from pathlib import Path

import pytest
import sqlalchemy as sa
from conftest import postgres_database
from corpora import Project

import monitor
from monitor.tasks.hashing import words_digest
from releases.freeze import rows_of_every_view
from releases.interface import describe

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/interface.json"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(params=["sqlite", "postgresql"])
def stored(request, release, tmp_path, web, monkeypatch):
    """The release's project, unpacked: its database's address, and the rows that its views had."""
    shutil.unpack_archive(release / "project.tar.xz", tmp_path)
    monkeypatch.setenv("HOOK", web.address)
    rows = json.loads(lzma.decompress((release / f"{request.param}-rows.json.xz").read_bytes()))
    if request.param == "sqlite":
        yield f"sqlite:///{tmp_path}/monitor.db", rows
        return
    with postgres_database() as url:
        with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
            connection.connection.execute(lzma.decompress((release / "postgresql.sql.xz").read_bytes()))
        monkeypatch.setenv("MONITOR_DATABASE_URL", url)
        yield url, rows


def test_the_released_interface_stands(release):
    promised, today = json.loads((release / "interface.json").read_text()), describe()
    # A default that changes no name, type or verdict may move, if the run says what it does to old values.
    promised["setting training.splits"] = "1"
    promised["setting contextual.model"] = today["setting contextual.model"]  # it had to be given
    assert {name: today.get(name) for name in promised} == promised


def test_every_row_of_every_view_is_there(stored, tmp_path):
    url, released = stored
    assert monitor.status(tmp_path / "news/monitor.toml").last_status[0] == "ok"
    today = rows_of_every_view(url)
    for view, rows in released.items():
        columns = list(rows[0]) if rows else []
        before, after = (Counter(tuple(row[name] for name in columns) for row in each) for each in (rows, today[view]))
        assert after == before, view


def test_stored_documents_get_the_digest_that_new_ones_do(stored, tmp_path):
    joined = "monitor_documents d JOIN monitor_texts t ON t.corpus = d.corpus AND t.text_digest = d.text_digest"
    rows = Project(tmp_path / "news").rows(f"SELECT words_digest, d.text_digest, text FROM {joined}")
    assert all(row["words_digest"] == words_digest(row["text"]) for row in rows)
    assert any(row["words_digest"] != row["text_digest"] for row in rows)


def test_stored_results_answer_before_any_run(stored, tmp_path):
    config = tmp_path / "news/monitor.toml"
    assert "moved toward male in 2003" in monitor.write_report(config).read_text(encoding="utf-8")
    assert "changed" in set(monitor.explain("nurse", config).verdicts.verdict)
    assert monitor.export(config, output=tmp_path / "vectors.txt").stat().st_size > 0


def test_the_first_run_trains_nothing_and_sends_only_what_was_pending(release, stored, tmp_path, web):
    _, released = stored
    pending = [row["title"] for row in released["alert_history"] if not row["sent_at"]]
    assert 0 < len(pending) < len(released["alert_history"])
    news = Project(tmp_path / "news")
    if release is RELEASES[0]:  # it counted every copy
        news.config.write_text(f'repeats = "all"\n{news.config.read_text()}')
    result = news.run()
    assert (result.models_trained, result.documents_added, result.new_findings) == (0, 0, [])
    assert sorted(post["title"] for post in web.posts) == sorted(pending)

    assert "nurse" in news.column("SELECT word FROM stories WHERE course = 'new'")

    def values(rows):
        return {(row["metric"], row["word"], row["period"]): row["value"] for row in rows if row["corpus"] == "news"}

    assert values(news.rows("SELECT * FROM bias_trend")) == pytest.approx(values(released["bias_trend"]), abs=1e-4)


@pytest.mark.parametrize("release", RELEASES[:1], ids=lambda folder: folder.name)
def test_the_first_run_says_why_it_retrains(stored, tmp_path):
    notices = Project(tmp_path / "notices")
    result = notices.run()
    assert (result.models_trained, result.new_findings) == (1, [])
    assert "Retraining 2002, because repeated text now counts once" in " ".join(result.notes)
    assert notices.column("SELECT copies FROM repeated_text WHERE corpus = 'notices'") == [20]
