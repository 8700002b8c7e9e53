"""Sources that query a PostgreSQL database."""

import pytest
import sqlalchemy as sa
from conftest import postgres_database
from corpora import wait_for

import monitor

POSTS = """
CREATE TABLE posts (id integer, created_at timestamptz, body text);
INSERT INTO posts VALUES (1, '2020-03-04 10:00Z', 'The café opened'), (2, '2020-04-03 10:00Z', 'The nurse came')
"""


@pytest.fixture
def cms(request):
    with postgres_database(getattr(request, "param", "UTF8")) as url:
        engine = sa.create_engine(url, isolation_level="AUTOCOMMIT", connect_args={"client_encoding": "utf8"})
        with engine.connect() as connection:
            connection.exec_driver_sql(POSTS)
            yield connection
        engine.dispose()


@pytest.fixture
def ingest(project, cms):
    def read(query="SELECT * FROM posts", source="", columns="date"):
        url = cms.engine.url.render_as_string(hide_password=False)
        sources = f'[[sources]]\ndatabase = "{url}"\nquery = """{query}"""\n{source}'
        project.config.write_text(f'period = "month"\n{sources}\n[track]\njobs = ["nurse"]\n')
        monitor.ingest(project.config)
        joined = "monitor_documents JOIN monitor_texts USING (corpus, text_digest)"
        return project.column(f"SELECT {columns} FROM {joined} ORDER BY date")

    return read


@pytest.mark.parametrize("style", ["German", "SQL, DMY"])
def test_the_server_s_style_of_dates_makes_no_difference(ingest, cms, style):
    cms.exec_driver_sql(f"ALTER DATABASE {cms.engine.url.database} SET datestyle = '{style}'")
    assert ingest(columns="period") == ["2020-03", "2020-04"]


@pytest.mark.parametrize("cms", ["SQL_ASCII"], indirect=True)
def test_a_database_without_an_encoding_is_read_as_utf_8(ingest):
    assert ingest(columns="text") == ["The café opened", "The nurse came"]


def test_an_endless_date_costs_at_most_its_row(ingest, cms, project):
    cms.exec_driver_sql("ALTER TABLE posts ADD expires date DEFAULT 'infinity'")
    cms.exec_driver_sql("INSERT INTO posts VALUES (3, '-infinity', 'Undated')")
    assert ingest(columns="period") == ["2020-03", "2020-04"]
    assert "'-infinity' is not a date" in project.column("SELECT reason FROM rejected_rows")[0]


def test_a_query_that_the_server_ends_is_not_blamed_for_it(ingest, caplog):
    with pytest.raises(monitor.InputError, match="terminating connection.* Try again"):
        ingest("SELECT *, pg_terminate_backend(pg_backend_pid()) FROM posts")
    assert not any(record.exc_info for record in caplog.records)


def test_a_query_past_its_deadline_does_not_stay_on_the_server(ingest, cms):
    waiting = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
    with cms.engine.connect() as migration:
        migration.exec_driver_sql("BEGIN; LOCK posts")
        with pytest.raises(monitor.InputError, match="deadline"):
            ingest(source='deadline = "1s"')
        wait_for(lambda: cms.exec_driver_sql(waiting).scalar() == 0, seconds=20)


@pytest.mark.parametrize(
    "wrapped", ["jsonb_build_object('text', body)", "jsonb_build_array(jsonb_build_object('a', body))"]
)
def test_a_text_that_becomes_json_is_not_read_with_its_keys_and_brackets(ingest, cms, project, wrapped):
    texts = ingest(source='id = "id"', columns="text")
    cms.exec_driver_sql(f"ALTER TABLE posts ALTER body TYPE jsonb USING {wrapped}")
    with pytest.raises(monitor.InputError, match="is a JSON object"):
        ingest(source='id = "id"')
    assert sorted(project.column("SELECT text FROM monitor_texts")) == texts


def test_a_json_column_beside_the_text_is_only_a_field(ingest):
    query = "SELECT *, jsonb_build_object('date', '1999-01-01', 'text', 'A tag') AS meta FROM posts"
    assert ingest(query, columns="period || ' ' || text") == ["2020-03 The café opened", "2020-04 The nurse came"]


def test_bytes_are_decoded_as_the_settings_say_or_rejected(ingest, project):
    query = "SELECT created_at, convert_to(body, 'LATIN1') AS body FROM posts"
    assert ingest(query, columns="text") == ["The nurse came"]
    assert "set `encoding`" in project.column("SELECT reason FROM rejected_rows")[0]
    assert "The café opened" in ingest(query, 'encoding = "cp1252"', columns="text")


def test_binary_ids_stay_apart(ingest):
    query = "SELECT int4send(id + 200) AS id, created_at, body FROM posts"
    assert ingest(query, 'id = "id"', columns="id") == ["000000c9", "000000ca"]


def test_a_binary_id_replaces_what_an_earlier_version_made_of_it(ingest, monkeypatch):
    query = "SELECT int4send(id + 64) AS id, created_at, body FROM posts"
    with monkeypatch.context() as earlier:
        earlier.setattr("monitor.sources.documents.as_id", lambda cell: cell)
        assert ingest(query, 'id = "id"', columns="id") == ["A", "B"]
    assert ingest(query, 'id = "id"', columns="id") == ["00000041", "00000042"]


def test_a_query_s_own_casts_keep_the_server_s_style(ingest, cms):
    cms.exec_driver_sql(f"ALTER DATABASE {cms.engine.url.database} SET datestyle = 'SQL, DMY'")
    cms.exec_driver_sql(f"ALTER DATABASE {cms.engine.url.database} SET intervalstyle = iso_8601")
    query = "SELECT created_at::date::text AS id, created_at::date AS date, body, interval '1 day' AS age FROM posts"
    assert ingest(query, 'id = "id"', columns="id || ' ' || period") == ["04/03/2020 2020-03", "03/04/2020 2020-04"]


@pytest.mark.parametrize("cms", ["SQL_ASCII"], indirect=True)
def test_the_encoding_that_such_a_database_names_for_its_clients_counts(ingest, cms):
    cms.exec_driver_sql(r"UPDATE posts SET body = convert_from('caf\351 noir', 'SQL_ASCII')")
    with pytest.raises(monitor.InputError, match="client_encoding=latin1"):
        ingest()
    cms.exec_driver_sql(f"ALTER DATABASE {cms.engine.url.database} SET client_encoding = LATIN1")
    assert ingest(columns="text") == ["café noir"] * 2
