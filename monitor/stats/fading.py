"""Whether a new use of a word stays or fades."""

from dataclasses import replace

import numpy as np

from monitor.stats.courses import Arc, Event
from monitor.stats.design import Limits
from monitor.stats.following import Following, Progress, Signal
from monitor.stats.steps import Tracks

_RATE = 0.01


def arc_of_meaning(event: Event, track: Tracks, limits: Limits) -> Arc:
    """`track` has one row: how far each period's uses lie along the way that they went in the event's period."""

    def keeps_half(signal: Signal) -> bool:
        """The direction was fitted to the period that stood out, so only later periods can confirm it."""
        later = slice(event.period + 1, signal.periods.stop)
        uses = track.uses[0, later]
        return bool(uses.any()) and np.average(track.values[0, later], weights=uses) > track.values[0, event.period] / 2

    def confirms(signal: Signal) -> bool:
        """A second story on this track would hide the periods in which the first one fades."""
        is_unproven = all(arc.proven_at is None for arc in following.arcs)
        return signal.sign > 0 and is_unproven and keeps_half(signal)

    following = Following(track, limits, _RATE, confirms=confirms)
    following.resume(Progress([], np.full((1, event.baseline), True), np.ones(event.baseline)))  # those are empty
    # Its passages and shares take the earlier periods for the old use, so its dates must too.
    return following.follow([replace(event, is_the_start=True)])[0]
