import bz2
import csv
import gzip
import io
import json
import lzma
import os
import sqlite3
import zipfile
from contextlib import closing
from datetime import date

import openpyxl
import pandas as pd
import pytest

import monitor
from monitor.sources import limits

ROWS = [
    {"id": "007", "date": "2020-02-01", "text": 'Zoë said, "it’s fine";\nthen the café closed.'},
    {"id": "NA", "date": "2020-02-13", "text": "null"},
    {"id": "c", "date": "2021-12-31", "text": "NA"},
    {"id": "d", "date": "1650-06-05", "text": "long " * 40_000 + "end"},
]
JSONL = "".join(json.dumps(row) + "\n" for row in ROWS).encode()
DAY_FIRST = [row | {"date": "{2}/{1}/{0}".format(*row["date"].split("-"))} for row in ROWS]


def table(separator=",", header=("id", "date", "text"), rows=ROWS, ending="\n"):
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows([header, *(row.values() for row in rows)])
    return out.getvalue().replace("\r\n", "\n").replace("\n", ending)


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def workbook():
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes on this export"])
    sheet = book.create_sheet()
    for row in (["Speeches"], [], ["ID", "Date", "Text"]):
        sheet.append(row)
    for row in ROWS[:3]:
        sheet.append([row["id"], date.fromisoformat(row["date"]), row["text"]])
    book.save(out)
    return out.getvalue()


FORMS = {
    "plain.csv": table().encode(),
    "semicolons.csv": table(";", ending="\r\n").encode("utf-8-sig"),
    "unicode.tsv": table("\t").encode("utf-16"),
    "windows.CSV": table().encode("cp1252"),
    "titled.csv": ("Export of speeches, by date\nsep=;\n\n" + table(";") + ";;\n\n").encode(),
    "names.csv": table(header=(" ID ", "DATE", "Text ")).encode(),
    "day-first.csv": table(rows=DAY_FIRST).encode(),
    "lines.jsonl": JSONL,
    "lines.json": JSONL,
    "lines.jsonl.gz": gzip.compress(JSONL),
    "lines.jsonl.bz2": bz2.compress(JSONL),
    "table.csv.xz": lzma.compress(table().encode()),
    "array.json": json.dumps(ROWS).encode(),
    "nested.json": json.dumps(
        {"n": 4, "items": [{"id": r["id"], "meta": {"date": r["date"]}, "body": r["text"]} for r in ROWS]}
    ).encode(),
    "table.parquet": pd.DataFrame(ROWS).to_parquet(),
    "both.zip": zipped({"a/1.csv": table(rows=ROWS[:2]), "2.csv": table(rows=ROWS[2:]), "__MACOSX/._1.csv": "x"}),
}


def source(project, lines, period="year"):
    project.config.write_text(f'period = "{period}"\n[track]\nw = ["nurse"]\n[[sources]]\n{lines}\n')


def ingest(project, **options):
    counts = monitor.ingest(project.config, **options).iloc[0]
    return [int(counts[name]) for name in ("added", "updated", "already_there", "rejected", "pruned")]


def stored(project):
    return sorted(project.rows("SELECT id, date, text FROM documents"), key=lambda row: row["id"])


@pytest.mark.quick
@pytest.mark.parametrize("name", FORMS)
def test_every_form_stores_the_same_documents(project, name):
    (project.folder / name).write_bytes(FORMS[name])
    source(project, f'path = "{name}"\nid = "id"')
    assert ingest(project) == [4, 0, 0, 0, 0]
    assert stored(project) == ROWS


@pytest.mark.quick
def test_a_workbook_with_a_title_and_a_second_sheet(project):
    (project.folder / "book.xlsx").write_bytes(workbook())
    source(project, 'path = "book.xlsx"\nid = "id"')
    ingest(project)
    assert stored(project) == ROWS[:3]  # a cell cannot hold the fourth


def test_queries_frames_and_urls_store_the_same_documents(project, web):
    with closing(sqlite3.connect(project.folder / "cms.db")) as cms:
        pd.DataFrame(ROWS).to_sql("posts", cms, index=False)
    web.pages["/export.csv"] = table().encode()
    (project.folder / "export.csv").write_bytes(table().encode())
    places = [
        'database = "sqlite:///cms.db"\nquery = "SELECT * FROM posts"',
        f'path = "http://{web.address}/export.csv?token=1"',
        f'path = "file://{project.folder}/export.csv"',
    ]
    source(project, 'name = "default"\nid = "id"')
    assert ingest(project, frame=pd.DataFrame(ROWS)) == [4, 0, 0, 0, 0]
    for place in places:
        source(project, f'{place}\nid = "id"')
        assert ingest(project) == [0, 0, 4, 0, 0]
    assert stored(project) == ROWS


