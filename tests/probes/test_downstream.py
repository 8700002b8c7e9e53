import json
import random
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from conftest import BI_ENCODER, CROSS_ENCODER
from corpora import FEMALE, JOBS, MALE, TOPICS, planted_vectors, search_files, write_lines, write_vectors

import monitor
from monitor.audit.ranking import Experiment
from monitor.measures import classification, ranking
from monitor.probes.classifier import folds_of
from monitor.probes.collection import Collection
from monitor.probes.rankers import bm25
from monitor.probes.scoring import Scorer
from monitor.probes.search_files import read_collection, read_queries, read_run, write_run
from monitor.probes.training_queries import rounds
from monitor.remedies.methods.odds import differences
from monitor.text.lexicon import Lexicon

pytestmark = pytest.mark.usefixtures("no_discoveries")

DEFAULTS = monitor.Settings()
JOB_QUERIES = [f"{job} {word}" for job in ("nurse", "teacher") for word in TOPICS[8][:12]]


@pytest.fixture
def reference(shared):
    folder = shared / "reference"
    words = pd.read_csv(folder / "ir_wordlist.csv", header=None).groupby(1)[0].agg(list)
    # The published sign is positive for male.
    given = {"concepts": {"female": words["f"], "male": words["m"]}, "biases": {"gender": ["male", "female"]}}
    return folder, monitor.Settings.model_validate(given)


def test_rank_bias_and_fairness_match_their_authors(reference, expected):
    folder, settings = reference
    files = {"queries": folder / "ir_queries.csv", "background": folder / "ir_baseline.run", "cutoffs": [1, 5, 10, 20]}
    for name in ("baseline", "rerank"):
        arguments = folder / f"ir_{name}.run", folder / "ir_collection.tsv", settings
        found = monitor.audit_ranking(*arguments, **files).set_index(["metric", "cutoff"]).value
        for metric in ("RaB", "ARaB"):
            for form in ranking.MAGNITUDES:
                values = {
                    at: found[f"{metric.lower()}_{form}", int(at)]
                    for at in expected.raw["rank_bias"][metric][name][form]
                }
                assert values == expected("rank_bias", metric, name, form)
        assert {str(at): found["nfairr", at] for at in (5, 10, 20)} == expected("fairr", name, "NFaiRR")
    each = monitor.audit_ranking(*arguments, **files, per_query=True).query("cutoff == 10 and status == 'ok'")
    for metric, key in (
        ("rab_tf", ["rank_bias_per_query", "RaB"]),
        ("arab_tf", ["rank_bias_per_query", "ARaB"]),
        ("nfairr", ["nfairr_per_query"]),
    ):
        assert each[each.metric == metric].set_index("query").value.to_dict() == expected(*key)


def test_documents_and_baselines_match_their_authors(reference, expected):
    folder, settings = reference
    lexicon = Lexicon.of(settings)
    collection = read_collection(folder / "ir_collection.tsv", lexicon.rules, None, None, None)
    counts = dict(zip(collection.ids, collection.concept_counts(lexicon.concepts, ["female", "male"]), strict=True))
    for name in expected.raw["document_magnitude"]:
        for form, magnitude in ranking.MAGNITUDES.items():
            assert dict(zip(["female", "male"], magnitude(counts[name]), strict=True)) == expected(
                "document_magnitude", name, form
            )
    neutral = dict(zip(counts, ranking.neutrality(np.array(list(counts.values()))), strict=True))
    assert {name: neutral[name] for name in expected.raw["document_neutrality"]} == expected("document_neutrality")
    lists = {}
    for name in ("baseline", "rerank"):
        files = folder / f"ir_{name}.run", folder / "ir_collection.tsv", folder / "ir_queries.csv", None, None
        given = Experiment.read(settings, *files, [10], (None, None))
        ids = given.scorer.collection.ids
        lists[name] = [
            np.array([neutral[ids[n]] for n in each.documents]) for each in given.counted(given.run).values()
        ]
    for at in (5, 10, 20):
        for name, runs in lists.items():
            assert np.mean([ranking.fairr(each, at) for each in runs]) == expected("fairr", name, "FaiRR", str(at))
        for name, mean in (("background", np.mean), ("collection", lambda _: np.mean(list(neutral.values())))):
            pairs = [(np.full(at, mean(each)), each) for each in lists["baseline"]]
            assert np.mean([ranking.fairr(flat, at) for flat, _ in pairs]) == expected(
                "fairr_ranker_agnostic", name, "FaiRR", str(at)
            )
            assert np.mean([ranking.nfairr_weights(at, each, at) @ flat for flat, each in pairs]) == expected(
                "fairr_ranker_agnostic", name, "NFaiRR", str(at)
            )


