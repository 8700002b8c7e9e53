"""The exports that people really have."""

import io
import logging
import os
import random
import sqlite3
from contextlib import closing
from datetime import datetime

import ftfy
import numpy as np
import openpyxl
import pandas as pd
import pytest
from corpora import Project, documents
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from sources.exports import (
    BATCHES,
    EXPORTS,
    FIRST,
    PAIRS,
    RECORDS,
    SECOND,
    dated,
    lines,
    pdf_file,
    tei,
    word_file,
    write,
)

import monitor
from monitor.settings.schema import Source
from monitor.sources import files, limits
from monitor.sources.ingest import selected_documents
from monitor.sources.markup import plain_text, repaired
from monitor.text.tokens import words


def read(folder, given, **keys):
    write(folder / "in", given)
    return sorted(selected_documents(Source(path="in", **keys), folder), key=lambda each: each.date)


def pairs(folder, given, **keys):
    return [(each.date[:10], each.text) for each in read(folder, given, **keys)]


@pytest.mark.quick
@pytest.mark.parametrize("kind", EXPORTS)
def test_each_export_gives_its_articles(tmp_path, kind):
    assert pairs(tmp_path, EXPORTS[kind]) == PAIRS


@pytest.mark.quick
@pytest.mark.parametrize("name", BATCHES)
def test_a_batch_is_split_into_articles(tmp_path, name):
    found = read(tmp_path, {name: BATCHES[name]})
    assert [(each.date, each.text) for each in found] == [(date, f"News\n\n{text}") for date, text in PAIRS]
    wanted = {"outlet": "The Courier", "headline": "News", "byline": "A. Writer"}
    assert all(wanted.items() <= each.fields.items() for each in found)


def test_a_sitting_has_a_document_for_each_speech(tmp_path):
    tagged = '<s><w lemma="thank">Thanks</w>\n<w join="right">all</w>\n<pc>.</pc><linkGrp><link/></linkGrp></s>'
    body = (
        f'<note>Chair</note><u who="#Ana"><seg>{FIRST}</seg><seg>Next.</seg></u><u who="#Ben"><seg>{tagged}</seg></u>'
    )
    found = read(tmp_path, {"a.xml": tei("2021-01-15", body)})
    assert [(each.fields["speaker"], each.text) for each in found] == [
        ("Ana", f"{FIRST}\n\nNext."),
        ("Ben", "Thanks all."),
    ]


@pytest.mark.parametrize("text", ["a < b and c > d", "AT&T and R&D; <3", "Write to <ann@example.org>", "use_CASE once"])
def test_plain_text_stays_as_it_is(text):
    assert plain_text(text) == text


@pytest.mark.quick
@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("<p>One<br>line</p>\n<p>She&#8217;s <b>b</b>old</p>", "One\nline\n\nShe’s bold"),
        ("One <em>a</em>\n\nTwo &amp;amp; three", "One a\n\nTwo &amp; three"),
        ("Tom &amp; Ann &gt; 2", "Tom & Ann > 2"),
        ("The_AT nurse_NN1 said_VVD so_RR ._.", "The nurse said so ."),
        ('<text id="a">\n<s>\nThe\tDT\tthe\nnurses\tNNS\tnurse\n</s>\n</text>', "The nurses"),
    ],
)
def test_markup_becomes_text(text, plain):
    assert plain_text(text) == plain


def test_web_addresses_are_no_words_and_scanned_hyphens_join():
    assert words("See [this](https://example.org/his-story), www.her.org.") == ["see", "this"]
    assert words("engi¬\nneer engi⸗\nneer") == ["engineer"] * 2


def test_the_same_text_in_three_forms_gives_the_same_series(tmp_path):
    def untidy(row):
        """Spaces that HTML drops, and a sentence that the documents of one day share."""
        shared = f" On {row['date']} the nurse said that she would meet the judge and him."
        return row | {"text": row["text"].replace(". ", ". \n\n\n \n", 2).replace(". ", ".  ", 5) + shared}

    rows = [untidy(row) for year in (2001, 2002) for row in documents(year, 16)]
    rows.append(rows[0] | {"id": "2001-copy", "text": rows[0]["text"].replace("  ", " ")})
    as_html = (row | {"text": "".join(f"<p>{each}</p>" for each in row["text"].split("\n\n"))} for row in rows)
    forms = [
        {"a.csv": pd.DataFrame(rows).to_csv(index=False)},
        {"a.json": lines(as_html)},
        {f"{row['date']} {row['id'][5:]}.docx": word_file(*row["text"].split("\n\n")) for row in rows},
    ]
    values = []
    for number, form in enumerate(forms):
        project = Project(tmp_path / str(number)).configure(splits=1)
        project.config.write_text(project.config.read_text().replace("/*.jsonl", ""))
        write(project.folder / "texts", form)
        project.run()
        values.append(project.values())
    assert values[0] == values[1] == values[2] and any(value[0] for value in values[0].values())


