import pytest
from corpora import documents

import monitor
from monitor.results.engine import parse_url


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rest": "min_cont = 3"}, "training: unknown setting 'min_cont'. Did you mean 'min_count'?"),
        ({"source": 'clustr = "a"'}, r"sources\[1\].*Did you mean 'cluster'"),
        ({"rest": 'timezone = "UTC"'}, "Move it above"),
        ({"top": 'timezone = "Mars/Base"'}, "not a time zone"),
        ({"top": 'schedule = "0 0 30 2 *"'}, "never fires"),
        ({"top": 'schedule = "0 0 3 * * *"'}, "five fields"),
        ({"top": 'close_after = "soon"'}, "close_after"),
        ({"top": "name = "}, "not valid TOML.*line 3"),
        ({"top": 'database = "postgresql://me:hunter2@x@127.0.0.1/db"'}, "%40"),
        ({"top": 'database = "postgresql://me:x@127.0.0.1/hunter2?9@127.0.0.1/db"'}, "%40"),
        ({"top": 'database = "postgresql://me:x@127.0.0.1/hunter2?name=9@127.0.0.1/db"'}, "%40"),
        ({"rest": '[biases]\ng = ["female", "mail"]'}, "Did you mean 'male'"),
        ({"rest": '[biases]\ng = ["female"]'}, "at least 2"),
        ({"rest": '[concepts]\nmale = ["he", "Her"]'}, "'her' is in both"),
        ({"rest": '[merge]\na = ["x"]\nb = ["x"]'}, "another"),
        ({"rest": '[[alerts]]\nurl = "${NO_SUCH_VARIABLE}"'}, "NO_SUCH_VARIABLE"),
        ({"rest": '[[alerts]]\nurl = "pigeon://hunter2"'}, "Apprise"),
        ({"rest": '[analogies]\nquestions = [["he", "doctor"]]'}, "questions: give each question as three words"),
        ({"rest": '[analogies]\nquestions = ["he", "doctor", "she"]'}, "questions: give each question as three words"),
        ({"track": ["!!!"]}, "can never match"),
        ({"track": "ocupations"}, "Did you mean 'occupations'"),
    ],
)
def test_bad_settings_name_the_place_and_touch_nothing(project, options, message):
    with pytest.raises(monitor.SettingsError, match=message) as raised:
        project.configure(**options).run()
    assert "hunter2" not in str(raised.value)
    assert [path.name for path in project.folder.iterdir()] == ["monitor.toml"]


def test_lists_come_by_name_or_from_a_file(project):
    (project.folder / "jobs.txt").write_text("# mine\r\nnurse\r\n\r\npolice  officer \r\nnurse", encoding="utf-16")
    settings = monitor.load_settings(
        project.configure(track="jobs.txt", rest='[biases]\nage = ["young", "old"]').config
    )
    assert settings.track["jobs"] == ["nurse", "police officer"]
    assert "elderly" in settings.concepts_in_use["old"]


def test_init_writes_settings_that_run_and_never_overwrites(project, monkeypatch, caplog):
    project.config.unlink()
    project.write("my export", [row for year in (2001, 2002) for row in documents(year, 20)])
    monkeypatch.chdir(project.folder)
    with caplog.at_level("INFO", "monitor"):
        periods = monitor.init("texts/my export.jsonl")
    assert periods.documents.tolist() == [20, 20]
    assert "Never match: accountant" in caplog.text
    written = project.config.read_text()
    with pytest.raises(monitor.InputError, match="already exists"):
        monitor.init("texts")
    assert project.config.read_text() == written
    project.run()
    assert (
        project.column("SELECT tokens FROM period_stats WHERE status = 'ok' ORDER BY period") == periods.tokens.tolist()
    )


def test_a_list_saved_by_a_spreadsheet_loses_its_header_and_a_table_is_refused(project):
    project.config.write_text(project.config.read_text().replace("[track]", '[track]\nmine = "mine.csv"'))
    (project.folder / "mine.csv").write_text("Word;\nnurse;\n;\npolice officer;\n")
    assert monitor.load_settings(project.config).track["mine"] == ["nurse", "police officer"]
    (project.folder / "mine.csv").write_text("word,note\nnurse,common\n")
    with pytest.raises(monitor.SettingsError, match="mine.csv has several columns"):
        monitor.load_settings(project.config)


def test_init_takes_a_table_under_another_name_and_tells_of_idle_concepts(tmp_path, caplog):
    table, config = tmp_path / "export.txt", tmp_path / "monitor.toml"
    table.write_text("Text\tDate\nSie ist da.\t2020-01-02\n", encoding="utf-16")
    with pytest.raises(monitor.InputError, match="--source-format"):
        monitor.init(table, config=config)
    assert monitor.init(table, config=config, source_format="csv").status.tolist() == ["period_too_small"]
    config.write_text(config.read_text().replace("[concepts]", '[concepts]\nweiblich = ["sie"]'))
    with caplog.at_level("INFO", "monitor"):
        monitor.init(config=config)
    assert "not measured: weiblich" in caplog.text


@pytest.mark.parametrize(
    ("value", "password"),
    [("a@b/c#d%41 x:&?port=9", "a@b/c#d%41 x:&?port=9"), ("a%40bcd", "a@bcd"), ("a/b?c", "a/b?c")],
)
@pytest.mark.parametrize(
    ("driver", "option"),
    [("postgresql", "application_name"), ("postgresql+pg8000", "unix_sock"), ("mssql+pyodbc", "UID")],
)
def test_a_database_s_password_in_a_variable_needs_no_escapes(monkeypatch, tmp_path, value, password, driver, option):
    monkeypatch.setenv("PASSWORD", value)
    url = parse_url(f"{driver}://me:${{PASSWORD}}@127.0.0.1/db?{option}=me@desk", tmp_path)
    assert (url.password, url.host, url.database) == (password, "127.0.0.1", "db")
