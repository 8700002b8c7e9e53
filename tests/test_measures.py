import json

import numpy as np
import pytest
from gensim.models import KeyedVectors
from scipy.stats import ortho_group

from monitor.measures import bias
from monitor.measures.drift import displacement, procrustes
from monitor.measures.space import Space


def read(shared, name):
    keyed = KeyedVectors.load_word2vec_format(shared / "reference" / name)
    return Space(keyed.index_to_key, keyed.vectors)


@pytest.fixture
def sets(shared):
    return json.loads((shared / "reference/wordsets.json").read_text())


def by_word(space, values, words):
    return {word: float(values[space.index[word]]) for word in words}


def test_average_cosine_matches_its_authors(shared, sets, expected):
    space = read(shared, "vectors.txt")
    values = bias.cosine(space, [(sets["female"], 1), (sets["male"], -1)])
    assert by_word(space, values, sets["targets"]) == expected("average_cosine")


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