def test_a_quote_in_tsv_swallows_no_rows(tmp_path):
    table = 'date\ttext\n2020\t"We are not done\n2021\tnor we\n2022\tthat is all."\n2023\t"Two\nlines"\n'
    assert [text for _, text in pairs(tmp_path, {"a.tsv": table})] == [
        '"We are not done',
        "nor we",
        'that is all."',
        "Two\nlines",
    ]


def test_day_counts_are_announced_and_take_an_origin(tmp_path, caplog):
    stata = {"a.csv": dated(22295, 22720)}
    assert pairs(tmp_path, stata)[0][0] == "1961-01-14" and "In Stata it would be 2021-01-15" in caplog.text
    assert pairs(tmp_path, stata, date_origin="1960-01-01") == PAIRS


def test_date_takes_a_list_and_a_format_with_marks(tmp_path):
    assert pairs(tmp_path, {"a.csv": dated("2021,1,15", "2022,3,16", header="y,m,d")}, date=["y", "m", "d"]) == PAIRS
    (tmp_path / "in/a.csv").unlink()
    assert pairs(tmp_path, {"fic_1850_1874.txt": FIRST}, date_format="_%Y_") == [("1850", FIRST)]


@pytest.mark.quick
def test_a_workbook_of_1904_and_an_old_parquet_time(tmp_path):
    book, workbook, parquet = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.epoch = CALENDAR_MAC_1904
    for row in (["date", "text"], [42749, "One_x000D_two"]):
        book.active.append(row)
    book.save(workbook)
    old = pd.DataFrame({"date": np.array([datetime(1600, 5, 1)], "datetime64[us]"), "text": [FIRST]})
    old.to_parquet(parquet, use_deprecated_int96_timestamps=True, store_schema=False)
    found = pairs(tmp_path, {"a.xlsx": workbook.getvalue(), "b.parquet": parquet.getvalue()})
    assert found == [("1600-05-01", FIRST), ("2021-01-15", "One\ntwo")]


@pytest.mark.quick
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Η νοσοκόμα είπε ότι θα ανοίξει νωρίς την κλινική", "cp1253"),
        ("Медсестра сказала, что откроет клинику рано", "cp1251"),
        (
            "Pielęgniarka powiedziała, że otworzy przychodnię wcześniej, bo chorzy już czekają",
            "cp1250",
        ),
        ("Zdravotní sestra řekla, že otevře ordinaci dříve, protože nemocní už čekají", "cp1250"),
        ("Hemşire, hastalar beklediği için kliniği yarın sabah erken açacağını söyledi", "cp1254"),
        ("האחות אמרה שתפתח את המרפאה מוקדם", "cp1255"),
        ("قالت الممرضة إنها ستفتح العيادة مبكرا", "cp1256"),
        ("Slaugytoja sakė, kad kliniką atidarys anksčiau, nes žmonės jau laukia eilėje prie durų", "cp1257"),
        ("L’infirmière a déclaré qu’elle était prête à ouvrir dès l’aube, même l’été", "cp1252"),
        ("Die Ärztin öffnet früh für Schüler, grüßt höflich und hört geduldig zu", "cp1252"),
        ("A enfermeira não abrirá a clínica amanhã, porque há reunião às três e está atrás", "cp1252"),
        ("Sjuksköterskan öppnar mottagningen tidigt, så att ingen behöver vänta länge på vård", "cp1252"),
        ("A \x1b[31mred\x1b[0m word", "utf-8"),
        ("A \x1b[31mred\x1b[0m word,\xa0and more", "utf-8"),
        *(
            (text, "cp1252")
            for text in ("café", "naïve", "£5", "la città è bella", "não há razão", "Þú", "één", "déjà vu")
        ),
    ],
)
def test_code_pages(tmp_path, text, encoding):
    assert pairs(tmp_path, {"2021.txt": text.encode(encoding)}) == [("2021", text)]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8"])
