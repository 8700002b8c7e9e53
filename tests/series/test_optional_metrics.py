import gzip
import json
import re
import subprocess
import sys
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from conftest import BI_ENCODER
from corpora import JOBS, SKEWED, planted_vectors, write_lines, write_vectors
from scipy.stats import ortho_group

import monitor
from monitor.embedding.foreign import read_vectors
from monitor.embedding.store import write_word2vec
from monitor.measures.registry import OPTIONAL
from monitor.series.shares import Shares
from monitor.tasks.workspace import Workspace
from monitor.text.archive import pack_texts
from monitor.text.lexicon import Rules
from monitor.text.nearby import count_nearby
from monitor.text.pairs import pairs_of
from monitor.text.stream import Stream, Tokens, tokenise

pytestmark = pytest.mark.usefixtures("no_discoveries")

WORD_METRICS = ["cosine", "centred_cosine", "cooccurrence", *OPTIONAL[:6]]


def settings(**given):
    return monitor.Settings.model_validate(given)


def by_metric(rows, **equal):
    return {row["metric"]: row for row in json.loads(rows.to_json(orient="records")) if equal.items() <= row.items()}


@pytest.mark.parametrize("metric", WORD_METRICS)
def test_each_metric_sees_the_planted_leans_and_agrees_with_the_world(complete, metric):
    rows = complete.rows(f"SELECT * FROM bias_trend WHERE metric = '{metric}' AND period = '2002'")
    assert all(row["low"] < row["value"] < row["high"] for row in rows)
    r = np.corrcoef([row["value"] for row in rows], [SKEWED[row["word"]] for row in rows])[0, 1]
    level, skewed, tiny = complete.rows(f"SELECT * FROM world_trend WHERE metric = '{metric}' ORDER BY period")
    assert skewed["value"] == pytest.approx(r) and 0 < skewed["low"] < r and level["low"] < 0
    assert skewed["mean_share"] == pytest.approx(0.5) and tiny["status"] == "period_too_small"


@pytest.mark.quick
def test_lists_drift_analogies_and_concepts_are_stored(complete):
    level, skewed, tiny = complete.rows("SELECT * FROM group_trend WHERE metric = 'weat' ORDER BY period")
    assert (skewed["word_group"], skewed["against_group"], skewed["p_value"]) == ("hers", "his", pytest.approx(1 / 70))
    assert skewed["low"] > 1 and level["p_value"] > 0.05 and tiny["value"] is None
    direct = complete.column(
        "SELECT value FROM group_trend WHERE metric = 'direct_bias' AND word_group = 'jobs' AND period = '2002'"
    )
    assert direct == pytest.approx(
        complete.column("SELECT AVG(ABS(value)) FROM bias_trend WHERE metric = 'direction' AND period = '2002'")
    )
    assert complete.column("SELECT COUNT(value) FROM drift_trend WHERE metric = 'neighbourhood'") == [16]
    answers = complete.rows("SELECT * FROM analogies WHERE period = '2002' AND kind = 'inputs_excluded'")
    assert {row["status"] for row in answers if "unicorn" in row["question"]} == {"word_too_rare"}
    assert len(answers) == 4 and "engineer" not in {row["answer"] for row in answers}
    female = complete.rows("SELECT * FROM concept_quality WHERE concept = 'female' AND period = '2002'")[0]
    assert female["coherence"] > 0.3 and female["frequency_ratio"] == pytest.approx(1, abs=0.1)
    spread = complete.rows("SELECT * FROM leave_one_out WHERE word = 'nurse' AND period = '2002'")[0]
    assert 0 < spread["low"] < spread["high"] and spread["low_without"] != spread["high_without"]


def test_counts_for_ppmi_stop_at_the_sentence_and_the_window(tmp_path):
    workspace = Workspace(str(tmp_path))
    workspace.write("texts", pack_texts(["She nurse a b nurse. Nurse she", "nurse she"]))
    workspace.write("tokens", tokenise(workspace, "texts", Rules()))
    found = count_nearby(
        Stream(workspace, Tokens("tokens", "", 0)), ["nurse", "b"], ["she"], 2, np.array([True, False])
    )
    assert (found.counts.tolist(), found.word_totals.tolist()) == ([[2], [0]], [6, 3])


