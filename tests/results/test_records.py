from dataclasses import fields

import pytest

import monitor
from monitor.enums import Reference, Status
from monitor.results.database import Database
from monitor.results.records import DriftValue, Result


@pytest.fixture
def database(any_project):
    return Database(monitor.load_settings(any_project.config))


def test_each_record_has_the_columns_of_its_table(database):
    with database.reading() as session:
        for kind in Result.__subclasses__():
            names = {field.name for field in fields(kind)}
            if "estimate" in names:
                names = names - {"estimate"} | {"status", "value", "low", "high"}
            assert names == set(session.table(kind.table).c.keys()) - {"corpus", "part"}, kind


def test_a_record_comes_back_as_it_went_in(database):
    drift = DriftValue(period="2001", metric="m", word="w", reference=Reference.FIRST, status=Status.OK, value=0.5)
    with database.writing() as session:
        session.add([drift])
        assert session.read(DriftValue, status=Status.OK) == [drift]
        assert session.select("drift")[0]["reference"] == "first"


def test_a_misspelt_column_is_refused(database):
    with database.writing() as session, pytest.raises(KeyError, match="perod"):
        session.insert("judged_periods", [{"perod": "2001"}])
