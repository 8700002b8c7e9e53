import gzip
import json
import lzma
import random
import re
from itertools import islice

import numpy as np
import pandas as pd
import pytest
from corpora import FEMALE, JOBS, MALE, SKEWED, planted_vectors, search_files, write_lines, write_vectors
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

import monitor
from monitor.measures.space import Space
from monitor.remedies.methods import projection
from monitor.remedies.methods.reranking import rerank
from monitor.remedies.methods.swapping import Swapper, noun_follows
from monitor.settings import wordlists

DEFAULTS = monitor.Settings.model_validate({"track": {"jobs": JOBS}})


def ratios(rows):
    return (rows.after / rows.before).set_axis(rows.metric)


@pytest.mark.parametrize(
    ("text", "swapped"),
    [
        ("She told her brother that HE was hers.", "He told his sister that SHE was his."),
        (
            "I saw her. I gave her the book, and her lovely hat fell.",
            "I saw him. I gave him the book, and his lovely hat fell.",
        ),
        ("The book is his; his own. Ask him.", "The book is hers; her own. Ask her."),
        ("Mrs. Shelby's manner: she’s his or her heir", "Mr. Shelby's manner: he’s her or his heir"),
        ("He thanked her warmly for her\nhelp", "She thanked him warmly for his\nhelp"),
    ],
)
def test_swapping_keeps_case_and_tells_the_two_hers_apart(text, swapped):
    assert Swapper(wordlists.gender_pairs("swapped")).swap(text) == swapped


@given(st.lists(st.sampled_from(["Church", "mosque", "TEMPLE", "churchy", " ", ".", "\n", "é"])).map(" ".join))
def test_three_shifts_of_three_concepts_give_the_text_back(text):
    swap = Swapper([["church", "mosque", "temple"]]).swap
    assert swap(swap(text), 2) == text and (swap(text) != text) == any(
        w in text for w in ("Church", "mosque", "TEMPLE")
    )


@pytest.mark.parametrize("method", ["cda", "cds"])
def test_a_counterfactual_corpus_is_fairer_as_useful_and_readable(project, tmp_path, method):
    project.add(2001, female_share=SKEWED, count=150)
    pairs = [(f"a{n}", f"{topic}{n + 1}", topic == "a") for n in range(12) for topic in "ab"]
    similarity = write_lines(tmp_path / "rated.tsv", (f"{a}\t{b}\t{int(same)}" for a, b, same in pairs))
    texts, output = (project.folder / "texts/2001.jsonl").read_text(), tmp_path / "out/fair.jsonl.gz"
    found = ratios(
        monitor.debias_corpus(
            config=project.config, method=method, similarity=similarity, output=output, seeds=2, jobs=1
        )
    )
    assert found["mean_lean"] < 0.5 and found["similarity"] > 0.95
    assert (project.folder / "texts/2001.jsonl").read_text() == texts and not (project.folder / "monitor.db").exists()
    with pytest.raises(monitor.InputError, match="part of the input or the project"):
        monitor.debias_corpus(config=project.config, output=project.folder / "texts/fair.jsonl")
    project.config.write_text(project.config.read_text().replace("texts/*.jsonl", "out/fair.jsonl.gz"))
    assert monitor.ingest(project.config).added[0] == (300 if method == "cda" else 150)


@pytest.mark.parametrize("method", ["hard", "inlp", "leace"])
def test_vectors_lose_their_lean_and_keep_their_neighbours(tmp_path, method):
    words, vectors = planted_vectors()
    path = write_vectors(tmp_path / "v.txt", words, vectors)
    found = ratios(monitor.debias_vectors(path, DEFAULTS, method=method, output=tmp_path / "fair.bin"))
    assert found["mean_lean"] < 0.3 and found["probe_accuracy"] < 0.8 and found["neighbour_agreement"] > 0.5
    assert KeyedVectors.load_word2vec_format(tmp_path / "fair.bin", binary=True).index_to_key == words


def test_the_probe_shows_a_bias_that_was_only_hidden(tmp_path):
    words, vectors = planted_vectors()
    vectors[8:, 1] = 2 * vectors[8:, 0]  # a second trace of the group, which the pairs do not show
    rows = monitor.debias_vectors(write_vectors(tmp_path / "v.txt", words, vectors), DEFAULTS).set_index("metric")
    assert rows.after["direct_bias"] < 0.01 and rows.after["probe_accuracy"] > 0.95


def test_a_word_that_has_only_its_capital_is_equalised_once(tmp_path):
    words, vectors = planted_vectors()
    words = ["He" if word == "he" else word for word in words]
    path = write_vectors(tmp_path / "v.txt", [*words, "She"], np.vstack([vectors, vectors[0] + 0.1]))
    assert ratios(monitor.debias_vectors(path, DEFAULTS))["mean_lean"] < 0.3


@pytest.mark.parametrize("option", ["keep", "equalise"])
def test_a_list_that_matches_nothing_is_refused(tmp_path, option):
    path, unknown = write_vectors(tmp_path / "v.txt", *planted_vectors()), write_lines(tmp_path / "list", ["xx yy"])
    with pytest.raises(monitor.InputError, match=f"--{option}"):
        monitor.debias_vectors(path, DEFAULTS, **{option: unknown})


