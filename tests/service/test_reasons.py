"""After an upgrade, a run says once why the stored values of a project's settings change."""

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
