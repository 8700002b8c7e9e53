"""How much a word's similarities to its nearest neighbours changed (Hamilton et al.)."""

import numpy as np

from monitor.measures.drift import Distances, Standing, displacement, nearest
from monitor.measures.metric import DriftMetric
from monitor.measures.space import Space


def distance(then: Standing, now: Standing) -> Distances:
    before, after = then.load_space(), now.load_space()
    values = np.array([neighbourhood(before, after, word) for word in now.words])
    return Distances(values, noise_floor=np.full(len(values), np.nan))


def neighbourhood(before: Space, after: Space, word: str, count: int = 25) -> float:
    """One minus the cosine between a word's similarities to its neighbours of both periods. It needs no alignment."""
    spaces = (before, after)
    if any(word not in space.index for space in spaces):
        return np.nan
    near = {
        space.words[row]
        for space in spaces
        for row, _ in nearest(space.units, space.index[word], np.ones(len(space.words), bool), count)
    }
    shared = sorted(other for other in near if other in before.index and other in after.index)
    first, second = (space.units[space.rows(shared)] @ space.units[space.index[word]] for space in spaces)
    return float(displacement(first, second)) if len(shared) > 1 else np.nan


METRIC = DriftMetric(
    name="neighbourhood",
    title="Change of neighbours",
    unit="one minus a cosine",
    caption="How far its nearest neighbours changed.",
    distance=distance,
)
