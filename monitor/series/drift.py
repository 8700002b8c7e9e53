"""The task that follows the tracked words through the aligned periods."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from monitor.embedding.align import Frame, frames, read_halves
from monitor.embedding.store import load_space
from monitor.measures.drift import displacement, flatten, nearest, neighbourhood
from monitor.measures.space import take
from monitor.results.database import StoredRow
from monitor.series.period import neighbour_candidates
from monitor.tasks.workspace import Members, Workspace
from monitor.text.stored import StoredPeriod
from monitor.text.stream import Stream

REFERENCES = ("previous", "first")
_LABEL_ROOM = np.array([0.2, 0.07])  # shares of the width and height; a neighbour needs room for its name
_LANDMARKS = 18
_LANDMARKS_PER_PERIOD = 4


@dataclass(frozen=True)
class _Snapshot:
    """The tracked words in one period, aligned; NaN where a word has no vector."""

    label: str
    model: str
    chain: int
    vectors: np.ndarray
    half_mean: np.ndarray
    noise: np.ndarray
    neighbours: list[list[tuple[str, np.ndarray]]]
    absent: str


def follow(
    workspace: Workspace, periods: list[StoredPeriod], words: list[str], metrics: list[str], uses: int
) -> Members:
    snapshots = [
        _snapshot(workspace, period, frame, words, uses)
        for period, frame in zip(periods, frames(workspace, periods), strict=True)
    ]
    for number, now in enumerate(snapshots):
        earlier = (snapshots[number - 1], snapshots[0]) if number else (None, None)
        yield (
            f"drift{number}",
            [
                row | {"metric": metric, "word": word, "reference": reference}
                for reference, then in zip(REFERENCES, earlier, strict=True)
                for metric in metrics
                for word, row in zip(words, _distances(workspace, then, now, words, metric), strict=True)
            ],
        )
    yield (
        "paths",
        [row | {"word": word} for number, word in enumerate(words) for row in _path(snapshots, number)],
    )


def _snapshot(workspace: Workspace, period: StoredPeriod, frame: Frame, words: list[str], uses: int) -> _Snapshot:
    space, stream = load_space(workspace, period.model), Stream(workspace, period.tokens)
    rows, candidates = space.rows(words), neighbour_candidates(space, uses)
    aligned = space.units @ frame.rotation
    half_mean, noise = read_halves(workspace, period, np.arange(len(space.words)))
    nearby = [nearest(space.units, row, candidates, _LANDMARKS_PER_PERIOD) if row >= 0 else [] for row in rows]
    neighbours = [[(stream.spell(space.words[row]), aligned[row].copy()) for row, _ in found] for found in nearby]
    turned = take(half_mean @ frame.rotation, rows)
    return _Snapshot(
        period.label,
        period.model,
        frame.chain,
        take(aligned, rows),
        turned,
        take(noise, rows),
        neighbours,
        space.absent,
    )


def _distances(
    workspace: Workspace, then: _Snapshot | None, now: _Snapshot, words: list[str], metric: str
) -> list[StoredRow]:
    if then is None:
        return [{"status": "no_earlier_period"}] * len(words)
    floor = (then.noise + now.noise) / 2
    if metric == "neighbourhood":
        before, after = load_space(workspace, then.model), load_space(workspace, now.model)
        values, floor = np.array([neighbourhood(before, after, word) for word in words]), floor * np.nan
    elif then.chain != now.chain:
        return [{"status": "alignment_failed", "compared_with": then.label}] * len(words)
    elif metric == "displacement":
        values = displacement(then.vectors, now.vectors)
    else:
        values = 1 - np.sum(then.half_mean * now.half_mean, axis=1) - floor
    return [
        {"compared_with": then.label, "value": value, "noise_floor": noise}
        | {"status": "ok" if np.isfinite(value) else now.absent}
        for value, noise in zip(values.tolist(), floor.tolist(), strict=True)
    ]


def _path(snapshots: list[_Snapshot], word: int) -> Iterator[StoredRow]:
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
    points = flatten(np.array([each.vectors[word] for each in seen]), np.array([v for _, v in landmarks.values()]))
    keys: list[StoredRow] = [{"period": each.label} for each in seen]
    keys += [{"period": label, "neighbour": name} for name, (label, _) in landmarks.items()]
    shown = [0, len(seen) - 1]
    for number, (key, (x, y)) in enumerate(zip(keys, points.tolist(), strict=True)):
        if "neighbour" in key:
            if (np.abs(points[shown] - points[number]) < _LABEL_ROOM * np.ptp(points, axis=0)).all(axis=1).any():
                continue
            shown.append(number)
        yield key | {"x": x, "y": y}
