"""A project whose files an earlier release misread. freeze_misread.py made it."""

import json
import shutil
from pathlib import Path

import pytest
from corpora import Project
from sources.exports import PAIRS, write

import monitor
from releases.freeze_misread import GONE, MISREAD

COUNTED = "SELECT source, substr(date, 1, 10) AS date, text FROM documents WHERE status = 'counted' ORDER BY 1, 2"


@pytest.mark.parametrize("touched", [False, True])
def test_an_upgrade_counts_no_document_twice_and_loses_none(tmp_path, touched):
    shutil.unpack_archive(Path(__file__).parent / "0001/misread.tar.xz", tmp_path)
    for path in tmp_path.glob("*/*") if touched else ():
        path.touch()
    project = Project(tmp_path)
    assert monitor.ingest(project.config).updated.sum() > len(MISREAD)
    for source in MISREAD:
        rows = [row for row in project.rows(COUNTED) if row["source"] == source]
        gone = [(GONE["date"], GONE["text"])] * (source == "html")
        assert [(row["date"], row["text"].removeprefix("News\n\n")) for row in rows] == gone + PAIRS, source
    assert project.column("SELECT COUNT(*) FROM documents WHERE text = 'Not for readers'") == [3]
    assert monitor.ingest(project.config)[["added", "updated"]].sum().sum() == 0

    write(tmp_path / "html", {"again.json": json.dumps([GONE])})
    monitor.ingest(project.config)
    assert project.column("SELECT text FROM documents WHERE date = '2019-01-01'") == ["Long gone"]


def test_an_export_that_rolled_on_before_the_upgrade_keeps_its_old_rows(tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "0001/misread.tar.xz", tmp_path)
    longer = "The board said that the nurse, if she would, could open a café for them early in the spring."
    write(tmp_path / "telegram", {"a.json": json.dumps({"messages": [{"date": PAIRS[0][0], "text": longer}]})})
    monitor.ingest(tmp_path / "monitor.toml")
    assert [row["source"] for row in Project(tmp_path).rows(COUNTED)].count("telegram") == 3
