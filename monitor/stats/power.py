"""The smallest effect that a test would find four times in five."""

from dataclasses import dataclass
from math import hypot

from scipy.special import ndtri

from monitor.stats.meaning import ChiSquare

_POWER = float(ndtri(0.8))


@dataclass(frozen=True)
class SlopePower:
    error: float
    one_use: float = 0.0  # the effect of one concept word beside one use

    def detectable(self, level: float) -> float:
        """The words that make a change add to its variance, so this solves d² = z² (error² + d · one_use).

        Where nothing varies, a finding would still take z squared words, each in its own unit.
        """
        z = _z_needed(level)
        half = z * z * self.one_use / 2
        return half + hypot(half, z * self.error)


@dataclass(frozen=True)
class ShiftPower:
    null: ChiSquare
    to_displacement: float
    floor: float  # a smaller displacement is no finding, however sure

    def detectable(self, level: float) -> float:
        return max(self.floor, min(1.0, self.null.detectable(level) * self.to_displacement))


@dataclass(frozen=True)
class SharePower:
    fewer_units: int  # on the side that has fewer
    least_share: float  # a smaller one is no finding, however sure

    def detectable(self, level: float) -> float:
        """However clear a new sense is, it takes about z squared units that have it."""
        z = _z_needed(level)
        return max(self.least_share, min(1.0, z * z / self.fewer_units))


def _z_needed(level: float) -> float:
    return float(-ndtri(level / 2)) + _POWER
