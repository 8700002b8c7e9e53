"""The tasks that follow the tracked words through the aligned periods."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np

from monitor.embedding.align import Frame, next_frame, read_halves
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
_SPREAD = 6  # the periods that they are taken from
Neighbours = list[tuple[str, np.ndarray]]


@dataclass(frozen=True)
class Snapshot:
    """The tracked words in one period. Periods of one `chain` are aligned."""

    label: str
    standing: Standing
    absent: Status = Status.WORD_TOO_RARE
    chain: int = 0
    neighbours: list[Neighbours] = field(default_factory=list)


@dataclass(frozen=True)
class Followed:
    """What `follow` is asked in every period."""

    words: list[str]
    metrics: list[str]
    neighbour_uses: int


@dataclass(frozen=True)
class _Place:
    label: str
    model: str
    absent: Status
    chain: int


def follow(workspace: Workspace, period: StoredPeriod, asked: Followed, first: str, previous: str) -> Members:
    """`first` and `previous` are this task's artefacts for those periods, or empty in the first."""
    earlier = [_read_snapshot(workspace, name, asked.words) for name in (first, previous) if name]
    frame = next_frame(
        workspace, period, Frame(earlier[-1].chain, workspace.read(previous, "rotation")) if earlier else None
    )
    now = _snapshot(workspace, period, frame, asked.words, asked.neighbour_uses)
    yield "drift", list(drift_values(asked.metrics, earlier, now))
    yield "place", _Place(now.label, period.model, now.absent, frame.chain)
    yield "rotation", frame.rotation
    yield from {
        "vectors": now.standing.vectors,
        "half_mean": now.standing.half_mean,
        "noise": now.standing.noise,
    }.items()
    yield "neighbours", [[name for name, _ in near] for near in now.neighbours]
    yield "neighbour_vectors", np.array([vector for near in now.neighbours for _, vector in near], np.float32)


def trace(workspace: Workspace, followed: list[str], words: list[str]) -> Members:
    """Each word's path, in the periods that are aligned with the last."""
    places = [workspace.read_as(name, "place", _Place) for name in followed]
    aligned = {
        name: place.label for name, place in zip(followed, places, strict=True) if place.chain == places[-1].chain
    }
    vectors = {name: workspace.read(name, "vectors") for name in aligned}
    neighbours_in = cache(partial(_read_neighbours, workspace))
    paths: list[PathPoint] = []
    for number, word in enumerate(words):
        seen = [name for name in aligned if np.isfinite(vectors[name][number, 0])]
        if len(seen) > 1:
            spread = [seen[at] for at in np.unique(np.linspace(0, len(seen) - 1, _SPREAD).round().astype(int))]
            landmarks = _landmarks({aligned[name]: neighbours_in(name)[number] for name in spread})
            paths += _path(word, {aligned[name]: vectors[name][number] for name in seen}, landmarks)
    yield "paths", paths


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


def _read_snapshot(workspace: Workspace, name: str, words: list[str]) -> Snapshot:
    place = workspace.read_as(name, "place", _Place)
    vectors, half_mean, noise = (workspace.read(name, key) for key in ("vectors", "half_mean", "noise"))
    standing = Standing(words, vectors, half_mean, noise, partial(load_space, workspace, place.model))
    return Snapshot(place.label, standing, place.absent, place.chain)


def _read_neighbours(workspace: Workspace, name: str) -> list[Neighbours]:
    vectors = iter(workspace.read(name, "neighbour_vectors"))
    return [[(word, next(vectors)) for word in near] for near in workspace.read(name, "neighbours")]


def _landmarks(by_period: dict[str, Neighbours]) -> dict[str, tuple[str, np.ndarray]]:
    """The nearest neighbours, each with the period in which it was near and where it stood then."""
    landmarks: dict[str, tuple[str, np.ndarray]] = {}
    for rank in range(_LANDMARKS_PER_PERIOD):
        for period, neighbours in by_period.items():
            for name, vector in neighbours[rank : rank + 1]:
                if len(landmarks) < _LANDMARKS:
                    landmarks.setdefault(name, (period, vector))
    return landmarks


def _path(word: str, seen: dict[str, np.ndarray], landmarks: dict[str, tuple[str, np.ndarray]]) -> Iterator[PathPoint]:
    points = flatten(np.array(list(seen.values())), np.array([vector for _, vector in landmarks.values()]))
    labels: list[tuple[str, str | None]] = [(period, None) for period in seen]
    labels += [(period, name) for name, (period, _) in landmarks.items()]
    shown, room = [0, len(seen) - 1], _LABEL_ROOM * np.ptp(points, axis=0)
    for number, ((period, neighbour), (x, y)) in enumerate(zip(labels, points.tolist(), strict=True)):
        if neighbour is not None:
            if (np.abs(points[shown] - points[number]) < room).all(axis=1).any():
                continue
            shown.append(number)
        yield PathPoint(period=period, word=word, neighbour=neighbour, x=x, y=y)
