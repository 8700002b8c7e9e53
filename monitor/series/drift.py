"""The task that follows the tracked words through the aligned periods."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from monitor.embedding.align import Frame, frames, read_halves
from monitor.embedding.store import load_space
from monitor.enums import Reference, Status
from monitor.measures.drift import Standing, flatten, nearest
from monitor.measures.metric import DriftMetric, Need
from monitor.measures.registry import metrics_of
from monitor.measures.space import take
from monitor.results.records import DriftValue, PathPoint
from monitor.series.period import neighbour_candidates
from monitor.tasks.workspace import Members, Workspace
from monitor.text.stored import StoredPeriod
from monitor.text.stream import Stream

_LABEL_ROOM = np.array([0.2, 0.07])  # shares of the width and height; a neighbour needs room for its name
_LANDMARKS = 18
_LANDMARKS_PER_PERIOD = 4


@dataclass(frozen=True)
class Snapshot:
    """The tracked words in one period. Periods of one `chain` are aligned."""

    label: str
    standing: Standing
    absent: Status = Status.WORD_TOO_RARE
    chain: int = 0
    neighbours: list[list[tuple[str, np.ndarray]]] = field(default_factory=list)


def follow(
    workspace: Workspace, periods: list[StoredPeriod], words: list[str], metrics: list[str], uses: int
) -> Members:
    snapshots = [
        _snapshot(workspace, period, frame, words, uses)
        for period, frame in zip(periods, frames(workspace, periods), strict=True)
    ]
    for number, now in enumerate(snapshots):
        yield f"drift{number}", list(drift_values(metrics, snapshots[:number], now))
    yield "paths", [point for number in range(len(words)) for point in _path(snapshots, number)]


def drift_values(metrics: list[str], earlier: list[Snapshot], now: Snapshot) -> Iterator[DriftValue]:
    words = now.standing.words
    if not earlier:
        yield from no_drift(metrics, words, now.label, Status.NO_EARLIER_PERIOD)
        return
    for reference, then in ((Reference.PREVIOUS, earlier[-1]), (Reference.FIRST, earlier[0])):
        for name, metric in metrics_of(DriftMetric, metrics).items():
            record = partial(DriftValue, period=now.label, metric=name, reference=reference, compared_with=then.label)
            if Need.ALIGNMENT in metric.needs and then.chain != now.chain:
                yield from (record(word=word, status=Status.ALIGNMENT_FAILED) for word in words)
                continue
            found = metric.distance(then.standing, now.standing)
            for word, value, floor in zip(words, found.values.tolist(), found.noise_floor.tolist(), strict=True):
                status = Status.OK if np.isfinite(value) else now.absent
                yield record(word=word, status=status, value=value, noise_floor=floor)


def no_drift(metrics: list[str], words: list[str], period: str, status: Status) -> list[DriftValue]:
    return [
        DriftValue(period=period, metric=metric, word=word, reference=reference, status=status)
        for reference in Reference
        for metric in metrics
        for word in words
    ]


def _snapshot(workspace: Workspace, period: StoredPeriod, frame: Frame, words: list[str], uses: int) -> Snapshot:
    space, stream = load_space(workspace, period.model), Stream(workspace, period.tokens)
    rows, candidates = space.rows(words), neighbour_candidates(space, uses)
    aligned = space.units @ frame.rotation
    half_mean, noise = read_halves(workspace, period, np.arange(len(space.words)))
    nearby = [nearest(space.units, row, candidates, _LANDMARKS_PER_PERIOD) if row >= 0 else [] for row in rows]
    neighbours = [[(stream.spell(space.words[row]), aligned[row].copy()) for row, _ in found] for found in nearby]
    turned = take(half_mean @ frame.rotation, rows)
    load = partial(load_space, workspace, period.model)
    standing = Standing(words, take(aligned, rows), turned, take(noise, rows), load)
    return Snapshot(period.label, standing, space.absent, frame.chain, neighbours)


def _path(snapshots: list[Snapshot], word: int) -> Iterator[PathPoint]:
    """The word in each period, and its nearest neighbours where they stood when they were near."""
    seen = [each for each in snapshots if each.neighbours[word] and each.chain == snapshots[-1].chain]
    if len(seen) < 2:
        return
    spread = [seen[number] for number in np.unique(np.linspace(0, len(seen) - 1, 6).round().astype(int))]
    landmarks: dict[str, tuple[str, np.ndarray]] = {}
    for rank in range(_LANDMARKS_PER_PERIOD):
        for each in spread:
            for name, vector in each.neighbours[word][rank : rank + 1]:
                if len(landmarks) < _LANDMARKS:
                    landmarks.setdefault(name, (each.label, vector))
    places = np.array([each.standing.vectors[word] for each in seen])
    points = flatten(places, np.array([vector for _, vector in landmarks.values()]))
    labels: list[tuple[str, str | None]] = [(each.label, None) for each in seen]
    labels += [(period, name) for name, (period, _) in landmarks.items()]
    shown, room = [0, len(seen) - 1], _LABEL_ROOM * np.ptp(points, axis=0)
    for number, ((period, neighbour), (x, y)) in enumerate(zip(labels, points.tolist(), strict=True)):
        if neighbour is not None:
            if (np.abs(points[shown] - points[number]) < room).all(axis=1).any():
                continue
            shown.append(number)
        yield PathPoint(period=period, word=seen[0].standing.words[word], neighbour=neighbour, x=x, y=y)
