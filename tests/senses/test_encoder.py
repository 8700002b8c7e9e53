"""Drift and senses through a pretrained encoder. No period is large enough for word2vec."""

import os
import random
from itertools import islice
from unittest.mock import Mock

import pytest
from conftest import BI_ENCODER
from corpora import Project

import monitor
from monitor.embedding.neural.models import (
    LowerLayers,
    Model,
    is_taught_senses,
    sentence_vectors,
    use_vectors,
    word_vectors,
)
from monitor.embedding.neural.sense_map import fingerprint_of
from monitor.embedding.reading import Drawn
from monitor.measures.space import unit
from monitor.settings.default_encoder import MULTILINGUAL_ENCODER, MULTILINGUAL_LAYERS
from monitor.settings.schema import Contextual
from monitor.stats.likeness import gap_between_centres
from monitor.study.reopen import reopened
from monitor.study.senses import shares_before
from monitor.tasks.revisions import METHOD_REVISIONS, REVISIONS

pytestmark = pytest.mark.usefixtures("no_discoveries")

ANIMAL = (
    ["The cat chased", "An owl caught", "We trapped", "The kitten sniffed", "A snake swallowed", "The fox ate"],
    ["a grey", "the tiny", "a frightened", "the furry", "a hungry", "one brown"],
    ["in the barn", "near its nest", "under the hay", "in the field", "by the cheese", "beside its hole"],
)
DEVICE = (
    ["Click with", "Plug in", "Move the cursor with", "Connect", "Scroll using", "Install a driver for"],
    ["a wireless", "the optical", "a USB", "the Bluetooth", "a gaming", "your computer"],
    ["on the laptop", "beside the keyboard", "to open the file", "on the desktop", "at the screen", "in Windows"],
)
DEVICE_IN_OTHER_WORDS = (
    ["Programmers drag icons with", "Gamers aim with", "Typists select text with", "Users point with"],
    ["an ergonomic", "a cordless", "an infrared", "their PC"],
    ["on a monitor", "in software menus", "near a printer", "across the display"],
)
VERB = (
    ["Please", "Then you", "Visitors can", "Just"],
    ["quickly", "simply", "slowly", "now"],
    ["over the link", "over each picture", "around the page", "down through this list"],
)
RIVER = (
    ["They swam in", "We rowed across", "Boats sail on", "Fish live in", "Rain filled", "Ice covered"],
    ["the wide", "a muddy", "the cold", "a deep", "the slow", "that long"],
    ["near the town", "below the bridge", "in spring", "past the mill", "at dawn", "by the farm"],
)


def rows(year, devices, new_use=DEVICE):
    rng = random.Random(year)
    for number in range(60):
        said = ((new_use if number < 60 * devices else ANIMAL, "mouse"), (RIVER, "river"))
        text = " ".join("{} {} {word} {}.".format(*map(rng.choice, parts), word=word) for parts, word in said)
        yield {"id": f"{year}-{number}", "date": f"{year}-01-15", "text": text}


def test_a_rare_word_that_the_last_period_lacks_has_its_trend_dated_to_its_change(tmp_path, neural):
    def mostly_in_one_document(year, devices):
        few = list(islice(rows(year, devices), 24))
        return [*few[:12], few[12] | {"text": " ".join(row["text"] for row in few[12:])}]

    settings = f'[contextual]\nmodel = "{BI_ENCODER}"\nsentences = 2'
    project = Project(tmp_path).configure(top='repeats = "all"', track=["mouse"], rest=settings)
    project.write(2001, mostly_in_one_document(2001, 0)).write(2002, mostly_in_one_document(2002, 1))
    project.write(2003, (row | {"text": row["text"].replace("mouse", "vole")} for row in rows(2003, 0))).run()
    trend = "SELECT period FROM changes WHERE word = 'mouse' AND kind = 'drift' AND test = 'trend'"
    assert project.column(trend) == ["2002"]


