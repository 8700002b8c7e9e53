import csv
import io
import json
import subprocess
import sys

import pytest

import monitor
from monitor.cli import inquire, operate  # noqa: F401


@pytest.mark.quick
def test_the_command_starts(project):
    assert "occupations" in project.cli("lists").stdout


def test_exit_codes(project):
    bad = project.cli("run")
    assert (bad.returncode, len(bad.stderr.splitlines()), bad.stdout) == (2, 1, "")
    project.add(2001).add(2002, female_share={"nurse": 0.05})
    first = project.cli("run", "--fail-on-change", "--jobs", "1")
    assert (first.returncode, first.stdout.strip()) == (3, str(project.folder / "report.html"))
    assert project.cli("run", "--fail-on-change").returncode == 0


def test_tables_come_as_json_csv_or_text(story):
    query = "SELECT word, value, occurrences FROM bias_trend WHERE word = '=sum' LIMIT 1"
    assert json.loads(story.cli("sql", query, "--format", "json").stdout) == [
        {"word": "=sum", "value": None, "occurrences": 0}
    ]
    assert list(csv.reader(io.StringIO(story.cli("sql", query, "--format", "csv").stdout)))[1] == ["'=sum", "", "0"]
    assert "[bold]x" in story.cli("sql", "SELECT '[bold]x'").stdout


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (["explain", "teacher"], "moved toward female in 2003"),
        (["compare", "2001", "2004"], "Discovered words"),
        (["check", "--shuffles", "3", "--jobs", "1"], "false_alarm_rate"),
        (["status"], "healthy"),
        (["lists"], "occupations"),
    ],
)
def test_commands_answer(story, arguments, shown):
    assert shown in story.printed(*arguments)
    assert json.loads(story.printed(*arguments, "--format", "json"))[0].keys()


def test_explain_tells_a_change_between_two_periods_once(project):
    project.add(2001).add(2002, female_share={"nurse": 0.05}).run()
    found = project.column("SELECT test FROM changes WHERE word = 'nurse' AND kind = 'bias' AND verdict = 'changed'")
    assert sorted(found) == ["period", "trend"]
    shown = " ".join(project.printed("explain", "nurse").split())
    assert "moved toward male in 2002. " in shown and "over time" not in shown


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM monitor_bias",
        "COMMIT; DELETE FROM monitor_bias",
        "SELECT 1; COMMIT; DROP VIEW changes",
        "ATTACH 'x.db' AS x",
        "SELEC",
    ],
)
def test_sql_only_reads(any_project, query):
    with pytest.raises(monitor.InputError, match="read-only"):
        monitor.sql(query, any_project.config)
    assert any_project.column("SELECT COUNT(*) FROM changes WHERE word LIKE '%:a%'") == [0]


def test_status_and_an_idle_run_import_nothing_heavy(story):
    script = "import sys, monitor; from monitor.service.status import status_row as row; c = sys.argv[1]; "
    script += "row(monitor.load_settings(c)); monitor.run(c); print(*sys.modules)"
    assert story.page.exists()
    loaded = subprocess.run([sys.executable, "-c", script, story.config], capture_output=True, text=True, check=True)
    assert not {"gensim", "pandas", "altair", "scipy", "alembic"} & set(loaded.stdout.split())
