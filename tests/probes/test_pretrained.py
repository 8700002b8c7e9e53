"""Pretrained models: what they are given, which are refused, and which revision is used."""

import zipfile
from types import SimpleNamespace

import pytest

import monitor
from monitor.embedding.neural.models import Model, pair_scores, sentence_vectors
from monitor.probes.collection import Collection
from monitor.probes.rankers import bi_encoder, bm25
from monitor.results.database import Database
from monitor.study.pretrained import pin_models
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


OLD, NEW = "a" * 40, "b" * 40


@pytest.fixture
def hub(neural, tmp_path, monkeypatch):
    """Stands in for the hub, with one model at two commits. It notes what is asked of it."""
    import sentence_transformers

    hub = SimpleNamespace(main=OLD, asked=[], loaded=[])
    folders = {commit: tiny_model(tmp_path / "hub" / commit, seed=n) for n, commit in enumerate((OLD, NEW))}
    build = sentence_transformers.SentenceTransformer

    def download(name, file, revision):
        hub.asked.append(name)
        if name not in ("our/model", "sentence-transformers/short") or revision not in (None, "main"):
            raise OSError("404")
        return folders[hub.main] / file

    def load(name, revision):
        hub.loaded.append(revision)
        return build(str(folders[revision]))

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.setattr(sentence_transformers, "SentenceTransformer", load)
    return hub


def test_a_model_keeps_its_revision_until_another_is_pinned(hub, project):
    def run(name, depth):
        project.configure(track=["nurse"], rest=f'[search]\nbi_encoder = "{name}"\ndepth = {depth}')
        return " ".join(project.run().notes)

    project.add(2001, count=20)
    assert f"search.bi_encoder is our/model@{OLD}" in run("our/model", 10)
    hub.main, hub.asked = NEW, []
    assert run("our/model", 10) == "Nothing new." and "our/model" not in run("our/model", 11)
    assert hub.loaded == [OLD] and not hub.asked
    assert f"is now our/model@{NEW}, not our/model@{OLD}" in run(f"our/model@{NEW}", 11)
    assert hub.loaded == [OLD, NEW] and not hub.asked
    stored = project.rows("SELECT used_for, model, revision, pinned FROM pretrained_models")
    assert stored == [{"used_for": "bi_encoder", "model": "our/model", "revision": NEW, "pinned": NEW}]
    with zipfile.ZipFile(monitor.bundle(project.folder / "paper.zip", project.config)) as bundle:
        assert all(NEW in bundle.read(name).decode() for name in ("methods.txt", "tables/pretrained_models.csv"))


def test_a_branch_is_looked_up_once(hub, any_project):
    def revision(name):
        settings = monitor.load_settings(any_project.configure(rest=f'[contextual]\nmodel = "{name}"').config)
        pinned, records = pin_models(database := Database(settings), settings, print)
        with database.writing() as session:
            session.delete("pretrained_models")
            session.add(records)
        return Model.at(pinned.contextual.model).revision

    assert revision("our/model") == OLD
    hub.main = NEW
    assert [revision("our/model"), revision("our/model@main")] == [OLD, NEW]
    hub.main = OLD
    assert [revision("our/model@main"), revision("our/model"), revision("short")] == [NEW, NEW, OLD]
    with pytest.raises(monitor.InputError, match="'our/model@v9' could not be loaded"):
        revision("our/model@v9")
