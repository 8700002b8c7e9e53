"""What a metric declares about itself."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto

import numpy as np

from monitor.measures.bias import Sides
from monitor.measures.drift import Distances, Standing
from monitor.measures.space import Space


class Need(Flag):
    """What a metric needs, beyond a period's word vectors."""

    NOTHING = 0
    CONTEXT_VECTORS = auto()
    NEARBY_COUNTS = auto()
    SCORED_USES = auto()
    PAIRS = auto()  # in place of the concepts' words
    ALIGNMENT = auto()
    HALF_MODELS = auto()
    ENCODER = auto()  # its vectors, in place of word2vec's
    TEXT = CONTEXT_VECTORS | NEARBY_COUNTS | SCORED_USES


@dataclass(frozen=True, kw_only=True)
class Metric:
    name: str
    title: str
    unit: str
    caption: str
    needs: Need = Need.NOTHING


@dataclass(frozen=True, kw_only=True)
class BiasMetric(Metric):
    """It has a value for each word and list, under each contrast."""


@dataclass(frozen=True, kw_only=True)
class VectorMetric(BiasMetric):
    lean: Callable[[Space, Sides], np.ndarray]  # of every word of the space
    centred: bool = False  # which vectors say how far two words err together
    unsigned: bool = False  # for lists alone: the mean size of the leans


@dataclass(frozen=True, kw_only=True)
class DriftMetric(Metric):
    distance: Callable[[Standing, Standing], Distances]


@dataclass(frozen=True, kw_only=True)
class ShiftMetric(Metric):
    """A distance between two periods that comes from the vectors of a word's uses, as a verdict on drift does."""