def test_a_folder_of_text_files(project):
    files = {f"{row['date']}_{row['id']}.txt": row["text"] for row in ROWS}
    (project.folder / "in").mkdir()
    for name, text in (
        files | {"README.txt": "About", ".DS_Store": "x", "Thumbs.db": "x", "index.csv": "year,text\n2020,x"}
    ).items():
        (project.folder / "in" / name).write_text(text, encoding="utf-8")
    source(project, 'path = "in"')
    assert ingest(project) == [4, 0, 0, 2, 0]
    assert {(row["date"], row["text"]) for row in stored(project)} == {(row["date"], row["text"]) for row in ROWS}
    assert set(project.column("SELECT file FROM rejected_rows")) == {"README.txt", "index.csv"}


def test_several_text_columns_and_lists_of_words(project):
    project.write("a", [{"date": 2020, "title": "Head", "tokens": ["今天", "天气"]}])
    source(project, 'path = "texts"\ntext = ["Title", "tokens"]')
    ingest(project)
    assert stored(project)[0]["text"] == "Head\n\n今天 天气"


def test_rejected_rows_are_kept_with_line_and_reason(any_project):
    lines = ["id,date,text", 'a,2020-01-01,"two', 'lines\0"', "b,soon,x", 'c,2020-01-01,"stray', "d,2020-01-01,x,y"]
    lines += ["a,2020-01-01,other", "e,2020,x", "f,2020-01-01,", *(f'g{n},2020-01-01,"x"' for n in range(6))]
    (any_project.folder / "a.csv").write_text("\n".join(lines))
    source(any_project, 'path = "a.csv"\nid = "id"', "month")
    assert ingest(any_project) == [7, 0, 0, 6, 0]
    reasons = {row["line"]: row["reason"] for row in any_project.rows("SELECT * FROM rejected_rows")}
    causes = {4: "not a date", 5: "quote", 6: "4 fields", 7: "already names", 8: "too coarse", 9: "no text"}
    assert {line: cause for line, cause in causes.items() if cause in reasons[line]} == causes


@pytest.mark.quick
def test_updates_pruning_and_unchanged_files(any_project):
    project = any_project.write("a", ROWS[:2]).write("b", ROWS[2:])
    assert ingest(project) == [4, 0, 0, 0, 0]
    file = project.folder / "texts/b.jsonl"
    before = file.stat()
    file.write_bytes(b"!" * before.st_size)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert ingest(project) == [0, 0, 4, 0, 0], "a file that looks unchanged is not opened"
    project.write("b", [ROWS[2] | {"date": "?"}, ROWS[3]]).write("a", [ROWS[0] | {"text": "edited"}])
    assert ingest(project) == [0, 1, 1, 1, 0]
    assert ingest(project, prune=True, dry_run=True)[-1] == 1
    assert len(stored(project)) == 4
    ingest(project, prune=True)
    assert [row["id"] for row in stored(project)] == ["007", "c", "d"], "a row gone bad is not a row gone"


