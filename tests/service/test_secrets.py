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
from monitor.redact import redact_address, secrets_in_address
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


@pytest.mark.quick
def test_a_key_is_hidden_in_prose_and_kept_from_rejections_and_stamps(project, web, monkeypatch):
    behind_a_variable(project, web, monkeypatch)
    monkeypatch.setenv("FEED_URL", f"http://{web.address}/news?in=vote2020&key={TOKEN}")
    feed = rss(feed_item(1, f"On vote2020. Your key is {TOKEN}."), feed_item(2), feed_item(3, date=TOKEN))
    web.pages[f"/news?in=vote2020&key={TOKEN}"] = lambda request: request.answer(200, feed, {"ETag": f'"{TOKEN}-1"'})
    monitor.ingest(project.config)
    assert "On vote2020. Your key is ***." in project.column("SELECT text FROM documents")
    assert not any(TOKEN.encode() in path.read_bytes() for path in project.folder.glob("monitor.db*"))


@pytest.mark.parametrize("query", [f"q=climate change&key={TOKEN}", f"q=women's+rights&key={TOKEN}", TOKEN])
def test_the_whole_query_of_a_written_address_is_hidden(project, web, caplog, query):
    config = web_sources(project, web, "news").config
    config.write_text(config.read_text().replace('/news"', f'/news?{query}"'))
    with pytest.raises(monitor.InputError, match=r"/news\?\*\*\* answered") as raised:
        project.run()
    assert TOKEN not in f"{raised.value} {caplog.text} {web.posts}" and web.posts
    assert not any(TOKEN.encode() in path.read_bytes() for path in project.folder.glob("monitor.db*"))


@pytest.mark.parametrize("source", ["", 'text = "body"'])
@pytest.mark.parametrize("token", ["Zq7XkP2mW9vB4nRt", "Zq7XkP2m" + "A0" * 20, "Zq7XkP2m.W9v/B4=="])
@pytest.mark.parametrize("is_written_out", [False, True])
def test_a_token_in_an_error_page_is_not_shown_as_a_column(project, web, monkeypatch, source, token, is_written_out):
    monkeypatch.setattr("monitor.redact._tokens", set())
    monkeypatch.setattr("monitor.redact._expanded", {})
    monkeypatch.setenv("KEY", token)
    config, key = web_sources(project, web, "a.csv", source=source).config, token if is_written_out else "${KEY}"
    config.write_text(config.read_text().replace('/a.csv"', f'/a.csv?key={key}"'))
    web.pages["/a.csv"] = f"Invalid API key {token}\nContact support".encode()
    with pytest.raises(monitor.InputError, match="invalid api key") as raised:
        project.run()
    assert "zq7xkp2m" not in f"{raised.value} {web.posts}".lower() and web.posts
    assert not any(b"zq7xkp2m" in path.read_bytes().lower() for path in project.folder.glob("monitor.db*"))


def test_the_address_of_a_table_of_segments_is_hidden(project, web):
    table = f"http://bob:{TOKEN}@{web.address}/desks.csv?token={TOKEN}"
    project.configure(rest=f'[segments]\ndesk = {{ column = "id", table = "{table}" }}').add(2001, count=3)
    with pytest.raises(monitor.InputError):
        project.run()
    assert "desks.csv" in project.column("SELECT settings FROM monitor_runs")[0]
    assert not any(TOKEN.encode() in path.read_bytes() for path in project.folder.glob("monitor.db*"))


@pytest.mark.quick
@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("https://bob:a b/c?d@example.org/feed?x", "https://***@example.org/feed?***"),
        ("https://bob@work.org:p@ss@example.org/feed", "https://***@example.org/feed"),
        ("https://example.org:8080/@news?by=a@b.org", "https://example.org:8080/@news?***"),
        ("https://example.org/@news/feed", "https://example.org/@news/feed"),
        ("s3://bucket/19??/*.txt", "s3://bucket/19??/*.txt"),
        ("texts/199?", "texts/199?"),
    ],
)
def test_an_address_shows_all_but_its_credentials_and_query(written, shown):
    assert redact_address(written) == shown


def stored_anywhere(project):
    return str(project.rows("SELECT * FROM documents") + project.rows("SELECT * FROM document_fields"))