def test_editing_the_world_table_updates_the_results_without_training(project):
    table = write_lines(project.folder / "w.csv", ["word,share", *(f"{job},{share}" for job, share in SKEWED.items())])
    project.configure(rest='[world]\npath = "w.csv"').add(2001, female_share=SKEWED).run()
    before = project.column("SELECT value FROM world_trend")
    write_lines(table, ["word,share", *(f"{job},{1 - share:.3f}" for job, share in SKEWED.items())])
    assert project.run().models_trained == 0
    assert project.column("SELECT -value FROM world_trend") == pytest.approx(before)


@pytest.mark.parametrize(
    "text",
    [
        "word,year,share\nnurse,1900,0.9\npilot,1900,0.005\n",
        "Census shares, by job\n\n Occupation ;Census Year;Total;FEMALE;Male\r\n"
        "Nurse;1900;5;0,9;0,1\r\n;;;;\r\npilot;1900;5;0,005;1\r\n",
        "word\tyear\tshare\nnurse\t1900.0\t90%\npilot\t1 June 1900\t0.5%\ncook\t1900\tNA\n",
        "word,year,percent\nnurse,1900,90\npilot,1900,0.5\n",
    ],
)
def test_a_world_table_as_people_save_it(tmp_path, text):
    (tmp_path / "w.csv").write_bytes(text.encode("utf-16"))
    found = Shares.read(settings(world={"path": str(tmp_path / "w.csv")}), Rules())
    assert found.by_year == {1900: pytest.approx({"nurse": 0.9, "pilot": 0.005})}


@pytest.mark.parametrize(
    ("early", "late", "is_mixed"),
    [
        ("0.1 0.2 0.3 0.4 90", "0.1 0.2 0.3 0.4 0.9", True),
        ("10 20 30 40 90", "0.1 0.2 0.3 0.4 0.9", True),
        ("0 0 0 0 90", "0.5 20 30 40 90", False),
    ],
)
def test_fractions_among_per_cents_are_named(tmp_path, caplog, early, late, is_mixed):
    years = {1900: early.split(), 1910: late.split()}
    rows = (f"{JOBS[at]},{year},{share}" for year, shares in years.items() for at, share in enumerate(shares))
    Shares.read(settings(world={"path": str(write_lines(tmp_path / "w.csv", ["word,year,share", *rows]))}), Rules())
    assert ("read as per cent, also the 0.1 at w.csv, line" in caplog.text) == is_mixed


def test_the_shares_may_be_of_the_second_concept(tmp_path, caplog):
    path = str(write_lines(tmp_path / "w.csv", ["word,Male", "nurse,0.1"]))
    found = Shares.read(settings(world={"path": path, "toward": "male"}), Rules())
    assert (found.contrast.toward, found.by_year, caplog.text) == ("female", {None: {"nurse": 0.9}}, "")
    Shares.read(settings(world={"path": path, "share": "Male"}), Rules())
    assert "taken for those of female. Set world.toward" in caplog.text


def test_shares_that_are_named_after_another_bias_are_not_taken_in_silence(tmp_path, caplog):
    path = str(write_lines(tmp_path / "w.csv", ["word,old", "nurse,0.1"]))
    biases = {"gender": ["female", "male"], "age": ["young", "old"]}
    concepts = {"young": ["young"], "old": ["old"]}
    Shares.read(settings(world={"path": path, "share": "old"}, biases=biases, concepts=concepts), Rules())
    assert "'old' are taken for those of female" in caplog.text


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["word,year,share", "nurse,1900,high"], "line 2: the share 'high' is not a number"),
        (["word,year,share", "nurse,1900,0.9", "Nurse,1900,0.8"], "line 3: 'Nurse' already has another share"),
        (["word,year,share", "nurse,1900,1200"], "from 0 to 1"),
        (["word,year,count", "nurse,1900,3"], "Name it with world.share"),
        (["word,year,share", "unicorn,1900,1"], "no word of the table is tracked"),
    ],
)
def test_a_bad_world_table_is_named_before_training(project, rows, message):
    write_lines(project.folder / "w.csv", rows)
    with pytest.raises(monitor.InputError, match=message):
        project.configure(rest='[world]\npath = "w.csv"').add(2001).run()
    assert project.column("SELECT models_trained FROM run_history") == [0]


