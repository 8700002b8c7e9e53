import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ortho_group

from monitor.embedding.foreign import read_vectors
from monitor.measures import analogies, bias, world
from monitor.measures.concepts import coherence, leave_one_out
from monitor.measures.drift import displacement, procrustes
from monitor.measures.metric import VectorMetric
from monitor.measures.metrics.cosine import cosine
from monitor.measures.metrics.direct_bias import direct_bias
from monitor.measures.metrics.direction import direction, principal_direction
from monitor.measures.metrics.esg import esg
from monitor.measures.metrics.neighbourhood import neighbourhood
from monitor.measures.metrics.ppmi import ppmi_table
from monitor.measures.metrics.relative_norm import relative_norm
from monitor.measures.metrics.weat import effect_size_slopes, weat
from monitor.measures.registry import metrics_of
from monitor.measures.space import Space
from monitor.remedies.methods import projection

LEANS = {name: metric.lean for name, metric in metrics_of(VectorMetric).items()}


def read(shared, name):
    return read_vectors(shared / "reference" / name)


@pytest.fixture
def sets(shared):
    return json.loads((shared / "reference/wordsets.json").read_text())


def by_word(space, values, words):
    return {word: float(values[space.index[word]]) for word in words}


def two(first, second):
    return [(first, 1), (second, -1)]


@pytest.mark.parametrize(
    ("metric", "key"),
    [
        ("cosine", ["average_cosine"]),
        ("centroid", ["centroid_unit"]),
        ("centroid_raw", ["centroid_raw"]),
        ("relative_norm", ["relative_norm_distance", "per_word"]),
    ],
)
def test_word_metrics_match_their_authors(shared, sets, expected, metric, key):
    space = read(shared, "vectors.txt")
    values = LEANS[metric](space, two(sets["female"], sets["male"]))
    assert by_word(space, values, sets["targets"]) == expected(*key)


def test_direction_and_direct_bias_match_their_authors(shared, sets, expected):
    space, pairs = read(shared, "vectors.txt"), two(*zip(*sets["definitional_pairs"], strict=True))
    (axis, shares), values = principal_direction(space, pairs), direction(space, pairs)
    assert shares[:3].tolist() == expected("pca_direction", "explained_variance_ratio")
    assert axis[:10].tolist() == expected("pca_direction", "direction_first10")
    assert by_word(space, values, sets["targets"]) == expected("pca_direction", "projection")
    assert {f"c{c}": direct_bias(values[space.rows(sets["neutral"])], c) for c in (1, 2)} == expected("direct_bias")


def test_weat_matches_its_authors(shared, sets, expected):
    space = read(shared, "vectors.txt")
    for name, test in sets["weat"].items():
        first, second = (cosine(space, two(test["A"], test["B"]))[space.rows(test[side])] for side in "XY")
        found = weat(first, second)
        assert found.statistic == expected("weat_statistic", name)
        assert found.effect_size == expected("weat_effect_size_ddof1", name)
        assert weat(first, second, ddof=0).effect_size == expected("weat_effect_size_ddof0", name)
        assert found.p_value == expected("weat_p_exact", name, "p")


def test_analogies_match_their_authors(shared, sets, expected):
    space = read(shared, "vectors.txt")
    pairs = analogies.generate(space, bias.axis(space, space.units, two(["she"], ["he"])), 15, 50_000)
    assert [list(pair) for pair in pairs] == [expected("analogy_pairs", n) for n in range(15)]
    for a, b, c in sets["analogy_queries"]:
        for kind, inputs in (("inputs_allowed", True), ("inputs_excluded", False)):
            found = analogies.complete(space, a, b, c, 3, inputs)
            assert list(map(list, found)) == [expected("analogy_3cosadd", f"{a}:{b}::{c}", kind, n) for n in range(3)]


def test_an_input_with_a_capital_is_still_an_input():
    space = Space(["man", "king", "woman", "King", "queen"], np.array([[1, 0], [1, 2], [-1, 0], [-1, 2], [-1, 1.0]]))
    assert [word for word, _ in analogies.complete(space, "man", "king", "woman", 3, inputs=False)] == ["queen"]