@pytest.mark.quick
@pytest.mark.parametrize(
    ("path", "is_written_out"),
    [(f"vote2020/{TOKEN}/feed.xml", False), (f"news?in=vote2020&api_key={TOKEN}", True), (f"{TOKEN}/a.jsonl", False)],
)
def test_a_token_is_hidden_wherever_the_server_repeats_it(project, web, monkeypatch, path, is_written_out):
    behind_a_variable(project, web, monkeypatch)
    monkeypatch.setenv("FEED_URL", address := f"http://{web.address}/{path}")
    if is_written_out:
        project.config.write_text(project.config.read_text().replace("${FEED_URL}", address))
    link, text = f"http://example.org/vote2020/{TOKEN}/1", f"On vote2020. Leave at example.org/?key={TOKEN}"
    table = json.dumps({"date": "2020-03-03", "text": text, "url": link, "files": [{"at": link}]}).encode()
    web.pages[f"/{path}"] = table if "jsonl" in path else rss(feed_item(link, text, more=f"<link>{link}</link>"))
    monitor.ingest(project.config)
    assert project.column("SELECT text FROM documents") == ["On vote2020. Leave at example.org/?key=***"]
    assert "/vote2020/***/1" in stored_anywhere(project) and TOKEN not in stored_anywhere(project)


@pytest.mark.quick
def test_a_word_is_no_token_and_a_token_has_two_spellings(monkeypatch):
    monkeypatch.setenv("FEED", "https://example.org/podcast42/covid-19-news/feed")
    assert secrets_in_address("${FEED}?keyword=election2024&author=agent007x") == []
    assert secrets_in_address("https://example.org/?api_key=abc123def==") == ["abc123def%3D%3D", "abc123def=="]


def test_entries_from_before_a_token_was_known_lose_it_and_are_not_doubled(any_project, web, monkeypatch):
    project = behind_a_variable(any_project, web, monkeypatch)
    items = [feed_item(f"{TOKEN}-{n}", f"Entry {n}", more=f"<link>http://a.org/{TOKEN}</link>") for n in range(3)]
    web.pages[f"/{TOKEN}"] = rss(*items[:2])
    with patch("monitor.sources.secrets.secrets_in_address", return_value=[]):
        monitor.ingest(project.config)
    assert TOKEN in stored_anywhere(project)
    web.pages[f"/{TOKEN}"] = rss(*items[1:])
    assert list(monitor.ingest(project.config).added) == [1] and TOKEN not in stored_anywhere(project)


@pytest.mark.parametrize("page", ["a.jsonl", "feed.xml"])
def test_texts_from_before_a_token_was_known_lose_it_and_are_not_doubled(any_project, web, monkeypatch, page):
    project = behind_a_variable(any_project, web, monkeypatch)
    monkeypatch.setenv("FEED_URL", f"http://{web.address}/{TOKEN}/{page}")
    texts = [f"A nurse wrote note {n}. Leave at example.org/?key={TOKEN}" for n in range(3)]

    def serve(*numbers):
        table = "\n".join(json.dumps({"date": "2020-03-03", "text": texts[n]}) for n in numbers).encode()
        web.pages[f"/{TOKEN}/{page}"] = table if "jsonl" in page else rss(*(feed_item(n, texts[n]) for n in numbers))

    serve(0, 1)
    with patch("monitor.sources.secrets.secrets_in_address", return_value=[]):
        project.run()
    assert TOKEN in stored_anywhere(project)
    serve(1, 2)
    project.run()
    assert sorted(project.column("SELECT text FROM documents")) == [text.replace(TOKEN, "***") for text in texts]
    assert not any(TOKEN.encode() in path.read_bytes() for path in project.folder.rglob("*") if path.is_file())
    assert TOKEN not in str(monitor.uses("nurse", project.config).to_dict())


@pytest.mark.quick
def test_a_source_whose_variable_is_not_set_fails_alone(project, web):
    web_sources(project, web, "news", "blog")
    project.config.write_text(project.config.read_text().replace(f"http://{web.address}/news", "${NO_SUCH_FEED}"))
    web.pages["/blog"] = rss(feed_item())
    with pytest.raises(monitor.InputError, match="NO_SUCH_FEED"):
        monitor.ingest(project.config)
    assert project.column("SELECT source FROM documents") == ["blog"]


