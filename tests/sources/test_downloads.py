"""Tables at an address, over a long life."""

import random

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


def test_a_download_shorter_than_its_stated_length_fails_and_shortens_no_row(download, project):
    whole = table(20, 21)
    stored = download(whole)
    with pytest.raises(monitor.InputError, match="cut short"):
        download(lambda request: request.answer(200, whole[:-8], {"Content-Length": str(len(whole))}))
    assert sorted(project.column("SELECT text FROM documents")) == stored


@pytest.mark.parametrize("answer", [b"", b"\n", table(), b"date;remarks\n"])
def test_a_table_with_nothing_new_is_sound_and_prunes_nothing(download, project, caplog, answer):
    stored = download(table(20, 21))
    assert download(answer, prune=True) == stored and "gave no rows" in caplog.text
    assert monitor.status(project.config).healthy[0]
    assert download(table(21), prune=True) == stored[1:]


@pytest.mark.parametrize(
    "edit", [{"source": 'date_format = "%d/%m/%Y"'}, {"source": 'encoding = "utf-8"'}, {"name": "moved.csv"}]
)
def test_rows_that_an_edit_leaves_behind_need_a_person_and_rolling_counts_them(download, project, edit):
    download(table(20, 21))
    assert len(download(table(21, 22), **edit)) == 2
    assert "1 text(s) of source 'news' stopped counting" in monitor.status(project.config).problems[0]
    rolling = edit | {"source": f"rolling = true\n{edit.get('source', '')}"}
    assert len(download(table(22, 23), prune=True, **rolling)) == 4
    assert monitor.status(project.config).healthy[0]
    assert len(download(table(22, 23), prune=True, **edit)) == 2
    assert monitor.status(project.config).healthy[0]


def test_an_edit_of_a_whole_download_needs_nobody(download, project):
    download(table(20, 21))
    assert len(download(table(20, 21), source='id = "id"')) == 2
    assert monitor.status(project.config).healthy[0]


def test_a_rolling_table_that_is_cut_short_keeps_its_stored_text(download):
    whole = table(20).replace(b"Words", b"Many words. " * 20)
    stored = download(whole, source='id = "id"\nrolling = true')
    assert download(whole[:-200], source='id = "id"\nrolling = true') == stored


def test_a_renamed_download_keeps_the_rows_that_it_has_dropped(download, project):
    download(table(20, 21))
    download(table(21, 22))
    project.config.write_text(project.config.read_text().replace('name = "news"', 'name = "wire"'))
    monitor.ingest(project.config)
    assert project.column("SELECT source FROM documents WHERE status = 'counted'") == ["wire"] * 3


def with_header(body, name, value):
    """As a server that answers 304 to whoever sends that value back."""

    def answer(request):
        if value in (request.headers["If-None-Match"], request.headers["If-Modified-Since"]):
            return request.answer(304)
        return request.answer(200, body, {name: value})

    return answer


@pytest.mark.parametrize(("year", "answers"), [(2020, [200, 304]), (2150, [200, 200])])
def test_a_date_from_a_clock_that_ran_ahead_is_not_sent_back(download, web, year, answers):
    for _ in answers:
        download(with_header(table(20), "Last-Modified", f"Wed, 01 Jan {year} 00:00:00 GMT"))
    assert web.answers == answers


def test_new_rows_under_the_old_etag_are_read(download):
    download(lambda request: request.answer(200, table(20), {"ETag": '"1"'}))
    assert len(download(lambda request: request.answer(200, table(20, 21), {"ETag": '"1"'}))) == 2


def test_a_table_that_may_have_been_cut_short_is_fetched_again(download):
    whole = table(20, 21, 22)
    download(with_header(whole[: whole.index(b"of day 21")], "ETag", '"1"'), source='id = "id"')
    texts = download(with_header(whole, "ETag", '"1"'), source='id = "id"')
    assert texts == [f"Words of day {day}" for day in (20, 21, 22)]


def test_not_modified_is_no_answer_to_a_first_request(download):
    with pytest.raises(monitor.InputError, match="answered 304"):
        download(lambda request: request.answer(304))


@pytest.mark.parametrize("edit", ['text = "text"', 'encoding = "utf-8"'])
@pytest.mark.parametrize("identity", ["", 'id = "id"'])
def test_a_rolling_table_that_is_renamed_and_read_otherwise_at_once_keeps_its_rows(download, project, edit, identity):
    for days in ((20, 21), (21, 22)):
        download(table(*days), source=f"rolling = true\n{identity}")
    project.config.write_text(project.config.read_text().replace('name = "news"', f'name = "wire"\n{edit}'))
    monitor.ingest(project.config, prune=True)
    assert project.column("SELECT source FROM documents WHERE status = 'counted'") == ["wire"] * 3


