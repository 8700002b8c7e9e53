"""Measures the output of any classifier."""

import logging

import pandas as pd

from monitor.errors import InputError, suggestion
from monitor.probes.doubts import warn_of_doubtful_groups, warn_of_unlabelled_rows
from monitor.probes.examples import GROUP_NAMES, as_whole_number, concept_of, one_spelling, spelling_key
from monitor.probes.gaps import Gaps, Predictions
from monitor.results.frames import frame_of
from monitor.settings.loading import Config, optional_settings
from monitor.settings.schema import Settings
from monitor.sources.columns import Column, normal
from monitor.sources.tables import FilePath, read_table

log = logging.getLogger(__name__)

MOST_GROUPS, MOST_CLASSES = 100, 2000


def audit_predictions(
    path: FilePath,
    config: Config | None = None,
    *,
    group: str | None = None,
    toward: str | None = None,
    cluster: str | None = None,
) -> pd.DataFrame:
    """Accuracy, and gaps in the true-positive rate. A positive gap favours `toward`."""
    predictions = read_predictions(path, group, cluster)
    groups = sorted(set(predictions.groups))
    rows = Gaps(predictions, groups).rows(towards_of(groups, toward, optional_settings(config)))
    return frame_of(rows, ["toward", "metric", "label", "value", "low", "high", "cases", "status"])


def read_predictions(path: FilePath, group: str | None, cluster: str | None) -> Predictions:
    columns = {
        "true": Column(["true", "y_true|label|gold|actual"]),
        "predicted": Column(["predicted", "y_pred|pred(iction)?"]),
        "group": Column(GROUP_NAMES, group, "--group"),
        "cluster": Column(["cluster"], cluster, "--cluster", required=False),
    }
    records = list(read_table(path, columns))
    labels = one_spelling(as_whole_number(record.text(role)) for record in records for role in ("true", "predicted"))
    groups = one_spelling(record.text("group") for record in records)
    if not 2 <= len(set(groups)) <= MOST_GROUPS:
        raise InputError(f"There must be 2 to {MOST_GROUPS} groups, and there are {len(set(groups))}. Check --group.")
    if len(set(labels[::2])) > MOST_CLASSES:
        raise InputError(f"There are more classes than the limit of {MOST_CLASSES:,}. Check the column 'true'.")
    classes = set(labels[::2])
    if strays := [label for label in labels[1::2] if label not in classes]:
        problem = f"{len(strays):,} prediction(s) are no true class ('{strays[0]}' against '{labels[0]}')"
        if 2 * len(strays) > len(records):
            raise InputError(f"{problem}. Give classes, not scores, and write them alike.")
        log.warning("%s, and count as wrong.", problem)
    warn_of_doubtful_groups(groups)
    warn_of_unlabelled_rows(labels[::2], labels[1::2])
    clusters = [normal(each.cells.get("cluster")) or f"row {number}" for number, each in enumerate(records)]
    return Predictions(labels[::2], labels[1::2], groups, clusters)


def towards_of(groups: list[str], toward: str | None, settings: Settings) -> list[str]:
    """By default each of several groups; of two, the one that a bias names first, else the first by alphabet."""
    if toward is not None:
        if not (named := [group for group in groups if spelling_key(group) == spelling_key(toward)]):
            raise InputError(f"--toward: there is no group '{toward}'. {suggestion(str(toward), groups)}")
        return named
    if len(groups) > 2:
        return groups
    sides = ({name: settings.concepts_in_use[name] for name in names} for names in settings.biases.values())
    leading = (group for concepts in sides for group in groups if concept_of(group, concepts) == next(iter(concepts)))
    return [next(leading, min(groups, key=normal))]
