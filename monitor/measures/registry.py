"""The names of the metrics. Each is declared by the file of that name in `metrics/`, which is read when needed."""

from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:  # the settings read these names, and an idle run should not wait for NumPy
    from monitor.measures.metric import Metric

# Measured whenever a project has what they need.
STANDARD = (
    "cosine",
    "centred_cosine",
    "cooccurrence",
    "pair_distance",
    "context_displacement",
    "displacement",
    "excess_displacement",
    "weat",
    "contextual_cosine",
    "contextual_displacement",
)
# Measured when the setting `metrics` names them.
OPTIONAL = (
    "centroid",
    "centroid_raw",
    "direction",
    "relative_norm",
    "esg",
    "ppmi",
    "direct_bias",
    "neighbourhood",
)

M = TypeVar("M", bound="Metric")


def metric_named(name: str) -> "Metric":
    return import_module(f"monitor.measures.metrics.{name}").METRIC


def metrics_of(kind: type[M], names: Iterable[str] = STANDARD + OPTIONAL) -> dict[str, M]:
    """Those of the named metrics that are of one kind."""
    return {metric.name: metric for metric in map(metric_named, names) if isinstance(metric, kind)}
