"""The models of the periods that are compared, on the comparison's vocabulary."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from monitor.embedding.align import Frame, frames, read_halves
from monitor.embedding.store import load_space
from monitor.findings.comparison import Comparison

_CONTEXT_USES_PER_PERIOD = 10


class Models:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._workspace, self._periods = comparison, comparison.workspace, comparison.periods
        self.measured = [at for at, period in enumerate(self._periods) if period.model]

    @cached_property
    def frames(self) -> dict[int, Frame]:
        """For the compared periods that have a model."""
        chain = [period for period in self._comparison.question.chain if period.model]
        by_label = dict(zip((period.label for period in chain), frames(self._workspace, chain), strict=True))
        return {period: by_label[self._periods[period].label] for period in self.measured}

    @property
    def dimensions(self) -> int:
        return len(self.frames[self.measured[0]].rotation)

    @property
    def measures_drift(self) -> bool:
        positions = self._comparison.design.positions[self.measured]
        has_both_sides = len(set(positions.tolist())) > 1
        return has_both_sides and all(self._periods[period].halves for period in self.measured)

    @cached_property
    def excess(self) -> np.ndarray:
        """Each word's excess displacement, or NaN.

        It is that between the two sides, their periods weighted by their uses; for a trend, that between
        the first and last periods that use the word often enough.
        """
        comparison, enough = self._comparison, self._comparison.limits.uses
        frequent = np.flatnonzero(comparison.totals >= 2 * enough)
        before, after = np.zeros((2, len(frequent), self.dimensions), np.float32)
        noise_before, noise_after, weight_before, weight_after = np.zeros((4, len(frequent)), np.float32)
        for period, frame in self.frames.items():
            if frame.chain != self.frames[self.measured[-1]].chain:
                continue
            mean, noise = read_halves(self._workspace, self._periods[period], self._rows(period)[frequent])
            here = mean @ frame.rotation
            weight = np.where(np.isfinite(noise), comparison.counts(period)[frequent], 0)
            if comparison.question.trend:
                early = (weight >= enough) & (weight_before == 0)
                late = (weight >= enough) & (weight_before > 0)
                after[late], noise_after[late], weight_after[late] = 0, 0, 0  # only the last counts
            else:
                late = (weight > 0) & (comparison.design.positions[period] > 0)
                early = (weight > 0) & ~late
            before[early] += here[early] * weight[early, None]
            noise_before[early] += noise[early] * weight[early]
            weight_before[early] += weight[early]
            after[late] += here[late] * weight[late, None]
            noise_after[late] += noise[late] * weight[late]
            weight_after[late] += weight[late]
        weight_before[weight_before == 0], weight_after[weight_after == 0] = np.nan, np.nan
        distance = 1 - np.sum(before * after, axis=1) / weight_before / weight_after
        excess = np.full(len(comparison.words), np.nan)
        excess[frequent] = distance - (noise_before / weight_before + noise_after / weight_after) / 2
        return excess

    def mean_vectors(self, periods: Sequence[int], numbers: np.ndarray | None = None) -> np.ndarray:
        """Centred, aligned vectors averaged over the periods that have them, by the periods' sizes."""
        numbers = self.context_words if numbers is None else numbers
        total = np.zeros((len(numbers), self.dimensions), np.float32)
        weight = np.zeros(len(numbers), np.float32)
        for period in periods:
            space, rows = load_space(self._workspace, self._periods[period].model), self._rows(period)[numbers]
            size = self._periods[period].tokens.size
            total[rows >= 0] += size * np.nan_to_num(space.centred[rows[rows >= 0]]) @ self.frames[period].rotation
            weight[rows >= 0] += size
        return total / np.maximum(weight, 1)[:, None]

    @cached_property
    def context_words(self) -> np.ndarray:
        # Chosen by pooled counts, which are blind to dates. A rare word's vector mostly tells which
        # model it came from, and would pass for a change.
        return np.flatnonzero(self._comparison.totals >= _CONTEXT_USES_PER_PERIOD * len(self.measured))

    @cached_property
    def _model_numbers(self) -> dict[int, np.ndarray]:
        words = {period: self._workspace.read(self._periods[period].model, "words") for period in self.measured}
        return {period: self._comparison.numbered(each) for period, each in words.items()}

    def _rows(self, period: int) -> np.ndarray:
        """Each word's row in the period's model, or -1."""
        rows = np.full(len(self._comparison.words), -1)
        rows[self._model_numbers[period]] = np.arange(len(self._model_numbers[period]))
        return rows
