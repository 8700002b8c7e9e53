import random
import shutil

import numpy as np
import pytest
from corpora import FEMALE, JOBS, MALE, Project, documents
from gensim.models import KeyedVectors

import monitor
from monitor.tasks.revisions import METHOD_REVISIONS

pytestmark = pytest.mark.usefixtures("no_discoveries")


def test_planted_leanings_show_in_every_metric(story):
    for metric in ("cosine", "centred_cosine", "cooccurrence"):
        rows = story.rows(f"SELECT * FROM bias_trend WHERE metric = '{metric}' AND period = '2002'")
        value = {row["word"]: row["value"] for row in rows}
        assert value["nurse"] > 0 > value["engineer"]
        assert all(row["low"] < row["value"] < row["high"] for row in rows if row["status"] == "ok")


def test_gaps_are_null_with_a_reason(story):
    rows = story.rows("SELECT * FROM bias_trend WHERE word = 'latecomer' AND metric = 'cosine' ORDER BY period")
    assert [row["status"] for row in rows] == ["word_too_rare"] * 3 + ["ok", "period_too_small", "ok"]
    assert [row["value"] is None for row in rows] == [row["status"] != "ok" for row in rows]
    assert "changed" not in story.column("SELECT verdict FROM changes WHERE word = 'latecomer'")
    assert story.column("SELECT period FROM period_stats WHERE provisional") == ["2100"]


def test_exported_vectors_give_the_stored_values(story, tmp_path):
    first, later = (
        KeyedVectors.load_word2vec_format(
            monitor.export(story.config, period=period, output=tmp_path / name), binary=binary
        )
        for period, name, binary in (("2001", "a.txt", False), ("2004", "b.bin", True))
    )
    female, male = (np.mean([later.similarity("nurse", word) for word in words]) for words in (FEMALE, MALE))
    where = "word = 'nurse' AND period = '2004'"
    assert story.column(f"SELECT value FROM bias_trend WHERE metric = 'cosine' AND {where}") == [
        pytest.approx(female - male, abs=1e-5)
    ]
    assert story.column(f"SELECT value FROM association_trend WHERE concept = 'male' AND {where}") == [
        pytest.approx(male, abs=1e-5)
    ]
    moved = 1 - later.cosine_similarities(first["nurse"], [later["nurse"]])[0]
    query = f"SELECT value FROM drift_trend WHERE metric = 'displacement' AND reference = 'first' AND {where}"
    assert story.column(query) == [pytest.approx(moved, abs=1e-5)]


@pytest.mark.parametrize("any_project", ["postgresql"], indirect=True)
def test_only_what_is_stale_is_redone(any_project):
    project = any_project.configure(splits=1).add(2001, 2002)
    assert project.run().models_trained == 6
    before, files = project.values("period <= '2002'"), sorted(project.folder.glob("workspace/*/*"))
    assert project.run().models_trained == 0
    assert sorted(project.folder.glob("workspace/*/*")) == files

    assert project.add(2003).run().models_trained == 3
    after = project.values()
    assert all(after[key] == values for key, values in before.items() if key[1] != "trend")
    assert project.configure(splits=1, track=[*JOBS, "mouse"]).run().models_trained == 0
    assert project.column("SELECT models_trained FROM run_history ORDER BY id") == [6, 0, 3, 0]
    assert len(list(project.folder.glob("workspace/*/trace*"))) == 1, "what nothing uses is cleared"


def test_a_phrase_retrains_only_where_it_occurs_and_says_so(project):
    extra = [{"id": "x", "date": "2002-01-01", "text": " ".join(f"Police officer {job}." for job in [*JOBS, "cook"])}]
    project.add(2001, 2002).write("extra", extra).run()
    result = project.configure(track=["Police Officer"]).run()
    assert result.models_trained == 1
    assert "Retraining 2002, because a tracked phrase" in result.notes[0]
    assert project.column("SELECT occurrences FROM bias_trend WHERE metric = 'cosine' ORDER BY period") == [0, 9]


@pytest.mark.trains_anew
def test_order_and_files_make_no_difference(project, tmp_path):
    project.configure(splits=1).add(2001, 2002).run()
    rows = [*documents(2001), *documents(2002)]
    random.Random(1).shuffle(rows)
    other = Project(tmp_path / "other").configure(splits=1).write("x", rows[:30]).write("y", rows[20:])
    other.run()
    assert other.values() == project.values()


@pytest.mark.trains_anew
def test_the_end_of_a_very_long_sentence_is_trained(project):
    rng = random.Random(0)
    filler = [f"w{rng.randrange(3000)}" for _ in range(15_000)]
    tail = [word for _ in range(400) for word in ("nurse", f"w{rng.randrange(20)}", "she", "he")]
    project.write("a", [{"id": "a", "date": "2001", "text": " ".join(filler + tail)}]).run()
    vectors = KeyedVectors.load_word2vec_format(monitor.export(project.config, output=project.folder / "v.txt"))
    assert np.linalg.norm(vectors["nurse"]) > 0.5  # an untrained vector is under 0.25 long


def without(words, year):
    return [row | {"text": " ".join(w for w in row["text"].split() if w not in words)} for row in documents(year)]


def test_concept_words_are_picked_once(project):
    def statuses():
        return project.column(
            "SELECT status FROM bias_trend WHERE word = 'nurse' AND metric = 'cosine' ORDER BY period"
        )

    project.add(2001).write(2002, without({"girl"}, 2002)).write(2003, without({"her", "woman", "girl"}, 2003)).run()
    assert project.column("SELECT word FROM concept_words WHERE NOT used") == ["girl"]
    assert statuses() == ["ok", "ok", "concept_missing"]
    project.write(2004, without({"boy"}, 2004)).run()
    assert statuses()[-1] == "concept_partial"
    project.run(refresh_concepts=True)
    assert statuses()[-1] == "ok"
    assert "boy" in project.column("SELECT word FROM concept_words WHERE NOT used")


