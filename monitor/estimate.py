"""A value with its 95% interval, or the reason that there is none."""

import math
from dataclasses import dataclass

from monitor.enums import Status


@dataclass(frozen=True, slots=True)
class Estimate:
    status: Status
    value: float | None = None
    low: float | None = None
    high: float | None = None

    @classmethod
    def within(cls, value: float, margin: float, status: Status = Status.OK) -> "Estimate":
        if math.isfinite(margin):
            return cls(status, value, value - margin, value + margin)
        return cls(Status.NO_BAND if status is Status.OK else status, value)

    @classmethod
    def between(cls, value: float, low: float, high: float) -> "Estimate":
        return cls(Status.OK, value, low, high) if math.isfinite(low) else cls(Status.NO_BAND, value)

    @property
    def margin(self) -> float:
        return math.nan if self.value is None or self.high is None else self.high - self.value
