"""Sorts one period's uses into the senses known so far, and splits off new ones."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from monitor.embedding.store import load_space
from monitor.findings.comparison import Comparison, Question
from monitor.findings.examine import Examination
from monitor.findings.lenses import MEANING, Lenses
from monitor.findings.pieces import without_pieces
from monitor.senses.company import Company
from monitor.senses.memory import Memory, read_memories
from monitor.senses.quoting import Quoting, Shown
from monitor.senses.shares import UNLABELLED, Share, shares_of
from monitor.stats.senses import FEWEST_UNITS, FEWEST_USES, centres_of, nearest_sense, with_new_senses
from monitor.text.stored import StoredPeriod
from monitor.text.uses import Uses

FEWEST_TO_BEGIN = 40  # uses of a word; fewer cannot show that it has one sense and not two
NEEDED_TO_BEGIN = f"{FEWEST_TO_BEGIN} uses in {FEWEST_UNITS} documents or clusters, and an encoder or a trained model"
_SAMPLE = 200  # of a period's uses, among which a new sense is sought
_RARE = 1 / 4  # of the rate that a label's words had near the sense's first uses
_STRAYS = 0.1  # of a period's uses; so few have no clear centre, and seem like any sense that they lie nearest to


@dataclass(frozen=True)
class EarlierUses:
    """One word's, in a period before the sorter's."""

    period: StoredPeriod
    context: np.ndarray
    vectors: np.ndarray
    unit: np.ndarray


class Sorter:
    """`before` names the artefact of the period before, if that has one."""

    def __init__(self, comparison: Comparison, model: str, before: str) -> None:
        self._comparison = comparison
        workspace, totals = self._comparison.workspace, self._comparison.totals
        self._is_encoded = bool(self._comparison.question.readings)
        self.numbers = dict(self._comparison.numbers)
        self.memories = read_memories(workspace, before, self.numbers)
        self.labels: dict[str, list[str]] = workspace.read(before, "labels") if before else {}
        # For each sense, the index of the period in which it was told apart.
        self.since: dict[str, list[int]] = workspace.read(before, "since") if before else {}
        # For each sense, how often each word of its label stood near a use when it got that label.
        self.first_rates: dict[str, list[list[float]]] = workspace.read(before, "first_rates") if before else {}
        self._words = list(self.numbers)
        space = None if self._is_encoded else load_space(workspace, model)
        concepts = self._comparison.question.concepts.values()
        concept_words = np.array([self.numbers.get(word, -1) for words in concepts for word in words], int)
        self._company = Company(self._words, np.pad(totals, (0, len(self._words) - len(totals))), space, concept_words)
        shown = workspace.read_as(before, "shown", dict[str, dict[int, Shown]]) if before else {}
        self.quoting = Quoting(comparison, shown)

    def read(self, examination: Examination, number: int) -> tuple[Uses, np.ndarray]:
        """A word's whole uses that have a vector, and the vectors. Other periods' uses get this one's word numbers."""
        uses = examination.encoded(number) if self._is_encoded else examination.uses_of(number)
        uses = without_pieces(examination.comparison, uses, examination.words)
        if examination.comparison is not self._comparison:
            uses = replace(uses, context=self._renumbered(examination, uses.context))
        if self._is_encoded:
            return uses, uses.scores[MEANING]
        vectors = self._company.vectors(uses.context, self.numbers.get(examination.words[number], 0))
        known = np.isfinite(vectors[:, 0])
        return uses[known], vectors[known]

    def learn(self, word: str, uses: Uses, vectors: np.ndarray) -> np.ndarray | None:
        """Adds a sample of the uses to the word's memory. Returns its senses' centres, once it has senses."""
        sample = _shuffled(word, len(uses))[:_SAMPLE]
        uses, vectors = uses[sample], vectors[sample]
        new = self._as_memory(uses, vectors)
        old = self.memories.get(word, new[np.zeros(0, int)])
        old_vectors = old.vectors if self._is_encoded else self._company.vectors(old.context, self.numbers[word])
        old_vectors = np.nan_to_num(old_vectors).astype(np.float32)
        if len(old):
            new = replace(new, sense=nearest_sense(vectors, centres_of(old_vectors, old.sense)))
        pool, pooled = Memory.joined([old, new]), np.vstack([old_vectors, vectors])
        if word not in self.labels and (len(pool) < FEWEST_TO_BEGIN or len(np.unique(pool.unit)) < FEWEST_UNITS):
            self.memories[word] = pool[np.arange(len(pool))[-_SAMPLE:]]
            return None
        # A use whose words this period's model lacks has no vector here, and would make a group with its like.
        seen, senses = pooled.any(axis=1), pool.sense.copy()
        is_new = np.arange(len(pool)) >= len(old)
        known = len(self.labels.setdefault(word, []))
        yardstick = self._comparison.yardstick if self._is_encoded else None
        senses[seen] = with_new_senses(
            pooled[seen], senses[seen], pool.unit[seen], pool.is_founder[seen], is_new[seen], max(known, 1), yardstick
        )
        pool = replace(pool, sense=senses, is_founder=pool.is_founder & (senses == pool.sense))
        self.memories[word], centres = pool.thinned(), centres_of(pooled, senses)
        return centres

    def introduce(self, word: str, uses: Uses, vectors: np.ndarray, senses: np.ndarray, centres: np.ndarray) -> None:
        """A new sense gets its label and its passages, from the uses that the period's share counts."""
        sample = _sample_of_each(word, senses)
        uses, vectors = uses[sample], vectors[sample]
        counted = replace(self._as_memory(uses, vectors), sense=senses[sample])
        for sense in range(len(self.labels[word]), len(centres)):
            is_own = counted.sense == sense
            # Small periods make a sense together.
            tokens = self._label(word, sense, counted if is_own.sum() >= FEWEST_USES else self.memories[word])
            shown = np.flatnonzero(is_own | ~is_own.any())
            self.quoting.choose(word, sense, uses[shown], vectors[shown] @ centres[sense], tokens)
            self.since.setdefault(word, []).append(self._comparison.periods[0].index)

    def shares(
        self, word: str, uses: Uses, vectors: np.ndarray, senses: np.ndarray, centres: np.ndarray
    ) -> Iterator[Share]:
        """A sense that has come to be named by other words gets further passages, which bear those out."""
        unit = self._comparison.design.unit_of_document[uses.document]
        sample = _sample_of_each(word, senses)
        for share, tokens in self._described(self._comparison.periods[0], word, uses.context, unit, senses):
            if self.quoting.is_out_of_date(share, tokens):
                own = sample[senses[sample] == share.sense]
                centrality = vectors[own] @ centres[share.sense]
                self.quoting.choose(word, share.sense, uses[own], centrality, tokens, bool(share.new_company))
            yield share

    def shares_before(self, earlier: Question, centres: dict[str, np.ndarray]) -> Iterator[Share]:
        """Of these words in earlier periods, by this period's senses. One can be common before it is told apart."""
        examination = Examination(Lenses(Comparison(self._comparison.workspace, earlier)), list(centres))
        design = examination.comparison.design
        for number, word in enumerate(centres):
            uses, vectors = self.read(examination, number)
            level, unit = design.level_of(uses.document), design.unit_of_document[uses.document]
            for at in np.unique(level):
                period, own = earlier.periods[at], level == at
                then = EarlierUses(period, uses.context[own], vectors[own], unit[own])
                present = self.senses_present(word, then, nearest_sense(vectors[own], centres[word]))
                senses = present[nearest_sense(vectors[own], centres[word][present])]
                yield from (share for share, _ in self._described(period, word, then.context, then.unit, senses))

    def senses_present(self, word: str, earlier: EarlierUses, nearest: np.ndarray) -> np.ndarray:
        """Some uses lie nearest to a sense even before it exists. So a later sense must show that they are its own."""
        present = [0]
        for sense, since in enumerate(self.since[word][1:], 1):
            own = nearest == sense
            has_label = not self._lacks_label(word, sense, earlier.context[own])
            if since <= earlier.period.index or has_label or self._is_read_alike(word, sense, earlier, own):
                present.append(sense)
        return np.array(present)

    def _is_read_alike(self, word: str, sense: int, earlier: EarlierUses, own: np.ndarray) -> bool:
        """An encoder knows "want of taste" for "want of confidence", though they share no word of the label."""
        if not self._is_encoded or len(np.unique(earlier.unit[own])) < 2 or own.mean() < _STRAYS:
            return False
        known = self.memories[word][self.memories[word].sense == sense]
        vectors = np.vstack([known.vectors, earlier.vectors[own]], dtype=np.float32)
        units = np.concatenate([known.unit, -1 - earlier.unit[own]])
        return not self._comparison.yardstick.sets_apart(vectors, units, units < 0)

    def _described(
        self, period: StoredPeriod, word: str, context: np.ndarray, unit: np.ndarray, senses: np.ndarray
    ) -> Iterator[tuple[Share, list[str]]]:
        """Each sense's share of these uses, with the tokens that set it apart if it has uses enough."""
        labels, sample = self.labels[word], _sample_of_each(word, senses)
        for share in shares_of(period.label, word, labels, senses, unit):
            if len(labels) == 1 or share.uses < FEWEST_USES:
                yield share, []
                continue
            is_own = senses == share.sense
            tokens = self._telling(word, context[sample], unit[sample], is_own[sample])
            outgrew = self._has_outgrown_label(word, share.sense, context[is_own])
            outgrew |= self._has_ceded_label(word, share.sense, context, senses)
            # A sense cannot have outgrown a label that it got later.
            outgrew &= period.index >= self.since[word][share.sense]
            yield replace(share, words_near=self._spelled(tokens) or None, outgrew_label=outgrew), tokens

    def _renumbered(self, examination: Examination, context: np.ndarray) -> np.ndarray:
        """In this period's numbers. A word that it lacks counts as none."""
        used, place = np.unique(context, return_inverse=True)
        numbers = np.array([self.numbers.get(examination.comparison.words[each], 0) for each in used], np.int32)
        return numbers[place].reshape(context.shape)

    def _as_memory(self, uses: Uses, vectors: np.ndarray) -> Memory:
        unit = (self._comparison.periods[0].index << 32) + self._comparison.design.unit_of_document[uses.document]
        nothing = np.zeros(len(uses), np.int32)
        return Memory(nothing, nothing > 0, unit, uses.context, vectors if self._is_encoded else vectors[:, :0])

    def _label(self, word: str, sense: int, among: Memory) -> list[str]:
        is_own = among.sense == sense
        tokens = self._telling(word, among.context, among.unit, is_own)
        self.labels[word].append(self._spelled(tokens) or UNLABELLED)
        self.first_rates.setdefault(word, []).append(self._label_rates(word, sense, among.context[is_own]).tolist())
        return tokens

    def _lacks_label(self, word: str, sense: int, context: np.ndarray) -> bool:
        """Whether the label's words are rare near these uses. Which three words come first varies by chance."""
        return bool(self._label_rates(word, sense, context).sum() < _RARE * sum(self.first_rates[word][sense]))

    def _has_outgrown_label(self, word: str, sense: int, context: np.ndarray) -> bool:
        """One word that stays does not make the label true."""
        is_rare = self._label_rates(word, sense, context) < _RARE * np.array(self.first_rates[word][sense])
        return bool(is_rare.mean() > 1 / 2) or self._lacks_label(word, sense, context)

    def _has_ceded_label(self, word: str, sense: int, context: np.ndarray, senses: np.ndarray) -> bool:
        """Whether its label's first word has gone over to other senses, as "social" does with "social security"."""
        if (is_own := senses == sense).sum() < FEWEST_USES:
            return False
        own, others = (self._label_rates(word, sense, context[side])[0] for side in (is_own, ~is_own))
        return bool(own < _RARE * self.first_rates[word][sense][0] <= others)

    def _label_rates(self, word: str, sense: int, context: np.ndarray) -> np.ndarray:
        token = self._comparison.question.rewriting.token
        numbers = [self.numbers.get(token(each), -1) for each in self.labels[word][sense].split(", ")]
        return np.array([np.sum(context == number) for number in numbers]) / max(len(context), 1)

    def _telling(self, word: str, context: np.ndarray, units: np.ndarray, is_own: np.ndarray) -> list[str]:
        return [self._words[number] for number in self._company.label(context, units, is_own, self.numbers[word])]

    def _spelled(self, tokens: list[str]) -> str:
        return ", ".join(self._comparison.spellings.get(token, token).replace("_", " ") for token in tokens)


def _shuffled(word: str, uses: int) -> np.ndarray:
    return np.random.default_rng(zlib.crc32(word.encode())).permutation(uses)


def _sample_of_each(word: str, senses: np.ndarray) -> np.ndarray:
    order = _shuffled(word, len(senses))
    return np.concatenate([order[senses[order] == sense][:_SAMPLE] for sense in np.unique(senses)])