def articles(header="date,text,summary,created", text="The whole story of day {0}"):
    rows = (f"{day},2020-03-{day},{text.format(day)},A summary,2019-01-01" for day in (20, 21))
    return "\n".join([f"id,{header}", *rows, ""]).encode()


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        (articles("date,story,summary,created"), "text would now come from the column 'summary'"),
        (articles("issued,story,summary,created"), 'Set text = "..." and date = "..."'),
        (articles(text=""), "text would now come from the column 'summary'"),
        (articles("issued,text,summary,created"), "date would now come from the column 'created'"),
    ],
)
def test_a_column_that_was_passed_over_does_not_replace_one_that_has_gone(download, project, changed, cause):
    stored = download(articles(), source='id = "id"')
    for without_summaries in (table(), articles().replace(b"A summary", b"")):
        download(without_summaries, source='id = "id"')
    for _ in range(2):
        with pytest.raises(monitor.InputError, match=cause):
            download(changed, source='id = "id"')
    assert sorted(project.column("SELECT text FROM documents WHERE period = '2020-03'")) == stored
    assert download(changed, source='id = "id"\ntext = "summary"\ndate = "created"') == ["A summary"] * 2


def test_a_column_may_get_another_of_the_usual_names(download):
    stored = download(articles(), source='id = "id"')
    assert download(articles("published,body,summary,created"), source='id = "id"') == stored


def test_a_rolling_tables_rejected_row_stays_listed_until_it_is_read(download, project):
    rolling = 'id = "id"\nrolling = true'
    for days in ((20, 21, 40, 41), (20, 21, 41), (22, 23)):
        download(table(*days), source=rolling)
        assert project.column("SELECT COUNT(*) FROM rejected_rows") == [2]
    download(table(22, 41).replace(b"41/", b"24/"), source=rolling)
    assert project.column("SELECT COUNT(*) FROM rejected_rows") == [1]


def first_row(day, title, text):
    return f"id,date,title,text\n1,2020-03-{day},{title},{text}\n".encode()


@pytest.mark.parametrize("day", [20, 21])
def test_a_rolling_table_that_uses_its_ids_again_loses_no_article(download, day):
    download(first_row(20, "News", "The old story"), source='id = "id"\nrolling = true')
    for _ in range(2):
        texts = download(first_row(day, "News", "Quite another one"), source='id = "id"\nrolling = true')
        assert texts == ["Quite another one", "The old story"]


def test_a_rolling_tables_row_may_be_corrected_in_every_column(download):
    download(first_row(20, "Nwes", "The old story"), source='id = "id"\nrolling = true')
    texts = download(first_row(21, "News", "The old story mended"), source='id = "id"\nrolling = true')
    assert texts == ["The old story mended"]


def test_a_rolling_table_with_one_new_id_twice_has_the_second_rejected(download, project):
    twice = table(20, 21) + b"20/03/2020,20,Words of day 20 mended\n"
    assert download(twice, source='id = "id"\nrolling = true') == ["Words of day 20", "Words of day 21"]
    assert "already names" in project.column("SELECT reason FROM rejected_rows")[0]


def test_a_rolling_tables_row_with_a_very_long_id_is_rejected_alone(any_project, download):
    long_id = random.Random(0).randbytes(3000).hex()
    served = table(20, 21) + f"22/03/2020,{long_id},Words\n".encode()
    assert len(download(served, source='id = "id"\nrolling = true')) == 2


def posts(header, *cells):
    return f"id,{header}\n1,{','.join(cells)}\n".encode()


@pytest.mark.parametrize(
    ("wider", "cause"),
    [
        (posts("created_at,body,published_at", "2020-03-20", "A story", "2026-12-01"), "date .* 'published_at'"),
        (posts("created_at,body,published_at", "2020-03-20", "A story", "2020-03-20"), "date .* 'published_at'"),
        (posts("created_at,body,text", "2020-03-20", "A story", "A teaser"), "text .* 'text', which is new"),
    ],
)
def test_a_new_column_does_not_oust_the_usual_one(download, project, wider, cause):
    download(posts("created_at,body", "2020-03-20", "A story"), source='id = "id"')
    with pytest.raises(monitor.InputError, match=cause):
        download(wider, source='id = "id"')
    assert download(wider, source='id = "id"\ntext = "body"\ndate = "created_at"') == ["A story"]
    assert project.column("SELECT date FROM documents") == ["2020-03-20"]


def test_nor_does_a_new_date_oust_a_year_and_month(download, project):
    download(posts("year,month,body", "2020", "3", "A story"), source='id = "id"')
    wider = posts("year,month,body,date", "2020", "3", "A story", "2020-12-31")
    with pytest.raises(monitor.InputError, match="date would now come from the column 'date', which is new"):
        download(wider, source='id = "id"')
    download(wider, source='id = "id"\ndate = ["year", "month"]')
    assert project.column("SELECT date FROM documents") == ["2020-03"]