def with_an_earlier_use(project, earlier_use, uses=12):
    """The first period is too small for senses. So many of its thirty uses are of this kind."""
    project.configure(top='repeats = "all"', track=["mouse"], rest="[contextual]\nsentences = 2")
    return project.write(2001, islice(rows(2001, uses / 60, earlier_use), 30)).write(2002, rows(2002, 0.3))


def test_a_sense_is_known_in_an_earlier_period_that_has_none_of_its_label_s_words(project, neural, monkeypatch):
    with monkeypatch.context() as earlier_version:
        earlier_version.delitem(METHOD_REVISIONS, "read_alike")
        with_an_earlier_use(project, DEVICE_IN_OTHER_WORDS).run()
    assert "`share_before` in 2001, 2002 may change" in " ".join(project.run().notes)
    assert project.column("SELECT share_before FROM senses ORDER BY sense") == pytest.approx([0.6, 0.4])
    with reopened(monitor.load_settings(project.config)) as (study, _):
        (then,) = (each for each in shares_before(study, "2002") if each.sense == 1)
    assert then.words_near and not then.new_company, "a sentence names it by the label that it got later"
    assert set(monitor.uses("mouse", project.config, sense=then.words_near).sense) == {2}
    kept = monitor.uses("mouse", project.config, sense=2, period="2001")
    assert len(kept) == 12 and all(text.startswith(tuple(DEVICE_IN_OTHER_WORDS[0])) for text in kept.passage)


@pytest.mark.parametrize(("earlier_use", "uses"), [(VERB, 12), (DEVICE_IN_OTHER_WORDS, 2)])
def test_a_third_kind_of_use_or_a_few_strays_give_a_later_sense_no_earlier_share(project, neural, earlier_use, uses):
    with_an_earlier_use(project, earlier_use, uses).run()
    assert project.column("SELECT share_before FROM senses ORDER BY sense") == [1, 0]


@pytest.mark.parametrize(("share_in_run", "later_floor"), [(0.4, 0.5), (0, 0.1)])
def test_keeping_to_a_sense_agrees_with_its_earlier_share_though_it_reads_more_uses(
    project, neural, monkeypatch, share_in_run, later_floor
):
    """The floor stands in for a second sample, which can fall on its other side."""
    monkeypatch.setattr("monitor.senses.sorter._STRAYS", 0.1 if share_in_run else 0.5)
    with_an_earlier_use(project, DEVICE_IN_OTHER_WORDS).run()
    assert project.column("SELECT share_before FROM senses WHERE sense = 2") == pytest.approx([share_in_run])
    monkeypatch.setattr("monitor.senses.sorter._STRAYS", later_floor)
    assert len(monitor.uses("mouse", project.config, sense=2, period="2001")) == 30 * share_in_run


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_keeping_to_a_sense_passes_over_an_earlier_period_that_lacks_the_word(project, neural):
    without = (row | {"text": row["text"].replace("mouse", "vole")} for row in rows(2001, 0))
    with_an_earlier_use(project, DEVICE).write(2001, without).run()
    assert set(monitor.uses("mouse", project.config, sense=2).period) == {"2002"}


def test_one_document_cannot_show_that_a_later_sense_was_there(project, neural):
    earlier = list(islice(rows(2001, 0.2, DEVICE_IN_OTHER_WORDS), 30))
    in_one = earlier[0] | {"text": " ".join(row["text"] for row in earlier[:12])}
    with_an_earlier_use(project, DEVICE).write(2001, [in_one, *earlier[12:]]).run()
    assert project.column("SELECT share_before FROM senses ORDER BY sense") == [1, 0]


