"""Several periods opened side by side, on one vocabulary."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count

import numpy as np

from monitor.embedding.reading import Reading
from monitor.enums import LensName
from monitor.settings.schema import Changes
from monitor.stats.design import Design, Limits
from monitor.stats.likeness import Scale, Yardstick, reach_of
from monitor.tasks.workspace import Workspace
from monitor.text.function_words import says_nothing
from monitor.text.lexicon import Contrast, Rules
from monitor.text.stored import Labels, StoredPeriod, read_units
from monitor.text.stream import Stream
from monitor.text.uses import DIRECT_REACH, Uses

ANY_WORD = ""  # as a subject: an even sample of all the text
_SAMPLED_USES = 25_000  # of each period
_MOST_SAMPLED_USES = 500_000  # of all periods
_COMMON_SHARE = 0.002  # of the text; commoner words meet by chance


@dataclass(frozen=True)
class OneSense:
    """Keeps a word to the uses in one of its senses."""

    word: str
    sense: int  # from 0
    kept: dict[str, str]  # by period: the artefact with a mask of its uses


@dataclass(frozen=True)
class Question:
    """What to compare, and by which concepts and rules."""

    chain: tuple[StoredPeriod, ...]  # consecutive periods, from the first compared to the last
    compared: tuple[int, ...]  # positions in the chain
    trend: bool
    contrasts: tuple[Contrast, ...]
    concepts: dict[str, list[str]]  # all the configured words, which the direct lens counts
    related: dict[str, dict[str, list[str]]]  # by bias and concept: the words that the thematic lens counts
    rules: Changes
    rewriting: Rules
    repeats_once: bool
    segments: dict[str, dict[str, str]]  # by segmentation and period: the artefact of the documents' labels
    after: int = 1  # without `trend`: how many of the last periods are set against the others
    readings: dict[str, Reading] = field(default_factory=dict)  # by period
    one_sense: OneSense | None = None

    @property
    def periods(self) -> list[StoredPeriod]:
        return [self.chain[position] for position in self.compared]

    def lenses(self, contrast: Contrast) -> list[LensName]:
        """Those that have words to count."""
        has_related = any(self.related[contrast.bias].values())
        return [LensName.DIRECT, LensName.THEMATIC] if has_related else [LensName.DIRECT]


class Comparison:
    def __init__(self, workspace: Workspace, question: Question) -> None:
        self.workspace, self.question, self.periods = workspace, question, question.periods
        numbering = defaultdict[str, int](count().__next__)  # this numbers new words without a loop in Python
        self.spellings: dict[str, str] = {}
        self.renumbering: list[np.ndarray] = []
        self._period_counts: list[np.ndarray] = []
        for period in self.periods:
            stream = Stream(workspace, period.tokens)
            self.renumbering.append(np.fromiter(map(numbering.__getitem__, stream.words), np.int32))
            self._period_counts.append(stream.counts)
            self.spellings |= stream.spellings
        self.numbers, self.words = dict(numbering), list(numbering)
        self.totals = sum(map(self.counts, range(len(self.periods))), np.zeros(len(self.words), np.int64))

        self.segments = {
            name: Labels.read(workspace, [artefacts[period.label] for period in self.periods])
            for name, artefacts in question.segments.items()
        }
        units = [read_units(workspace, period.units) for period in self.periods]
        self.first_document = np.cumsum([0, *(len(documents) for documents, _ in units)])
        design = Design.of(
            np.repeat(np.arange(len(units)), np.diff(self.first_document)),
            clusters=np.concatenate([clusters[unit_of_document] for unit_of_document, clusters in units]),
            strata=self.segments[adjusted].of_document if (adjusted := question.rules.adjust_for) else None,
            trend=np.array([period.index for period in self.periods]) if question.trend else None,
        )
        is_after = np.arange(len(units)) >= len(units) - question.after
        self.design: Design = replace(design, positions=is_after.astype(np.float64)) if question.after > 1 else design
        self.limits = Limits(uses=question.rules.min_occurrences, clusters=question.rules.min_units)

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
        """Every use of the given distinct words. They are numbered in that order."""
        subject_of = np.full(len(self.words), -1, np.int32)
        numbers = self.numbered(words)
        subject_of[numbers[numbers > 0]] = np.flatnonzero(numbers > 0)
        found, sampled = [], min(_SAMPLED_USES, _MOST_SAMPLED_USES // len(self.periods))
        for period, renumber in enumerate(self.renumbering):
            step = max(1, self.periods[period].tokens.size // sampled)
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
                found.append(Uses.unscored(subject, document, offset, context))
        uses, only = Uses.joined(found), self.question.one_sense
        if not (only and only.word in words):
            return uses
        kept = uses.word != words.index(only.word)
        kept[~kept] = np.concatenate([self.workspace.read(only.kept[period.label], "kept") for period in self.periods])
        return uses[kept]

    def has_concept(self, concept: str) -> bool:
        return bool((self.numbered(self.question.concepts[concept]) > 0).any())

    @cached_property
    def reach(self) -> float:
        """The distance within which two uses, as the question's encoder read them, are alike."""
        return reach_of(
            [self.workspace.read_as(each.scale, "scale", Scale) for each in self.question.readings.values()]
        )

    @property
    def yardstick(self) -> Yardstick:
        return Yardstick(self.reach, by_centres=all(each.is_mapped for each in self.question.readings.values()))

    @cached_property
    def says_nothing(self) -> np.ndarray:
        return says_nothing(self.words, self.totals)

    @cached_property
    def rarity(self) -> np.ndarray:
        """Each word's rank from the commonest, or 0 if it tells nothing."""
        totals = np.where(self.says_nothing | (self.totals > _COMMON_SHARE * self.totals.sum()), 0, self.totals)
        rarity = np.empty(len(totals), np.int32)
        rarity[np.argsort(-totals, kind="stable")] = np.arange(1, len(totals) + 1)
        return np.where(totals > 0, rarity, 0)

    def testable_words(self) -> np.ndarray:
        """The numbers of the words with uses enough for a test, rarest first."""
        last = sum(map(self.counts, range(len(self.periods))[-self.question.after :]), np.zeros_like(self.totals))
        sides = self.totals // 2 if self.question.trend else np.minimum(last, self.totals - last)
        numbers = np.flatnonzero(sides >= self.limits.uses)
        return numbers[np.argsort(self.totals[numbers], kind="stable")]


def _even_sample(tokens: np.ndarray, step: int) -> np.ndarray:
    # Jittered, so that text with a fixed rhythm is not always caught on the same beat.
    positions = np.arange(0, len(tokens) - step, step)
    positions += np.random.default_rng(0).integers(step, size=len(positions))
    return positions[tokens[positions] != 0]
