"""White space differs between file formats, and so must decide nothing."""

import pytest
from corpora import documents

import monitor

BY_DESK = '[segments]\ndesk = "desk"'


@pytest.fixture
def with_a_copy(project):
    """The second desk prints the first one's piece a day later, with other spaces."""
    rows = [row | {"desk": "a", "text": row["text"].replace(". ", ".  ")} for row in documents(2001, count=20)]
    copy = {"id": "copy", "date": "2001-01-16", "desk": "b", "text": rows[0]["text"].replace("  ", " ")}
    return project.write(2001, [*rows, copy])


@pytest.mark.parametrize(("repeats", "duplicates"), [("once", 1), ("all", 0)])
def test_other_spaces_make_no_other_document(with_a_copy, repeats, duplicates):
    with_a_copy.configure(top=f'repeats = "{repeats}"').run()
    assert with_a_copy.rows("SELECT documents, duplicates FROM period_stats") == [
        {"documents": 21, "duplicates": duplicates}
    ]
    assert with_a_copy.column("SELECT COUNT(DISTINCT text) FROM documents") == [21]


def test_such_a_copy_is_cited_for_its_own_segment(with_a_copy):
    with_a_copy.configure(rest=BY_DESK).run()
    assert "copy" not in set(monitor.uses("nurse", with_a_copy.config).document_id)
    assert set(monitor.uses("nurse", with_a_copy.config, where={"desk": "b"}).document_id) == {"copy"}


def test_a_run_says_why_the_order_of_texts_changed(project, monkeypatch):
    rows = (row | {"text": row["text"].replace(". ", ".  ")} for row in documents(2001, count=20))
    project.configure().write(2001, rows).add(2002, count=20)
    with monkeypatch.context() as earlier_version:
        earlier_version.setattr(monitor.Settings, "exact_copies", True)
        earlier_version.setattr("monitor.tasks.revisions.ROWS_REVISION", 0)
        project.run()
    digests = project.column("SELECT documents_digest FROM period_stats ORDER BY period")
    result = project.run()
    assert result.models_trained == 1
    assert "Retraining 2001, because texts are now compared and ordered by their words" in " ".join(result.notes)
    assert project.column("SELECT documents_digest FROM period_stats ORDER BY period") == digests


def test_a_change_of_repeats_is_not_put_down_to_spacing(with_a_copy):
    with_a_copy.configure(top='repeats = "all"', source='strip = "Footer"').run()
    notes = with_a_copy.configure(source='strip = "Footer"').run().notes
    assert 'Retraining 2001, because repeats is now "once"' in " ".join(notes)