def test_the_encoder_gives_the_verdict_the_distance_and_the_senses(tmp_path, neural):
    settings = f'[contextual]\nmodel = "{BI_ENCODER}"\nuses = 50'
    project = Project(tmp_path).configure(top='repeats = "all"', track=["mouse", "river"], rest=settings)
    project.write(2001, rows(2001, 0)).write(2002, rows(2002, 0.7)).run()
    tests = project.rows(
        "SELECT * FROM changes WHERE kind = 'drift' AND test = 'period' AND scope = 'word' ORDER BY word"
    )
    assert [(row["lens"], row["verdict"]) for row in tests] == [("encoder", "changed"), ("encoder", "no_evidence")]
    assert [row["effect"] for row in tests] == pytest.approx([0.7, 0], abs=0.1)
    assert f"about {tests[0]['effect']:.0%} of its uses went to" in project.page.read_text(encoding="utf-8")
    drawn = "SELECT value / noise_floor FROM drift_trend WHERE metric = 'pair_distance' AND reference = 'first'"
    mouse, river = project.column(f"{drawn} AND period = '2002' ORDER BY word")
    assert mouse > 1.2 and river == pytest.approx(1, abs=0.05)
    kept = project.column("SELECT share FROM senses WHERE sense = 1 AND period = '2002' ORDER BY word")
    assert kept == pytest.approx([0.3, 1], abs=0.05)
    assert "' rose from 0% to " in project.column("SELECT headline FROM stories WHERE word = 'mouse'")[0]
    clearest = project.column("SELECT passage FROM passages WHERE side = 'after' AND choice = 'clearest'")
    assert clearest and all(text.startswith(tuple(DEVICE[0])) for text in clearest)
    first = monitor.uses("mouse", project.config, sense=1, period="2002")
    assert len(first) > sum(
        project.column("SELECT uses FROM senses WHERE word = 'mouse' AND sense = 1 AND period = '2002'")
    )
    assert all(text.startswith(tuple(ANIMAL[0])) for text in first.passage)


@pytest.mark.parametrize(("model", "by_centres"), [(Contextual().model, True), (BI_ENCODER, False)])
def test_only_a_model_with_a_sense_map_has_its_senses_told_apart_by_their_centres(
    project, neural, monkeypatch, model, by_centres
):
    monkeypatch.setattr("monitor.stats.likeness.gap_between_centres", gap := Mock(wraps=gap_between_centres))
    settings = f'[contextual]\nmodel = "{model}"\nuses = 50\nsentences = 2'
    project.configure(top='repeats = "all"', track=["mouse"], rest=settings).write(2001, rows(2001, 0.3)).run()
    assert project.column("SELECT share FROM senses ORDER BY sense") == pytest.approx([0.7, 0.3], abs=0.06)
    assert gap.called == by_centres


def test_a_new_way_to_hyphenate_is_no_new_meaning(tmp_path, neural):
    settings = f'[contextual]\nmodel = "{BI_ENCODER}"\nuses = 50'
    project = Project(tmp_path).configure(top='repeats = "all"', track=["dormouse"], rest=settings)
    for year, spelling in ((2001, "dor-mouse"), (2002, "dormouse")):
        project.write(year, (row | {"text": row["text"].replace("mouse", spelling)} for row in rows(year, 0)))
    project.run()
    assert project.column("SELECT verdict FROM changes WHERE lens = 'encoder' AND test = 'period'") == ["no_evidence"]
    assert project.column("SELECT share FROM senses") == [1, 1]


def test_a_third_use_is_a_second_story_and_the_way_back_is_none(tmp_path, neural):
    settings = f'[contextual]\nmodel = "{BI_ENCODER}"\nuses = 50'
    project = Project(tmp_path).configure(top='repeats = "all"', track=["mouse"], rest=settings)
    project.write(2001, rows(2001, 0)).write(2002, rows(2002, 1))
    steps = "SELECT period FROM changes WHERE kind = 'drift' AND test = 'period' AND verdict = 'changed' ORDER BY 1"
    for last, stories in ((rows(2003, 0), ["2002"]), (rows(2003, 1, RIVER), ["2002", "2003"])):
        project.write(2003, last).run()
        assert project.column(steps) == ["2002", "2003"]
        assert project.column("SELECT period FROM stories WHERE kind = 'drift' ORDER BY period") == stories


