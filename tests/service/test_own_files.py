"""No output takes the place of a project's database, settings or sources."""

import os

import pytest
from corpora import Project

import monitor


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("finished")).configure(track=["nurse"]).add(2001, count=20)
    project.run()
    return project


@pytest.mark.parametrize("name", ["monitor.db", "monitor.toml", "texts/2001.jsonl", "texts/../monitor.db"])
@pytest.mark.parametrize("write", [monitor.export, monitor.write_report])
def test_an_output_spares_the_project_s_files(finished, write, name):
    before = (path := finished.folder / name).read_bytes()
    with pytest.raises(monitor.InputError, match="would be lost"):
        write(finished.config, output=path)
    assert path.read_bytes() == before


def test_an_earlier_output_is_replaced(finished):
    (path := finished.folder / "texts/vectors.txt").write_text("old")
    assert "nurse" in monitor.export(finished.config, output=path).read_text()


def test_a_bundle_spares_a_zip_that_is_a_source(project):
    project.config.write_text(project.config.read_text().replace("texts/*.jsonl", "texts.zip"))
    (path := project.folder / "texts.zip").write_text("the corpus")
    with pytest.raises(monitor.InputError, match="would be lost"):
        monitor.bundle(path, project.config)


def test_the_setting_for_the_report_spares_them_too(project):
    with pytest.raises(monitor.InputError, match="would be lost"):
        project.configure(top='report = "monitor.toml"').add(2001, count=3).run()


@pytest.mark.parametrize(
    "source",
    [
        'database = "sqlite:///cms.db"\nquery = "SELECT 1"',
        'database = "sqlite+pysqlite:///${FOLDER}/cms.db?timeout=5"\nquery = "SELECT 1"',
        'database = "${CMS}"\nquery = "SELECT 1"',
        'path = "file://${FOLDER}/cms.db"',
    ],
)
def test_an_output_spares_a_source_that_is_named_by_an_address(project, monkeypatch, source):
    monkeypatch.setenv("FOLDER", str(project.folder))
    monkeypatch.setenv("CMS", "sqlite:///cms.db")
    project.config.write_text(project.config.read_text().replace('path = "texts/*.jsonl"', source))
    (path := project.folder / "cms.db").write_text("the corpus")
    with pytest.raises(monitor.InputError, match="would be lost"):
        monitor.write_report(project.config, output=path)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
def test_a_report_keeps_the_link_and_the_mode_of_the_one_before(finished, tmp_path):
    (published := tmp_path / "published.html").write_text("old")
    published.chmod(0o640)
    (link := tmp_path / "link.html").symlink_to(published)
    monitor.write_report(finished.config, output=link)
    assert link.is_symlink() and "nurse" in published.read_text() and published.stat().st_mode & 0o777 == 0o640
