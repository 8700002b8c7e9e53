"""The uses by which a word's senses are known again in a later period."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from monitor.tasks.workspace import Members, Workspace

_FOUNDERS = 50  # a sense keeps its first uses for good, so that it cannot creep into another
_LATEST = 50


@dataclass(frozen=True)
class Memory:
    """A row for each use, the oldest first."""

    sense: np.ndarray
    is_founder: np.ndarray
    unit: np.ndarray  # distinct across periods
    context: np.ndarray  # kept as words, so that each period's model can read them afresh
    vectors: np.ndarray  # an encoder's; without one, it has no columns

    def __len__(self) -> int:
        return len(self.sense)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(*(column[rows] for column in self._columns()))

    @classmethod
    def joined(cls, parts: Sequence["Memory"]) -> "Memory":
        return cls(*map(np.concatenate, zip(*(part._columns() for part in parts), strict=True)))

    def thinned(self) -> "Memory":
        """Each sense's first uses and its latest."""
        is_founder, is_latest = self.is_founder.copy(), np.zeros(len(self), bool)
        for sense in np.unique(self.sense):
            rows = np.flatnonzero(self.sense == sense)
            is_founder[rows[:_FOUNDERS]], is_latest[rows[-_LATEST:]] = True, True
        return replace(self, is_founder=is_founder)[is_founder | is_latest]

    def _columns(self) -> Iterator[np.ndarray]:
        return (getattr(self, field.name) for field in fields(self))


def pack_memories(memories: dict[str, Memory], vocabulary: Sequence[str]) -> Members:
    yield "sizes", {word: len(memory) for word, memory in memories.items()}
    if memories:
        whole = Memory.joined(list(memories.values()))
        used, context = np.unique(whole.context, return_inverse=True)
        yield "vocabulary", [vocabulary[number] for number in used]
        context = context.reshape(whole.context.shape).astype(np.int32)
        yield from vars(replace(whole, context=context, vectors=whole.vectors.astype(np.float16))).items()


def read_memories(workspace: Workspace, name: str, numbers: dict[str, int]) -> dict[str, Memory]:
    """Their words are numbered by `numbers`, which gains those that it lacks."""
    if not (name and (sizes := workspace.read(name, "sizes"))):
        return {}
    whole = Memory(*(workspace.read(name, field.name) for field in fields(Memory)))
    renumbered = np.array([numbers.setdefault(word, len(numbers)) for word in workspace.read(name, "vocabulary")])
    whole = replace(whole, context=renumbered[whole.context].astype(np.int32))
    rows = np.split(np.arange(len(whole)), np.cumsum(list(sizes.values()))[:-1])
    return {word: whole[own] for word, own in zip(sizes, rows, strict=True)}