def test_the_census_regression_matches_its_authors(shared, sets, expected):
    space, table = read(shared, "vectors.txt"), pd.read_csv(shared / "reference/occupation_share.csv")
    leans = relative_norm(space, two(sets["female"], sets["male"]))
    assert leans[space.rows(sets["targets"])].mean() == expected("relative_norm_distance", "mean")
    shares = table.female_share.to_numpy()
    for name, x in (("percent_difference", world.percent_difference(shares)), ("logit", np.log(shares / (1 - shares)))):
        found = world.agreement(leans[space.rows(table.occupation)], x)
        numbers = {"slope": found.slope, "intercept": found.intercept, "r": found.r, "r2": found.r**2, "n": len(x)}
        assert numbers == expected("census_regression", name)


def test_measures_of_two_periods_match_their_authors(shared, sets, expected):
    a, b, contexts = (read(shared, f"period_{name}.txt") for name in ("a", "b", "a_context"))
    probe, sides = sets["period"]["probe"], two(sets["period"]["female"], sets["period"]["male"])
    both = Space(a.words, a.vectors, contexts=contexts.vectors[contexts.rows(a.words)])
    assert by_word(a, esg(both, sides), probe) == expected("first_order_esg")
    for name, space in (("a", a), ("b", b)):
        assert by_word(space, cosine(space, sides), probe) == expected("period_average_cosine", name)
    for word in probe:
        assert neighbourhood(a, b, word) == expected("local_neighbourhood", word, "distance")


@pytest.mark.parametrize(
    ("key", "alpha", "shift"), [("alpha1_shift1", 1, 1), ("alpha075_shift1", 0.75, 1), ("alpha075_shift2", 0.75, 2)]
)
def test_ppmi_matches_its_authors(shared, expected, key, alpha, shift):
    counts = pd.read_csv(shared / "reference/cooccurrence.csv", index_col=0)
    weights = counts.to_numpy().sum(axis=0) ** alpha
    table = ppmi_table(counts.to_numpy(), counts.to_numpy().sum(axis=1), weights / weights.sum(), shift)
    assert table.sum() == expected("ppmi", key, "total")
    for word in expected.raw["ppmi"][key]["rows"]:
        assert table[counts.index.get_loc(word)].tolist() == expected("ppmi", key, "rows", word)


def test_hard_debiasing_matches_its_authors(shared, sets, expected):
    space, raw = read(shared, "vectors.txt"), expected.raw["hard_debias"]
    axis = principal_direction(space, two(*zip(*sets["definitional_pairs"], strict=True)))[0]
    subspace = projection.bias_subspace(space, sets["definitional_pairs"])
    after = dict(
        zip(space.words, projection.hard(space, subspace, sets["keep_gendered"], sets["equalize_pairs"]), strict=True)
    )
    cosines = {pair: np.dot(*map(after.get, pair.split("|"))) for pair in raw["cosine"]}
    assert cosines == expected("hard_debias", "cosine")
    assert {word: after[word] @ axis for word in raw["projection"]} == expected("hard_debias", "projection")
    for word in raw["first10"]:
        assert after[word][:10].tolist() == expected("hard_debias", "first10", word)


def test_procrustes_matches_its_authors(shared, expected):
    a, b = read(shared, "period_a.txt"), read(shared, "period_b.txt")
    fit, raw = procrustes(a, b), expected.raw["procrustes"]
    aligned = b.units @ fit.rotation
    moved = {
        word: displacement(a.vectors[a.index[word]], aligned[b.index[word]]) for word in b.words if word in a.index
    }
    assert fit.shared_words == raw["n_shared"]
    assert fit.rotation[0].tolist() == expected("procrustes", "rotation_first_row")
    assert np.trace(fit.rotation) == expected("procrustes", "rotation_trace")
    assert np.linalg.det(fit.rotation) == expected("procrustes", "determinant")
    assert 1 - fit.quality == expected("procrustes", "mean_displacement")
    assert {word: moved[word] for word in raw["displacement"]} == expected("procrustes", "displacement")
    assert sorted(moved, key=moved.get, reverse=True)[:10] == raw["top10"]
    for word in raw["aligned_b_only"]:
        assert aligned[b.index[word]].tolist() == expected("procrustes", "aligned_b_only", word)


