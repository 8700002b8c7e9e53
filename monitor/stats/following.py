"""Follows many series one period at a time, as a monitor that ran all along would have.

Nothing at a period depends on a later one, so a single run over an archive gives the stories of a replay.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from monitor.enums import Course
from monitor.stats.courses import Arc, Event
from monitor.stats.design import Limits
from monitor.stats.false_discoveries import benjamini_hochberg
from monitor.stats.shapes import Curve
from monitor.stats.steps import BASELINE, MEMORY, Shift, Tracks, latest_shifts, slope_test, step_test


@dataclass(frozen=True)
class Signal:
    """A series that passed a test of lasting change."""

    row: int
    periods: slice
    tracks: Tracks  # of those periods, as they were tested
    shift: Shift
    q_value: float

    @property
    def sign(self) -> int:
        return int(np.sign(self.shift.effect[self.row]))

    def alongside(self, others: Tracks) -> tuple[Tracks, Shift]:
        """Other series in the very periods of this one, and the same test of them."""
        tracks = others[:, self.periods].only(self.tracks.uses[self.row] > 0)
        first, split, limits = self.shift.first, self.shift.split, Limits(uses=0, clusters=0)
        return tracks, slope_test(tracks, limits) if split is None else step_test(tracks, first, split, limits)


@dataclass(frozen=True)
class Progress:
    """All that following has learnt from some first periods."""

    arcs: list[Arc]
    counts: np.ndarray
    usual: np.ndarray


@dataclass
class Following:
    """Rows with one `subject` are the same thing through different lenses, and share their stories."""

    tracks: Tracks
    limits: Limits
    rate: float
    subject: Sequence[int] = ()
    confirms: Callable[[Signal], bool] = lambda _: True
    arcs: list[Arc] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._subject = np.array(self.subject) if len(self.subject) else np.arange(len(self.tracks.uses))
        self._arcs_of: dict[int, list[Arc]] = defaultdict(list)
        self._counts = np.ones(self.tracks.uses.shape, bool)  # false for the periods that a story has explained
        self._usual = np.ones(self.tracks.uses.shape[1])
        self._followed = 0  # periods

    @property
    def progress(self) -> Progress:
        return Progress(self.arcs, self._counts[:, : self._followed], self._usual[: self._followed])

    def resume(self, progress: Progress) -> None:
        self.arcs, self._followed = progress.arcs, len(progress.usual)
        self._counts[:, : self._followed], self._usual[: self._followed] = progress.counts, progress.usual
        self._arcs_of.clear()
        for arc in self.arcs:
            self._arcs_of[self._subject[arc.row]].append(arc)

    def follow(self, events: Iterable[Event] = (), until: int | None = None) -> list[Arc]:
        """Goes on from where it stopped, by default to the end."""
        by_period = defaultdict(list)
        for event in events:
            by_period[event.period].append(event)
        for now in range(self._followed, self.tracks.uses.shape[1] if until is None else until):
            recent = slice(max(0, now + 1 - MEMORY), now + 1)
            self._usual[now] = self.tracks[:, recent].usual_restlessness
            for event in by_period[now]:
                self._take_event(event)
            for subject, arcs in self._arcs_of.items():
                if not all(arc.closed for arc in arcs):
                    self._review(subject, now)
            for signal in self._signals(recent):
                self._take_signal(signal, now)
            self._followed = now + 1
        return self.arcs

    def curve(self, arc: Arc, now: int) -> Curve:
        """From the arc's old level to `now`, without the periods of the subject's other stories."""
        kept = np.arange(now + 1) >= arc.first
        for other in self._arcs_of[self._subject[arc.row]]:
            if other is not arc and (other.start > arc.start or other.went_back) and other.start != arc.start:
                kept[other.start : other.last + 1 if other.went_back else None] = False
        return self._curve(arc.row, arc.sign, kept, step_at=arc.start)

    def final_curve(self, arc: Arc) -> Curve:
        """To its last period. One that lies within a longer story, since ended, is seen with that story's periods."""
        curve = self.curve(arc, arc.last)
        if all(arc.sides(curve)):
            return curve
        return self._curve(arc.row, arc.sign, np.arange(arc.last + 1) >= arc.first, step_at=arc.start)

    def was_turned_from(self, arc: Arc) -> bool:
        """Whether a standing story is followed by one the other way, whose periods are not its own."""
        later = (each for each in self._arcs_of[self._subject[arc.row]] if each.start > arc.last)
        return arc.stands and any(each.sign != arc.sign and not each.went_back for each in later)

    def _curve(self, row: int, sign: int, kept: np.ndarray, step_at: int | None) -> Curve:
        track = self.tracks[row : row + 1, : len(kept)].only(kept)
        restlessness, _ = track.restlessness(step_at, self._usual[len(kept) - 1])
        return Curve(sign * track.values[0], track.precision[0] / restlessness[0])

    def _open_arcs(self, row: int) -> list[Arc]:
        """The latest first."""
        return [arc for arc in reversed(self._arcs_of[self._subject[row]]) if not arc.closed]

    def _take_event(self, event: Event) -> None:
        now = event.period
        for arc in self._open_arcs(event.row):
            curve = self.curve(arc, now)
            if arc.sign != event.sign:
                if arc.takes_in_fall(curve, now, event.baseline):
                    return
            elif (arc.stands and arc.start >= event.baseline) or arc.takes_in_rise(curve, now):
                return
        first = min(max(now - BASELINE, int(np.argmax(self._counts[event.row]))), now - 1)
        self._add(Arc(event.row, event.sign, first, now, now, now, event.q_value, event, top=now))

    def _signals(self, recent: slice) -> list[Signal]:
        tracks = self.tracks[:, recent].only(self._counts[:, recent])
        shifts = list(latest_shifts(tracks, self.limits, looks=recent.stop))
        p = np.array([shift.p for shift in shifts]).reshape(len(shifts), len(tracks.uses))
        tested = np.flatnonzero(np.isfinite(p).any(axis=0))
        if not len(tested):
            return []
        best = np.nanargmin(p[:, tested], axis=0)
        best_p = p[best, tested]
        # Each pass drops what is not confirmed, so that those do not lower the bar for the rest.
        while True:
            q = benjamini_hochberg(best_p)
            passed = sorted(np.flatnonzero(q <= self.rate).tolist(), key=best_p.__getitem__)
            signals = [Signal(int(tested[at]), recent, tracks, shifts[best[at]], float(q[at])) for at in passed]
            dropped = [at for at, signal in zip(passed, signals, strict=True) if not self.confirms(signal)]
            if not dropped:
                return signals
            best_p[dropped] = 1

    def _take_signal(self, signal: Signal, now: int) -> None:
        row, shift, offset = signal.row, signal.shift, signal.periods.start
        kept = self._counts[row, : now + 1] & (np.arange(now + 1) >= offset + shift.first)
        step_at = None if shift.split is None else offset + shift.split
        rise = self._curve(row, signal.sign, kept, step_at).rise()
        if rise is None or any(arc.proven_at == now for arc in self._open_arcs(row)):
            return
        first = max(int(np.argmax(kept)), rise.start - BASELINE)
        for arc in self._open_arcs(row):
            curve = self.curve(arc, now)
            if arc.sign != signal.sign:
                if arc.takes_in_fall(curve, rise.start, first):
                    return
            elif arc.takes_in_rise(curve, rise.start):
                if arc.proven_at is not None:
                    return
                break
        else:
            self._add(arc := Arc(row, signal.sign, first, rise.start, now, now, signal.q_value))
        arc.take_shape(rise)
        arc.row, arc.first, arc.proven_at, arc.q_value = row, min(arc.first, first), now, signal.q_value
        self._review(self._subject[row], now)

    def _add(self, arc: Arc) -> None:
        for earlier in self._open_arcs(arc.row):
            earlier.closed = earlier.went_back and earlier.sign == arc.sign
        self._arcs_of[self._subject[arc.row]].append(arc)
        self.arcs.append(arc)

    def _review(self, subject: int, now: int) -> None:
        """Later tests start from a standing change's new level, and pass over one that has ended."""
        arcs, counts = self._arcs_of[subject], np.full(len(self._usual), True)
        for arc in reversed(arcs):
            if not arc.closed:
                arc.review(self.curve(arc, now))
            if arc.stands:
                counts[: arc.top] = False
            elif arc.course is Course.ENDED:
                counts[arc.start : arc.last + 1] = False
        self._counts[self._subject == subject] = counts