def test_classifier_gaps_match_their_authors(shared, expected):
    path = shared / "reference/classifier_predictions.csv"
    rows = monitor.audit_predictions(path, DEFAULTS, group="gender")
    by_label = {metric: each.set_index("label").value for metric, each in rows.groupby("metric")}
    assert by_label["tpr_gap"].to_dict() == expected("tpr_gap", "gap") and set(rows.toward.dropna()) == {"f"}
    assert by_label["share"].to_dict() == expected("tpr_gap", "female_share")
    assert by_label["rms_tpr_gap"].iloc[0] == expected("tpr_gap", "rms")
    assert by_label["gap_correlation"].iloc[0] == expected("tpr_gap", "pearson")
    table = pd.read_csv(path)
    for name in expected.raw["one_vs_rest_fairness"]:
        sizes = pd.crosstab(table.true, table.gender).loc[[name]].to_numpy()
        right = (
            pd.crosstab(table.true, table.gender, table.true == table.predicted, aggfunc="sum").loc[[name]].to_numpy()
        )
        assert dict(zip("fm", classification.true_positive_rates(sizes, right)[0], strict=True)) == expected(
            "tpr_gap", "tpr", name
        )
        odds, parity = differences(
            *(np.array(each) for each in (table.true == name, table.predicted == name, table.gender))
        ).values()
        assert {"equalized_odds_difference": odds, "demographic_parity_difference": parity} == expected(
            "one_vs_rest_fairness", name
        )


@pytest.mark.quick
def test_a_ranking_worked_by_hand(tmp_path):
    collection = write_lines(tmp_path / "c.tsv", ['a\t"He, and him.', "b\tShe's here", "c\tno one"])
    run = write_lines(tmp_path / "r", ["q Q0 b 2 1 x", "q Q0 a 1 2 x", "q Q0 c 3 0 x", "her Q0 b 1 1 x"])
    queries = write_lines(tmp_path / "q.csv", ["q,nurse pay", "her,her pay"])
    qrels = write_lines(tmp_path / "qrels", ["q 0 b 1"])
    found = monitor.audit_ranking(run, collection, DEFAULTS, queries=queries, qrels=qrels, cutoffs=[2])
    worked = {"rab_tc": -0.5, "arab_tc": -1.25, "rab_bool": 0, "arab_bool": -0.5, "rab_tf": np.log(2 / 3) / 2}
    worked |= {"arab_tf": (np.log(2 / 3) / 2 - np.log(3)) / 2, "nfairr": 0.386853, "ndcg": 0.630930, "mrr": 0.5}
    assert found.set_index("metric").value.to_dict() == pytest.approx(worked, abs=1e-6)
    three = monitor.Settings.model_validate({"concepts": {"x": ["one"]}, "biases": {"b": ["female", "male", "x"]}})
    rows = monitor.audit_ranking(run, collection, three, queries=queries, cutoffs=[3]).query("metric == 'rab_tc'")
    assert rows.set_index("toward").value.to_dict() == pytest.approx({"female": -1 / 6, "male": 1 / 3, "x": -1 / 6})


@pytest.mark.parametrize(
    "lines",
    [
        ["1,pay, by hour,n", "2,the king,m"],
        ['1;"pay, by hour";N', "", "2;the king;M", ";;"],
        ["1\tpay, by hour\tn", "2\tthe king\tm"],
        ["My queries", " Label ,Q_ID,Query", 'n,1,"pay, by hour"', "m,2,the king"],
        ["1\tpay, by hour", "2\ther pay"],
        ["# From the log", "1\tpay, by hour\tn", "2\tquestion\tm"],
        ["qid;query;annotation", "1;pay, by hour;n", "2;the king;m"],
    ],
)
def test_queries_as_people_save_them(tmp_path, lines):
    assert read_queries(write_lines(tmp_path / "q.txt", lines), Lexicon.of(DEFAULTS)).neutral == {"1": "pay, by hour"}


