"""Whether two settings files with one name are one project."""

import json

import pytest

import monitor
from monitor.results.database import Database
from monitor.results.owner import claim
from monitor.tasks.hashing import digest

pytestmark = pytest.mark.quick

QUERY = "SELECT * FROM posts"


def query_of(database):
    return f'database = "{database}"\nquery = "{QUERY}"'


def claim_from(folder, source):
    folder.mkdir(exist_ok=True)
    top = 'name = "news"\nperiod = "year"\ndatabase = "sqlite:///../both.db"'
    (folder / "monitor.toml").write_text(f'{top}\n[[sources]]\n{source}\n[track]\nwords = ["day"]\n')
    database = Database(settings := monitor.load_settings(folder / "monitor.toml"))
    claim(database, settings)
    return database


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (query_of("sqlite:///cms.db"), query_of("sqlite:///cms.db")),
        (query_of("postgresql://cms.example.org/sport"), query_of("postgresql://cms.example.org/arts")),
        ('path = "https://example.org/feed?desk=sport"', 'path = "https://example.org/feed?desk=arts"'),
        ('name = "notebook"', 'name = "notebook"'),
    ],
)
def test_a_copy_that_reads_another_place_is_another_project(tmp_path, one, other):
    claim_from(tmp_path / "sport", one)
    with pytest.raises(monitor.SettingsError, match="belongs to another project"):
        claim_from(tmp_path / "arts", other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (query_of("sqlite:///cms.db"), query_of("sqlite:///../sport/cms.db")),
        (query_of("postgresql://ann:one@cms.example.org/all"), query_of("postgresql://bob:two@cms.example.org/all")),
        ('path = "https://example.org/feed?desk=sport"', 'path = "${FEED}"'),
    ],
)
def test_one_that_reads_the_same_place_is_the_same(tmp_path, monkeypatch, one, other):
    monkeypatch.setenv("FEED", "https://example.org/feed?desk=sport")
    claim_from(tmp_path / "sport", one)
    with claim_from(tmp_path / "arts", other).reading() as session:
        assert json.loads(session.state()["owner"])["config"].startswith("arts")


def test_an_owner_from_an_earlier_version_is_known_by_its_query(tmp_path):
    source = query_of("postgresql://cms.example.org/all")
    earlier = {"config": "sport/monitor.toml", "reads": [digest(QUERY)], "as_written": [digest(QUERY)]}
    with claim_from(tmp_path / "sport", source).writing() as session:
        session.set_state(owner=json.dumps(earlier))
    with claim_from(tmp_path / "arts", source).reading() as session:
        assert json.loads(session.state()["owner"])["config"].startswith("arts")
