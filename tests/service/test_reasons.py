"""A run says once why stored values change."""

import pytest
from corpora import JOBS, documents

import monitor
from monitor.tasks.revisions import METHOD_REVISIONS, REVISIONS

pytestmark = pytest.mark.usefixtures("no_discoveries")

PAIRS = '[pairs]\ngender = [["he", "she"], ["her", "him"]]\n'
THREE_CONCEPTS = '[concepts]\nother = ["j1", "j2", "j3"]\n[biases]\nwide = ["other", "female", "male"]\n'
SEGMENTS = '[segments]\ndesk = "desk"\n'


def notes_of(project):
    return " ".join(project.run().notes)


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
        project.run()
    assert sum(words in note for note in project.run().notes) == times
    assert not any(words in note for note in project.write(2002, of_one_desk(2002)).run().notes)


def test_a_period_that_arrives_late_is_named_with_what_it_changes(project):
    project.configure(track=["mouse"]).add(2001).run()
    project.add(2003, mouse_topic=5)
    assert "late" not in (said := notes_of(project)) and "senses" not in said
    project.add(2002, mouse_topic=6)
    assert "2002 has arrived late, so the drift and the comparisons of 2003 may change." in (said := notes_of(project))
    assert "The senses from 2002 on are found anew" in said
    project.write("latest", documents(2003, count=1, seed=1))
    assert "late" not in (said := notes_of(project)) and "senses" not in said
    project.write("earliest", documents(2001, count=1, seed=1))
    assert "late" not in (said := notes_of(project)) and "The senses from 2001 on" in said


@pytest.mark.parametrize(
    ("method", "words"), [("marks", "Passages in 2001, 2002 now mark"), ("own_company", "2002 that named its own word")]
)
def test_a_run_says_once_why_passages_change(project, monkeypatch, method, words):
    with monkeypatch.context() as earlier_version:
        earlier_version.delitem(METHOD_REVISIONS, method)
        project.add(2001, 2002, count=20).run()
    assert words in " ".join(project.run().notes)
    assert words not in " ".join(project.add(2003, count=20).run().notes)


def test_a_period_that_goes_is_named_with_what_it_changes(project):
    project.configure(track=["mouse"]).add(2001, 2002).add(2003, mouse_topic=5).run()
    (project.folder / "texts/2001.jsonl").unlink()
    monitor.ingest(project.config, prune=True)
    assert "Without 2001, the drift, comparisons and stories of 2002, 2003 may change." in (said := notes_of(project))
    assert "The senses from 2002 on" in said
    project.config.write_text(project.config.read_text().replace('"year"', '"2y"'))
    assert "`period` has changed" in (said := notes_of(project)) and "No documents count" not in said


def test_new_clusters_have_the_senses_found_anew(project):
    project.configure(track=["mouse"]).add(2001).add(2002, mouse_topic=5).run()
    project.write(2001, (row | {"author": number // 2} for number, row in enumerate(documents(2001))))
    project.write(2002, (row | {"author": row["id"]} for row in documents(2002, mouse_topic=5)))
    assert "The senses from 2001 on" in notes_of(project.configure(track=["mouse"], source='cluster = "author"'))


def test_documents_that_change_their_segment_are_named(project):
    project.configure(track=JOBS[:2], rest=SEGMENTS).write(2001, of_one_desk(2001)).run()
    assert "other segments" not in notes_of(project.write(2002, of_one_desk(2002)))
    project.write(2001, (row | {"desk": "Style"} for row in of_one_desk(2001)))
    assert "Documents in 2001 are in other segments of 'desk'" in notes_of(project)


def test_a_related_word_that_comes_to_be_tracked_is_named(project):
    project.configure(track=JOBS[:2]).add(2001).run()
    word = project.column("SELECT word FROM related_words")[0]
    assert f"counts other words ({word})" in notes_of(project.configure(track=[*JOBS[:2], word]))
    assert "thematic lens" not in notes_of(project.add(2002))
    assert f"counts other words ({word})" in notes_of(project.configure(track=JOBS[:2]))


def test_no_period_is_said_to_be_retrained_that_has_no_model(project):
    project.configure(track=JOBS[:2]).add(2001, count=10).add(2002, count=20).run()
    project.config.write_text(project.config.read_text().replace("min_tokens = 2000", "min_tokens = 4500"))
    assert "The models of 2001 and their values are removed" in (said := notes_of(project)) and "Retrain" not in said
    project.write("more", documents(2001, count=1, seed=1))
    assert "Rereading 2001, because documents were added" in (said := notes_of(project)) and "Retrain" not in said


def test_a_word_with_one_sense_is_told_of_its_pieces_too(project, monkeypatch):
    with monkeypatch.context() as earlier_version:
        earlier_version.delitem(METHOD_REVISIONS, "whole_uses")
        project.configure(track=["nurse"]).add(2001).run()
    assert project.column("SELECT sense FROM senses") == [1]
    assert "piece of a broken one" in notes_of(project)


@pytest.mark.parametrize(
    ("revisions", "name"), [(METHOD_REVISIONS, "senses"), (METHOD_REVISIONS, "not_known_here"), (REVISIONS, "judge")]
)
def test_a_question_warns_until_a_run_has_renewed_another_version_s_results(project, monkeypatch, revisions, name):
    def warns():
        answer = project.cli("uses", "nurse", "--sample", "1")
        assert answer.returncode == 0, answer.stderr
        return "another version's methods" in answer.stderr

    with monkeypatch.context() as other_version:
        other_version.setitem(revisions, name, 0)
        project.add(2001).run()
    assert warns()
    project.run()
    assert not warns()