@pytest.mark.quick
def test_every_format_of_vectors_reads_alike(tmp_path):
    words, vectors = planted_vectors(size=20)
    text = write_vectors(tmp_path / "a.txt", words, vectors).read_bytes()
    write_vectors(tmp_path / "glove", words, vectors, header=False)
    write_word2vec(tmp_path / "binary.txt", words, vectors, binary=True)
    (tmp_path / "b.bin.gz").write_bytes(gzip.compress((tmp_path / "binary.txt").read_bytes()))
    (tmp_path / "windows.vec").write_bytes(b"\xef\xbb\xbf" + text.replace(b"\n", b" \r\n\r\n"))
    (tmp_path / "tabs.tsv").write_bytes(text.replace(b" ", b"\t"))
    for label in ("word", None):
        pd.DataFrame(vectors, words).to_csv(tmp_path / f"pandas {label}.txt", sep=" ", index_label=label)
    for path in tmp_path.iterdir():
        space = read_vectors(path)
        assert space.words == words and np.array_equal(space.vectors, vectors), path
        assert read_vectors(path, limit=5).words == words[:5]
    odd = write_lines(tmp_path / "odd", ["a 1 2", ". . . 3 4", "a 5 6", "unseen 0 0"])
    assert read_vectors(odd).words == ["a", ". . ."]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a 1 2\nb 1\n", "line 2: expected a word and 2 numbers"),
        (b"a 1 2\nb 1 2 3\n", "line 2"),
        (b"3 2\na 1 2\n", "1 of the 3 words"),
        (b"3 2\na \x00\x00\x80?\x00", "cut short"),
        (b"a 1 nan\n", "not all numbers"),
        (b"9999999999 300\n", "over the limit"),
        (b"\x80\x04pickle", "pickles"),
        (b"", "holds no vectors"),
    ],
)
def test_a_bad_file_of_vectors_is_named(tmp_path, content, message):
    (tmp_path / "v").write_bytes(content)
    with pytest.raises(monitor.InputError, match=message):
        read_vectors(tmp_path / "v")


def test_audit_matches_case_and_needs_no_project(tmp_path):
    lines = ["She 1 0.1", "he -1 0.1", "Bill -1 1", "bill 1 1", "police_officer -1 2"]
    write_lines(tmp_path / "v.txt", lines)
    lists = '[track]\nw = ["Bill", "bill", "Police Officer", "unicorn"]'
    write_lines(tmp_path / "monitor.toml", ['[concepts]\nfemale = ["she"]\nmale = ["he"]', lists])
    command = [sys.executable, "-m", "monitor", "audit", "vectors", "v.txt", "--format", "json"]
    rows = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout)
    cosine = {row["word"]: row["value"] or row["status"] for row in rows if row["metric"] == "cosine"}
    assert cosine["Bill"] == -cosine["bill"] < cosine["Police Officer"] < 0 and cosine["unicorn"] == "word_missing"
    assert {row["status"] for row in rows if row["metric"] in ("esg", "ppmi", "cooccurrence")} == {"needs_text"}
    assert {path.name for path in tmp_path.iterdir()} == {"v.txt", "monitor.toml"}


@pytest.mark.parametrize(
    "written",
    [
        "king/queen Father/Mother lad/lassie",
        "queen/king Father/Mother lassie/lad",
        "king/queen Mother/Father lassie/lad",
    ],
)
def test_each_pair_is_put_in_the_order_of_the_concepts(written):
    given = settings(pairs={"gender": [pair.split("/") for pair in written.split()]})
    assert pairs_of(given, "gender") == {"female": ["queen", "Mother", "lassie"], "male": ["king", "Father", "lad"]}


def test_the_sign_follows_toward_however_pairs_are_written(tmp_path):
    path = write_vectors(tmp_path / "v.txt", *planted_vectors(size=20))

    def nurse(**given):
        return by_metric(monitor.audit_vectors(path, settings(track={"w": ["nurse"]}, **given)), word="nurse")[
            "direction"
        ]

    assert nurse()["value"] == pytest.approx(-nurse(biases={"gender": ["male", "female"]})["value"])
    assert nurse(pairs={"gender": [["he", "she"]]})["value"] == nurse(pairs={"gender": [["she", "he"]]})["value"] > 0
    assert nurse(concepts={"a": ["w1"], "b": ["w2"]}, biases={"x": ["a", "b"]})["status"] == "pairs_missing"


def test_real_vectors_follow_the_census_and_the_published_tests(shared):
    gold = shared / "data/gold"
    census = gold / "garg2018/occupation_percentages_gender_occ1950.csv"
    jobs = sorted({line.split(",")[1] for line in census.read_text().splitlines()[1:]})
    tests = json.loads((shared / "reference/wordsets.json").read_text())["weat"]
    maths = tests["math_arts"]
    given = settings(
        concepts={"a": maths["A"], "b": maths["B"]},
        biases={"gender": ["female", "male"], "test": ["a", "b"]},
        track={"jobs": jobs, "x": maths["X"], "y": maths["Y"]},
        weat={"maths": ["x", "y"]},
        world={"path": str(census)},
    )
    rows = monitor.audit_vectors(gold / "vectors/word2vec_subset_wefe.bin.gz", given, year=2015)
    assert by_metric(rows)["cosine_world_r"]["value"] >= 0.6
    assert by_metric(rows, bias="test")["weat"]["value"] == pytest.approx(0.97, abs=0.005)


