"""One minus the cosine between a word's aligned vectors."""

from monitor.measures.drift import Distances, Standing, displacement
from monitor.measures.metric import DriftMetric, Need


def distance(then: Standing, now: Standing) -> Distances:
    return Distances(displacement(then.vectors, now.vectors), noise_floor=(then.noise + now.noise) / 2)


METRIC = DriftMetric(
    name="displacement",
    title="Distance moved",
    unit="one minus a cosine",
    caption="How far its use moved.",
    distance=distance,
    needs=Need.ALIGNMENT,
)