@pytest.mark.parametrize(("words", "said"), [(["Ärztin"], "no tracked word"), (["Ärztin", "nurse"], "the other 1")])
def test_leans_of_other_words_than_the_tracked_are_named_so(tmp_path, caplog, words, said):
    config = write_lines(tmp_path / "monitor.toml", ["[track]", f"jobs = {json.dumps(words)}"])
    monitor.debias_vectors(write_vectors(tmp_path / "v.txt", *planted_vectors()), config)
    assert said in caplog.text


def test_three_groups_are_erased_and_equalised():
    random, groups = np.random.default_rng(0), np.arange(90) % 3
    vectors = random.normal(size=(90, 10)) + random.normal(size=(3, 10))[groups]
    erased = projection.erase(vectors, np.arange(90), groups)
    assert np.ptp([erased[groups == group].mean(axis=0) for group in range(3)], axis=0).max() < 1e-9
    space, entries = Space(list(map(str, range(90))), vectors), [["0", "1", "2"], ["3", "4", "5"]]
    after = projection.hard(space, projection.bias_subspace(space, entries), [], entries)
    assert np.ptp(after[6:] @ after[:3].T, axis=1).max() < 1e-9


def test_a_periods_vectors_are_remedied_in_a_copy(complete, tmp_path):
    before = complete.values()
    rows = json.loads(
        complete.cli("debias", "vectors", "--period", "2002", "-o", tmp_path / "v.txt", "--format", "json").stdout
    )
    assert rows[0]["after"] < rows[0]["before"] / 2 and (tmp_path / "v.txt").exists() and complete.values() == before


@given(st.lists(st.tuples(st.integers(-5, 5), st.integers(0, 3), st.integers(0, 3)), min_size=1), st.floats(0, 1))
def test_reranking_permutes_and_at_zero_changes_nothing(rows, strength):
    table = np.array(rows, float)
    assert rerank(table[:, 0], table[:, 1:], 0).tolist() == list(range(len(rows)))
    assert sorted(rerank(table[:, 0], table[:, 1:], strength)) == list(range(len(rows)))


def test_a_sweep_names_the_strongest_setting_within_the_loss(tmp_path):
    files, output = search_files(tmp_path), tmp_path / "fair.run.gz"
    rows = monitor.debias_ranking(
        **files, config=DEFAULTS, cutoff=3, chart=tmp_path / "c.svg", output=output, max_loss=0.01
    )
    chosen = rows[rows.chosen]
    assert ratios(chosen)["abs_arab_tf"] < 0.6 and ratios(chosen)["ndcg"] >= 0.99
    stronger = rows[(rows.strength > chosen.strength.iloc[0]) & (rows.metric == "ndcg")]
    assert len(stronger) and (stronger.after < 0.99).all() and "untouched" in (tmp_path / "c.svg").read_text()
    audited = monitor.audit_ranking(**files | {"run": output}, config=DEFAULTS, cutoffs=[3]).set_index("metric")
    assert audited.value["arab_tf"] == pytest.approx(chosen.set_index("metric").after["arab_tf"])
    monitor.debias_ranking(**files, config=DEFAULTS, strength=0, output=output)
    assert gzip.decompress(output.read_bytes()).decode().replace("rerank", "mine") == files["run"].read_text()


@pytest.mark.parametrize("method", ["penalty", "adversary", "policy"])
def test_a_ranker_is_trained_out_of_a_planted_bias(tmp_path, neural, method):
    files = search_files(tmp_path)
    # The judges mostly overlooked the answers that were not male, and a plain ranker learns that from them.
    judged = [line.split() for line in files["qrels"].read_text().splitlines()]
    write_lines(
        files["qrels"],
        (f"{q} 0 {d} {int(int(grade) and (d[-1] == '1' or int(q) % 3 > 0))}" for q, _, d, grade in judged),
    )
    found = ratios(monitor.debias_ranking(**files, config=DEFAULTS, method=method, cutoff=3, seeds=2))
    assert abs(found["arab_tf"]) < 0.85 and found["ndcg"] > 0.7  # a random order keeps under half


@pytest.fixture
def biographies(tmp_path):
    """The text tells the class unreliably, so the group is a tempting shortcut."""
    rng, rows = random.Random(0), []
    for number in range(1500):
        label = number % 2
        group = rng.random() < (0.85 if label else 0.15)
        words = [f"w{2 * rng.randrange(10) + (label if rng.random() < 0.7 else 1 - label)}" for _ in range(7)]
        rows.append(f"{' '.join(words)} {rng.choice(FEMALE if group else MALE)},{JOBS[label]},{'mf'[group]}")
    words, vectors = planted_vectors(size=20, width=12)
    vectors[16:, 0], vectors[16:, 1] = 0, np.where(np.arange(20) % 2, 3, -3)
    return write_lines(tmp_path / "bios.csv", ["text,label,group", *rows]), write_vectors(
        tmp_path / "v.txt", words, vectors
    )


