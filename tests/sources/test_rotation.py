"""Folders, files and queries that hold only the latest documents."""

import sqlite3
import zipfile
from contextlib import closing

import pandas as pd
import pytest

import monitor
from monitor.tasks.hashing import digest

pytestmark = pytest.mark.quick


def table(*days):
    rows = (f"2020-03-{day},{day},Words of day {day},Other words on {day}\n" for day in days)
    return "".join(["date,id,text,remarks\n", *rows])


def ingest(project, source='path = "in/*"', **options):
    """Returns how many documents count, and what needs a person."""
    project.config.write_text(f'period = "year"\n[[sources]]\n{source}\n[track]\nwords = ["day"]\n')
    monitor.ingest(project.config, **options)
    (count,) = project.column("SELECT count(*) FROM documents WHERE status = 'counted'")
    return count, monitor.status(project.config).problems[0] or ""


def deliver(project, **days_of_file):
    """The folder then holds these files and no other."""
    (folder := project.folder / "in").mkdir(exist_ok=True)
    for old in folder.iterdir():
        old.unlink()
    for name, days in days_of_file.items():
        if name.endswith("zip"):
            with zipfile.ZipFile(folder / f"{name}.zip", "w") as archive:
                archive.writestr("inner/rows.csv", table(*days))
        else:
            (folder / f"{name}.csv").write_text(table(*days))


EDITS = ['path = "in/*"\ntext = "remarks"', 'path = "in/*"\nid = "id"', 'path = "in"']


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("later", [{"b": [12, 13, 14]}, {"a": [12, 13, 14]}, {"bzip": [12, 13, 14]}])
def test_an_edit_tells_of_the_documents_that_had_gone_from_their_source(project, later, edit):
    deliver(project, a=[10, 11])
    ingest(project)
    deliver(project, **later)
    assert ingest(project) == (5, "")
    count, problem = ingest(project, edit)
    assert count == 3 and problem.startswith("2 text(s) of source 'default' stopped counting")
    assert ingest(project, edit, prune=True) == (3, "")


def test_so_it_does_if_a_file_goes_with_the_edit(any_project):
    deliver(any_project, a=[10, 11])
    ingest(any_project)
    deliver(any_project, b=[12])
    assert ingest(any_project, EDITS[0])[1].startswith("2 text(s)")


@pytest.mark.parametrize("typo", ['path = "inn/*"', 'path = "in/*"\ntext = "txet"'])
def test_a_mistake_that_was_undone_neither_hides_a_loss_nor_invents_one(project, typo):
    deliver(project, a=[10, 11], b=[12])
    ingest(project)
    with pytest.raises(monitor.InputError):
        ingest(project, typo)
    assert ingest(project) == (3, "")
    (project.folder / "in/b.csv").unlink()
    (project.folder / "in/d.csv").write_text(table(13))
    ingest(project)
    assert ingest(project, 'path = "in/d*"')[1].startswith("1 text(s)")


@pytest.mark.parametrize("cure", ["undo", "rolling", "deliver"])
def test_what_was_left_behind_can_count_again(project, cure):
    for days in ([10, 11], [12, 13, 14]):
        deliver(project, **{f"from{days[0]}": days})
        ingest(project)
    assert ingest(project, 'path = "in"')[1]
    if cure == "deliver":
        deliver(project, whole=range(10, 15))
    source = {"undo": 'path = "in/*"', "rolling": 'path = "in"\nrolling = true', "deliver": 'path = "in"'}[cure]
    assert ingest(project, source) == (5, "")


@pytest.mark.parametrize("edit", [*EDITS, f'{EDITS[0]}\nid = "id"', 'path = "in/b*"', 'path = "in/azip.zip"'])
def test_an_edit_needs_nobody_where_all_is_still_there(project, edit):
    deliver(project, azip=[10, 11], b=[12, 13], c=[14])
    ingest(project)
    assert ingest(project, edit)[1] == ""
    assert ingest(project) == (5, "")


def test_a_new_query_tells_of_the_rows_that_its_table_had_dropped(project):
    def ask(query, change):
        with closing(sqlite3.connect(project.folder / "cms.db")) as database:
            database.executescript(change)
        return ingest(project, f'database = "sqlite:///cms.db"\nquery = "{query}"')

    rows = ", ".join(f"('2020-03-{day}', 'Words of day {day}')" for day in range(10, 15))
    ask("SELECT * FROM posts", f"CREATE TABLE posts (date, text); INSERT INTO posts VALUES {rows}")
    assert ask("SELECT * FROM posts", "DELETE FROM posts WHERE date < '2020-03-12'") == (5, "")
    count, problem = ask("SELECT * FROM posts WHERE date > '2020-03-12'", "")
    assert count == 2 and problem.startswith("2 text(s)")


def test_a_renamed_folder_keeps_the_files_that_it_has_dropped_and_lists_a_rejection_once(any_project):
    deliver(any_project, a=[10, 11])
    ingest(any_project)
    deliver(any_project, b=[12, 13, 32])
    ingest(any_project)
    assert ingest(any_project, 'name = "wire"\npath = "in/*"') == (4, "")
    assert any_project.column("SELECT source FROM rejected_rows") == ["wire"]
    count, problem = ingest(any_project, 'name = "agency"\npath = "in/*"\ntext = "remarks"')
    assert count == 2 and problem.startswith("2 text(s) of source 'agency'")


def refill(project, *days, source='id = "id"', file="cms.db", **options):
    """The table is emptied, and numbers its rows from 1 again."""
    with closing(sqlite3.connect(project.folder / file)) as database, database:
        database.executescript("DROP TABLE IF EXISTS posts; CREATE TABLE posts (id INTEGER PRIMARY KEY, date, text)")
        rows = [(f"2020-03-{day}", " ".join(f"word{day}x{at}" for at in range(20))) for day in days]
        database.executemany("INSERT INTO posts (date, text) VALUES (?, ?)", rows)
    return ingest(project, f'database = "sqlite:///{file}"\nquery = "SELECT * FROM posts"\n{source}', **options)


