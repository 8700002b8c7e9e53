import re

import pytest
from corpora import search_files

import monitor

DEFAULTS = monitor.Settings()


@pytest.fixture
def files(tmp_path):
    files = search_files(tmp_path, 12)
    files["background"] = tmp_path / "background.txt"
    files["background"].write_text(files["run"].read_text())
    return files


def rewrite(path, pattern, replacement):
    path.write_text(re.sub(pattern, replacement, path.read_text(), flags=re.MULTILINE))


def test_files_that_match_give_no_warning(files, caplog):
    rewrite(files["queries"], "^3,", "3,her ")
    rewrite(files["qrels"], " d1-1", " D1-1")
    rewrite(files["collection"], r"\Z", "D1-1\tanother document than d1-1\n")
    even = monitor.Settings.model_validate({"concepts": {"female": "female_wide", "male": "male_wide"}})
    monitor.audit_ranking(**files, config=even)
    assert not [each for each in caplog.records if each.levelname == "WARNING"]


@pytest.mark.parametrize(
    ("name", "pattern", "replacement", "message"),
    [
        ("queries", r"^(\d),", r"0\1,", "queries.txt has the query '00' where run.txt has '0'"),
        ("qrels", r"^(\d) ", r"\1.0 ", "qrels.txt has the query '0.0' where queries.txt has '0'"),
        ("background", r"^(\d) ", r"0\1 ", "background.txt has the query '00' where run.txt has '0'"),
        ("qrels", " d1", " D1", "qrels.txt has the document 'D1-1' where run.txt has 'd1-1'"),
    ],
)
def test_ids_that_match_only_in_part_are_refused(files, name, pattern, replacement, message):
    rewrite(files[name], pattern, replacement)
    with pytest.raises(monitor.InputError, match=message):
        monitor.audit_ranking(**files, config=DEFAULTS)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("queries", "10 of 12 queries in run.txt are not in queries.txt"),
        ("run", "10 of 12 queries in queries.txt are not in run.txt"),
        ("qrels", "10 of 12 queries in queries.txt are not in qrels.txt"),
        ("background", "10 of 12 queries in run.txt are not in background.txt"),
    ],
)
def test_queries_that_one_file_lacks_are_counted(files, caplog, name, message):
    rewrite(files[name], r"^\d[ ,].*\n", "")
    monitor.audit_ranking(**files, config=DEFAULTS)
    assert message in caplog.text


def test_judgements_of_other_documents_are_named_and_choose_no_strength(files, caplog, tmp_path):
    del files["background"]
    rewrite(files["qrels"], " d", " doc")
    with pytest.raises(monitor.InputError, match="ndcg is 0 before any remedy"):
        monitor.debias_ranking(**files, config=DEFAULTS, sweep=True, output=tmp_path / "fair.run")
    assert "judges no document of run.txt" in caplog.text and not (tmp_path / "fair.run").exists()
    monitor.audit_rankers(files["collection"], files["queries"], DEFAULTS, qrels=files["qrels"])
    assert "judges no document of collection.txt" in caplog.text
