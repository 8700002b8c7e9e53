"""Pretrained models: what they are given, which are refused, and which revision is used."""

import pytest

import monitor
from monitor.embedding.neural.models import Model, pair_scores, sentence_vectors
from monitor.probes.collection import Collection
from monitor.probes.rankers import bi_encoder, bm25
from monitor.text.lexicon import Rules

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "ask", "tell", "nurse", "pay", "she"]


def tiny_model(folder, architecture="BertModel", seed=0):
    import torch
    import transformers

    torch.manual_seed(seed)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = transformers.BertConfig(vocab_size=len(WORDS), num_labels=1, **sizes)
    getattr(transformers, architecture)(config).save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(WORDS))
    return folder


@pytest.mark.parametrize("name", ["document", "passage"])
def test_a_bi_encoder_gets_its_prompts(neural, tmp_path, name):
    from sentence_transformers import SentenceTransformer

    plain = tiny_model(tmp_path / "plain")
    SentenceTransformer(str(plain), prompts={"query": "ask ", name: "tell "}).save(
        str(tmp_path / "prompted"), create_model_card=False
    )
    collection, queries = Collection(["a"], ["nurse pay"], Rules()), {"q": "nurse pay"}  # one text, on both sides
    run = bi_encoder(collection, queries, bm25(collection, queries), 10, Model.at("prompted", tmp_path))
    query, document = sentence_vectors(Model.at(str(plain)), ["ask nurse pay", "tell nurse pay"])
    assert query @ document < 0.999 and run["q"].scores == pytest.approx([query @ document], abs=1e-5)


@pytest.mark.parametrize("architecture", ["BertModel", "BertForMaskedLM", "BertForTokenClassification"])
def test_a_model_with_no_ranking_head_is_no_cross_encoder(neural, project, architecture):
    folder = tiny_model(project.folder / "bert", architecture)
    project.configure(rest='[search]\ncross_encoder = "bert"').add(2001, count=20)
    with pytest.raises(monitor.InputError, match="no trained head for ranking.* as the bi-encoder"):
        project.run()
    assert not list(project.folder.glob("workspace/*/train-*"))
    with pytest.raises(monitor.InputError, match="no trained head"):
        pair_scores(Model.at(str(folder)), [("nurse", "pay")])
