"""In 2002 a scan cuts "dormouse" in two, and so seems to give "mouse" the company of a dormouse."""

import random

import pytest
from corpora import TOPICS, documents

import monitor


def scanned(year, dormouse, mouse_topic=0, per_document=4):
    """Each document has some dormice spelt so, and more that are whole."""
    rng = random.Random(year)
    for row in documents(year, mouse_topic=mouse_topic):
        animals = [dormouse] * per_document + ["dormouse"] * (per_document + 1)
        lines = (" ".join([*rng.choices(TOPICS[8], k=4), each, *rng.choices(TOPICS[8], k=4)]) + "." for each in animals)
        yield row | {"text": " ".join([row["text"], *lines])}


def drift_of_mouse(project):
    (row,) = project.rows("SELECT * FROM changes WHERE word = 'mouse' AND kind = 'drift' AND test = 'period'")
    return row


@pytest.mark.parametrize(("spelt", "is_broken"), [("dor- mouse", True), ("dor mouse", True), ("field mouse", False)])
def test_pieces_of_a_broken_word_change_no_meaning(project, spelt, is_broken):
    project.write(2001, scanned(2001, "dormouse")).write(2002, scanned(2002, spelt))
    project.configure(track=["mouse"]).run()
    drift = drift_of_mouse(project)
    assert drift["verdict"] == ("no_evidence" if is_broken else "changed")
    assert ("only a piece of a longer word" in (drift["advice"] or "")) == is_broken
    assert bool(project.rows("SELECT * FROM stories WHERE word = 'mouse'")) != is_broken
    project.configure(track=["nurse"]).run()
    assert ("mouse" in project.column("SELECT word FROM discoveries")) != is_broken


def test_a_real_change_stands_beside_some_pieces_and_quotes_none(project):
    project.write(2001, scanned(2001, "dormouse", per_document=1))
    project.write(2002, scanned(2002, "dor mouse", mouse_topic=8, per_document=1))
    project.configure(track=["mouse"]).run()
    drift = drift_of_mouse(project)
    assert drift["verdict"] == "changed"
    clearest = project.column(
        f"SELECT passage FROM passages WHERE finding_id = '{drift['finding_id']}' AND choice = 'clearest'"
    )
    assert len(clearest) == 6 and not any("dor mouse" in passage for passage in clearest)
    named = project.column(f"SELECT context_word FROM context_words WHERE finding_id = '{drift['finding_id']}'")
    assert named and "dor" not in named


def test_pieces_make_no_slight_change_large(project):
    """The rest of the change is sure, and is most of it."""

    def later(dormouse):
        moved = (row | {"id": f"moved-{row['id']}"} for row in documents(2002, 40, mouse_topic=8, seed=1))
        return [*scanned(2002, dormouse, per_document=1), *moved]

    project.configure(track=["mouse"]).write(2001, scanned(2001, "dormouse", per_document=1))
    effects = []
    for dormouse in ("dormouse", "dor mouse"):
        project.write(2002, later(dormouse)).run()
        assert drift_of_mouse(project)["verdict"] == "changed"
        effects.append(drift_of_mouse(project)["effect"])
    project.configure(track=["mouse"], rest=f"[changes]\nmin_displacement = {sum(effects) / 2}").run()
    drift = drift_of_mouse(project)
    assert drift["verdict"] == "no_evidence" and "only a piece" in drift["advice"]


def test_tracking_the_pieces_as_a_phrase_joins_them(project):
    project.write(2001, scanned(2001, "dormouse")).write(2002, scanned(2002, "dor- mouse"))
    project.configure(track=["mouse", "dor mouse"]).run()
    drift = drift_of_mouse(project)
    assert (drift["verdict"], drift["advice"]) == ("no_evidence", None)


@pytest.mark.parametrize(("spelt", "is_broken"), [("dor mouse", True), ("field mouse", False)])
def test_pieces_are_no_sense(project, spelt, is_broken):
    project.write(2001, scanned(2001, "dormouse")).write(2002, scanned(2002, spelt))
    project.configure(track=["mouse"]).run()
    labels = project.column("SELECT label FROM senses WHERE word = 'mouse'")
    assert any(spelt.split()[0] in label for label in labels) != is_broken
    uses = monitor.uses("mouse", project.config)
    is_spelt_so = uses.passage.str.contains(spelt)
    assert set(uses.sense[is_spelt_so].isna()) == {is_broken}
    assert uses.sense[~is_spelt_so].notna().all()


def test_a_period_keeps_the_same_uses_when_it_is_sorted_again(project):
    """In 2002 the word is mostly broken. Only with 2001's counts would that show."""
    mostly_broken = (
        row | {"text": row["text"].replace("dormouse", "dor mouse", 5)} for row in scanned(2002, "dormouse")
    )
    project.write(2001, scanned(2001, "dormouse")).write(2002, mostly_broken)
    project.write(2003, documents(2003, mouse_topic=5)).configure(track=["mouse"]).run()
    (stored,) = project.column("SELECT share FROM senses WHERE period = '2002' AND sense = 2")
    (again,) = project.column("SELECT share_before FROM senses WHERE period = '2003' AND sense = 2")
    assert again == pytest.approx(stored, abs=0.1)