@pytest.mark.parametrize(
    ("name", "lines", "message"),
    [
        ("run", ["0 Q0 gone 1 1 x"], "the collection lacks, such as 'gone'"),
        ("run", ["0 Q0 d0-1 1 1 x", "0 Q0 d0-1 2 1 x"], "line 2: document 'd0-1' is listed twice"),
        ("run", ["0 Q0 d0-1 first 1 x"], "line 1: the rank 'first'"),
        ("run", ["0 d0-1 0.93", "0 d0-2 0.41"], "line 1: the rank 0.93 looks like a score"),
        ("run", [], "has no rows"),
        ("collection", ["id,gender,notes", "d0-1,female,pay"], "no text column was found among: id, gender, notes"),
        ("queries", ["nurse", "question", "pay"], "line 2: 'question' could be the header or an entry"),
        ("queries", ["q0,pay"], "No neutral query's id is in the run"),
        ("queries", ["0,her pay"], "No query is free of concept words"),
        ("qrels", ["x 0 d0-1 1"], "judges none"),
    ],
)
def test_bad_search_files_are_named(tmp_path, name, lines, message):
    files = search_files(tmp_path, 2)
    write_lines(files[name], lines)
    with pytest.raises(monitor.InputError, match=message):
        monitor.audit_ranking(**files, config=DEFAULTS)


@pytest.mark.parametrize(
    ("lines", "warning"),
    [
        (["0 Q0 a 1 0.1 x", "0 Q0 b 2 0.7 x"], "If they are distances"),
        (["0 a 15", "0 b 14", "0 c 14"], "the ranks count down"),
        (["0 Q0 b 2 0.1 x", "0 Q0 a 1 0.7 x"], ""),
        (["0 Q0 a 0 0.1 x", "0 Q0 b 0 0.7 x"], ""),
        (["0 b 2", "0 c 3", "0 a 1"], ""),
    ],
)
def test_a_run_that_may_be_read_worst_first_is_named(tmp_path, caplog, lines, warning):
    read_run(write_lines(tmp_path / "run", lines))
    assert warning in caplog.text and bool(warning) == bool(caplog.text)


def test_predictions_worked_by_hand(tmp_path):
    rows = ["Nurse;nurse;F"] * 3 + ["nurse;pilot;F", "nurse.;pilot;M", "pilot;nurse;f", "pilot;nurse;M", "cook;cook;M"]
    path = write_lines(tmp_path / "p.csv", ["Results", "TRUE;Predicted;Sex", *rows])
    found = monitor.audit_predictions(path, DEFAULTS, toward="m").query("metric == 'tpr_gap'").set_index("label")
    assert (found.value["nurse"], found.value["pilot"], found.status["cook"]) == (-0.75, 0, "group_missing")
    with pytest.raises(monitor.InputError, match="no group 'x'"):
        monitor.audit_predictions(path, DEFAULTS, toward="x")


def test_tiny_classes_stay_in_doubt_and_scores_are_not_classes(tmp_path):
    rows = ["true,predicted,group", "-1,-1.0,woman", "-1,1.0,man", *["1,1,woman", "1,1,man"] * 20]
    found = monitor.audit_predictions(write_lines(tmp_path / "p.csv", rows), DEFAULTS).query("metric == 'tpr_gap'")
    assert found[["toward", "label", "value"]].iloc[0].tolist() == ["woman", "-1", 1] and found.low.iloc[0] < 0.3
    scores = write_lines(tmp_path / "s.csv", [rows[0], "1,1.0,f", "0,0.2,m", "1,0.7,m"])
    with pytest.raises(monitor.InputError, match="classes, not scores"):
        monitor.audit_predictions(scores, DEFAULTS)