def test_documents_no_longer_selected_stay_stored(project):
    project.write("a", [row | {"Kind": kind} for row, kind in zip(ROWS, "xxyy", strict=True)])
    ingest(project)
    project.configure(source='where = { kind = "X" }')
    ingest(project)
    assert project.column("SELECT status FROM documents ORDER BY id") == ["counted"] * 2 + ["not_selected"] * 2


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"date,text\nx,a\ny,b\n2020,c", "mostly unusable.*line 2"),
        ("a.csv", b"date,text\n01/02/2020,a\n03/04/2020,b", "date_format"),
        ("a.csv", b"name,words\na,b", "no text column"),
        ("a.csv", b"date,content,body\n2020,a,b", "several columns"),
        ("a.jsonl.gz", gzip.compress(JSONL)[:-20], "cannot be read"),
        ("a.json", b"[" * 100_000, "nested deeper"),
        ("a.xml", b"<svg><text/></svg>", "formats supported are CSV"),
        ("a.parquet", b"PAR1", "not a whole Parquet"),
        ("a.xlsx", b"not a zip", "cannot be read"),
        ("a.csv", ("date,text\n2020," + "今天天气很好我们去公园" * 5).encode(), "without spaces"),
        ("a.csv.gz", gzip.compress(b"\n" * 3_000_000), "unpacks to more than"),
        ("a.zip", zipped({"a.csv": b"\n" * 3_000_000}), "unpacks to more than"),
        (".hidden", b"", "No file was found"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_source_is_an_error_and_prunes_nothing(project, monkeypatch, name, content, message):
    monkeypatch.setattr(limits, "UNPACK_FREELY", 1_000_000)
    ingest(project.write("good", ROWS))
    (project.folder / "bad").mkdir()
    (project.folder / "bad" / name).write_bytes(content)
    project.write("good", [ROWS[0] | {"id": "new"}]).configure(rest='[[sources]]\nname = "bad"\npath = "bad"')
    with pytest.raises(monitor.InputError, match=message):
        ingest(project, prune=True)
    assert [row for row in stored(project) if row["id"] != "new"] == ROWS


def feed(*numbers):
    items = "".join(
        f"<item><guid>{n}</guid><title>T{n}</title><pubDate>Tue, 03 Mar 2020 10:00:00 +0100</pubDate>"
        "<description><![CDATA[<p>One &amp; <b>t</b>wo</p><p>Three</p><script>x()</script>]]></description></item>"
        for n in numbers
    )
    return f'<rss version="2.0"><channel>{items}</channel></rss>'.encode()


def test_a_feed_is_fetched_conditionally_and_remembered(project, web):
    web.pages["/news"] = feed(1, 2)
    source(project, f'path = "http://{web.address}/news"')
    assert (ingest(project), ingest(project), web.answers) == ([2, 0, 0, 0, 0], [0, 0, 2, 0, 0], [200, 304])
    web.pages["/news"] = feed(2, 3)
    assert ingest(project, prune=True) == [1, 0, 1, 0, 0]
    assert stored(project)[0] == {"id": "1", "date": "2020-03-03T09:00:00+00:00", "text": "T1\n\nOne & two\n\nThree"}


def test_a_silent_server_times_out_without_showing_the_password(project, web, monkeypatch):
    monkeypatch.setattr(limits, "HTTP_SECONDS", 0.2)
    web.hold.clear()
    source(project, f'path = "http://me:hunter2@{web.address}/news?key=hunter2"')
    with pytest.raises(monitor.InputError, match="no answer") as raised:
        project.run()
    assert "hunter2" not in f"{raised.value} {project.rows('SELECT * FROM run_history')}"


@pytest.mark.parametrize(
    ("name", "added", "rejected", "first", "last"),
    [
        ("wikinews_2019.csv", 171, 0, "2019-01-04", "2019-12-30"),
        ("movies-1900s.json", 112, 241, "1900", "1909"),
        ("movies-2020s.json", 1120, 32, "2020", "2023"),
        ("inaugural.zip", 59, 1, "1789", "2021"),
        ("ungdc", 16, 1, "1946", "2024"),
        ("whitehouse_second_lady", 22, 2, "2009", "2015-02-20"),
        ("HuffPostCanada.xml", 2, 0, "2017-10-17", "2017-10-17"),
        ("AmazonWebServicesBlog.xml", 10, 0, "2008-12-29", "2009-01-16"),
        ("eltec_tei", 2, 1, "1897", "1913"),
        ("exports/nexis.txt", 10, 0, "2010-01-08", "2010-01-11"),
        ("exports/nexis.docx", 10, 0, "2019-07-01", "2019-07-04"),
        ("exports/factiva.html", 27, 0, "1993-01-03", "1993-01-09"),
        ("exports/ParlaMint*", 2, 0, "2017-01-31", "2017-01-31"),
        ("exports/UK_*", 2, 0, "2005", "2015"),
    ],
)
def test_real_files(project, shared, name, added, rejected, first, last):
    source(project, f'path = "{shared}/data/samples/{name}"')
    counts = ingest(project)
    dates = project.column("SELECT date FROM documents ORDER BY date")
    assert (counts[0], counts[3], dates[0][:10], dates[-1][:10]) == (added, rejected, first, last)
