"""Picks the words that the thematic lens counts: a few near each concept, which are neither names nor measured."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from monitor.embedding.store import load_space
from monitor.measures.space import take
from monitor.settings.wordlists import built_in
from monitor.tasks.workspace import Workspace
from monitor.text.archive import text_blocks
from monitor.text.function_words import says_nothing
from monitor.text.pairs import Pairs
from monitor.text.stored import StoredPeriod
from monitor.text.tokens import identity

RELATED_WORDS = 15
# In standard deviations over the vocabulary.
LEAST_COHERENCE = 1.5
_LEAST_NEARNESS = _LEAST_LEAN = 2.0
_USES_PER_PERIOD = 10
_STEREOTYPES = ("occupations", "traits")
_INSIDE_A_SENTENCE = re.compile(r"(?<=[\w,] )[^\W\d][\w-]*")
_SAMPLED_CHARACTERS = 6_000_000


class RelatedWords:
    def __init__(self, workspace: Workspace, periods: Sequence[StoredPeriod]) -> None:
        self._workspace, self._periods = workspace, periods

    def of_bias(
        self, concepts: Mapping[str, Sequence[str]], spared: set[str], least_coherence: float = LEAST_COHERENCE
    ) -> dict[str, list[str]]:
        """For each concept, the nearest first. Words that share no theme with each other have none."""
        words = self._vocabulary
        cosines = self._cosines(sorted({word for members in concepts.values() for word in members}))
        known = {name: [word for word in members if word in cosines] for name, members in concepts.items()}
        if len(words) < 2 or not all(known.values()):
            return {name: [] for name in concepts}
        means = {name: np.mean([cosines[word] for word in members], axis=0) for name, members in known.items()}
        spared = spared.union(*concepts.values(), *(built_in()[name].words for name in _STEREOTYPES))
        allowed = self._says_something & ~np.isin(words, list(spared))
        related = {}
        for name, members in known.items():
            to_each = np.array([_standardised(cosines[word]) for word in members])
            lean = _standardised(means[name] - np.mean([means[other] for other in means if other != name], axis=0))
            # Near two of its words at least, or it only keeps one of them company.
            near = np.sort(to_each, axis=0)[-2:].min(axis=0) >= _LEAST_NEARNESS
            fitting = np.flatnonzero(allowed & near & (lean >= _LEAST_LEAN))
            if self._coherence(members, to_each) < least_coherence:
                fitting = fitting[:0]
            nearest = [words[at] for at in fitting[np.argsort(-means[name][fitting], kind="stable")]]
            # Where the concept's own words have capitals, as German nouns do, a capital marks no name.
            has_capitals = 2 * sum(map(self._is_name, members)) > len(members)
            related[name] = [word for word in nearest if has_capitals or not self._is_name(word)][:RELATED_WORDS]
        return related

    def of_pairs(self, pairs: Pairs, spared: set[str]) -> dict[str, list[str]]:
        """The commonest of each concept's paired words, such as "mother" and "father".

        The words nearest to "she" are what the text says of women, and that must not become the measure.
        """
        commonest = {
            name: sorted(dict.fromkeys(words), key=lambda word: -self._counts[word]) for name, words in pairs.items()
        }
        return {
            name: [word for word in words if word not in spared and not self._is_name(word)][:RELATED_WORDS]
            for name, words in commonest.items()
        }

    def _coherence(self, members: list[str], to_each: np.ndarray) -> float:
        """How near the concept's words are to each other, in the middle."""
        place = {word: at for at, word in enumerate(self._vocabulary)}
        pairs = [
            row[place[b]] for a, row in zip(members, to_each, strict=True) for b in members if b != a and b in place
        ]
        return float(np.median(pairs)) if pairs else np.inf

    @cached_property
    def _counts(self) -> Counter[str]:
        counts, read = Counter[str](), self._workspace.read
        for period in self._periods:
            counts.update(dict(zip(read(period.model, "words"), read(period.model, "counts").tolist(), strict=True)))
        return counts

    @cached_property
    def _vocabulary(self) -> list[str]:
        return sorted(word for word, count in self._counts.items() if count >= _USES_PER_PERIOD * len(self._periods))

    @cached_property
    def _says_something(self) -> np.ndarray:
        return ~says_nothing(self._vocabulary, np.array([self._counts[word] for word in self._vocabulary]))

    def _cosines(self, words: list[str]) -> dict[str, np.ndarray]:
        """Each word's centred cosine with the vocabulary, averaged over the periods by their sizes."""
        total, weight = np.zeros((2, len(words), len(self._vocabulary)), np.float32)
        for period in self._periods:
            space = load_space(self._workspace, period.model)
            cosines = take(space.centred, space.rows(words)) @ take(space.centred, space.rows(self._vocabulary)).T
            total += period.tokens.size * np.nan_to_num(cosines)
            weight += period.tokens.size * np.isfinite(cosines)
        means = total / np.maximum(weight, 1)
        return {word: means[at] for at, word in enumerate(words) if weight[at].any()}

    def _is_name(self, word: str) -> bool:
        return self._capital_lead[word] > 0

    @cached_property
    def _capital_lead(self) -> Counter[str]:
        """How much more often each word has a capital than not, inside sentences of a sample of the text."""
        forms = Counter[str]()
        for period in self._periods:
            texts = next(text_blocks(self._workspace, period.counted_texts))
            share = min(1, _SAMPLED_CHARACTERS / len(self._periods) / sum(map(len, texts)))
            for text in texts:
                forms.update(_INSIDE_A_SENTENCE.findall(text[: int(share * len(text))]))
        lead = Counter[str]()
        for form, count in forms.items():
            lead[identity(form.lower())] += -count if form.islower() else count
        return lead


def _standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / max(values.std(), 1e-9)