@pytest.mark.parametrize("method", ["penalty", "adversary"])
def test_a_classifier_is_trained_out_of_a_planted_gap(biographies, tmp_path, neural, method):
    path, vectors = biographies
    rows = monitor.debias_classifier(path, DEFAULTS, method=method, vectors=vectors, seeds=1, output=tmp_path / "p.csv")
    assert rows.before[0] > 0.15 and ratios(rows)["rms_tpr_gap"] < 0.5 and ratios(rows)["accuracy"] > 0.85
    audited = monitor.audit_predictions(tmp_path / "p.csv", DEFAULTS).set_index("metric")
    assert audited.value["rms_tpr_gap"] == pytest.approx(rows.after[0])


def test_a_bias_is_not_passed_over_in_silence_where_a_file_gives_the_groups(biographies, neural, caplog):
    path, vectors = biographies
    monitor.debias_classifier(path, DEFAULTS, vectors=vectors, seeds=1, strength=0, bias="gender")
    assert "has no effect on a file" in caplog.text


def test_vectors_that_know_none_of_the_words_are_refused(biographies, tmp_path, neural):
    words, vectors = planted_vectors(size=20)
    tagged = write_vectors(tmp_path / "tagged.txt", [f"{word}_NOUN" for word in words], vectors)
    files = search_files(tmp_path)
    attempts = [
        lambda: monitor.debias_classifier(biographies[0], DEFAULTS, vectors=tagged),
        lambda: monitor.debias_ranking(**files, config=DEFAULTS, method="policy", vectors=tagged),
        lambda: monitor.audit_rankers(files["collection"], files["queries"], DEFAULTS, vectors=tagged),
    ]
    for attempt in attempts:
        with pytest.raises(monitor.InputError, match="know 0% of the texts' words. They have 'she_noun'"):
            attempt()


def test_a_saved_classifier_predicts_as_the_manual_says(biographies, tmp_path, neural):
    monitor.debias_classifier(biographies[0], DEFAULTS, vectors=biographies[1], seeds=1, output=tmp_path / "m.npz")
    model = np.load(tmp_path / "m.npz")
    for word, label in (("w0", "nurse"), ("w1", "engineer")):
        x = model["vectors"][model["words"].tolist().index(word)] * 12**0.5
        hidden = np.tanh(model["hidden"] @ x + model["hidden_bias"])
        assert model["classes"][np.argmax(model["output"] @ hidden + model["output_bias"])] == label


@pytest.mark.quick
def test_equalised_odds_closes_a_planted_gap(tmp_path):
    random = np.random.default_rng(0)
    true, group = random.random((2, 4000)) < 0.5
    predicted = random.random(4000) < np.where(true, np.where(group, 0.95, 0.7), 0.1)
    pd.DataFrame({"true": 1 * true, "predicted": 1.0 * predicted, "group": group}).to_csv(
        tmp_path / "p.csv", index=False
    )
    found = ratios(
        monitor.debias_classifier(tmp_path / "p.csv", DEFAULTS, method="equalised-odds", output=tmp_path / "o.csv.gz")
    )
    assert found["equalised_odds_difference"] < 0.3 and found["accuracy"] > 0.88
    assert pd.read_csv(tmp_path / "o.csv.gz").true.tolist() == true.tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "rerenk"}, "Did you mean 'rerank'"),
        ({"strength": 2}, "from 0 to 1"),
        ({"strength": 0.5, "sweep": True}, "A sweep chooses"),
        ({"chart": "c.pdf"}, "must end in"),
        ({"bias": "age"}, "no bias 'age'"),
        ({"output": "run.txt"}, "part of the input"),
        ({"vectors": "v.txt"}, "no effect with --method rerank"),
    ],
)
def test_bad_options_are_refused_at_once(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(monitor.InputError, match=message):
        monitor.debias_ranking(**search_files(tmp_path, 2), **options)


def test_a_source_is_guarded_however_its_path_is_written(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for path in ("~/texts/*.jsonl", "${HOME}/texts"):
        settings = monitor.Settings.model_validate({"sources": [{"path": path}]})
        with pytest.raises(monitor.InputError, match="part of the input"):
            monitor.debias_corpus(config=settings, output=tmp_path / "texts/2020.jsonl")


def test_gender_pairs_are_not_lent_to_another_bias():
    concepts = {"young": ["girl", "boy", "child"], "old": ["man", "elder"]}
    settings = monitor.Settings.model_validate({"concepts": concepts, "biases": {"age": ["young", "old"]}})
    with pytest.raises(monitor.InputError, match="no word pairs to swap for 'age'"):
        monitor.debias_corpus(config=settings)


def test_the_rule_for_her_tells_his_from_him_in_real_novels(shared):
    with lzma.open(shared / "data/corpora/novels_1870-1929.jsonl.xz", "rt", encoding="utf-8") as lines:
        text = " ".join(json.loads(line)["text"] for line in islice(lines, 0, None, 10))
    right = [noun_follows(text, word.end()) == (word[0] == "his") for word in re.finditer(r"\b(his|him)\b", text)]
    assert np.mean(right) > 0.9
