"""Lasting change, on series with a known answer."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.stats.courses import Event
from monitor.stats.design import Limits
from monitor.stats.fading import arc_of_meaning
from monitor.stats.following import Following
from monitor.stats.rehearsal import periods_that_raise
from monitor.stats.steps import Tracks
from monitor.study.resuming import follow_on
from monitor.tasks.workers import Workers
from monitor.tasks.workspace import Workspace


def tracks_of(shares, uses, random):
    uses = np.broadcast_to(uses, shares.shape)
    values = (2 * random.binomial(uses, shares) - uses) / np.maximum(uses, 1)
    return Tracks(values, 1.0 * uses, 1.0 * uses, uses * (1 - values**2), 1.0 * uses)


def follow(tracks):
    return Following(tracks, Limits(20, 8), 0.05).follow()


@pytest.mark.parametrize(
    ("shares", "courses"),
    [
        ([0.3] * 12 + [0.7] * 8, ["lasting"]),
        ([0.1] * 2 + [0.9] * 2, ["lasting"]),
        ([0.3] * 12 + [0.99] + [0.3] * 8, []),
        ([0.3] * 10 + [0.8] * 3 + [0.3] * 4, ["ended"]),
        ([0.1] * 10 + [0.5] * 10 + [0.9] * 10, ["lasting", "lasting"]),
        (list(np.linspace(0.27, 0.73, 24)), ["gradual"]),
    ],
)
def test_each_shape_gets_its_course(shares, courses):
    random, right = np.random.default_rng(0), 0
    for _ in range(20):
        family = np.vstack([shares, np.full((9, len(shares)), 0.5)])
        right += [arc.course for arc in follow(tracks_of(family, 80, random)) if arc.row == 0] == courses
    assert right >= 18


@pytest.mark.parametrize(
    ("since", "course", "last"),
    [
        ([2.2, 1.8, 1.3, 1.2, 0.2, 0.3, 0, 0.3, 0.3], "ended", 7),
        ([2.2, 2.1, 2.2, 2.1, 1.5, 1.5, 1.5, 1.5, 1.5], "lasting", 12),
        ([1, 1, 1, 1, 3, 3, 3, 3, 3], "lasting", 12),
    ],
)
def test_a_new_use_is_followed_to_its_end_though_it_moves_on_the_way(since, course, last):
    values, uses = np.array([[0, 0, 0, 0, *since]]), np.full((1, 13), 100.0)
    arc = arc_of_meaning(Event(0, 4, 0, 1, 0.001), Tracks(values, uses, uses, uses, uses), Limits(20, 8))
    assert (arc.course, arc.start, arc.last) == (course, 4, last)


@pytest.mark.parametrize(
    ("series", "course", "top"),
    [
        ([0, 0.3, 0.6, 0.9, 1.2, 1.5], "lasting", 4),
        ([0, 0, 0, 1.4, 2, 2, 2, 2], "lasting", 4),
        ([0, 0, 0, 0.4, 0.8, 1.2, 1.6, 2, 2.4, 2.8], "gradual", 9),
    ],
)
def test_a_new_use_is_never_dated_within_the_periods_that_it_was_set_against(series, course, top):
    uses = np.full((1, len(series)), 100.0)
    arc = arc_of_meaning(Event(0, 4, 0, 1, 0.001), Tracks(np.array([series]), uses, uses, uses, uses), Limits(20, 8))
    assert (arc.course, arc.start, arc.top) == (course, 4, top)


def test_periods_with_news_of_their_own_seldom_raise_a_story():
    random, raised = np.random.default_rng(0), []
    for _ in range(15):
        news = random.standard_t(5, (100, 30)) * random.uniform(0, 0.6, (100, 1))
        raised += periods_that_raise(follow(tracks_of(1 / (1 + np.exp(-news)), 75, random)), 30)
    assert np.mean(raised) <= 0.05


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(1, 29))
def test_a_later_period_changes_nothing_that_was_raised_before(seed, periods):
    random = np.random.default_rng(seed)
    wandering = np.cumsum(random.normal(size=(8, 30)) * (random.random((8, 30)) < 0.2), axis=1)
    tracks = tracks_of(1 / (1 + np.exp(-wandering)), random.choice([0, 1, 30, 200], (8, 30)), random)
    early, late = follow(tracks[:, :periods]), follow(tracks)
    assert [(a.row, a.proven_at) for a in early] == [(a.row, a.proven_at) for a in late if a.seen_at < periods]
    assert all(arc.first <= arc.start <= arc.last for arc in late)


def test_every_story_of_a_wandering_series_has_two_sides_to_show():
    random = np.random.default_rng(0)
    steps = random.normal(size=(40, 60)) * (random.random((40, 60)) < 0.2) + random.normal(0, 0.1, (40, 60))
    tracks = tracks_of(1 / (1 + np.exp(-np.cumsum(steps, axis=1))), 75, random)
    events = [
        Event(row, at, at - 4, int(np.sign(steps[row, at])), 0.01) for row, at in np.argwhere(abs(steps) > 1) if at > 3
    ]
    following = Following(tracks, Limits(20, 8), 0.05)
    arcs = following.follow(events)
    assert not all(all(arc.sides(following.curve(arc, arc.last))) for arc in arcs), "the case must come up"
    assert all(all(arc.sides(following.final_curve(arc))) for arc in arcs)


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.integers(17, 40))
def test_following_on_from_kept_progress_gives_the_same_stories(tmp_path_factory, seed, periods):
    random = np.random.default_rng(seed)
    steps = random.normal(size=(8, periods)) * (random.random((8, periods)) < 0.2)
    tracks = tracks_of(1 / (1 + np.exp(-np.cumsum(steps, axis=1))), 75, random)
    large = np.argwhere(abs(steps) > 1).tolist()
    events = [Event(row, at, at - 4, int(np.sign(steps[row, at])), 0.01) for row, at in large if at > 3]
    workspace = Workspace(str(tmp_path_factory.mktemp("workspace")))

    def following():
        return Following(tracks, Limits(20, 8), 0.05, subject=[0, 0, 1, 1, 2, 3, 4, 5])

    whole = list(map(vars, following().follow(events)))
    for _ in ("writes its progress", "reads it"):
        assert list(map(vars, follow_on(Workers(workspace, jobs=1), following(), events, rows=()))) == whole
    assert len(workspace.listing()) == 1
