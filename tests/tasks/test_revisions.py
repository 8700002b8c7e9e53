import pytest

from monitor.tasks.revisions import REVISIONS


@pytest.mark.parametrize(
    ("raised", "redone"),
    [
        ("judge", {"judge"}),
        ("scan", {"scan", "judge"}),
        ("count", {"count", "measure", "scan", "judge"}),
        ("align", {"align", "follow", "trace", "measure_shifts", "scan", "judge"}),
    ],
)
def test_a_new_revision_redoes_its_task_and_those_that_read_it(project, monkeypatch, raised, redone):
    def artefacts():
        return {path.name for path in project.folder.glob("workspace/*/*")}

    project.add(2001, 2002, count=20).run()
    before = artefacts()
    monkeypatch.setitem(REVISIONS, raised, REVISIONS[raised] + 1)
    assert project.run().models_trained == 0
    assert {name.partition("-")[0] for name in artefacts() - before} == redone


def test_a_new_look_only_writes_the_report_again(project, monkeypatch):
    page = project.add(2001, count=20).run(with_page=True).report
    before = page.read_text(encoding="utf-8")
    monkeypatch.setattr("monitor.report.files.REPORT_REVISION", 0)
    assert project.run(with_page=True).notes == ["Nothing new."]
    assert page.read_text(encoding="utf-8") != before
