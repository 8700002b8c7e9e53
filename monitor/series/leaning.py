"""Turns one space into values of bias, for words and for lists, with bands where it has half-models."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from monitor.enums import Status
from monitor.estimate import Estimate
from monitor.measures import bias
from monitor.measures.metric import BiasMetric, Need, VectorMetric
from monitor.measures.metrics import cosine
from monitor.measures.metrics.weat import effect_size_slopes, weat
from monitor.measures.registry import metrics_of
from monitor.measures.space import Space, take
from monitor.results.records import BiasValue, ListValue
from monitor.stats.bands import SplitNoise
from monitor.text.lexicon import Contrast
from monitor.text.pairs import Pairs

USABLE = (Status.OK, Status.CONCEPT_PARTIAL)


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

    @property
    def bias_metrics(self) -> list[BiasMetric]:
        return list(metrics_of(BiasMetric, self.metrics).values())

    def needs(self, need: Need) -> bool:
        return any(need in metric.needs for metric in self.bias_metrics)


@dataclass(frozen=True)
class Leans:
    """One metric of one contrast. `mean` gives the mean over some known words, and its margin."""

    status: Status
    known: Container[str] = ()
    mean: Callable[[list[str]], tuple[float, float]] = lambda words: (np.nan, np.nan)
    absent: Status = Status.WORD_TOO_RARE

    def usable(self, words: list[str]) -> list[str]:
        return [word for word in words if word in self.known and self.status in USABLE]

    def estimate(self, words: list[str], bands: bool) -> Estimate:
        if not (usable := self.usable(words)):
            return Estimate(self.absent if self.status in USABLE else self.status)
        value, margin = self.mean(usable)
        return Estimate.within(value, margin, self.status) if bands else Estimate(self.status, value)


@dataclass(frozen=True)
class Sheet:
    """Makes one period's records of bias."""

    asked: Measuring
    period: str = ""
    uses: Mapping[str, int] | None = None

    def values(self, metric: BiasMetric, contrast: Contrast, leans: Leans) -> Iterator[BiasValue | ListValue]:
        """One for each word and each list. A list's value is the mean over its words that have one."""
        lists_only = isinstance(metric, VectorMetric) and metric.unsigned
        for word in [] if lists_only else self.asked.words:
            yield BiasValue(
                period=self.period,
                bias=contrast.bias,
                toward=contrast.toward,
                metric=metric.name,
                word=word,
                estimate=leans.estimate([word], self.asked.bands),
                occurrences=None if self.uses is None else self.uses[word],
            )
        for name, words in self.asked.lists.items():
            estimate = leans.estimate(words, self.asked.bands)
            yield self.list_value(metric.name, contrast, name, estimate, len(leans.usable(words)))

    def list_value(self, metric: str, contrast: Contrast, name: str, estimate: Estimate, words: int) -> ListValue:
        return ListValue(
            period=self.period,
            bias=contrast.bias,
            toward=contrast.toward,
            metric=metric,
            word_group=name,
            estimate=estimate,
            words=words,
        )

    def weat_value(self, contrast: Contrast, lists: tuple[str, str], estimate: Estimate, words: int = 0) -> ListValue:
        return replace(self.list_value("weat", contrast, lists[0], estimate, words), against_group=lists[1])

    def unavailable(self, status: Status) -> Iterator[BiasValue | ListValue]:
        for contrast in self.asked.contrasts:
            for metric in self.asked.bias_metrics:
                yield from self.values(metric, contrast, Leans(status))
            yield from (self.weat_value(contrast, lists, Estimate(status)) for lists in self.asked.weat)


def concept_status(known: Container[str], concepts: Sequence[Sequence[str]]) -> Status:
    least = min(sum(word in known for word in words) / max(len(words), 1) for words in concepts)
    return Status.CONCEPT_MISSING if least < 0.5 else Status.CONCEPT_PARTIAL if least < 1 else Status.OK


