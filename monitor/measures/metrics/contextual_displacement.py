"""One minus the cosine between the mean vectors that a pretrained encoder gives a word's uses."""

from monitor.measures.drift import Distances, Standing, displacement
from monitor.measures.metric import DriftMetric, Need


def distance(then: Standing, now: Standing) -> Distances:
    return Distances(displacement(then.vectors, now.vectors), noise_floor=then.noise + now.noise)


METRIC = DriftMetric(
    name="contextual_displacement",
    title="Distance in context",
    unit="one minus a cosine",
    caption="How far its use moved, as a pretrained model reads its sentences.",
    distance=distance,
    needs=Need.ENCODER,
)