@pytest.mark.parametrize(
    ("method", "words"),
    [
        ("likeness", "drift verdicts in 2001 are made anew"),
        ("located", "in 2001 may change"),
        ("centres", "senses in 2001 are sorted anew"),
    ],
)
def test_a_run_says_once_why_an_earlier_version_s_senses_are_made_anew(tmp_path, neural, monkeypatch, method, words):
    settings = f'[contextual]\nmodel = "{BI_ENCODER}"\nuses = 50'
    project = Project(tmp_path).configure(top='repeats = "all"', track=["mouse"], rest=settings)
    with monkeypatch.context() as earlier_version:
        earlier_version.delitem(METHOD_REVISIONS, method)
        project.write(2001, rows(2001, 0)).run()
    assert words in " ".join(project.run().notes)
    assert words not in " ".join(project.write(2002, rows(2002, 0)).run().notes)


def test_a_run_says_when_the_encoder_s_folder_or_sample_changes(tmp_path, neural):
    from sentence_transformers import SentenceTransformer

    def notes(model, uses=10):
        rest = f'[contextual]\nmodel = "{model}"\nuses = {uses}\nsentences = 2'
        return " ".join(project.configure(track=["mouse"], rest=rest).run().notes)

    project = Project(tmp_path).write(2001, islice(rows(2001, 0), 4))
    SentenceTransformer(BI_ENCODER).save(str(tmp_path / "own"))
    assert "may change" not in notes(BI_ENCODER)
    assert f"contextual.model is now own, not {BI_ENCODER}." in notes("own")
    assert "contextual.uses is 12 and was 10" in (said := notes("own", uses=12)) and "may change" not in said
    (tmp_path / "own/README.md").write_text("Tuned again")
    assert "The files of contextual.model have changed" in notes("own", uses=12)
    project.write(2002, islice(rows(2002, 0), 4))
    assert "may change" not in notes("own", uses=12)


def test_explain_warns_of_the_english_encoder_on_another_language(project, neural):
    said = "Die Maus lief am {} durch die Küche, und die Katze wartete dort schon seit dem frühen Morgen auf sie."
    german = [{"id": number, "date": "2001-01-15", "text": said.format(f"Tag {number}")} for number in range(45)]
    settings = "[contextual]\nuses = 45\nsentences = 2\nlayers = 1"
    project.configure(top='language = "de"\nrepeats = "all"', track=["maus"], rest=settings).write(2001, german).run()
    assert "The encoder is for English" in project.printed("explain", "maus")


def test_new_training_settings_have_no_use_read_again(tmp_path, neural, caplog):
    caplog.set_level("INFO", "monitor")
    project, encoder = Project(tmp_path).add(2001), f'[contextual]\nmodel = "{BI_ENCODER}"\nuses = 10\nsentences = 2'
    project.configure(track=["nurse"], rest=encoder).run()
    assert caplog.text.count("uses to read") == 1
    notes = project.configure(track=["nurse"], rest=f"seed = 1\n{encoder}").run().notes
    assert "the training settings changed" in " ".join(notes) and "encoder" not in " ".join(notes)
    assert caplog.text.count("uses to read") == 1
    assert "[contextual] is now off" in " ".join(project.configure(track=["nurse"], rest="seed = 1").run().notes)


def test_a_word_in_context_model_is_shown_the_word_between_its_marks(tmp_path, neural):
    from sentence_transformers import SentenceTransformer

    plain, use = SentenceTransformer(BI_ENCODER), ("A mouse ran.", 2, 7)
    plain.tokenizer.add_tokens(["<t>", "</t>"])
    plain[0].auto_model.resize_token_embeddings(len(plain.tokenizer), mean_resizing=False)
    plain.save(str(tmp_path))
    marked = Model.at(str(tmp_path))
    assert use_vectors(marked, [use]) == pytest.approx(sentence_vectors(marked, ["A <t> mouse </t> ran."]))
    assert is_taught_senses(marked) and not is_taught_senses(Model.at(BI_ENCODER))
    assert use_vectors(Model.at(BI_ENCODER), [use]) == pytest.approx(word_vectors(marked, [use]), abs=1e-5)


def test_a_folder_without_its_tokenizer_is_refused(tmp_path, neural):
    from transformers import AutoModel

    AutoModel.from_pretrained(BI_ENCODER).save_pretrained(tmp_path)
    with pytest.raises(monitor.SettingsError, match="tokenizer"):
        use_vectors(Model.at(str(tmp_path)), PLANES)


