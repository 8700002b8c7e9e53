"""A token in a source's address reaches nothing that is stored or sent."""

import json
import zipfile
from unittest.mock import patch

import pytest
from alembic import command
from alembic.config import Config
from corpora import feed_item, rss, web_sources
from releases.freeze import rows_of_every_view

import monitor
from monitor.results import database, migrate

TOKEN = "s3cr3tT0ken99"


def behind_a_variable(project, web, monkeypatch):
    monkeypatch.setenv("FEED_URL", f"http://{web.address}/{TOKEN}")
    web_sources(project, web, "news")
    project.config.write_text(project.config.read_text().replace(f"http://{web.address}/news", "${FEED_URL}"))
    return project


def test_a_token_goes_nowhere(project, web, monkeypatch, caplog):
    behind_a_variable(project, web, monkeypatch)
    link = f"<link>http://example.org/1?key={TOKEN}</link>"
    web.pages[f"/{TOKEN}"] = rss(feed_item(more=link), feed_item(2), feed_item(3, date="never"))
    project.run()
    web.pages[f"/{TOKEN}"] = b"No feed"
    with pytest.raises(monitor.InputError, match="FEED_URL") as raised:
        project.run()
    with zipfile.ZipFile(monitor.bundle(project.folder / "paper.zip", project.config)) as bundle:
        written = [bundle.read(name) for name in bundle.namelist()]
    written += [path.read_bytes() for path in project.folder.rglob("*") if path.is_file()]
    assert not any(TOKEN.encode() in each for each in written)
    assert TOKEN not in f"{raised.value} {caplog.text} {web.posts}" and len(web.posts) == 2


@pytest.mark.parametrize("is_set", [True, False])
def test_a_migration_clears_the_stored_ones(any_project, web, monkeypatch, is_set):
    def up_to_0008(engine):
        with engine.begin() as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(migrate.migrations_folder()))
            command.upgrade(config, "0008")

    settings = monitor.load_settings(behind_a_variable(any_project, web, monkeypatch).config)
    with monkeypatch.context() as changed:
        changed.setattr(database, "migrate", up_to_0008)
        old = database.Database(settings)
    message, link = f"{TOKEN}.xml is not an RSS or Atom feed.", f"http://example.org/1?key={TOKEN}"
    recorded = json.dumps({"sources": [{"name": "news", "path": "${FEED_URL}"}, {"name": "own", "path": "${DIR}"}]})
    document = {"key": link, "id": link, "link": link, "fields": json.dumps({"link": link}), "text_digest": "t"}
    with patch.object(database, "_SHAPES", {}), old.writing() as session:
        session.insert("runs", [{"id": 1, "status": "failed", "message": message, "settings": recorded}])
        session.insert("alerts", [{"alert_key": "k", "destination": 1, "body": message}])
        session.insert("files", [{"source": "news", "location": "(web)"}, {"source": "own", "location": "a.csv"}])
        session.insert("texts", [{"text_digest": "t", "text": "Words"}])
        session.insert("rejected", [{"source": "news", "file": f"{TOKEN}.xml"}])
        files = {"news": f"{TOKEN}.xml", "own": "a.csv"}
        session.insert("documents", [document | {"source": name, "file": file} for name, file in files.items()])
    if not is_set:
        monkeypatch.delenv("FEED_URL")

    assert any_project.column("SELECT file FROM documents ORDER BY source") == ["${FEED_URL}.xml", "a.csv"]
    assert TOKEN not in str(rows_of_every_view(old.url))
    assert not any(TOKEN.encode() in path.read_bytes() for path in any_project.folder.glob("monitor.db*"))