class Leaning:
    def __init__(self, space: Space, sheet: Sheet, halves: Sequence[Sequence[Space]] = ()) -> None:
        self.space, self.sheet, self.asked, self.halves = space, sheet, sheet.asked, halves
        self._half_rows = [[half.rows(space.words) for half in pair] for pair in halves]

    def values(self, counted: Callable[[Contrast], Leans] | None = None) -> Iterator[BiasValue | ListValue]:
        """`counted` gives the leans of the scored uses, where there is text."""
        for contrast in self.asked.contrasts:
            for metric in self.asked.bias_metrics:
                if counted is None and metric.needs & Need.TEXT:
                    leans = Leans(Status.NEEDS_TEXT)
                elif isinstance(metric, VectorMetric):
                    leans = self._leans(contrast, metric)
                elif counted:
                    leans = counted(contrast)
                yield from self.sheet.values(metric, contrast, leans)
            yield from (self._weat(contrast, lists) for lists in self.asked.weat)

    def _leans(self, contrast: Contrast, metric: VectorMetric) -> Leans:
        space = self.space
        status, values, noise = self._measure(contrast, metric)

        def mean(words: list[str]) -> tuple[float, float]:
            rows = space.rows(words)
            weights = (np.sign(values[rows]) if metric.unsigned else np.ones(len(rows))) / len(rows)
            units = space.centred if metric.centred else space.units
            return float(weights @ values[rows]), noise.margin(rows, units, weights) if noise else np.nan

        return Leans(status, space.index, mean, space.absent)

    def _weat(self, contrast: Contrast, lists: tuple[str, str]) -> ListValue:
        status, values, noise = self._measure(contrast, cosine.METRIC)
        first, second = (self.space.known_rows(self.asked.lists[name]) for name in lists)
        if status not in USABLE or min(len(first), len(second)) < 2:
            return self.sheet.weat_value(contrast, lists, Estimate(self.space.absent if status in USABLE else status))
        test, rows = weat(values[first], values[second]), np.concatenate([first, second])
        if np.isnan(test.effect_size):
            return self.sheet.weat_value(contrast, lists, Estimate(Status.NO_SPREAD), len(rows))
        slopes = effect_size_slopes(values[first], values[second])
        margin = noise.margin(rows, self.space.units, slopes) if noise else np.nan
        if status is Status.OK and len(first) != len(second):
            status = Status.UNEQUAL_LISTS
        size = test.effect_size
        estimate = Estimate.within(size, margin, status) if self.asked.bands else Estimate(status, size)
        return replace(self.sheet.weat_value(contrast, lists, estimate, len(rows)), p_value=test.p_value)

    def _measure(self, contrast: Contrast, metric: VectorMetric) -> tuple[Status, np.ndarray, SplitNoise | None]:
        space, paired = self.space, Need.PAIRS in metric.needs
        sides = bias.sides_of(contrast.weights, self.asked.pairs[contrast.bias] if paired else self.asked.chosen)
        status = _pair_status(space, sides) if paired else concept_status(space.index, [words for words, _ in sides])
        splits = []
        for halves, rows in zip(self.halves, self._half_rows, strict=True):
            shared = _shared(sides, halves, paired)
            first, second = (take(metric.lean(half, shared), at) for half, at in zip(halves, rows, strict=True))
            splits.append((first, second))
        values = metric.lean(space, sides)
        noise = SplitNoise.of(values, splits, space.counts) if splits and space.counts is not None else None
        return status, values, noise


def _pair_status(space: Space, sides: bias.Sides) -> Status:
    wanted, _ = sides[0]
    present, _ = _shared(sides, [space], paired=True)[0]
    if not present:
        return Status.PAIRS_MISSING
    return Status.CONCEPT_PARTIAL if len(present) < len(wanted) else Status.OK


def _shared(sides: bias.Sides, spaces: Sequence[Space], paired: bool) -> bias.Sides:
    """The words, or whole pairs, that all these spaces have."""
    present = [[all(word in space.index for space in spaces) for word in words] for words, _ in sides]
    if paired:
        present = [list(map(all, zip(*present, strict=True)))] * len(sides)
    return [
        ([word for word, kept in zip(words, mask, strict=True) if kept], weight)
        for (words, weight), mask in zip(sides, present, strict=True)
    ]
