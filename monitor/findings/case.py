"""Looks into one finding: what adds to it, and what it can do without."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from monitor.enums import LensName, Scope
from monitor.findings.drifting import Drifting
from monitor.findings.echoes import Echoes, echoes, in_set_phrase, retellings
from monitor.findings.examine import Examination
from monitor.findings.lenses import MEANING
from monitor.findings.outcomes import Mover, Outcome, Phrase, Rates, Share
from monitor.findings.pieces import STRAY_PIECES, pieces
from monitor.measures.space import unit
from monitor.stats.capping import weights_of_uses
from monitor.stats.drivers import mean_by, parts_of
from monitor.stats.levels import step_weights
from monitor.stats.meaning import meaning_test
from monitor.stats.scored import ScoredUses
from monitor.stats.slope import Slope, slope_test
from monitor.text.stored import Labels
from monitor.text.uses import THEMATIC_REACH, Lens, scored

_SCORES_AT_ONCE = 2_000_000
_MOVERS, _MOVERS_LOOKED_AT = 6, 40
_FEWEST_CLUSTERS = 3  # that a word must be nearby in, to tell of a change of meaning
_CARRIERS, _CARRIED_SHARE = 5, 0.75


@dataclass(frozen=True)
class Remainder:
    p: float
    lost_share: float  # of the effect; 0 where the loss could be chance


class Case:
    """One finding, seen through a lens whose score rises in the direction of the change."""

    def __init__(self, examination: Examination, finding: Outcome) -> None:
        self.comparison, self.lenses = examination.comparison, examination.lenses
        self.finding, self.design = finding, examination.comparison.design
        self._known_echoes, self._is_over_time = examination.known_echoes, examination.is_over_time
        self._drifting = Drifting(examination)
        subject = examination.subjects.index(finding.subject)
        uses = examination.encoded(subject) if finding.lens is LensName.ENCODER else examination.uses_of(subject)
        present, word = np.unique(uses.word, return_inverse=True)
        self.uses, self.words = replace(uses, word=word), [examination.words[number] for number in present]
        self.after = self.design.level_of(uses.document) >= finding.split
        stratum = self.design.stratum_of_unit[self.design.unit_of_document[uses.document]]
        self._cell = np.unique(word * self.design.strata + stratum, return_inverse=True)[1]
        self.counted: dict[str, list[str]] = {}
        if finding.contrast and finding.lens:
            self.counted = self.lenses.counted(finding.lens, finding.contrast)
            self.lens = self._bias_lens()
            self.scores = self.lens.scores(self.uses)
            return
        direction = unit(meaning_test(examination.meanings(subject), MEANING, self.design).direction).astype(np.float32)
        if finding.lens is LensName.ENCODER:
            self.scores = self.uses.scores[MEANING] @ direction
            self.lens = self._lens_of_company()
        else:
            self.lens = replace(self.lenses.meaning, values=self.lenses.meaning.values @ direction)
            self.scores = self.lens.scores(self.uses)

    def concept_rates(self) -> dict[str, Rates]:
        """A list's words, and any strata, have the same weights on both sides, as they have in its test."""
        sides = ~self.after, self.after
        uses = [np.bincount(self._cell, side) for side in sides]
        weights = step_weights(*uses)
        rates = {}
        for concept in self.counted:
            counts = 100 * self._counting({concept: 1.0}).scores(self.uses)
            means = [
                np.bincount(self._cell, counts * side) / np.maximum(n, 1) for side, n in zip(sides, uses, strict=True)
            ]
            rates[concept] = Rates(*(float(weights @ mean / max(weights.sum(), 1e-9)) for mean in means))
        return rates

    @cached_property
    def carriers(self) -> list[str]:
        """The fewest words, and at least two, that give three quarters of a list's movement."""
        pull = np.maximum(np.bincount(self.uses.word, self._pull), 0)
        order = np.argsort(-pull, kind="stable")[: np.count_nonzero(pull)]
        needed = np.searchsorted(np.cumsum(pull[order]), _CARRIED_SHARE * pull.sum()) + 1
        return [self.words[word] for word in order[: min(max(needed, 2), _CARRIERS)]]

    @cached_property
    def movers(self) -> list[Mover]:
        """The words whose coming or going adds most to the change."""
        sides, share = self._weighted_sides, self.parts
        before, after = (100 * replace(self.lens, weights=None).exposure(self.uses, side) for side in sides)
        pushing = np.flatnonzero(share > 0)
        # "Of" and "the" come and go with the words that matter, and tell a reader nothing. Nor does the word itself.
        itself = self.comparison.numbered(self.words if self.finding.subject.scope is Scope.WORD else [])
        dull = (self.comparison.says_nothing[pushing] | np.isin(pushing, itself)) & (not self.counted)
        ranked = pushing[np.lexsort((-share[pushing], dull))[:_MOVERS_LOOKED_AT]].tolist()
        widespread = (word for word in ranked if self.counted or self._is_widespread(word, after[word] > before[word]))
        return [
            Mover(
                token=self.comparison.words[word],
                spelled=self.comparison.spell(word),
                rates=Rates(float(before[word]), float(after[word])),
                share=float(share[word] / share[pushing].sum()),
            )
            for word in islice(widespread, _MOVERS)
        ]

    @cached_property
    def clusters(self) -> np.ndarray:
        """Of each use."""
        return self.design.cluster_of(self.uses.document)

    def _is_widespread(self, word: int, is_later: bool) -> bool:
        """On the side where it is commoner. One book's hero says nothing of the other books, nor does half a word."""
        is_near = (self.uses.context[:, : 2 * self.lens.reach] == word).any(axis=1)
        return len(np.unique(self.clusters[is_near & ~self.is_piece & (self.after == is_later)])) >= _FEWEST_CLUSTERS

    @property
    def phrase(self) -> Phrase | None:
        if not self.in_phrase.any():
            return None
        follows, neighbour = self._strongest_neighbour
        pair = [self.comparison.numbers[self.words[0]], neighbour]
        spelled = " ".join(map(self.comparison.spell, pair if follows else pair[::-1]))
        shares = (100 * float(self.in_phrase[side].mean()) for side in (~self.after, self.after))
        return Phrase(spelled, Rates(*shares))

    @cached_property
    def in_phrase(self) -> np.ndarray:
        """A mask of a word's uses in the two-word phrase that adds most, if over half of the change goes without it."""
        if self.finding.subject.scope is Scope.WORD and self._is_over_time:
            follows, neighbour = self._strongest_neighbour
            inside = self.uses.context[:, follows] == neighbour
            if neighbour and self._effect_without(inside) < self._whole.effect[-1] / 2:
                return inside
        return np.zeros(len(self.uses), bool)

    @cached_property
    def _strongest_neighbour(self) -> tuple[int, int]:
        """Whether it follows the word, and its number; 0 if none adds to the change."""
        beside, size = self.uses.context[:, :2], len(self.comparison.words)
        pull = np.array([np.bincount(neighbours, self._pull, size) for neighbours in beside.T])
        pull[:, self.comparison.says_nothing] = pull[:, 0] = 0
        return divmod(int(np.argmax(pull)), size)

    def _effect_without(self, dropped: np.ndarray) -> float:
        return 0.0 if dropped.all() else float(self._slope_without(dropped).effect[-1])

    def shares(self, labels: Labels) -> list[Share]:
        """Of the segments that use the subject, in the direction of the finding's contrast."""
        scores = self.scores.astype(np.float64) * np.sign(self.finding.effect or 1)
        parts = parts_of(
            self.uses.word, labels.of_document[self.uses.document], self._positions, scores, len(labels.names)
        )
        columns = (each.tolist() for each in (parts.within, parts.mix, parts.uses, parts.growth))
        return [share for share in map(Share, labels.names, *columns) if share.uses]

    def survives_document(self, threshold: float) -> bool:
        """Whether it is still a finding without the document that adds most to it."""
        dropped = self.uses.document == np.argmax(np.bincount(self.uses.document, self._pull))
        return self._p_without(dropped) <= threshold and not self.is_slight_without(dropped)

    def without_echoes(self) -> Remainder:
        return self._without(self.echoes.later)

    def without_stock_lines(self, or_set_phrase: bool = False) -> Remainder:
        """Without echoes and retellings, and perhaps the one set phrase that adds most."""
        if or_set_phrase:
            return self._without(self.is_stock | in_set_phrase(self.uses, self._pull))
        return self._without(self.is_stock)

    @cached_property
    def is_stock(self) -> np.ndarray:
        return self.echoes.later | retellings(self.comparison, self.uses)

    def is_slight_without(self, dropped: np.ndarray) -> bool:
        """Whether a change of meaning falls under its floor. The corpus's is its median word's, which no uses give."""
        if not self.finding.floor or self.finding.subject.scope is Scope.CORPUS:
            return False
        return self._drifting.effect_of(self.uses[~dropped], self.finding.split) < self.finding.floor

    @cached_property
    def is_piece(self) -> np.ndarray:
        if self.finding.subject.scope is Scope.CORPUS:
            return np.zeros(len(self.uses), bool)
        return pieces(self.comparison, self.uses, self.words, self.comparison.totals)

    def rests_on_pieces(self, threshold: float) -> bool:
        """Whether pieces of broken words are most of one side, or the finding needs them to pass or for half of it."""
        share = max(self.is_piece[side].sum() / max(side.sum(), 1) for side in (self.after, ~self.after))
        if share < STRAY_PIECES:
            return False
        if share > 1 / 2 or self.is_slight_without(self.is_piece):
            return True
        rest = self._without(self.is_piece)
        return bool(rest.p > threshold or rest.lost_share > 1 / 2)

    def _without(self, dropped: np.ndarray) -> Remainder:
        if dropped.all():
            return Remainder(1.0, 1.0)
        whole, part = self._whole.effect[-1], self._slope_without(dropped)
        p = self._p_of(part) if self.finding.contrast else self._p_without(dropped)
        lost = whole - part.effect[-1]
        return Remainder(p, float(lost / whole) if lost > 2 * part.error[-1] > 0 else 0.0)

    def p_without_strongest_period(self) -> float:
        period = self.design.level_of(self.uses.document)
        return self._p_without(period == np.argmax(np.bincount(period, self._pull)))

    def depends_on(self, threshold: float) -> list[str]:
        numbers = self.comparison.numbers
        words = [word for words in self.counted.values() for word in words if word in numbers]
        holds = self._holds([self._bias_lens(without=word) for word in words], threshold)
        return [self.comparison.spell(numbers[word]) for word, held in zip(words, holds, strict=True) if not held]

    @cached_property
    def exposures(self) -> list[np.ndarray]:
        """Before and after: how much each word of the vocabulary counts in the mean score."""
        return [self.lens.exposure(self.uses, side) for side in self._weighted_sides]

    @cached_property
    def parts(self) -> np.ndarray:
        """What each word of the vocabulary adds to the change."""
        then, now = self.exposures
        return (now - then) * self.lens.values

    @property
    def echoes(self) -> Echoes:
        """Several findings, and several looks at one, have the same uses."""
        key = self.finding.subject, self.finding.lens is LensName.ENCODER
        if key not in self._known_echoes:
            self._known_echoes[key] = echoes(self.comparison, self.uses)
        return self._known_echoes[key]

    @cached_property
    def _pull(self) -> np.ndarray:
        """What each use adds to the effect."""
        return self._weights * self._off_mean(self._positions) * self._off_mean(self.scores)

    def _off_mean(self, values: np.ndarray) -> np.ndarray:
        return values - mean_by(self._cell, self._weights * values) / mean_by(self._cell, self._weights)

    @cached_property
    def _weights(self) -> np.ndarray:
        """What each use counts for in the finding's test."""
        is_capped = self.lenses.caps_units and not self.finding.contrast
        return weights_of_uses(self.uses, self.design) if is_capped else np.ones(len(self.uses))

    @property
    def _weighted_sides(self) -> tuple[np.ndarray, np.ndarray]:
        return self._weights * ~self.after, self._weights * self.after

    @property
    def _positions(self) -> np.ndarray:
        return self.design.positions[self.design.level_of(self.uses.document)]

    def _lens_of_company(self) -> Lens:
        """An encoder has no values for the words nearby, so each gets the mean score of the uses that it is near."""
        nearby, size = self.uses.context[:, : 2 * THEMATIC_REACH], len(self.comparison.words)
        scores = np.repeat(self.scores - self.scores.mean(), nearby.shape[1])
        values = np.bincount(nearby.ravel(), scores, size) / (np.bincount(nearby.ravel(), minlength=size) + 1)
        values[0] = 0
        return Lens(MEANING, values.astype(np.float32), THEMATIC_REACH)

    def _bias_lens(self, without: str = "") -> Lens:
        assert self.finding.contrast
        sign = float(np.sign(self.finding.effect or 1))
        weights = {concept: sign * weight for concept, weight in self.finding.contrast.weights.items()}
        return self._counting(weights, without)

    def _counting(self, weights: dict[str, float], without: str = "") -> Lens:
        assert self.finding.contrast and self.finding.lens
        return self.lenses.counting(self.finding.lens, self.finding.contrast, weights, without)

    def _p_without(self, dropped: np.ndarray) -> float:
        if self.finding.contrast:
            return self._p_of(self._slope_without(dropped))
        return meaning_test(self.lenses.meanings(self.uses[~dropped], self.design), MEANING, self.design).p

    def _p_of(self, slope: Slope) -> float:
        return min(1.0, self.finding.lenses_tried * float(slope.p[-1])) if slope.effect[-1] > 0 else 1.0

    def _holds(self, lenses: list[Lens], threshold: float) -> list[bool]:
        """Whether the finding reaches the threshold through each lens."""
        level = threshold / self.finding.lenses_tried
        at_once = max(1, _SCORES_AT_ONCE // max(len(self.uses), 1))
        tables = (scored(self.uses, lenses[at : at + at_once]) for at in range(0, len(lenses), at_once))
        slopes = (each for table in tables for each in self._slopes(table))
        return [bool(slope.effect[-1] > 0 and slope.p[-1] <= level) for slope in slopes]

    @cached_property
    def _table(self) -> ScoredUses:
        """The uses through the lens. It leaves out the words nearby, which are most of a long list's memory."""
        scores = self.lens.scores(self.uses) if self.finding.lens is LensName.ENCODER else self.scores
        return ScoredUses(self.uses.word, self.uses.document, self.uses.count, {self.lens.name: scores})

    @cached_property
    def _whole(self) -> Slope:
        return self._slopes(self._table)[0]

    def _slope_without(self, dropped: np.ndarray) -> Slope:
        return self._slopes(self._table[~dropped])[0]

    def _slopes(self, uses: ScoredUses) -> list[Slope]:
        """One for each score. The last subject of each is all the words together."""
        table, words = uses.by_unit(self.design), len(self.words)
        slopes = slope_test([table], self.design, self.comparison.limits, words, lists=[np.arange(words)])
        return list(slopes.of.values())
