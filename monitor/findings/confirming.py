"""The guards of a single period's test, for lasting change: lists, and shifts of the whole corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from monitor.stats.corpus_shift import CorpusShift
from monitor.stats.following import Signal
from monitor.stats.levels import step_weights
from monitor.stats.steps import Tracks

_CORPUS_MOVED, _REST_OF_LIST_MOVED = 2.0, 3.0  # standard errors


@dataclass(frozen=True)
class Guards:
    tracks: Tracks
    corpus_of: Mapping[int, int]  # from the row of a word or list to the corpus's, by the same lens
    members_of: Mapping[int, Sequence[int]]  # from the row of a list to those of its words

    def __call__(self, signal: Signal) -> bool:
        return not self._follows_corpus(signal) and not self._rests_on_one_word(signal)

    def _follows_corpus(self, signal: Signal) -> bool:
        if signal.row not in self.corpus_of:
            return False
        tracks, shift = signal.alongside(self.tracks[[self.corpus_of[signal.row], signal.row]])
        before = tracks[:, shift.first : shift.split or tracks.uses.shape[1] // 2]
        rates = (before.mentions * (before.uses > 0)).sum(axis=1) / np.maximum(before.uses.sum(axis=1), 1)
        if abs(shift.effect[0]) < _CORPUS_MOVED * shift.error[0] or not rates[0]:
            return False
        return bool(CorpusShift(shift.effect[0] / rates[0]).accounts_for(shift.effect, shift.error, rates)[1])

    def _rests_on_one_word(self, signal: Signal) -> bool:
        if signal.row not in self.members_of:
            return False
        tracks, shift = signal.alongside(self.tracks[list(self.members_of[signal.row])])
        middle = shift.split or tracks.uses.shape[1] // 2
        before, after = tracks.uses[:, shift.first : middle].sum(axis=1), tracks.uses[:, middle:].sum(axis=1)
        weights = step_weights(before, after)
        pulls = signal.sign * shift.effect * weights
        rest = np.arange(len(pulls)) != np.argmax(pulls)
        return bool(pulls[rest].sum() <= _REST_OF_LIST_MOVED * np.linalg.norm((shift.error * weights)[rest]))
