"""Fisher's exact test of two shares. SciPy has it too, in a module that takes most of a second to import."""

from math import comb
from typing import NamedTuple


class Tally(NamedTuple):
    hits: int
    total: int


def rise_p(before: Tally, after: Tally) -> float:
    """Of `after` having so many of the hits, or more, if both had one share."""
    ways = _ways(before, after)
    return sum(ways[after.hits :]) / sum(ways)


def difference_p(before: Tally, after: Tally) -> float:
    """Of the hits being divided in a way as unlikely as this one, or more so."""
    ways = _ways(before, after)
    return sum(each for each in ways if each <= ways[after.hits]) / sum(ways)


def _ways(before: Tally, after: Tally) -> list[int]:
    """For each number of hits that `after` could have, from none up."""
    hits = before.hits + after.hits
    return [comb(after.total, late) * comb(before.total, hits - late) for late in range(hits + 1)]
