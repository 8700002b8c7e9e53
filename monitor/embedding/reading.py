"""Tasks that give a seeded sample of each word's uses a vector of its own, with a frozen encoder."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from monitor.embedding.contextual import marked_use, places_of
from monitor.embedding.neural.models import Model, has_sense_map, is_taught_senses, use_vectors
from monitor.measures.space import unit
from monitor.stats.likeness import Scale
from monitor.tasks.hashing import digest
from monitor.tasks.workspace import Members, Workspace
from monitor.text.function_words import says_nothing
from monitor.text.lexicon import Rules
from monitor.text.spans import uses_at
from monitor.text.stored import StoredPeriod, read_units
from monitor.text.stream import Stream
from monitor.text.tokens import words as words_of

SHARDS = 16  # a newly tracked word has one shard of each period read again
_GAUGED_WORDS, _GAUGED_USES = 64, 4
USES_FOR_SCALE = _GAUGED_WORDS * _GAUGED_USES
_WORDS_EACH_WAY = 12  # the cost grows with the length, and further words say little about this one
_BEFORE = re.compile(rf"(\S+\s+){{0,{_WORDS_EACH_WAY}}}\S*$")
_AFTER = re.compile(rf"\S*(\s+\S+){{0,{_WORDS_EACH_WAY}}}")


@dataclass(frozen=True)
class Drawn:
    word: str
    document: int
    offset: int
    before: str
    form: str  # as the text has the word, but for hyphens
    after: str

    def as_shown(self, keeps_endings: bool) -> tuple[str, int, int]:
        """The text, and the word's span. A form under [merge] becomes the word itself, lest it pass for a sense."""
        token = "_".join(words_of(self.form))
        stays = token == self.word or (keeps_endings and _is_inflected(token, self.word))
        shown = self.form if stays else self.word.replace("_", " ")
        return self.before + shown + self.after, len(self.before), len(self.before) + len(shown)


@dataclass(frozen=True)
class Shard:
    """Names some words' part of an artefact of `draw`. Only its content counts in keys."""

    drawn: str = field(compare=False)
    number: int
    content: str
    size: int


@dataclass(frozen=True)
class Read:
    """One word's sample in one period, in the order of the text."""

    document: np.ndarray
    offset: np.ndarray
    vectors: np.ndarray  # of length 1


@dataclass(frozen=True)
class Reading:
    """Names what an encoder has read of one period."""

    shards: dict[int, str]  # the artefacts of `read_uses`
    scale: str  # that of `gauge`
    is_mapped: bool  # whether the vectors went through a sense map


def shard_of(word: str) -> int:
    return zlib.crc32(word.encode()) % SHARDS


def draw(workspace: Workspace, period: StoredPeriod, words: list[str], count: int, rules: Rules) -> Members:
    """Up to `count` uses of each word, all equally likely. A word's sample ignores what else is tracked."""
    shards: dict[int, dict[str, list[Drawn]]] = defaultdict(lambda: defaultdict(list))
    for use in _sample(workspace, period, words, count, rules):
        shards[shard_of(use.word)][use.word].append(use)
    found = []
    for number, shard in shards.items():
        in_order = dict(sorted(shard.items()))
        yield f"shard{number}", in_order
        found.append(Shard("", number, digest(in_order), sum(map(len, shard.values()))))
    yield "shards", found


def read_uses(workspace: Workspace, model: Model, shard: Shard) -> Members:
    drawn = workspace.read_as(shard.drawn, f"shard{shard.number}", dict[str, list[Drawn]])
    vectors = _vectors(model, [use for uses in drawn.values() for use in uses])
    bounds = np.cumsum([len(uses) for uses in drawn.values()])[:-1]
    yield "words", list(drawn)
    for number, (uses, own) in enumerate(zip(drawn.values(), np.split(vectors, bounds), strict=True)):
        whole = np.isfinite(own).all(axis=1)
        yield f"places{number}", np.array([(use.document, use.offset) for use in uses], np.int32)[whole]
        yield f"vectors{number}", own[whole].astype(np.float16)


def gauge(workspace: Workspace, model: Model, period: StoredPeriod, rules: Rules) -> Members:
    """How far apart the encoder puts ordinary uses of this text: a few of each of its commonest telling words."""
    stream = Stream(workspace, period.tokens)
    counts = stream.counts * ~says_nothing(stream.words, stream.counts)
    words = [stream.words[at] for at in np.argsort(-counts, kind="stable")[:_GAUGED_WORDS] if counts[at]]
    sample = list(_sample(workspace, period, words, _GAUGED_USES, rules))
    vectors = _vectors(model, sample) if sample else np.zeros((0, 1))
    units = read_units(workspace, period.units)[0][[use.document for use in sample]]
    yield "scale", Scale.of(vectors, np.array([use.word for use in sample]), units)


def find_sense_map(workspace: Workspace, model: Model) -> Members:
    """A task, so that a run with nothing to read need not load the model."""
    yield "found", has_sense_map(model)


def reading_of(workspace: Workspace, reading: Reading, word: str) -> Read | None:
    """None if the period does not use the word."""
    name = reading.shards.get(shard_of(word))
    if not name or word not in (words := workspace.read(name, "words")):
        return None
    places, vectors = (workspace.read(name, f"{key}{words.index(word)}") for key in ("places", "vectors"))
    return Read(places[:, 0], places[:, 1], vectors.astype(np.float32))


def _sample(workspace: Workspace, period: StoredPeriod, words: list[str], count: int, rules: Rules) -> Iterator[Drawn]:
    offsets = defaultdict(list)
    for word, places in places_of(Stream(workspace, period.tokens), words).items():
        random = np.random.default_rng([zlib.crc32(word.encode()), len(places)])
        for document, offset in places[np.sort(random.permutation(len(places))[:count])].tolist():
            offsets[document].append(offset)
    for document, _, uses in uses_at(workspace, period, offsets):
        for offset, use in zip(offsets[document], uses, strict=True):
            if marked := marked_use(use, rules):
                text, start, end = marked
                before, after = _BEFORE.search(text[:start]), _AFTER.match(text[end:])
                assert before and after
                yield Drawn(use.word, document, offset, before[0], text[start:end], after[0])


def _is_inflected(token: str, word: str) -> bool:
    """By a regular English ending, before which a last letter may go, change to "i" or double."""
    stem, last = re.escape(word[:-1]), re.escape(word[-1])
    joint = "[ey]?|i" if word[-1] in "ey" else f"{last}{{1,2}}"
    return bool(re.fullmatch(f"{stem}({joint})(e?s|ed|ing)", token))


def _vectors(model: Model, uses: list[Drawn]) -> np.ndarray:
    keeps_endings = is_taught_senses(model)
    return unit(use_vectors(model, [use.as_shown(keeps_endings) for use in uses]))