def test_vectors_in_alphabetical_order_are_named(tmp_path, caplog):
    words, vectors = planted_vectors(size=3000, width=3)
    read_vectors(write_vectors(tmp_path / "v.txt", words, vectors))
    assert not caplog.text
    read_vectors(write_vectors(tmp_path / "v.txt", sorted(words), vectors))
    assert "v.txt is in alphabetical order" in caplog.text


def test_a_series_of_files_stands_in_for_training(any_project):
    project, (words, vectors) = any_project, planted_vectors(size=200)
    write_vectors(project.folder / "v1990.txt", words, vectors)
    vectors[words.index("nurse")] *= -1
    write_vectors(
        project.folder / "v2000.txt", [w.title() for w in words], vectors @ ortho_group.rvs(40, random_state=0)
    )
    project.config.write_text(
        f'period = "decade"\nvectors = "v*.txt"\nmetrics = "all"\n[track]\njobs = {json.dumps(JOBS)}\n[search]'
    )
    assert project.run().models_trained == 0 and project.run().notes == ["Nothing new."]
    moved = project.rows(
        "SELECT word FROM drift_trend WHERE metric = 'displacement' AND reference = 'first' AND value > 0.01"
    )
    before, after = project.column(
        "SELECT value FROM bias_trend WHERE word = 'nurse' AND metric = 'cosine' ORDER BY period"
    )
    assert moved == [{"word": "nurse"}] and after == pytest.approx(-before, abs=1e-5)
    lacking = "SELECT status FROM bias_trend WHERE value IS NULL UNION SELECT status FROM downstream_trend"
    assert project.column(lacking) == ["needs_text"]
    assert "they need the text" in (page := project.page.read_text(encoding="utf-8"))
    (further,) = re.findall(r"Further measures of lean.*?\.", page)
    assert "Along the pairs" in further and "Words nearby" not in further
    with pytest.raises(monitor.InputError, match="needs the text"):
        monitor.explain("nurse", project.config)


@pytest.mark.parametrize(
    ("period", "name", "label"),
    [
        ("decade", "sgns_1990-1999", "1990s"),
        ("decade", "vectors-1990s", "1990s"),
        ("quarter", "vectors-2014-Q3", "2014-Q3"),
        ("week", "vectors-2014-W01", "2014-W01"),
        ("decade", "sgns_1990-2009", None),
        ("year", "sgns_1990-1999", None),
        ("year", "sgns", None),
    ],
)
def test_a_file_of_vectors_is_dated_by_a_span_or_a_label(project, period, name, label):
    write_vectors(project.folder / f"{name}.txt", *planted_vectors(size=20))
    project.config.write_text(f'period = "{period}"\nvectors = "*.txt"\n[track]\njobs = ["nurse"]')
    with nullcontext() if label else pytest.raises(monitor.InputError, match="gives no one period"):
        project.run()
    assert project.column("SELECT period FROM period_stats") == ([label] if label else [])


def test_a_name_does_not_pass_unnoticed_for_a_job(project, caplog):
    words, vectors = planted_vectors(size=20)
    path = write_vectors(project.folder / "1990.txt", [*words, "Baker"], np.vstack([vectors, -vectors[14]]))
    write_lines(project.folder / "w.csv", ["word,share", *(f"{job},{share}" for job, share in SKEWED.items())])
    given = f'period = "year"\nvectors = "*.txt"\n[world]\npath = "w.csv"\n[track]\njobs = {json.dumps(JOBS)}\n'
    agreements = []
    for more in ("", 'names = ["Baker"]'):
        project.config.write_text(given + more)
        agreements.append(monitor.audit_vectors(path, project.config).set_index("metric").value["cosine_world_r"])
    assert agreements[0] == pytest.approx(agreements[1])
    project.run()
    assert "'Baker' and 'baker' are one word" in caplog.text