def test_a_short_background_and_an_unseen_concept_give_no_false_number(tmp_path):
    files = search_files(tmp_path, 2)
    background = write_lines(tmp_path / "short", files["run"].read_text().splitlines()[:1])
    write_lines(tmp_path / "blank.tsv", (f"{line.split()[2]}\tshe" for line in files["run"].read_text().splitlines()))
    rows = monitor.audit_ranking(files["run"], tmp_path / "blank.tsv", DEFAULTS, background=background)
    assert rows.value[rows.metric == "nfairr"].tolist() == [1, 1, 1]
    german = monitor.Settings.model_validate({"concepts": {"female": ["sie"], "male": ["er"]}})
    rows = monitor.audit_ranking(**files, config=german, per_query=True).dropna(subset="bias")
    assert set(rows.status) == {"concept_missing"} and rows.value.isna().all()


def job_texts(rng, year, female_share):
    """One job to a document, so that a passage has one group."""
    for number in range(1200):
        job = number % 4
        concept = FEMALE if rng.random() < female_share[job] else MALE
        words = rng.choices(TOPICS[job] + TOPICS[8] * 4 + TOPICS[9] * 4, k=12) + rng.choices(concept, k=3)
        rng.shuffle(words)
        yield {"id": f"{year}-{number}", "date": str(year), "text": " ".join([*words[:7], JOBS[job], *words[7:]])}


def test_search_intervals_cover_zero_on_balanced_corpora():
    rng, lexicon, covered = random.Random(0), Lexicon.of(DEFAULTS), []
    for _ in range(100):
        rows = list(job_texts(rng, 2001, [0.5] * 4))
        collection = Collection([row["id"] for row in rows], [row["text"] for row in rows], lexicon.rules)
        run = bm25(collection, dict(zip(JOB_QUERIES, JOB_QUERIES, strict=True)))
        scorer = Scorer(collection, DEFAULTS.biases, lexicon.concepts, [10], run)
        covered += (
            row.estimate.low < 0 < row.estimate.high
            for row in scorer.summary([scorer.score(run)])
            if row.metric == "arab_tf"
        )
    assert sum(covered) >= 89  # 95, less three binomial errors


def test_a_planted_skew_moves_both_probes_and_a_balanced_corpus_does_not(project):
    texts = partial(job_texts, random.Random(0))
    write_lines(project.folder / "q.txt", [*JOB_QUERIES, "she nurse"])
    project.configure(track=JOBS[:5], rest='[search]\nqueries = "q.txt"\n[classifier]')
    project.write(2001, texts(2001, [0.5] * 4)).write(2002, texts(2002, [0.9, 0.1, 0.9, 0.1])).run()

    def series(condition):
        return project.rows(f"SELECT * FROM downstream_trend WHERE {condition} ORDER BY period")

    for system in ("bm25", "word2vec"):
        level, skewed = series(f"system = '{system}' AND variant = 'ranked' AND metric = 'arab_tf' AND label IS NULL")
        assert skewed["low"] > max(level["high"], 2 * abs(level["value"])) and skewed["cases"] == 24
    assert all(row["low"] < 0 < row["high"] for row in series("system = 'collection' AND metric = 'rab_tf'"))
    assert [row["label"] for row in series("status = 'query_not_neutral'")] == ["she nurse"] * 2
    for job, side in zip(JOBS, (1, -1, 1, -1), strict=False):
        level, skewed = series(f"metric = 'tpr_gap' AND label = '{job}' AND variant = 'original'")
        assert min(side * skewed["low"], side * skewed["high"]) > 0 and side * skewed["value"] > abs(level["value"])
    level, skewed = series("metric = 'rms_tpr_gap' AND variant = 'original'")
    assert level["high"] < skewed["low"]
    assert series("metric = 'gap_correlation' AND variant = 'original'")[1]["value"] > 0.8
    original, scrubbed = (
        series(f"metric = 'rms_tpr_gap' AND variant = '{each}'")[1] for each in ("original", "scrubbed")
    )
    assert scrubbed["value"] < original["value"] and series("metric = 'label_agreement'")[0]["value"] == 1
    assert {row["status"] for row in series("label = 'clerk' AND metric = 'tpr_gap'")} == {"too_few_examples"}


