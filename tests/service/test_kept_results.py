"""A run writes only the periods that changed, and ends with what a first run would give."""

from dataclasses import replace
from datetime import date, timedelta

import sqlalchemy as sa
from corpora import JOBS, Project, documents

import monitor
from monitor.results.database import Database, Session
from monitor.settings.schema import Changes
from monitor.study.gaps import judge_gaps
from monitor.study.reopen import reopened

SEGMENTS = '[segments]\ndesk = "source"'


def every_view(project):
    views = set(sa.inspect(Database(monitor.load_settings(project.config)).engine).get_view_names())
    frames = {name: monitor.sql(f"SELECT * FROM {name}", project.config) for name in views if "history" not in name}
    frames = {name: frame.drop(columns=["run_id", "story_id"], errors="ignore") for name, frame in frames.items()}
    return {name: sorted(frame.to_csv(index=False).splitlines()) for name, frame in frames.items()}


def test_only_the_periods_from_a_change_on_are_written(project, tmp_path, monkeypatch):
    def grow(project):
        project.configure(track=[*JOBS[:3], "mouse"], rest=SEGMENTS).add(2001, count=30)
        return project.add(2002, 2003, count=30, female_share={"teacher": 0.99}, mouse_topic=9)

    written, insert = set(), Session.insert

    def note_then_insert(session, name, rows):
        rows = list(rows)
        written.update(row["period"] for row in rows if name in ("bias", "drift", "senses", "periods"))
        insert(session, name, rows)

    grow(project).run()
    monkeypatch.setattr(Session, "insert", note_then_insert)
    project.write("late", documents(2003, count=1, seed=1)).run()
    assert written == {"2003"}
    assert project.column("SELECT DISTINCT run_id FROM bias_trend") == [2]
    assert "2003" in project.column("SELECT period FROM changes WHERE repeats IS NOT NULL")
    grown = every_view(project)

    at_once = grow(Project(tmp_path / "at_once")).write("late", documents(2003, count=1, seed=1))
    at_once.run()
    assert grown == every_view(at_once)


def test_a_long_history_of_short_periods_is_not_read_again_for_one_document(project):
    def week(number, name):
        day = date(2001, 1, 1) + timedelta(weeks=number)
        return (
            {"id": f"{name}{n}", "date": str(day), "text": f"The nurse saw {name} {n} times, she said."} for n in "ab"
        )

    def scans():
        return {path.name for path in project.folder.glob("workspace/*/scan-*")}

    project.configure(top='repeats = "all"', track=["nurse"], rest=SEGMENTS)
    project.config.write_text(project.config.read_text().replace('"year"', '"week"'))
    project.write("old", (row for number in range(67) for row in week(number, f"w{number}"))).run()
    before, units = scans(), "SELECT units FROM changes WHERE test = 'trend' AND kind = 'bias' AND word = 'nurse'"
    project.write("new", week(66, "late")).run()
    assert len(scans() - before) == 1 and project.column(units) == [2 * 64]
    with reopened(monitor.load_settings(project.config)) as (study, _):
        whole = study.settings.model_copy(update={"changes": Changes(whole_trend=True)})
        assert (study.span, replace(study, settings=whole).span) == (64, 67)
        assert [len(each.periods) for each in judge_gaps(study, ["desk"])] == [67]  # as `compare --by` asks