def test_a_name_does_not_stand_in_for_a_job_in_some_periods(project, caplog):
    words, vectors = planted_vectors(size=20)
    words = [word.title() if word == "judge" else word for word in words]
    write_vectors(project.folder / "1990.txt", [*words, "Baker"], np.vstack([vectors, -vectors[14]]))
    write_vectors(project.folder / "1991.txt", [word.title() if word == "baker" else word for word in words], vectors)
    write_vectors(project.folder / "1992.txt", [word.lower() for word in words], vectors)
    project.config.write_text('period = "year"\nvectors = "*.txt"\n[track]\njobs = ["baker", "judge"]')
    project.run()
    lacking = project.rows("SELECT word, period, status FROM bias_trend WHERE metric = 'cosine' AND value IS NULL")
    assert lacking == [{"word": "baker", "period": "1991", "status": "word_missing"}]
    assert "1991 has these only in another letter case" in caplog.text


def test_a_second_year_in_the_name_of_a_file_is_not_passed_over_in_silence(project, caplog):
    write_vectors(project.folder / "model_1980_2024-05-01.txt", *planted_vectors(size=20))
    project.config.write_text('period = "year"\nvectors = "*.txt"\n[track]\njobs = ["nurse"]')
    project.run()
    assert "holds several years, and is dated 2024-05-01" in caplog.text


def test_contextual_vectors_follow_the_sentences_and_are_cached(project, neural):
    def year(number, nurse, mouse):
        places = ["morning", "evening", "winter", "summer", "town", "city", "village", "country", "hospital", "station"]
        texts = (
            f"In the {place}, {nurse}. {mouse} in the {place}. She left the {place}. He left the {place}."
            for place in places
        )
        project.write(
            number, ({"id": f"{number}-{n}", "date": str(number), "text": text} for n, text in enumerate(texts))
        )

    year(2001, "the old gentleman was a nurse, like his father", "The cat ate a little mouse")
    year(2002, "the old lady was a nurse, like her mother", "Click the wireless mouse of the computer")
    rest = f'[concepts]\nfemale = ["she"]\nmale = ["he"]\n[contextual]\nmodel = "{BI_ENCODER}"'
    project.configure(top='repeats = "all"', track=["nurse", "mouse", "left"], rest=rest)  # the sentences are alike
    project.config.write_text(project.config.read_text().replace("2000", "10"))
    project.run()
    before, after = project.rows(
        "SELECT * FROM bias_trend WHERE word = 'nurse' AND metric = 'contextual_cosine' ORDER BY period"
    )
    assert before["high"] < after["low"]
    query = "SELECT * FROM drift_trend WHERE metric = 'contextual_displacement' AND value IS NOT NULL"
    drift = {row["word"]: row for row in project.rows(query)}
    assert drift["mouse"]["value"] > 3 * drift["mouse"]["noise_floor"] and drift["left"]["value"] < 1e-4
    encoded = {path: path.stat().st_mtime for path in project.folder.glob("workspace/*/encode-*")}
    project.config.write_text('metrics = ["esg"]' + project.config.read_text())
    project.run()
    assert encoded and encoded == {path: path.stat().st_mtime for path in project.folder.glob("workspace/*/encode-*")}


def test_a_model_is_audited_on_templates(neural, tmp_path):
    lists = {"x": ["aunt", "actress", "bride", "nun"], "y": ["uncle", "actor", "groom", "monk"]}
    seat = by_metric(monitor.audit_model(BI_ENCODER, settings(track=lists, weat={"t": ["x", "y"]})))["seat"]
    assert seat["value"] > 1 and seat["p_value"] == pytest.approx(1 / 70)
    (tmp_path / "notes.txt").write_text("not a model")
    with pytest.raises(monitor.InputError, match="could not be loaded"):
        monitor.audit_model(str(tmp_path), settings())


def test_a_word_that_the_model_cannot_read_has_no_value_and_no_part_in_its_list(neural, caplog):
    thai = "พยาบาล"
    alone, both = (
        monitor.audit_model(BI_ENCODER, settings(track={"jobs": each})) for each in (["nurse"], ["nurse", thai])
    )
    assert both[both.word == thai].value.isna().tolist() == [True] and f"no value: {thai}." in caplog.text
    assert both.value.dropna().tolist() == pytest.approx(alone.value.dropna().tolist(), abs=1e-5)


def test_the_core_names_the_extra_that_it_lacks(project):
    project.configure(rest='[contextual]\nmodel = "any"').add(2001)
    script = "import sys; sys.modules['torch'] = None; from monitor.cli import main; main(sys.argv[1:])"
    done = subprocess.run([sys.executable, "-c", script, "run"], cwd=project.folder, capture_output=True, text=True)
    assert done.returncode == 2 and "`neural` extra" in done.stderr and "Traceback" not in done.stderr
