"""A run says once why stored values change."""

import pytest
from corpora import JOBS, documents

from monitor.tasks.revisions import METHOD_REVISIONS

pytestmark = pytest.mark.usefixtures("no_discoveries")

PAIRS = '[pairs]\ngender = [["he", "she"], ["her", "him"]]\n'
THREE_CONCEPTS = '[concepts]\nother = ["j1", "j2", "j3"]\n[biases]\nwide = ["other", "female", "male"]\n'
SEGMENTS = '[segments]\ndesk = "desk"\n'


def of_one_desk(year):
    return [row | {"desk": "Sport"} for row in documents(year, count=20)]


@pytest.mark.parametrize(
    ("method", "settings", "words", "times"),
    [
        ("pairs", PAIRS, "`direction` in 2001 may change", 1),
        ("pairs", "", "`direction`", 0),
        ("gap_sentences", SEGMENTS + THREE_CONCEPTS, "gain 'relative to'", 1),
        ("gap_sentences", SEGMENTS, "gain 'relative to'", 0),
    ],
)
def test_only_a_project_that_a_correction_touches_is_told(project, monkeypatch, method, settings, words, times):
    project.configure(track=JOBS[:2], rest=settings).write(2001, of_one_desk(2001))
    with monkeypatch.context() as earlier_version:
        earlier_version.delitem(METHOD_REVISIONS, method)
        earlier_version.setattr("monitor.service.freshness.ROWS_REVISION", 0)
        project.run()
    assert sum(words in note for note in project.run().notes) == times
    assert not any(words in note for note in project.write(2002, of_one_desk(2002)).run().notes)


def test_a_period_that_arrives_late_is_named_with_what_it_changes(project):
    def notes():
        return " ".join(project.run().notes)

    project.configure(track=["mouse"]).add(2001).run()
    project.add(2003, mouse_topic=5)
    assert "late" not in (said := notes()) and "senses" not in said
    project.add(2002, mouse_topic=6)
    assert "2002 has arrived late, so the drift and the comparisons of 2003 may change." in (said := notes())
    assert "The senses from 2002 on are found anew" in said
    project.write("latest", documents(2003, count=1, seed=1))
    assert "late" not in (said := notes()) and "senses" not in said
    project.write("earliest", documents(2001, count=1, seed=1))
    assert "late" not in (said := notes()) and "The senses from 2001 on" in said


def test_a_run_says_once_that_passages_are_marked_anew(project, monkeypatch):
    with monkeypatch.context() as earlier_version:
        earlier_version.delitem(METHOD_REVISIONS, "marks")
        earlier_version.setattr("monitor.service.freshness.ROWS_REVISION", 0)
        project.add(2001, 2002, count=20).run()
    assert "Passages in 2001, 2002 now mark" in " ".join(project.run().notes)
    assert "now mark" not in " ".join(project.add(2003, count=20).run().notes)
