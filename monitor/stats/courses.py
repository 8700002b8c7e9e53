"""One thing that happened to a series, and how it has gone since."""

from dataclasses import dataclass

from monitor.enums import Course
from monitor.stats.shapes import SHORTEST_RAMP, Curve, Rise

PATIENCE = 12  # periods after which a story that does not stand is followed no further
_REFITTED_FOR = 24
_SHOWN = 12
_CLEAR, _SURE = 2.0, 3.0  # standard errors
_RAMP_ALLOWANCE = 8.0  # in chi-square, for the second step's freedom to fall where it fits best


@dataclass(frozen=True)
class Event:
    """A period that stands out from those before it, by the test on its documents."""

    row: int
    period: int
    baseline: int  # the first period that it was set against
    sign: int
    q_value: float
    is_the_start: bool = False  # whatever shape the series has


@dataclass(eq=False)
class Arc:
    """Periods are given by their place in the series. A method's `curve` ends with the latest one."""

    row: int
    sign: int
    first: int  # of the periods before it, which give the old level
    start: int
    last: int
    seen_at: int
    q_value: float
    event: Event | None = None
    proven_at: int | None = None
    top: int = 0  # where a gradual change reached its new level
    course: Course = Course.NEW
    closed: bool = False

    @property
    def stands(self) -> bool:
        return self.course in (Course.LASTING, Course.GRADUAL)

    @property
    def went_back(self) -> bool:
        return self.course in (Course.SPIKE, Course.ENDED)

    def take_shape(self, rise: Rise) -> None:
        """A step begins no later than the period that stood out."""
        self.start, self.top = rise.start, rise.top
        if self.event and self.event.is_the_start:
            self.start = self.event.period
            self.top = rise.top if rise.top - max(rise.start, self.start) + 1 >= SHORTEST_RAMP else self.start
        elif self.event and rise.start == rise.top:
            self.start = self.top = min(rise.start, self.event.period)

    def review(self, curve: Curve) -> None:
        now = len(curve.values) - 1
        if self.proven_at is None:
            self.course = Course.SPIKE if self._fell_back(curve) else Course.NEW
        elif (end := self._end(curve)) is not None:
            self.course, self.last = Course.ENDED, curve.periods(0, end)[-1]
        else:
            rise = curve.rise() if now - self.top <= _REFITTED_FOR else None
            if rise and not self._has_second_step(curve, rise):
                self.take_shape(rise)
            self.course = Course.GRADUAL if self.top > self.start else Course.LASTING
            self.last = curve.periods(0)[-1]
        self.closed = not self.stands and now - self.last >= PATIENCE

    def takes_in_rise(self, curve: Curve, start: int) -> bool:
        """Whether a further rise, from `start`, is more of the same thing."""
        if self.went_back:
            return start <= self.last + 1
        if not self.stands or start <= self.start + 1:
            return True
        ramp = curve.ramp()
        return ramp is not None and ramp.gain + _RAMP_ALLOWANCE > curve.gain_of_steps(self.start, start)

    def takes_in_fall(self, curve: Curve, start: int, baseline: int) -> bool:
        """Whether a fall, from `start` and against the periods from `baseline`, is only the way back."""
        old, after = curve.level(0, self.start), curve.level(start)
        if self.last < baseline or start <= self.start or old.above(after) > _SURE:
            return False
        return self.proven_at is None or self._is_back(curve, min(start, self.last + 1))

    def sides(self, curve: Curve) -> tuple[list[int], list[int]]:
        """The periods that show the old level and the new one. A ramp's middle third shows neither."""
        third = (self.top - self.start + 1) // 3 if self.proven_at is not None else 0
        old_until, new_from = self.start + third, max(self.start, self.top - third)
        before, after = curve.periods(0, old_until), curve.periods(min(new_from, self.last), self.last + 1)
        return before[-_SHOWN:], after[:_SHOWN]

    def _has_second_step(self, curve: Curve, rise: Rise) -> bool:
        """Then that is another story, and must not bend this one."""
        seconds = curve.periods(self.start + 2) if self.top == self.start != rise.top else []
        return any(curve.gain_of_steps(self.start, start) > rise.gain + _RAMP_ALLOWANCE for start in seconds)

    def _fell_back(self, curve: Curve) -> bool:
        waited = len(curve.values) - 1 - self.start >= PATIENCE
        peak, since = curve.level(self.start, self.start + 1), curve.level(self.start + 1)
        return self._is_back(curve, self.start + 1) and (waited or peak.above(since) >= _CLEAR)

    def _end(self, curve: Curve) -> int | None:
        """The first period after it, if it is over."""
        plateau = max(self.start, self.top - 1)
        end = curve.clearest_fall(plateau)
        if end is None or not self._is_back(curve, end):
            return None
        needed = _SURE if len(curve.periods(end)) < 3 else _CLEAR
        return end if curve.level(plateau, end).above(curve.level(end)) >= needed else None

    def _is_back(self, curve: Curve, end: int) -> bool:
        """Whether the periods from `end` on are nearer the old level than the new."""
        plateau = max(self.start, min(self.top, end) - 1)
        old, new = curve.level(0, self.start).value, curve.level(plateau, end).value
        return bool(curve.periods(end)) and curve.level(end).value < (old + new) / 2
