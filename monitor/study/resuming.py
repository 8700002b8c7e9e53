"""Keeps how far the stories were followed, so that a run need not follow a long history from its start."""

import hashlib
from collections.abc import Collection
from dataclasses import astuple
from typing import Any

import numpy as np

from monitor.stats.courses import Arc, Event
from monitor.stats.following import Following, Progress
from monitor.tasks.workers import Workers
from monitor.tasks.workspace import Members, artefact_name

_KEPT_EVERY = 16  # periods; never the last, which each new document would change


def follow_on(workers: Workers, following: Following, events: Collection[Event], rows: Any) -> list[Arc]:
    """As `following.follow`. `rows` is plain data that says what each series is, and which make a list."""
    if kept := (following.tracks.uses.shape[1] - 1) // _KEPT_EVERY * _KEPT_EVERY:
        series = hashlib.sha256(np.array(astuple(following.tracks[:, :kept])).tobytes()).hexdigest()
        earlier = [event for event in events if event.period < kept]
        name = artefact_name("progress", (series, earlier, rows, following.limits, following.rate))
        workers.store(name, _progress(following, earlier, kept))
        arcs = workers.workspace.read_as(name, "arcs", list[Arc])
        following.resume(Progress(arcs, *(workers.workspace.read(name, key) for key in ("counts", "usual"))))
    return following.follow(events)


def _progress(following: Following, events: list[Event], until: int) -> Members:
    following.follow(events, until)
    yield from vars(following.progress).items()