def database_of_format(number, project):
    def migrate_so_far(engine):
        with engine.begin() as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(migrate.migrations_folder()))
            command.upgrade(config, number)

    with patch.object(database, "migrate", migrate_so_far):
        return database.Database(monitor.load_settings(project.config))


def test_a_migration_clears_the_rest_of_a_query(any_project):
    address = f'https://example.org/feed?*** "change"&key={TOKEN}'
    recorded = {"sources": [{"path": address}, {"path": "199?"}], "segments": {"a": {"table": f"s3://b:{TOKEN}@c"}}}
    message = f"{address} answered 404."
    old = database_of_format("0016", any_project)
    with patch.object(database, "_SHAPES", {}), old.writing() as session:
        session.insert("runs", [{"id": 1, "status": "failed", "message": message, "settings": json.dumps(recorded)}])
        session.insert("alerts", [{"alert_key": "k", "destination": 1, "body": message}])
        session.insert("failing", [{"source": "news", "message": message}])
    assert any_project.column("SELECT body FROM alert_history") == ["https://example.org/feed?*** answered 404."]
    (settings,) = any_project.column("SELECT settings FROM monitor_runs")
    assert json.loads(settings)["sources"] == [{"path": "https://example.org/feed?***"}, {"path": "199?"}]
    assert TOKEN not in f"{settings} {rows_of_every_view(old.url)}"
    assert not any(TOKEN.encode() in path.read_bytes() for path in any_project.folder.glob("monitor.db*"))


@pytest.mark.parametrize("path", ["${NEWS_URL}", "https://example.org/news.csv?***", "news.csv"])
def test_a_migration_clears_the_words_of_an_error_page_that_passed_for_columns(any_project, path):
    def failure(columns):
        return f"Source 'news': news.csv: no text column was found among: {columns}. Name it with text = \"...\"."

    message = failure(f"sorry. the key {TOKEN.lower()} is out of date, code")
    recorded = json.dumps({"sources": [{"path": None}, {"path": path}]})
    with patch.object(database, "_SHAPES", {}), database_of_format("0018", any_project).writing() as session:
        session.insert("runs", [{"id": 1, "status": "failed", "message": message, "settings": recorded}])
        session.insert("alerts", [{"alert_key": "k", "destination": 1, "body": message}])
        session.insert("failing", [{"source": "news", "message": message}])
    is_local = path == "news.csv"
    for query in ("body FROM alert_history", "message FROM monitor_runs", "message FROM failing_sources"):
        assert any_project.column(f"SELECT {query}") == [message if is_local else failure("***")]
    files = any_project.folder.glob("monitor.db*")
    assert is_local or not any(TOKEN.lower().encode() in file.read_bytes() for file in files)


@pytest.mark.parametrize(
    "cause", [f"failed to resolve host '{TOKEN}': ", f'could not translate host name "{TOKEN}" to address: ', ""]
)
def test_a_migration_clears_the_part_of_a_password_that_passed_for_a_host(any_project, cause):
    refused = "Source 'a': The database postgresql://***@127.0.0.1/cms failed: connection failed: Connection refused"
    message = f"{refused} Source 'b': The database postgresql://***@{TOKEN}/x y failed: {cause}[Errno -2] Not known"
    with patch.object(database, "_SHAPES", {}), database_of_format("0023", any_project).writing() as session:
        session.insert("runs", [{"id": 1, "status": "failed", "message": message}])
        session.insert("alerts", [{"alert_key": "k", "destination": 1, "body": message}])
        session.insert("failing", [{"source": "b", "message": message}])
    cleared = "Source 'b': The database postgresql://***@*** failed: its host was not found: [Errno -2] Not known"
    for query in ("body FROM alert_history", "message FROM monitor_runs", "message FROM failing_sources"):
        assert any_project.column(f"SELECT {query}") == [f"{refused} {cleared}"]
    assert not any(TOKEN.encode() in file.read_bytes() for file in any_project.folder.glob("monitor.db*"))


@pytest.mark.parametrize("is_set", [True, False])
def test_a_migration_clears_the_stored_ones(any_project, web, monkeypatch, is_set):
    old = database_of_format("0008", behind_a_variable(any_project, web, monkeypatch))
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
