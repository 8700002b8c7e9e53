"""Turns one space into rows of bias, for words and for lists, with bands where it has half-models."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from monitor.measures import bias
from monitor.measures.metrics.weat import effect_size_slopes, weat
from monitor.measures.space import Space, take
from monitor.results.database import StoredRow
from monitor.stats.bands import SplitNoise
from monitor.text.lexicon import Contrast
from monitor.text.pairs import Pairs

USABLE = ("ok", "concept_partial")


@dataclass(frozen=True)
class Measuring:
    contrasts: list[Contrast]
    concepts: dict[str, list[str]]
    chosen: dict[str, list[str]]
    pairs: dict[str, Pairs]
    words: list[str]
    lists: dict[str, list[str]]
    weat: list[tuple[str, str]]
    metrics: tuple[str, ...]
    bands: bool = False
    neighbour_uses: int = 0
    window: int = 0
    seed: int = 0


@dataclass(frozen=True)
class Lens:
    """One metric of one contrast. `estimate` gives the mean over some known words, and its margin."""

    status: str
    known: Container[str] = ()
    estimate: Callable[[list[str]], tuple[float, float]] = lambda words: (np.nan, np.nan)
    absent: str = "word_too_rare"


def bias_rows(asked: Measuring, metric: str, contrast: Contrast, lens: Lens) -> Iterator[StoredRow]:
    """A row for each word and each list. A list's value is the mean over its words that have one."""
    subjects = [({"word": word}, [word]) for word in asked.words if metric != "direct_bias"]
    subjects += [({"word_group": name}, words) for name, words in asked.lists.items()]
    for subject, words in subjects:
        words = [word for word in words if word in lens.known and lens.status in USABLE]
        row = _key(contrast, metric) | subject | ({"words": len(words)} if "word_group" in subject else {})
        if words:
            yield row | _banded(*lens.estimate(words), lens.status, asked.bands)
        else:
            yield row | {"status": lens.absent if lens.status in USABLE else lens.status}


def unavailable(asked: Measuring, status: str) -> Iterator[StoredRow]:
    for contrast in asked.contrasts:
        for metric in asked.metrics:
            yield from bias_rows(asked, metric, contrast, Lens(status))
        yield from (_weat_key(contrast, lists) | {"words": 0, "status": status} for lists in asked.weat)


def concept_status(known: Container[str], concepts: Sequence[Sequence[str]]) -> str:
    shares = [sum(word in known for word in words) / max(len(words), 1) for words in concepts]
    return "concept_missing" if min(shares) < 0.5 else "concept_partial" if min(shares) < 1 else "ok"


class Leaning:
    def __init__(self, space: Space, asked: Measuring, halves: Sequence[Sequence[Space]] = ()) -> None:
        self.space, self.asked, self.halves = space, asked, halves
        self._half_rows = [[half.rows(space.words) for half in pair] for pair in halves]

    def rows(self, counted: Callable[[Contrast], Lens] = lambda _: Lens("needs_text")) -> Iterator[StoredRow]:
        for contrast in self.asked.contrasts:
            for metric in self.asked.metrics:
                lens = counted(contrast) if metric == "cooccurrence" else self._lens(contrast, metric)
                yield from bias_rows(self.asked, metric, contrast, lens)
            yield from (_weat_key(contrast, lists) | self._weat(contrast, *lists) for lists in self.asked.weat)

    def _lens(self, contrast: Contrast, metric: str) -> Lens:
        space = self.space
        if metric in ("esg", "ppmi") and space.counts is None:
            return Lens("needs_text")
        status, values, noise = self._values(contrast, "direction" if metric == "direct_bias" else metric)

        def estimate(words: list[str]) -> tuple[float, float]:
            rows = space.rows(words)
            weights = (np.sign(values[rows]) if metric == "direct_bias" else np.ones(len(rows))) / len(rows)
            units = space.centred if metric == "centred_cosine" else space.units
            value = bias.direct_bias(values[rows]) if metric == "direct_bias" else float(weights @ values[rows])
            return value, noise.margin(rows, units, weights) if noise else np.nan

        return Lens(status, space.index, estimate, self.space.absent)

    def _weat(self, contrast: Contrast, *names: str) -> StoredRow:
        status, values, noise = self._values(contrast, "cosine")
        first, second = (self.space.known_rows(self.asked.lists[name]) for name in names)
        if status not in USABLE or min(len(first), len(second)) < 2:
            return {"words": 0, "status": self.space.absent if status in USABLE else status}
        test, rows = weat(values[first], values[second]), np.concatenate([first, second])
        if np.isnan(test.effect_size):
            return {"words": len(rows), "status": "no_spread"}
        slopes = effect_size_slopes(values[first], values[second])
        margin = noise.margin(rows, self.space.units, slopes) if noise else np.nan
        status = "unequal_lists" if status == "ok" and len(first) != len(second) else status
        return _banded(test.effect_size, margin, status, self.asked.bands) | {
            "words": len(rows),
            "p_value": test.p_value,
        }

    def _values(self, contrast: Contrast, metric: str) -> tuple[str, np.ndarray, SplitNoise | None]:
        space, function, paired = self.space, bias.METRICS[metric], metric == "direction"
        sides = bias.sides_of(contrast.weights, self.asked.pairs[contrast.bias] if paired else self.asked.chosen)
        status = concept_status(space.index, [words for words, _ in sides])
        if paired:
            share = len(_shared(sides, [space], paired)[0][0]) / max(len(sides[0][0]), 1)
            status = "pairs_missing" if share == 0 else "concept_partial" if share < 1 else "ok"
        splits = []
        for halves, rows in zip(self.halves, self._half_rows, strict=True):
            shared = _shared(sides, halves, paired)
            first, second = (take(function(half, shared), at) for half, at in zip(halves, rows, strict=True))
            splits.append((first, second))
        values = function(space, sides)
        noise = SplitNoise.of(values, splits, space.counts) if splits and space.counts is not None else None
        return status, values, noise


def _shared(sides: bias.Sides, spaces: Sequence[Space], paired: bool) -> bias.Sides:
    """The words, or whole pairs, that all these spaces have."""
    present = [[all(word in space.index for space in spaces) for word in words] for words, _ in sides]
    if paired:
        present = [list(map(all, zip(*present, strict=True)))] * len(sides)
    return [
        ([word for word, kept in zip(words, mask, strict=True) if kept], weight)
        for (words, weight), mask in zip(sides, present, strict=True)
    ]


def _banded(value: float, margin: float, status: str, wanted: bool) -> StoredRow:
    if wanted and np.isfinite(margin):
        return {"value": value, "low": value - margin, "high": value + margin, "status": status}
    return {"value": value, "status": "no_band" if wanted and status == "ok" else status}


def _key(contrast: Contrast, metric: str) -> StoredRow:
    return {"bias": contrast.bias, "toward": contrast.toward, "metric": metric}


def _weat_key(contrast: Contrast, lists: tuple[str, str]) -> StoredRow:
    return _key(contrast, "weat") | {"word_group": lists[0], "against_group": lists[1]}
