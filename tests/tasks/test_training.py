import numpy as np
import pytest
from corpora import documents
from gensim.models import Word2Vec

import monitor
from monitor.embedding.train import Recipe, _rate_of_a_half, _Sentences, train
from monitor.tasks.workspace import Task, Workspace
from monitor.text.archive import pack_texts
from monitor.text.lexicon import Lexicon
from monitor.text.stream import Stream, Tokens, tokenise

pytestmark = pytest.mark.trains_anew


@pytest.mark.quick
@pytest.mark.parametrize("dimensions", [32, 100])
def test_a_model_is_the_one_that_plain_gensim_trains(project, dimensions):
    settings = monitor.load_settings(project.config)
    workspace = Workspace.of(settings)
    workspace.write("texts.npz", pack_texts(row["text"] for row in documents(2001)))
    (task := Task(tokenise, "texts.npz", Lexicon.of(settings).rules)).run(workspace)
    tokens = Tokens(task.name, **workspace.read(task.name, "summary"))
    ours = dict(train(workspace, tokens, Recipe(dimensions, window=5, min_count=1, epochs=3, seed=7)))

    stream = Stream(workspace, tokens)
    plain = Word2Vec(vector_size=dimensions, min_count=1, sg=1, workers=1, seed=7)
    plain.build_vocab_from_freq(stream.count_of)
    plain.train(_Sentences(stream, np.ones(50, bool), seed=7), total_words=tokens.size, epochs=3)
    assert ours["words"] == plain.wv.index_to_key
    np.testing.assert_allclose(ours["vectors"], plain.wv.vectors, atol=1e-3)
    np.testing.assert_allclose(ours["contexts"], plain.syn1neg, atol=1e-3)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("epochs", "tokens", "factor"), [(3, 1_000_000, 1.5), (3, 6_000_000, 1.5**0.5), (20, 250_000, 20 / 14), (2, 10, 1)]
)
def test_a_half_makes_up_for_its_fewer_epochs(epochs, tokens, factor):
    recipe = Recipe(dimensions=100, window=5, min_count=5, epochs=epochs, seed=0)
    assert _rate_of_a_half(recipe, tokens) == pytest.approx(0.025 * factor)