def test_a_folder_whose_weights_do_not_load_is_refused(tmp_path, neural):
    import torch
    from transformers import AutoModel, AutoTokenizer

    def saved(folder, weights):
        AutoTokenizer.from_pretrained(BI_ENCODER).save_pretrained(folder)
        model.config.save_pretrained(folder)
        torch.save(weights, folder / "pytorch_model.bin")
        return Model.at(str(folder))

    model = AutoModel.from_pretrained(BI_ENCODER)
    with pytest.raises(monitor.SettingsError, match="lacks .* weights.*random"):
        use_vectors(saved(tmp_path / "wrapped", torch.nn.DataParallel(model).state_dict()), PLANES)
    no_pooler = saved(
        tmp_path / "plain", {key: each for key, each in model.state_dict().items() if "pooler" not in key}
    )
    assert use_vectors(no_pooler, PLANES) == pytest.approx(use_vectors(Model.at(BI_ENCODER), PLANES), abs=1e-5)


def plane_in(*texts):
    return [(text, text.index("plane"), text.index("plane") + len("plane")) for text in texts]


PLANES = plane_in(
    "The pilot landed the plane at the airport.",
    "gosh, that old plane sure flew bumpy over them hills",
    "The line meets the plane at a right angle.",
)


def test_the_default_model_s_map_sets_senses_further_apart_than_styles(neural):
    def other_sense_over_other_style(vectors):
        first, other_style, other_sense = unit(vectors)
        return (1 - first @ other_sense) / (1 - first @ other_style)

    model = Model.at(Contextual().model)
    plain, mapped = (other_sense_over_other_style(read(model, PLANES)) for read in (word_vectors, use_vectors))
    assert mapped > 1.2 * plain > 1.2


@pytest.mark.skipif(not os.environ.get("MONITOR_TEST_LARGE_MODELS"), reason="it downloads 1.1 GB")
def test_the_proposed_multilingual_model_has_a_map_that_serves_german(neural):
    texts = [
        "Sie hob bei der Bank Geld von ihrem Konto ab.",
        "na ja, die Bank gibt uns halt keinen Kredit mehr",
        "Sie saß im Park auf der Bank unter dem Baum.",
    ]
    uses = [(text, text.index("Bank"), text.index("Bank") + len("Bank")) for text in texts]
    found = Model.at(MULTILINGUAL_ENCODER)
    model = LowerLayers(found.name, revision=found.revision, layers=MULTILINGUAL_LAYERS)
    first, other_style, other_sense = unit(use_vectors(model, uses))
    assert is_taught_senses(model) and 1 - first @ other_sense > 1.2 * (1 - first @ other_style)


@pytest.mark.parametrize("has_marks", [False, True])
def test_capitals_make_no_sense(tmp_path, neural, has_marks):
    from transformers import AutoModel, AutoTokenizer

    tokenizer, network = (
        AutoTokenizer.from_pretrained(BI_ENCODER, do_lower_case=False),
        AutoModel.from_pretrained(BI_ENCODER),
    )
    if has_marks:
        tokenizer.add_tokens(["<t>", "</t>"])
        network.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    for part in (tokenizer, network):
        part.save_pretrained(tmp_path)
    styles = (
        "in i\u0307zmir the town council met",
        "In \u0130zmir the Town Council met",
        "IN \u0130ZMIR THE TOWN COUNCIL MET",
    )
    uses = [(text, len(text) - len("council met"), len(text) - len(" met")) for text in styles]
    as_written, for_senses = (read(Model.at(str(tmp_path)), uses) for read in (word_vectors, use_vectors))
    assert as_written[1] != pytest.approx(as_written[0], abs=0.01)
    assert for_senses[1:] == pytest.approx(for_senses[[0, 0]], abs=1e-4)