def test_each_of_three_concepts_is_set_against_the_others(project):
    project.configure(rest='[concepts]\nthird = ["a1", "a2"]\n[biases]\nb = ["female", "male", "third"]').add(
        2001
    ).run()
    near = {
        row["concept"]: row["value"] for row in project.rows("SELECT * FROM association_trend WHERE word = 'nurse'")
    }
    rows = project.rows("SELECT * FROM bias_trend WHERE word = 'nurse' AND metric = 'cosine'")
    expected = {name: value - (sum(near.values()) - value) / 2 for name, value in near.items()}
    assert {row["toward"]: row["value"] for row in rows} == pytest.approx(expected, abs=1e-6)


def test_two_corpora_share_a_database_and_a_workspace(any_project):
    project = any_project.add(2001)
    for name, trained in (("one", 1), ("it's ../two", 1), ("one", 0)):
        assert project.configure(top=f'name = "{name}"').run().models_trained == trained
    assert project.column("SELECT COUNT(*) FROM period_stats") == [2]


def test_pruning_takes_passages_and_effects(project):
    project.add(2001).add(2002, female_share={"nurse": 0.05}).run()
    quoted = project.column("SELECT document_id FROM passages WHERE side = 'after'")[0]
    project.write(2002, (row for row in documents(2002, female_share={"nurse": 0.05}) if row["id"] != quoted))
    monitor.ingest(project.config, prune=True)
    assert quoted not in project.column("SELECT document_id FROM passages")
    assert project.run().models_trained == 1
    assert project.column("SELECT documents FROM period_stats ORDER BY period") == [50, 49]


@pytest.mark.trains_anew
def test_a_deleted_workspace_and_report_are_rebuilt(project):
    report = project.add(2001, 2002).run(with_page=True).report
    before = project.values()
    shutil.rmtree(project.folder / "workspace")
    report.unlink()
    assert project.run(with_page=True).models_trained == 2
    assert project.values() == before and report.exists()


def test_a_corpus_too_small_to_measure_still_reports(project):
    result = project.write(
        "a", [{"id": n, "date": 2000 + n, "text": "..." if n else "A nurse."} for n in range(2)]
    ).run(with_page=True)
    assert set(project.column("SELECT status FROM bias_trend")) == {"period_too_small"}
    assert "<h1>Too little data to judge" in result.report.read_text(encoding="utf-8")


def test_results_trace_to_their_run_and_documents(story):
    (run,) = story.rows(
        "SELECT DISTINCT r.settings, r.versions FROM bias_trend b JOIN run_history r ON r.id = b.run_id"
    )
    assert '"dimensions": 16' in run["settings"] and "gensim" in run["versions"]
    assert story.column("SELECT COUNT(*) FROM documents WHERE period = '2002'") == [50]
    assert min(story.column("SELECT alignment_quality FROM period_stats WHERE shared_words > 0")) > 0.5


def test_fewer_splits_train_nothing_and_the_run_says_what_changes(project):
    project.configure(splits=2).add(2001, count=20).run()
    result = project.configure(splits=1).run()
    assert result.models_trained == 0 and "training.splits is 1 and was 2" in result.notes[0]


def test_stored_halves_with_all_the_epochs_are_kept_and_new_ones_change_only_the_bands(project, monkeypatch):
    project.configure(splits=1).add(2001, count=40)
    with monkeypatch.context() as earlier_version:
        earlier_version.setattr("monitor.study.prepare.epochs_of_a_half", lambda recipe: recipe.epochs)
        earlier_version.setattr("monitor.tasks.revisions.ROWS_REVISION", 0)
        project.run()
    query = "SELECT value, low FROM bias_trend WHERE metric = 'cosine' ORDER BY word"
    before = project.rows(query)
    assert project.run().models_trained == 0 and project.rows(query) == before

    for model in project.folder.rglob("train-*.npz"):
        model.unlink()
    result, after = project.run(), project.rows(query)
    assert "changes only the bands" in result.notes[0] and after != before
    assert [row["value"] for row in after] == [row["value"] for row in before]


@pytest.mark.parametrize("splits", [0, 1])
def test_a_run_says_once_why_stored_bands_become_narrower(project, monkeypatch, splits):
    project.configure(splits=splits).add(2001, count=20)
    with monkeypatch.context() as earlier_version:
        earlier_version.delitem(METHOD_REVISIONS, "bands")
        project.run()
    result = project.run()
    assert result.models_trained == 0
    assert sum("bands in 2001 change, and most become narrower" in note for note in result.notes) == splits
    assert not any("narrower" in note for note in project.add(2002, count=20).run().notes)


@pytest.mark.parametrize(
    ("method", "said"),
    [
        ("detectable", "`detectable` in 2001, 2002 rises"),
        ("capping", "drift in 2001, 2002 are made"),
        ("floor", "drift in 2001, 2002 may be withdrawn"),
        ("rare_trends", "trend of drift may get another period"),
    ],
)
def test_a_run_says_once_why_a_method_changes_old_values(project, monkeypatch, method, said):
    with monkeypatch.context() as earlier_version:
        earlier_version.delitem(METHOD_REVISIONS, method)
        project.add(2001, 2002, count=20).run()
    assert sum(said in note for note in project.run().notes) == 1
    assert not any("earlier version" in note for note in project.add(2003, count=20).run().notes)
