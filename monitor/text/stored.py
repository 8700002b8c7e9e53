"""A period as tasks see it: the names of its artefacts."""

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
