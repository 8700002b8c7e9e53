"""Several periods opened side by side, on one vocabulary."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from monitor.embedding.align import Frame, frames, read_halves
from monitor.embedding.store import load_space
from monitor.measures.space import take
from monitor.settings.schema import Changes
from monitor.stats.slope import Layout
from monitor.tasks.workspace import Workspace
from monitor.text.lexicon import Contrast, Rules
from monitor.text.stored import StoredPeriod, read_units
from monitor.text.stream import Stream
from monitor.text.uses import DIRECT_REACH, THEMATIC_REACH, Lens, Uses

ANY_WORD = ""  # as a subject: an even sample of all the text
_SAMPLED_USES = 100_000
_CONTEXT_USES_PER_PERIOD = 10
_COMMON_SHARE = 1e-3


@dataclass(frozen=True)
class Question:
    """What to compare, and by which concepts and rules."""

    chain: tuple[StoredPeriod, ...]  # consecutive measured periods, from the first compared to the last
    compared: tuple[int, ...]  # positions in the chain; without `trend`, the last is "after"
    trend: bool
    contrasts: tuple[Contrast, ...]
    concepts: dict[str, list[str]]  # all the configured words, which the direct lens counts
    chosen: dict[str, list[str]]  # those whose vectors are used
    rules: Changes
    rewriting: Rules

    @property
    def periods(self) -> list[StoredPeriod]:
        return [self.chain[position] for position in self.compared]


class Comparison:
    def __init__(self, workspace: Workspace, question: Question) -> None:
        self.workspace, self.question, self.periods = workspace, question, question.periods
        self.numbers: dict[str, int] = {}
        self.spellings: dict[str, str] = {}
        self.renumbering: list[np.ndarray] = []
        self._period_counts: list[np.ndarray] = []
        for period in self.periods:
            stream = Stream(workspace, period.tokens)
            numbers = [self.numbers.setdefault(word, len(self.numbers)) for word in stream.words]
            self.renumbering.append(np.array(numbers, np.int32))
            self._period_counts.append(stream.counts)
            self.spellings |= stream.spellings
        self.words = list(self.numbers)
        self.totals = sum(map(self.counts, range(len(self.periods))), np.zeros(len(self.words), np.int64))

        units = [read_units(workspace, period.units) for period in self.periods]
        self.first_document = np.cumsum([0, *(len(documents) for documents, _ in units)])
        self.first_unit = np.cumsum([0, *(len(clusters) for _, clusters in units)])
        self.unit_of_document = np.concatenate(
            [documents + first for (documents, _), first in zip(units, self.first_unit, strict=False)]
        )
        times = [period.index if question.trend else period is self.periods[-1] for period in self.periods]
        self.layout = Layout(
            np.repeat(np.arange(len(units)), np.diff(self.first_unit)),
            np.unique(np.concatenate([clusters for _, clusters in units]), return_inverse=True)[1],
            np.array(times, np.float64) - times[0],
            question.trend,
        )

    def counts(self, period: int) -> np.ndarray:
        counts = np.zeros(len(self.words), np.int64)
        counts[self.renumbering[period]] = self._period_counts[period]
        return counts

    def counts_by_period(self, number: int) -> list[int]:
        pairs = zip(self.renumbering, self._period_counts, strict=True)
        return [int(counts[numbers == number].sum()) for numbers, counts in pairs]

    def numbered(self, words: Sequence[str]) -> np.ndarray:
        """Each word's number, or -1 if these periods never use it."""
        return np.array([self.numbers.get(word, -1) for word in words], np.int64)

    def spell(self, number: int) -> str:
        word = self.words[number]
        return self.spellings.get(word, word).replace("_", " ")

    def find(self, words: Sequence[str]) -> Uses:
        """Every use of the given distinct words. A use's subject is its word's position among them."""
        subject_of = np.full(len(self.words), -1, np.int32)
        numbers = self.numbered(words)
        subject_of[numbers[numbers > 0]] = np.flatnonzero(numbers > 0)
        step = max(1, int(self.totals.sum()) // _SAMPLED_USES)
        found = []
        for period, renumber in enumerate(self.renumbering):
            local_subject = subject_of[renumber]
            wanted = local_subject >= 0
            for block in Stream(self.workspace, self.periods[period].tokens).blocks():
                positions = np.flatnonzero(wanted[block.tokens])
                subject = local_subject[block.tokens[positions]]
                if ANY_WORD in words:
                    sample = _even_sample(block.tokens, step)
                    positions = np.concatenate([positions, sample])
                    subject = np.append(subject, np.full(len(sample), words.index(ANY_WORD), np.int32))
                document = block.document_at(positions)
                offset = (positions - block.starts[document - block.first]).astype(np.int32)
                document += int(self.first_document[period])
                context = np.ascontiguousarray(renumber[block.around(positions, DIRECT_REACH)])
                found.append(Uses(subject, self.unit_of_document[document], document, offset, context))
        return Uses.joined(found)

    def direct_lens(self, weightings: Sequence[dict[str, float]]) -> Lens:
        """Counts concept words, a score for each weighting of the concepts."""
        values = np.zeros((len(self.words), len(weightings)), np.float32)
        for column, weights in enumerate(weightings):
            for concept, weight in weights.items():
                numbers = self.numbered(self.question.concepts[concept])
                values[numbers[numbers > 0], column] = weight
        return Lens(values, DIRECT_REACH)

    def thematic_lens(self, weightings: Sequence[dict[str, float]], without: Sequence[str] = ()) -> Lens:
        """The mean lean of the words nearby. `without` names a concept word to leave out of each score."""
        leans = np.zeros((len(self.words), len(weightings)), np.float32)
        words, cosines, known = self._concept_cosines
        for column, weights in enumerate(weightings):
            mix = np.zeros(len(words), np.float32)
            for concept, weight in weights.items():
                kept = set(self.question.chosen[concept]) - set(without[column : column + 1])
                used = np.array([word in kept for word in words], bool)
                mix[used] += weight / max(used.sum(), 1)
                if not used.any():
                    break
            else:
                leans[self._context_words, column] = cosines @ mix
        return Lens(leans, THEMATIC_REACH, known)

    @cached_property
    def meaning_lens(self) -> Lens:
        """The mean vector of the words nearby. The commonest count less, as they do in training."""
        share = self.totals / self.totals.sum()
        weights = np.zeros(len(self.words), np.float32)
        weights[self._context_words] = np.minimum(1, np.sqrt(_COMMON_SHARE / share[self._context_words]))
        vectors = np.zeros((len(self.words), len(self.frames[0].rotation)), np.float32)
        vectors[self._context_words] = self.mean_vectors(range(len(self.periods)))
        return Lens(vectors * weights[:, None], THEMATIC_REACH, weights * vectors.any(axis=1))

    @cached_property
    def frames(self) -> list[Frame]:
        along_chain = frames(self.workspace, self.question.chain)
        return [along_chain[position] for position in self.question.compared]

    @property
    def measures_drift(self) -> bool:
        return all(period.halves for period in self.periods)

    @cached_property
    def excess(self) -> np.ndarray:
        """Each word's excess displacement, or NaN.

        It is the last period's from the others, weighted by their uses; for a trend, that between
        the first and last periods that use the word often enough.
        """
        enough = self.question.rules.min_occurrences
        frequent = np.flatnonzero(self.totals >= 2 * enough)
        before, after = np.zeros((2, len(frequent), len(self.frames[0].rotation) + 1), np.float32)
        before_weight, has_after = np.zeros(len(frequent), np.float32), np.zeros(len(frequent), bool)
        for period, frame in enumerate(self.frames):
            if frame.chain != self.frames[-1].chain:
                continue
            mean, noise = read_halves(self.workspace, self.periods[period], self._rows(period)[frequent])
            here = np.column_stack([mean @ frame.rotation, noise])
            weight = np.where(np.isfinite(noise), self.counts(period)[frequent], 0)
            if self.question.trend:
                early, late = (
                    (weight >= enough) & (before_weight == 0),
                    (weight >= enough) & (before_weight > 0),
                )
            else:
                late = (weight > 0) & (period == len(self.frames) - 1)
                early = (weight > 0) & ~late
            before[early] += here[early] * weight[early, None]
            before_weight[early] += weight[early]
            after[late], has_after[late] = here[late], True
        before /= np.where(has_after & (before_weight > 0), before_weight, np.nan)[:, None]
        excess = np.full(len(self.words), np.nan)
        excess[frequent] = 1 - np.sum(before[:, :-1] * after[:, :-1], axis=1) - (before[:, -1] + after[:, -1]) / 2
        return excess

    def mean_vectors(self, periods: Sequence[int], numbers: np.ndarray | None = None) -> np.ndarray:
        """Centred, aligned vectors averaged over the periods that have them, by the periods' sizes."""
        numbers = self._context_words if numbers is None else numbers
        total = np.zeros((len(numbers), len(self.frames[0].rotation)), np.float32)
        weight = np.zeros(len(numbers), np.float32)
        for period in periods:
            space, rows = load_space(self.workspace, self.periods[period].model), self._rows(period)[numbers]
            size = self.periods[period].tokens.size
            total[rows >= 0] += size * np.nan_to_num(space.centred[rows[rows >= 0]]) @ self.frames[period].rotation
            weight[rows >= 0] += size
        return total / np.maximum(weight, 1)[:, None]

    @cached_property
    def _context_words(self) -> np.ndarray:
        # Chosen by pooled counts, which are blind to dates. A rare word's vector mostly tells which
        # model it came from, and would pass for a change.
        return np.flatnonzero(self.totals >= _CONTEXT_USES_PER_PERIOD * len(self.periods))

    @cached_property
    def _model_numbers(self) -> list[np.ndarray]:
        return [self.numbered(self.workspace.read(period.model, "words")) for period in self.periods]

    def _rows(self, period: int) -> np.ndarray:
        """Each word's row in the period's model, or -1."""
        rows = np.full(len(self.words), -1)
        rows[self._model_numbers[period]] = np.arange(len(self._model_numbers[period]))
        return rows

    @cached_property
    def _concept_cosines(self) -> tuple[list[str], np.ndarray, np.ndarray]:
        """The concept words, their mean centred cosine with each context word, and which words have one."""
        words = sorted({word for chosen in self.question.chosen.values() for word in chosen})
        total, weight = np.zeros((2, len(self._context_words), len(words)), np.float32)
        for period, stored in enumerate(self.periods):
            space = load_space(self.workspace, stored.model)
            cosines = space.centred @ take(space.centred, space.rows(words)).T
            cosines = take(cosines, self._rows(period)[self._context_words])
            total += stored.tokens.size * np.nan_to_num(cosines)
            weight += stored.tokens.size * np.isfinite(cosines)
        known = np.zeros(len(self.words), np.float32)
        known[self._context_words] = weight.any(axis=1)
        present = weight.any(axis=0)
        return np.array(words)[present].tolist(), (total / np.maximum(weight, 1))[:, present], known


def _even_sample(tokens: np.ndarray, step: int) -> np.ndarray:
    # Jittered, so that text with a fixed rhythm is not always caught on the same beat.
    positions = np.arange(0, len(tokens) - step, step)
    positions += np.random.default_rng(0).integers(step, size=len(positions))
    return positions[tokens[positions] != 0]
