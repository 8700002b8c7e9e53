"""The models of the periods that are compared, on the comparison's vocabulary."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from monitor.embedding.align import Frame, frames
from monitor.enums import Shortage
from monitor.findings.comparison import Comparison
from monitor.measures.drift import displacement
from monitor.measures.space import centred

_CONTEXT_USES_PER_PERIOD = 10
_FREQUENCY_BANDS = 10


class Models:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._workspace, self._periods = comparison, comparison.workspace, comparison.periods
        self.measured = [at for at, period in enumerate(self._periods) if period.is_trained]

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
        """Whether both sides have a model that may be trusted."""
        return self._has_both_sides(self.measured)

    @property
    def shortage(self) -> Shortage:
        """Why drift is not measured."""
        with_model = [at for at, period in enumerate(self._periods) if period.model]
        return Shortage.UNDER_TRAINED if self._has_both_sides(with_model) else Shortage.PERIOD_TOO_SMALL

    def moved_furthest(self, numbers: np.ndarray, count: int) -> np.ndarray:
        """Of these words, those whose own vectors moved most for their frequency. It is rough, but reads no text."""
        positions = self._comparison.design.positions[self.measured]
        is_late = positions > (positions.min() + positions.max()) / 2
        sides = [np.array(self.measured)[side].tolist() for side in (~is_late, is_late)]
        distance = displacement(*(self.mean_vectors(side, numbers) for side in sides))
        uses = np.min([np.sum([self._comparison.counts(at)[numbers] for at in side], axis=0) for side in sides], axis=0)
        known = np.flatnonzero(np.isfinite(distance))
        for alike in np.array_split(known[np.argsort(uses[known], kind="stable")], _FREQUENCY_BANDS):
            distance[alike] -= np.median(distance[alike]) if len(alike) else 0
        return numbers[known[np.argsort(-distance[known], kind="stable")[:count]]]

    def _has_both_sides(self, periods: list[int]) -> bool:
        return len(set(self._comparison.design.positions[periods].tolist())) > 1

    def mean_vectors(self, periods: Sequence[int], numbers: np.ndarray | None = None) -> np.ndarray:
        """Centred, aligned vectors averaged over the periods that have them, by the periods' sizes."""
        numbers = self.context_words if numbers is None else numbers
        total = np.zeros((len(numbers), self.dimensions), np.float32)
        weight = np.zeros(len(numbers), np.float32)
        for period in periods:
            vectors, rows = self._workspace.read(self._periods[period].model, "vectors"), self._rows(period)[numbers]
            size = self._periods[period].tokens.size
            total[rows >= 0] += size * np.nan_to_num(centred(vectors, rows[rows >= 0])) @ self.frames[period].rotation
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
