"""Rehearses a project's stories with its periods in random order: each keeps its news, and nothing lasts."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from monitor.enums import LensName, Scope
from monitor.stats.rehearsal import periods_that_raise, plant, raised_by
from monitor.stats.steps import BASELINE, FEWEST_A_SIDE
from monitor.study.following import following_of, tracks_of
from monitor.study.scores import PER_USES, Scores
from monitor.study.study import Study

SIZES = (10, 25, 50)  # more concept words near every 100 uses
_LONGEST_WAIT = 12  # periods
_PLANTED_SHARE = 0.1


@dataclass
class Rehearsed:
    raised: list[bool] = field(default_factory=list)
    delays: dict[int, list[float]] = field(default_factory=lambda: defaultdict(list))
    waited: int = 0  # the most periods that a planted change had to be found in


def rehearse(study: Study, orders: int) -> Rehearsed:
    periods = len(study.with_text)
    if periods < 2 * FEWEST_A_SIDE:
        return Rehearsed()
    series, random = Scores(study).tracked, np.random.default_rng(study.settings.training.seed)
    tracks, least = tracks_of(series), 2 * study.settings.changes.min_occurrences
    words = [
        row
        for row, each in enumerate(series)
        if (each.subject.scope, each.lens) == (Scope.WORD, LensName.DIRECT) and each.means.uses.sum() >= least
    ]
    start = min(BASELINE, max(periods // 2, periods - _LONGEST_WAIT))
    found = Rehearsed(waited=min(_LONGEST_WAIT, periods - start))
    for _ in range(orders):
        shuffled = tracks[:, random.permutation(periods)]
        found.raised += periods_that_raise(following_of(study, series, shuffled).follow(), periods)
        shuffled = shuffled[:, : start + found.waited]
        for size in SIZES if words else ():
            rows = random.choice(words, max(1, round(_PLANTED_SHARE * len(words))), replace=False).tolist()
            planted = plant(shuffled, raised_by(shuffled, size / PER_USES), rows, start)
            found.delays[size] += planted.delays(following_of(study, series, planted.tracks).follow())
    return found
