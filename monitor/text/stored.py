"""A period as tasks see it: the names of its artefacts."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from monitor.tasks.hashing import text_digest
from monitor.tasks.workspace import Members, Workspace
from monitor.text.stream import Tokens


@dataclass(frozen=True)
class StoredPeriod:
    index: int
    label: str
    texts: str
    units: str
    tokens: Tokens
    model: str = ""
    halves: tuple[tuple[str, str], ...] = ()
    tally: str = field(default="", compare=False)  # follows from the tokens, units and concepts
    turn: str = field(default="", compare=False)  # the rotation onto the period before
    sifted: str = field(default="", compare=False)  # what counts of the texts; the tokens follow from it
    counted: str = field(default="", compare=False)  # a digest of that, or empty if all of them counts
    segments: dict[str, str] = field(default_factory=dict, compare=False)  # by segmentation: the texts' labels
    under_trained: bool = field(default=False, compare=False)  # follows from the model

    @property
    def is_trained(self) -> bool:
        """Whether its model may take part in a verdict."""
        return bool(self.model) and not self.under_trained

    @property
    def counted_texts(self) -> str:
        return self.sifted if self.counted else self.texts


def pack_units(clusters: list[str]) -> Members:
    """A unit is one cluster's documents in one period. `clusters` names the cluster of each text."""
    numbers = np.array([int(text_digest(cluster)[:15], 16) for cluster in clusters], np.int64)
    cluster_of_unit, unit_of_document = np.unique(numbers, return_inverse=True)
    yield "cluster_of_unit", cluster_of_unit
    yield "unit_of_document", unit_of_document.astype(np.int32)


def read_units(workspace: Workspace, name: str) -> tuple[np.ndarray, np.ndarray]:
    return workspace.read(name, "unit_of_document"), workspace.read(name, "cluster_of_unit")


def pack_labels(segments: list[str]) -> Members:
    """`segments` names the segment of each text."""
    number = {name: at for at, name in enumerate(sorted(set(segments)))}
    yield "names", list(number)
    yield "segment_of_document", np.array([number[name] for name in segments], np.int32)


@dataclass(frozen=True)
class Labels:
    names: list[str]
    of_document: np.ndarray

    @classmethod
    def read(cls, workspace: Workspace, artefacts: Sequence[str]) -> "Labels":
        """For the documents of these periods, one after another."""
        each = [workspace.read(name, "names") for name in artefacts]
        number = {name: at for at, name in enumerate(sorted(set().union(*each)))}
        renumbered = (
            np.array([number[name] for name in names], np.int32)[workspace.read(artefact, "segment_of_document")]
            for artefact, names in zip(artefacts, each, strict=True)
        )
        return cls(list(number), np.concatenate(list(renumbered)))


def split_units(workspace: Workspace, units: str, labels: str) -> Members:
    """Units that keep to one segment. A cluster that writes in two has a unit in each."""
    unit_of_document, clusters = read_units(workspace, units)
    pairs = np.column_stack([unit_of_document, workspace.read(labels, "segment_of_document")])
    distinct, unit = np.unique(pairs, axis=0, return_inverse=True)
    yield "cluster_of_unit", clusters[distinct[:, 0]]
    yield "unit_of_document", unit.ravel().astype(np.int32)
