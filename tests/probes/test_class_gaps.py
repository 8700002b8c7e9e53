import pandas as pd
import pytest
from corpora import JOBS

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
        earlier_version.setattr("monitor.service.freshness.ROWS_REVISION", 0)
        project.run()
    assert sum("classifier's gaps in 2001 may change" in note for note in project.run().notes) == 1
    assert not any("classifier's gaps" in note for note in project.add(2002).run().notes)