@pytest.mark.parametrize(("model", "reads_again"), [(BI_ENCODER, True), (Contextual().model, False)])
def test_the_default_encoder_is_spared_a_new_reading(project, neural, monkeypatch, caplog, model, reads_again):
    settings = f'[contextual]\nmodel = "{model}"\nuses = 10\nsentences = 2\nlayers = 1'
    with monkeypatch.context() as earlier_version:
        earlier_version.delitem(METHOD_REVISIONS, "other_encoders")
        earlier_version.setitem(REVISIONS, "other_encoders", 0)
        project.configure(track=["mouse"], rest=settings).write(2001, islice(rows(2001, 0), 4)).run()
    caplog.set_level("INFO", "monitor")
    caplog.clear()
    assert ("take a capital letter for a sense" in " ".join(project.run().notes)) == reads_again
    assert ("uses to read" in caplog.text) == reads_again
    assert "Encoding" not in caplog.text


@pytest.mark.parametrize("name", [BI_ENCODER, Contextual().model])
def test_lower_layers_give_what_those_layers_give_in_the_whole_model(neural, name):
    from transformers import AutoModel, AutoTokenizer

    pieces = AutoTokenizer.from_pretrained(name)("the plane flew", return_tensors="pt")
    states = AutoModel.from_pretrained(name)(**pieces, output_hidden_states=True).hidden_states
    lower = LowerLayers(name, layers=2)
    assert use_vectors(lower, [("the plane flew", 4, 9)])[0] == pytest.approx(states[2][0, 2].tolist(), abs=1e-4)


def test_other_layers_have_the_uses_read_again_and_too_many_are_refused(project, neural):
    def run(layers):
        settings = f'[contextual]\nmodel = "{BI_ENCODER}"\nuses = 20\nsentences = 2\n{layers}'
        notes = project.configure(top='repeats = "all"', track=["mouse"], rest=settings).run().notes
        return " ".join(notes), project.column("SELECT max(value) FROM drift_trend WHERE metric = 'pair_distance'")

    project.write(2001, rows(2001, 0)).write(2002, rows(2002, 0.7))
    (_, whole), (said, lower) = run(""), run("layers = 2")
    assert "contextual.layers has changed" in said and lower != pytest.approx(whole)
    with pytest.raises(monitor.SettingsError, match="has only 6 layers"):
        run("layers = 7")


def test_a_model_is_known_whatever_its_unused_pooler_holds(neural):
    from transformers import AutoModel

    network = AutoModel.from_pretrained(BI_ENCODER)
    before = fingerprint_of(network)
    network.pooler.dense.reset_parameters()
    assert fingerprint_of(network).tolist() == before.tolist()


def test_a_copy_of_the_default_model_has_its_map_and_a_model_tuned_from_it_has_none(tmp_path, neural):
    from sentence_transformers import SentenceTransformer

    encoder = SentenceTransformer(Contextual().model)
    encoder.save(str(tmp_path / "copy"))
    encoder[0].auto_model.transformer.layer[2].attention.q_lin.weight.data += 0.001
    encoder.save(str(tmp_path / "tuned"))
    copy, tuned = (Model.at(name, tmp_path) for name in ("copy", "tuned"))
    assert use_vectors(copy, PLANES) == pytest.approx(use_vectors(Model.at(Contextual().model), PLANES), abs=1e-4)
    assert use_vectors(tuned, PLANES) == pytest.approx(word_vectors(tuned, PLANES))


@pytest.mark.parametrize(
    ("word", "form", "taught", "untaught"),
    [
        ("donkey", "Donkey", "Donkey", "Donkey"),
        ("donkey", "Donkeys", "Donkeys", "donkey"),
        ("include", "including", "including", "include"),
        ("rally", "rallied", "rallied", "rally"),
        ("stab", "stabbed", "stabbed", "stab"),
        ("colour", "colors", "colour", "colour"),
        ("united_states", "USA", "united states", "united states"),
    ],
)
def test_only_a_model_that_was_taught_senses_sees_a_merged_form_s_ending(word, form, taught, untaught):
    for keeps_endings, shown in ((True, taught), (False, untaught)):
        text, start, end = Drawn(word, 0, 0, "Of the ", form, ", then.").as_shown(keeps_endings)
        assert (text, text[start:end]) == (f"Of the {shown}, then.", shown)