def test_a_sample_is_not_cut_inside_a_character(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(files, "SAMPLE_BYTES", 200)
    text = ("She’s at the café 😀 " * 40).strip()
    assert pairs(tmp_path, {"2021.txt": f"\ufeff{text}".encode(encoding)}) == [("2021", text)]


DAMAGED = {
    "2020.pdf": (pdf_file(""), "probably a scan"),
    "2020.txt": (word_file(FIRST), "not plain text|encoding"),
    "2020.docx": (word_file(FIRST)[:500], "cannot be read"),
    "2020.html": (b"<div>" * 5000 + b"Deep", "nested deeper"),
    "b.dta": (EXPORTS["stata"]["a.dta"][:300], "not a whole Stata"),
    "b.zst": (EXPORTS["zstd"]["RC_2021-01.zst"][:-9], "cannot be read"),
    "b.xml": (tei("2020", "<p>" * 300).encode(), "cannot be read"),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_file_is_an_error_alone_and_rejected_among_others(project, name):
    content, message = DAMAGED[name]
    project.config.write_text(project.config.read_text().replace("/*.jsonl", "").replace('id = "id"', ""))
    write(project.folder / "texts", {name: content})
    with pytest.raises(monitor.InputError, match=message):
        monitor.ingest(project.config)
    write(project.folder / "texts", {"a.jsonl": lines(RECORDS)})
    assert monitor.ingest(project.config).added[0] == 2
    assert project.column("SELECT file FROM rejected_rows") == [name]


def test_xml_expands_no_entity(tmp_path):
    (tmp_path / "secret.txt").write_text("hunter2")
    entities = f'<!DOCTYPE TEI [<!ENTITY file SYSTEM "{(tmp_path / "secret.txt").as_uri()}"><!ENTITY word "hunter2">]>'
    assert pairs(tmp_path, {"a.xml": entities + tei("2020", "<p>One &file; &word; two</p>")}) == [("2020", "One two")]


def test_a_file_over_its_limit_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "WHOLE_FILE_CHARACTERS", 50)
    with pytest.raises(monitor.InputError, match="Save it as JSON Lines"):
        read(tmp_path, EXPORTS["telegram"])


def test_a_folder_that_cannot_be_listed_prunes_nothing(project, monkeypatch):
    project.config.write_text(project.config.read_text().replace("/*.jsonl", "").replace('id = "id"', ""))
    write(project.write("a", RECORDS[:1]).folder / "texts/locked", {"b.jsonl": lines(RECORDS[1:])})
    monitor.ingest(project.config)

    def listing(path, real=os.scandir):  # root may read any folder, so permissions would not do
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", path)
        return real(path)

    monkeypatch.setattr(os, "scandir", listing)
    with pytest.raises(monitor.InputError, match="locked cannot be read"):
        monitor.ingest(project.config, prune=True)
    assert len(project.rows("SELECT id FROM documents")) == 2


def test_odd_places_are_read_or_refused(project):
    with closing(sqlite3.connect(project.folder / "search.db")) as database, database:
        database.execute("CREATE VIRTUAL TABLE posts USING fts5(date, text)")
        database.executemany("INSERT INTO posts VALUES (?, ?)", PAIRS)
    write(project.folder / "in", {os.fsdecode(b"caf\xe9 2020.txt"): SECOND})
    sources = ['database = "sqlite:///search.db"\nquery = "SELECT * FROM posts"', 'path = "in"', ""]
    entries = "".join(f'[[sources]]\nname = "s{number}"\n{keys}\n' for number, keys in enumerate(sources))
    project.config.write_text(f'period = "year"\n[track]\nw = ["nurse"]\n{entries}')
    assert list(monitor.ingest(project.config).added) == [2, 1]
    with pytest.raises(monitor.InputError, match="not a generator"):
        monitor.ingest(project.config, frame=(each for each in RECORDS))


@pytest.mark.parametrize("start", [b"\x93NUMPY\x01\x00v\x00{'descr'", b"\x80\x04\x95"])
def test_vectors_in_other_formats_say_how_to_convert(tmp_path, start):
    (tmp_path / "vectors").write_bytes(start + bytes(range(256)))
    with pytest.raises(monitor.InputError, match="save_word2vec_format"):
        monitor.audit_vectors(tmp_path / "vectors")


def test_init_shows_what_it_understood(tmp_path, caplog):
    caplog.set_level(logging.INFO, "monitor")
    write(tmp_path / "in", EXPORTS["split date"])
    monitor.init(tmp_path / "in", config=tmp_path / "monitor.toml")
    assert f"2021-01-15  {FIRST}" in caplog.text and "from 2021-01-15 to 2022-03-16" in caplog.text
    assert "grammar: " in caplog.text and "nurse" in caplog.text.partition("grammar: ")[2].splitlines()[0]
    assert monitor.ingest(tmp_path / "monitor.toml").added[0] == 2


def mangled(content, rng):
    content = bytearray(content if isinstance(content, bytes) else content.encode())
    for _ in range(rng.randint(1, 4)):
        at, size = rng.randrange(len(content) + 1), rng.choice([1, 1, 5, 40])
        other = rng.randrange(len(content) + 1)
        noise = rng.choice(
            [b"", rng.randbytes(size), content[other : other + size], rng.choice(b'<>&"{}[]0:\n').to_bytes()]
        )
        content[at : at + rng.choice([0, size])] = noise
    return bytes(content)


def test_mangled_files_are_read_or_refused(tmp_path):
    samples = [*(next(iter(each.items())) for each in EXPORTS.values()), *BATCHES.items()]
    outcomes = set()
    for seed in range(int(os.environ.get("MONITOR_TEST_FUZZ", 12)) * len(samples)):
        name, content = samples[seed % len(samples)]
        (tmp_path / name).write_bytes(mangled(content, random.Random(seed)))
        try:
            outcomes.add(bool(list(selected_documents(Source(path=name), tmp_path, announce=False))))
        except monitor.InputError:
            outcomes.add(False)
    assert outcomes == {True, False}


@given(st.text(alphabet="aZ ?.\u00a0–—‘’“”…Ãâ€\x9dé", max_size=12))
def test_what_is_not_shown_to_ftfy_is_what_it_would_leave_alone(line):
    assert repaired(line) == ftfy.fix_encoding(line)
