"""Groups the vectors of a word's uses into senses. A sense is only ever split off, so the others stay themselves."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.cluster.vq import ClusterError, kmeans2, vq
from scipy.linalg import eigh
from scipy.special import bdtr

from monitor.stats.fisher import Tally, rise_p
from monitor.stats.likeness import Yardstick

MOST_SENSES = 5
FEWEST_USES, FEWEST_UNITS = 10, 5  # of a sense
_LEVEL = 0.05  # how often one bell may pass for two humps
_MIDWAY = 0.575  # a bell has this share of its uses midway, of those midway or at the centre of one half
_LEAST_RISE, _RISE_LEVEL = 0.25, 0.001
_RARE = 0.2  # a group that was commoner among a sense's first uses has been counted in it all along
_STARTS, _ROUNDS = 3, 10
_FOLDS = 4


@dataclass(frozen=True)
class _Uses:
    vectors: np.ndarray
    units: np.ndarray
    is_founder: np.ndarray
    is_new: np.ndarray


def centres_of(vectors: np.ndarray, senses: np.ndarray) -> np.ndarray:
    return np.array([vectors[senses == sense].mean(axis=0) for sense in range(senses.max() + 1)])


def nearest_sense(vectors: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """By direction. A broad sense's centre is short, so by distance it would take every use that is like no other."""
    if not len(vectors):
        return np.zeros(0, np.int32)
    lengths = np.maximum(np.linalg.norm(centres, axis=1), 1e-9)
    return np.argmax(vectors @ centres.T / lengths, axis=1).astype(np.int32)


def with_new_senses(
    vectors: np.ndarray,
    senses: np.ndarray,
    units: np.ndarray,
    is_founder: np.ndarray,
    is_new: np.ndarray,
    known: int,
    yardstick: Yardstick | None = None,
) -> np.ndarray:
    """Each use's sense, once all that stand apart are split off from the `known`.

    Founders are the first uses that a sense had. An encoder's vectors come with a `yardstick`.
    """
    senses, waiting = senses.copy(), list(range(known))
    while waiting and known < MOST_SENSES:
        members = np.flatnonzero(senses == (sense := waiting.pop(0)))
        uses = _Uses(vectors[members], units[members], is_founder[members], is_new[members])
        part = _unlike_the_others(uses, yardstick) if yardstick else _apart_or_risen(uses, is_new.sum())
        if part is not None:
            senses[members[part]] = known
            is_founder = is_founder & (senses != known)
            waiting += [sense, known]
            known += 1
    return senses


def _cuts(uses: _Uses) -> list[np.ndarray]:
    """Masks, the best first, each of the part that has fewer founders."""
    cuts = _two_means(uses.vectors) if len(uses.vectors) >= 2 * FEWEST_USES else []
    return [part ^ ((part[uses.is_founder] if uses.is_founder.any() else part).mean() > 1 / 2) for part in cuts]


def _can_be_a_sense(part: np.ndarray, uses: _Uses) -> bool:
    was_rare = part[uses.is_founder].sum() <= _RARE * uses.is_founder.sum()
    return bool(was_rare and uses.is_new[part].any() and _both_have_enough(part, uses.units))


def _unlike_the_others(uses: _Uses, yardstick: Yardstick) -> np.ndarray | None:
    cuts = _cuts(uses)
    for part in chain(cuts, (_with_founders_held(cut, uses) for cut in cuts)):
        if _can_be_a_sense(part, uses) and yardstick.sets_apart(uses.vectors, uses.units, part):
            return part
    return None


def _with_founders_held(part: np.ndarray, uses: _Uses) -> np.ndarray:
    """K-means evens out its parts, so a narrow new sense takes in the near side of a broad old one.

    This goes on with it, but founders count toward the old sense's centre wherever they fall.
    """
    for _ in range(_ROUNDS):
        if not (later := part & ~uses.is_founder).any() or later.all():
            break
        part = vq(uses.vectors, centres_of(uses.vectors, later.astype(int)), check_finite=False)[0] > 0
    return part


