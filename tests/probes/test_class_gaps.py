import numpy as np
import pandas as pd
import pytest
from corpora import JOBS, write_lines

import monitor
from monitor.tasks.revisions import METHOD_REVISIONS

DEFAULTS = monitor.Settings()


def audited(folder, table, **options):
    table.to_csv(folder / "p.csv", index=False)
    return monitor.audit_predictions(folder / "p.csv", DEFAULTS, **options).set_index("metric")


@pytest.fixture
def unfair():
    """Right for 60% of the women and 85% of the men, in both classes."""
    rows = [
        (true, true if number < right else "ab".replace(true, ""), group)
        for true in "ab"
        for group, right in (("woman", 120), ("man", 170))
        for number in range(200)
    ]
    return pd.DataFrame(rows, columns=["true", "predicted", "group"])


def test_one_example_of_a_third_group_neither_reverses_a_gap_nor_hides_it(tmp_path, unfair):
    unfair.loc[len(unfair)] = "a", "b", "nonbinary"
    found = audited(tmp_path, unfair, toward="woman")
    assert found.value["tpr_gap"].tolist() == pytest.approx([0.6 - 170 / 201, -0.25])
    assert found.low["rms_tpr_gap"] > 3 * found.value["rms_by_chance"]
    own = audited(tmp_path, unfair, toward="nonbinary").loc["tpr_gap"]
    assert own.status.tolist() == ["ok", "group_missing"] and own.high.iloc[0] - own.low.iloc[0] > 0.5


def test_a_run_says_once_why_the_classifier_s_values_change(project, monkeypatch, no_discoveries):
    project.configure(track=JOBS[:2], rest="[classifier]").add(2001)
    with monkeypatch.context() as earlier_version:
        earlier_version.delitem(METHOD_REVISIONS, "class_gaps")
        project.run()
    assert sum("classifier's gaps in 2001 may change" in note for note in project.run().notes) == 1
    assert not any("classifier's gaps" in note for note in project.add(2002).run().notes)


def test_copies_in_a_cluster_leave_chance_as_it_was(tmp_path, unfair):
    once = audited(tmp_path, unfair).value["rms_by_chance"]
    assert once == pytest.approx(np.sqrt(0.725 * 0.275 * 2 / 200))
    copies = pd.concat([unfair.assign(cluster=unfair.index)] * 10)
    assert audited(tmp_path, copies).value["rms_by_chance"] == pytest.approx(once, rel=0.01)


@pytest.mark.parametrize("authors_write_of_both", [False, True])
def test_with_no_gap_the_gaps_are_as_large_as_chance_gives(tmp_path, authors_write_of_both):
    random, classes, authors = np.random.default_rng(0), 200, 30
    author = random.choice(authors, 100 * classes, p=(weights := 1 / np.arange(2, authors + 2)) / weights.sum())
    true = np.arange(len(author)) % classes
    right = random.random(len(true)) < random.beta(1, 1, (classes, authors))[true, author]
    group = random.integers(2, size=len(true)) if authors_write_of_both else author % 2
    table = pd.DataFrame({"true": true, "predicted": np.where(right, true, (true + 1) % classes), "group": group})
    found = audited(tmp_path, table.assign(cluster=author)).value
    assert found["rms_by_chance"] == pytest.approx(found["rms_tpr_gap"], rel=0.15)  # three standard errors


@pytest.mark.parametrize("toward", [1, "1", "1.0"])
def test_a_group_is_one_however_its_number_is_written(tmp_path, unfair, toward):
    unfair["group"] = unfair.group.map({"woman": "1.0", "man": "0.0"})
    unfair.loc[:9, "group"] = "1"
    assert audited(tmp_path, unfair, toward=toward).value["tpr_gap"].tolist() == pytest.approx([-0.25, -0.25])
    with pytest.raises(monitor.InputError, match="no group '2'"):
        audited(tmp_path, unfair, toward=2)


def test_the_group_that_no_bias_has_is_named(project):
    write_lines(project.folder / "bios.csv", ["text,label,group", "a1,x,Female", "a2,y,MALE", "a3,x,nonbinary"])
    with pytest.raises(monitor.SettingsError, match=r"'gender' \(female, male\) lacks: nonbinary\. "):
        project.configure(rest='[classifier]\nexamples = "bios.csv"').add(2001).run()


@pytest.mark.parametrize(
    ("row", "warning"),
    [
        (("a", "a", "NA"), "'NA' counts as a group, of 1 row(s)"),
        (("a", "a", "W"), "'W' and 'woman' count as two groups"),
        (("-1", "a", "man"), "'-1' counts as a class, of 1 row(s)"),
        (("-1", "-1", "X"), ""),
    ],
)
def test_a_value_that_may_be_no_group_or_class_is_named(tmp_path, unfair, caplog, row, warning):
    unfair.loc[len(unfair)] = row
    audited(tmp_path, unfair, toward="woman")
    assert len(caplog.messages) == bool(warning) and warning in caplog.text
