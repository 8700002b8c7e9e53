import re
from pathlib import Path

import sqlalchemy as sa
from conftest import postgres_database

import monitor
from monitor.cli import audit, debias, inquire, operate  # noqa: F401
from monitor.cli.app import app
from monitor.results.database import Database
from monitor.settings import schema

DOCS = Path(__file__).parents[1] / "docs"


def page(*names):
    return "".join((DOCS / f"{name}.md").read_text(encoding="utf-8") for name in names)


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


def queries():
    return [query for query in blocks("sql", "sql")[0].split(";") if query.strip()]


def test_the_ten_queries_find_something(story):
    assert [len(story.rows(query)) > 0 for query in queries()] == [True] * 10


def test_postgresql_gives_the_same_answers(story, tmp_path):
    with postgres_database() as url:
        changes = {"database": url, "report": str(tmp_path / "report.html")}
        settings = monitor.load_settings(story.config).model_copy(update=changes)
        monitor.run(settings, jobs=1)
        for query in queries()[:9]:
            answers = (monitor.sql(query, each).to_csv().splitlines() for each in (settings, story.config))
            there, here = (sorted(line.partition(",")[2] for line in answer) for answer in answers)
            assert there == here


def test_every_view_and_column_is_described(project):
    inspector = sa.inspect(Database(monitor.load_settings(project.config)).engine)
    names = {
        name
        for view in inspector.get_view_names()
        for name in (view, *(c["name"] for c in inspector.get_columns(view)))
    }
    assert {name for name in names if f"`{name}`" not in page("sql")} == set()


def test_every_setting_command_and_function_is_described():
    sections = schema.Section.__subclasses__()
    assert {
        key for section in sections for key in section.model_fields if f"`{key}`" not in page("settings", "sources")
    } == set()
    groups = {"monitor": app} | {f"monitor {group.name}": group.typer_instance for group in app.registered_groups}
    for prefix, group in groups.items():
        for command in group.registered_commands:
            assert command.callback.__doc__ and f"`{prefix} {command.callback.__name__}" in page("commands")
    assert [name for name in monitor.__all__ if not getattr(monitor, name) or f"`{name}" not in page("commands")] == []


def test_the_examples_run(project, monkeypatch):
    (project.folder / "example.toml").write_text(blocks("settings", "toml")[0])
    assert monitor.load_settings(project.folder / "example.toml").name == "news"
    monkeypatch.chdir(project.add(2001).folder)
    exec(blocks("commands", "python")[0], names := {})
    assert len(names["series"]) > 0


def test_links_lead_somewhere():
    for source in [DOCS.parent / "README.md", *DOCS.glob("*.md")]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", source.read_text(encoding="utf-8")):
            target = source.parent / name if name else source
            assert target.exists(), (source.name, name)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8").lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings], source.name
