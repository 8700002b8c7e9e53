"""Tables at an address, over a long life."""

import pytest
from corpora import web_sources

import monitor

pytestmark = pytest.mark.quick


def table(*days):
    return "".join(["date,id,text\n", *(f"{day}/03/2020,{day},Words of day {day}\n" for day in days)]).encode()


@pytest.fixture
def download(project, web):
    def serve_and_ingest(body, source="", name="news.csv", **options):
        web.pages[f"/{name}"] = body
        config = web_sources(project, web, name, source=source).config
        config.write_text(config.read_text().replace(f'name = "{name}"', 'name = "news"'))
        monitor.ingest(config, **options)
        return sorted(project.column("SELECT text FROM documents WHERE status = 'counted'"))

    return serve_and_ingest


@pytest.mark.parametrize(
    "answer",
    [b"Invalid API key", b"Your key is out of date\n", b'{"error":"expired","code":401}', b"<html>Log in</html>"],
)
def test_an_error_message_in_place_of_a_table_fails_its_source(download, project, answer):
    download(table(20, 21))
    with pytest.raises(monitor.InputError, match="no header that names a date"):
        download(answer, prune=True)
    assert not monitor.status(project.config).healthy[0]
    assert len(project.column("SELECT id FROM documents")) == 2


@pytest.mark.parametrize("answer", [b"", b"\n", table(), b"date;remarks\n"])
def test_a_table_with_nothing_new_is_sound_and_prunes_nothing(download, project, caplog, answer):
    stored = download(table(20, 21))
    assert download(answer, prune=True) == stored and "gave no rows" in caplog.text
    assert monitor.status(project.config).healthy[0]
    assert download(table(21), prune=True) == stored[1:]