def _apart_or_risen(uses: _Uses, all_new: int) -> np.ndarray | None:
    """A group that stands apart from the other uses, or has risen. Word2vec's distances have no scale to go by.

    `all_new` counts the word's new uses in every sense. A small group that rose is a topic of the day.
    """
    for rank, part in enumerate(_cuts(uses)):
        if not _can_be_a_sense(part, uses):
            continue
        if part[uses.is_new].sum() >= _LEAST_RISE * all_new and _has_risen(part, uses):
            return part
        if rank == 0 and _valley_p(_held_out_places(uses.vectors, uses.units, _axis(uses.vectors, part))) <= _LEVEL:
            return part
    return None


def _has_risen(part: np.ndarray, uses: _Uses) -> bool:
    """The groups were found blind to dates, so Fisher's test holds. Each unit has one vote."""
    units, is_founder, is_new = uses.units, uses.is_founder, uses.is_new
    if not is_founder.any() or part[is_new].mean() - part[is_founder].mean() < _LEAST_RISE:
        return False
    then, now = (part[side][np.unique(units[side], return_index=True)[1]] for side in (is_founder, is_new))
    return rise_p(Tally(int(then.sum()), len(then)), Tally(int(now.sum()), len(now))) <= _RISE_LEVEL


def _held_out_places(vectors: np.ndarray, units: np.ndarray, axis: np.ndarray) -> np.ndarray:
    """Each use's place between two groups found without its unit. In many dimensions, any cut fits its own uses."""
    fold, places = np.unique(units, return_inverse=True)[1] % _FOLDS, []
    for held_out in (fold == each for each in range(_FOLDS)):
        others = vectors[~held_out]
        for part in _two_means(others)[:1]:
            part = part ^ (_axis(others, part) @ axis < 0)
            own = _axis(others, part)
            places.append((vectors[held_out] - others[~part].mean(axis=0)) @ own / (own @ own))
    return np.concatenate(places or [np.zeros(0)])


def _valley_p(places: np.ndarray) -> float:
    """Of there being so few uses midway between the two groups, if they were one hump."""
    if not 0 < np.sum(places > 1 / 2) < len(places):
        return 1.0
    low, high = places[places <= 1 / 2].mean(), places[places > 1 / 2].mean()
    first, valley, second = np.histogram((places - low) / (high - low), [-1 / 4, 1 / 4, 3 / 4, 5 / 4])[0]
    hump = min(first, second)
    return float(bdtr(valley, valley + hump, _MIDWAY)) if valley < hump else 1.0


def _axis(vectors: np.ndarray, part: np.ndarray) -> np.ndarray:
    return vectors[part].mean(axis=0) - vectors[~part].mean(axis=0)


def _two_means(vectors: np.ndarray) -> list[np.ndarray]:
    """Ways to cut the uses in two, the best first. There is a start along each main axis, so no seed is needed."""
    centred, size = vectors - vectors.mean(axis=0), len(vectors)
    if size <= _STARTS:
        return []
    spreads, axes = eigh(centred @ centred.T, subset_by_index=(size - _STARTS, size - 1), check_finite=False)
    parts = []
    for axis in axes.T[(spreads > 1e-4) & (axes > 0).any(axis=0) & (axes <= 0).any(axis=0)]:
        start = np.array([centred[axis > 0].mean(axis=0), centred[axis <= 0].mean(axis=0)])
        with suppress(ClusterError):
            parts.append(kmeans2(centred, start, minit="matrix", missing="raise", check_finite=False)[1] > 0)
    return sorted(parts, key=lambda part: -np.sum(_axis(centred, part) ** 2) * part.sum() * np.sum(~part))


def _both_have_enough(part: np.ndarray, units: np.ndarray) -> bool:
    return all(side.sum() >= FEWEST_USES and len(np.unique(units[side])) >= FEWEST_UNITS for side in (part, ~part))