def test_a_known_rotation_is_undone():
    random = np.random.default_rng(0)
    words, vectors, order = [f"w{n}" for n in range(150)], random.normal(size=(150, 12)), random.permutation(150)
    turned = Space([words[n] for n in order], vectors[order] @ ortho_group.rvs(12, random_state=1))
    fit = procrustes(Space(words[:100], vectors[:100]), turned)
    assert displacement(vectors[order], turned.vectors @ fit.rotation).max() < 1e-4
    assert procrustes(Space(words[:11], vectors[:11]), turned).rotation is None


def test_values_worked_by_hand():
    vectors = np.array([[2.0, 0], [0, 1], [0, -3], [3, 4]])
    space, sides = Space(["f1", "f2", "m", "word"], vectors, contexts=vectors / 10), two(["f1", "f2"], ["m"])
    worked = {
        "cosine": (0.6 + 0.8) / 2 + 0.8,
        "centroid": 1.4 / 2**0.5 + 0.8,
        "centroid_raw": 2 / 5**0.5 + 0.8,
        "relative_norm": np.hypot(0.6, 1.8) - np.hypot(0.1, 0.3),
        "esg": (0.645656 + 0.598688) / 2 - 0.231475,
    }
    assert {name: LEANS[name](space, sides)[3] for name in worked} == pytest.approx(worked, abs=1e-6)
    assert direction(space, two(["f2"], ["m"]))[3] == pytest.approx(0.8)
    assert direct_bias(np.array([0.2, -0.4])) == pytest.approx(0.3)
    assert ppmi_table(np.array([[4, 1, 0]]), np.array([8]), np.full(3, 0.25)).tolist() == [[np.log(2), 0, 0]]
    found = weat([0.3, 0.1], [-0.1, -0.3])
    assert (found.effect_size, found.p_value) == pytest.approx((1.549, 1 / 6), abs=1e-3)
    assert np.isnan(weat([0.1, 0.1], [0.1, 0.1]).effect_size)


@pytest.mark.parametrize("metric", [name for name in LEANS if name != "ppmi"])
@pytest.mark.parametrize("seed", range(5))
def test_rotation_and_word_order_change_nothing_and_swapped_concepts_change_the_sign(metric, seed):
    random, words = np.random.default_rng(seed), [f"w{n}" for n in range(40)]
    (vectors, contexts), order = random.normal(size=(2, 40, 8)), random.permutation(40)
    turn, measure = ortho_group.rvs(8, random_state=seed), LEANS[metric]
    space = Space(words, vectors, contexts=contexts)
    values = measure(space, two(words[:3], words[3:6]))
    moved = Space([words[n] for n in order], vectors[order] @ turn, contexts=contexts[order] @ turn)
    assert measure(moved, two(words[2::-1], words[5:2:-1])) == pytest.approx(values[order])
    assert measure(space, two(words[3:6], words[:3])) == pytest.approx(-values)
    assert neighbourhood(space, moved, "w0") == pytest.approx(0, abs=1e-9)


def test_weat_is_calibrated_and_its_slopes_are_its_derivative():
    random = np.random.default_rng(0)
    assert 0.01 < np.mean([weat(*np.split(random.normal(size=9), [4])).p_value <= 0.05 for _ in range(300)]) < 0.09
    leans, step = random.normal(size=9), 1e-6 * random.normal(size=9)
    before, after = (weat(each[:4], each[4:]).effect_size for each in (leans, leans + step))
    assert after - before == pytest.approx(effect_size_slopes(leans[:4], leans[4:]) @ step, rel=1e-3)


def test_a_stray_concept_word_shows():
    random = np.random.default_rng(0)
    vectors = random.normal(size=(200, 30))
    vectors[:3] += 4 * vectors[199]
    space = Space(["a", "b", "c", "stray", *map(str, range(196))], vectors)
    assert coherence(space, ["a", "b", "c"]) > 0.8 > coherence(space, ["a", "b", "c", "stray"])
    without = leave_one_out(space, two(["a", "b", "c", "stray"], ["0"]), np.array([199]))
    assert max(without, key=without.get) == "stray" and "0" not in without