def test_ids_that_go_to_other_articles_overwrite_nothing(any_project, caplog):
    refill(any_project, 10, 11, 12)
    for _ in range(2):
        assert refill(any_project, 13, 14) == (5, "")
    assert caplog.text.count("2 ids of 'default' now name other texts") == 1
    assert any_project.rows("SELECT count(DISTINCT text) AS texts, count(DISTINCT id) AS ids FROM documents") == [
        {"texts": 5, "ids": 5}
    ]
    assert refill(any_project, 13, 14, prune=True) == (2, "")


def test_rows_that_are_numbered_in_another_order_count_once(project):
    refill(project, 10, 11, 12)
    assert refill(project, 13, 12, 11, 10) == (4, "")


def test_a_query_with_no_rows_prunes_nothing(project, caplog):
    refill(project, 10, 11)
    assert refill(project, prune=True) == (2, "") and "gave no rows" in caplog.text


def test_articles_that_come_back_under_an_id_count_once(project):
    refill(project, 10, 11, 12)
    refill(project, 13, 14, 15)
    assert refill(project, *range(10, 16)) == (6, "")


def test_articles_that_were_first_read_without_their_id_are_kept_too(project):
    refill(project, 10, 11, source="")
    refill(project, 10, 11)
    assert refill(project, 12, 13) == (4, "")


def test_a_refill_beside_an_edit_deletes_nothing(project):
    refill(project, 10, 11)
    assert refill(project, 12, 13, source='id = "id"\ntext = "text"')[1].startswith("2 text(s)")
    assert refill(project, 12, 13) == (4, "")


@pytest.mark.parametrize(("file", "count"), [("cms.db", 3), ("other.db", 1)])
def test_a_query_under_a_new_name_is_the_same_source_only_on_the_same_database(project, file, count):
    refill(project, 10, 11)
    assert refill(project, 12, source='id = "id"\nname = "new"', file=file) == (count, "")
    assert len(project.column("SELECT id FROM documents")) == 3


def test_a_frame_s_source_does_not_inherit_another_s_documents(project):
    for name in ("one", "other"):
        assert ingest(project, f'name = "{name}"', frame=pd.DataFrame({"date": ["2020"], "text": [name]})) == (1, "")


def numbered(*days):
    def article(name):
        return " ".join(f"{name}x{at}" for at in range(20))

    rows = (
        f"{number},2020-03-{day},2020-04-{day},{article(f'teaser{day}')},{article(f'body{day}')}\n"
        for number, day in enumerate(days, 1)
    )
    return "".join(["id,created,published,teaser,body\n", *rows])


def columns(file, text, date):
    return f'path = "{file}"\nid = "id"\ntext = "{text}"\ndate = "{date}"\n'


@pytest.mark.parametrize("rolling", ["", "rolling = true"])
def test_rows_that_are_read_from_other_columns_are_no_other_articles(project, rolling):
    (project.folder / "a.csv").write_text(numbered(10, 11))
    for text, date in [("teaser", "created"), ("body", "published"), ("teaser", "created")]:
        assert ingest(project, columns("a.csv", text, date) + rolling) == (2, "")


def test_another_export_with_the_same_ids_may_be_chosen_in_place_of_one(project):
    (project.folder / "a.csv").write_text(numbered(10, 11))
    (project.folder / "b.csv").write_text(numbered(12, 13))
    for file in ("a.csv", "b.csv", "a.csv"):
        assert ingest(project, columns(file, "body", "created")) == (2, "")


def test_articles_that_were_displaced_beside_an_edit_count_once_on_their_return(project):
    edited = 'id = "id"\ntext = "text"\nrolling = true'
    refill(project, 10, 11)
    refill(project, 12, 13, source=edited)
    assert refill(project, 12, 13, 10, 11, source=edited) == (4, "")


def test_an_edit_tells_of_the_documents_of_a_table_that_was_emptied(project):
    refill(project, 10, 11, source="")
    assert refill(project, source="") == (2, "")
    assert refill(project, 12, source='text = "text"')[1].startswith("2 text(s)")


def test_a_frame_s_ingest_hides_no_loss_of_another_source(project):
    sources = 'name = "notebook"\n[[sources]]\nname = "wire"\npath = "in/*"\n'
    for files in ({"a": [10, 11]}, {"b": [12]}):
        deliver(project, **files)
        ingest(project, sources)
    edited = sources + 'text = "text"'
    ingest(project, edited, frame=pd.DataFrame({"date": ["2020"], "text": ["A note"]}))
    assert ingest(project, edited)[1].startswith("2 text(s) of source 'wire'")


def test_a_query_may_get_a_name_at_the_first_ingest_after_an_upgrade(project):
    refill(project, 10, 11)
    with closing(sqlite3.connect(project.folder / "monitor.db")) as database, database:
        database.execute("UPDATE monitor_files SET origin = ?", [digest(None, "SELECT * FROM posts", None)])
    assert refill(project, 12, source='id = "id"\nname = "cms"') == (3, "")


def test_a_refill_whose_text_column_is_renamed_deletes_nothing(project):
    (project.folder / "a.csv").write_text(numbered(10, 11))
    ingest(project, columns("a.csv", "body", "created"))
    (project.folder / "a.csv").write_text(numbered(12, 13).replace(",body\n", ",story\n"))
    assert ingest(project, columns("a.csv", "story", "created"))[1].startswith("2 text(s)")
