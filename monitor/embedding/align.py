"""Lays each period's space on the one before, and its half-period models on it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from monitor.embedding.store import load_space
from monitor.measures.drift import procrustes
from monitor.measures.space import Space, take
from monitor.tasks.workspace import Members, Workspace
from monitor.text.stored import StoredPeriod


@dataclass(frozen=True)
class Frame:
    """A period's rotation into its chain's space. A period that cannot be aligned starts a new chain."""

    chain: int
    rotation: np.ndarray


def align(workspace: Workspace, previous: str, model: str, halves: tuple[tuple[str, str], ...]) -> Members:
    space = load_space(workspace, model)
    summary: dict[str, object] = {"aligned": False, "shared_words": None, "alignment_quality": None}
    rotation = np.eye(space.vectors.shape[1])
    if previous:
        fit = procrustes(load_space(workspace, previous), space)
        summary = {
            "aligned": fit.rotation is not None,
            "shared_words": fit.shared_words,
            "alignment_quality": fit.quality,
        }
        rotation = rotation if fit.rotation is None else fit.rotation
    yield "summary", summary
    yield "rotation", rotation
    yield from _half_summary(workspace, space, halves)


def frames(workspace: Workspace, periods: Sequence[StoredPeriod]) -> list[Frame]:
    """Rotations of consecutive measured periods into the space of the first."""
    found: list[Frame] = []
    for period in periods:
        found.append(next_frame(workspace, period, found[-1] if found else None))
    return found


def next_frame(workspace: Workspace, period: StoredPeriod, before: Frame | None) -> Frame:
    turn = workspace.read(period.turn, "rotation").astype(np.float32)
    if before and workspace.read(period.turn, "summary")["aligned"]:
        return Frame(before.chain, turn @ before.rotation)
    return Frame(before.chain + 1 if before else 0, np.eye(len(turn), dtype=np.float32))


def read_halves(workspace: Workspace, period: StoredPeriod, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For rows of the period's model: the mean of the halves' unit vectors, and the distance between halves.

    The mean distance between two periods' half-models is one minus the dot product of those means.
    """
    return take(workspace.read(period.turn, "half_mean"), rows), take(workspace.read(period.turn, "noise"), rows)


def _half_summary(workspace: Workspace, space: Space, halves: tuple[tuple[str, str], ...]) -> Members:
    total = np.zeros_like(space.vectors)
    distance, splits = np.zeros((2, len(total)), np.float32)
    for pair in halves:
        first, second = (_laid_on(space, load_space(workspace, name)) for name in pair)
        similarity = np.sum(first * second, axis=1)
        both = np.isfinite(similarity)
        total[both] += (first[both] + second[both]) / 2
        distance[both] += 1 - similarity[both]
        splits += both
    with np.errstate(invalid="ignore"):
        yield "half_mean", total / splits[:, None]
        yield "noise", distance / splits


def _laid_on(space: Space, half: Space) -> np.ndarray:
    rotation = procrustes(space, half).rotation
    if rotation is None:
        return np.full_like(space.vectors, np.nan)
    return take(half.units @ rotation.astype(np.float32), half.rows(space.words))