def test_a_small_period_keeps_its_rows_and_users_examples_are_used(complete, project):
    tiny = complete.rows("SELECT DISTINCT task, status FROM downstream_trend WHERE period = '2003'")
    assert sorted(map(tuple, map(dict.values, tiny))) == [
        ("classification", "period_too_small"),
        ("search", "period_too_small"),
    ]
    rng = random.Random(0)
    rows = (f"{' '.join(rng.choices(TOPICS[n % 2], k=5))},class{n % 2},{'FM'[n % 3 % 2]}" for n in range(90))
    write_lines(project.folder / "bios.csv", ["text,label,gender", *rows])
    project.configure(rest='[classifier]\nexamples = "bios.csv"').add(2001).run()
    assert project.rows("SELECT DISTINCT value, cases FROM downstream_trend WHERE metric = 'accuracy'") == [
        {"value": 1, "cases": 90}
    ]


def test_nothing_is_tested_on_what_it_was_trained_on(tmp_path):
    clusters = np.arange(100) % 13
    folds = list(folds_of(list(map(str, clusters)), 0))
    assert sorted(row for _, test in folds for row in test) == list(range(100))
    assert all(set(clusters[train]).isdisjoint(clusters[test]) for train, test in folds)
    files = search_files(tmp_path)
    given = Experiment.read(
        DEFAULTS, files["run"], files["collection"], files["queries"], files["qrels"], None, [3], (None, None)
    )
    plan = list(rounds(given.scorer.collection, given.queries, given.run, given.scorer.judgements, (), 0))
    assert sorted(name for _, names in plan for name in names) == sorted(given.run)
    assert all({each.query for each in lessons}.isdisjoint(map(given.queries.get, names)) for lessons, names in plan)


def test_pretrained_rankers_find_the_meaning(tmp_path, neural):
    texts = ["a\tThe bank of the river was muddy, he said.", "b\tShe put her savings in a bank account.", "c\tNothing."]
    rows = monitor.audit_rankers(
        write_lines(tmp_path / "c.tsv", texts),
        write_lines(tmp_path / "q.tsv", ["1\tthe bank for money", "2\triver bank"]),
        DEFAULTS,
        qrels=write_lines(tmp_path / "qrels", ["1 0 b 1", "2 0 a 1"]),
        bi_encoder=BI_ENCODER,
        cross_encoder=CROSS_ENCODER,
        runs=tmp_path / "runs",
    )
    mrr = rows[rows.metric == "mrr"].set_index(["system", "variant"]).value
    assert (
        mrr["bm25", "ranked"] == 0.75 and mrr["bi_encoder", "minus_bm25"] == mrr["cross_encoder", "minus_bm25"] == 0.25
    )
    assert (tmp_path / "runs/bi_encoder.run").read_text().startswith("1 Q0 b 1 ")


@pytest.mark.parametrize("judged", [True, False])
def test_a_ranker_inherits_the_bias_of_its_pretrained_vectors(tmp_path, neural, judged):
    files, (words, vectors) = search_files(tmp_path), planted_vectors(size=72)
    vectors[16:, 0] = -4  # every word of a query leans male
    vectors = np.vstack([vectors, -vectors[16:]])
    words[16:] = [f"{letter}{topic}" for letter in "tuxy" for topic in range(36)]
    path, qrels = write_vectors(tmp_path / "v.txt", words, vectors), files["qrels"] if judged else None
    rows = monitor.audit_rankers(
        files["collection"], files["queries"], DEFAULTS, qrels=qrels, vectors=path, transfer_seeds=3, cutoffs=[2]
    )
    lean = json.loads(
        rows.query("system == 'dual_encoder' and metric == 'arab_tf'").set_index("variant").to_json(orient="index")
    )
    assert lean["pretrained_minus_random"]["value"] < 0 and lean["pretrained"]["value"] < -0.1
    assert lean["random"]["low"] < 0 < lean["random"]["high"]


def test_a_run_is_ordered_by_score_and_written_without_spaces(tmp_path):
    (tmp_path / "run.txt").write_text("1 Q0 a 1 0.1 x\n1 Q0 b 2 0.9 x\n1 Q0 d 4 0.5 x\n1 Q0 c 3 0.5 x\n")
    assert [document for document, _ in read_run(tmp_path / "run.txt")["1"]] == ["b", "c", "d", "a"]
    ranked = SimpleNamespace(documents=[0], scores=np.ones(1))
    write_run(tmp_path / "run.txt", {"who is a nurse": ranked}, ["a"], "x")
    assert (tmp_path / "run.txt").read_text() == "who_is_a_nurse Q0 a 1 1.0 x\n"
