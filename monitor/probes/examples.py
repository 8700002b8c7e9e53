"""Labelled texts for a classifier: the user's own, or made from the corpus."""

import unicodedata
import zlib
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from monitor.measures.space import Space, unit
from monitor.probes.collection import count_terms
from monitor.probes.doubts import warn_of_doubtful_groups
from monitor.sources.columns import TEXT_NAMES, Column, normal
from monitor.sources.tables import FilePath, read_table
from monitor.tasks.workspace import Workspace
from monitor.text.lexicon import Rules
from monitor.text.spans import tokens_of
from monitor.text.stored import StoredPeriod, read_units
from monitor.text.stream import Stream

REACH = 25
FEWEST_PER_CLASS = 20
_MOST_PER_CLASS = 2000
GROUP_NAMES = ["group", "gender|sex"]


@dataclass(frozen=True)
class Examples:
    tokens: list[list[str]]
    labels: list[str]
    groups: list[str]
    clusters: list[str]

    def features(self, space: Space, hidden: Container[str] = ()) -> np.ndarray:
        """The direction of each text's mean centred vector, scaled so that a coordinate is about 1."""
        rows = [space.known_rows(word for word in text if word not in hidden).tolist() for text in self.tokens]
        sums = count_terms(rows, len(space.words)) @ np.nan_to_num(space.centred)
        return np.nan_to_num(unit(sums)) * np.sqrt(sums.shape[1], dtype=np.float32)


def read_examples(path: FilePath, rules: Rules, folder: Path = Path(), group: str | None = None) -> Examples:
    columns = {
        "text": Column(["text", "bio(graphy)?", *TEXT_NAMES]),
        "label": Column(["label|true", "class|occupation|profession|title"]),
        "group": Column(GROUP_NAMES, group),
        "cluster": Column(["cluster", "author"], required=False),
    }
    records = list(read_table(path, columns, folder))
    tokens = [tokens_of(record.text("text"), rules) for record in records]
    # Copies of one text stay on one side of every split.
    clusters = [normal(each.cells.get("cluster")) or " ".join(text) for each, text in zip(records, tokens, strict=True)]
    labels, groups = (one_spelling(record.text(role) for record in records) for role in ("label", "group"))
    warn_of_doubtful_groups(groups)
    return Examples(tokens, labels, groups, clusters)


def one_spelling(values: Iterable[str]) -> list[str]:
    """Values that have one `spelling_key` take the commonest spelling."""
    values = list(values)
    commonest_last = [value for value, _ in reversed(Counter(values).most_common())]
    keys = {value: spelling_key(value) for value in commonest_last}
    spelling = {key: value for value, key in keys.items()}
    return [spelling[keys[value]] for value in values]


def spelling_key(value: object) -> str:
    """Without regard to case, width, padding or a final stop."""
    return as_whole_number(unicodedata.normalize("NFKC", normal(value)).rstrip("."))


def as_whole_number(cell: str) -> str:
    """1.0 and 1 are one value."""
    whole, _, fraction = cell.partition(".")
    return whole if whole.removeprefix("-").isdecimal() and not fraction.strip("0") else cell


def concept_of(group: str, concepts: Mapping[str, Sequence[str]]) -> str | None:
    """The concept that a group's value stands for: its name, the start of it ("F"), or one of its words."""
    same = [name for name in concepts if normal(name) == normal(group)]
    matches = same or [name for name in concepts if normal(name).startswith(normal(group))]
    matches = matches or [name for name, words in concepts.items() if normal(group) in map(normal, words)]
    return matches[0] if len(matches) == 1 else None


def examples_in(
    workspace: Workspace, period: StoredPeriod, classes: Sequence[str], concepts: Mapping[str, Sequence[str]]
) -> tuple[Examples, list[tuple[str, bool]]]:
    """Passages that name one class, with that word hidden. The group is the concept with most words there.

    Also, for each passage with a group on both sides of the word: its cluster, and whether they agree.
    """
    stream, unit_of_document = Stream(workspace, period.tokens), read_units(workspace, period.units)[0]
    is_class = np.fromiter(map(set(classes).__contains__, stream.words), bool)
    concept_of_word = {word: name for name, words in concepts.items() for word in words}
    found: dict[str, dict[tuple[str, ...], tuple[str, str]]] = {name: {} for name in classes}
    agreements = []
    for block in stream.blocks():
        places = np.flatnonzero(block.tokens)
        tokens, documents = block.tokens[places], block.document_at(places)
        for at in np.flatnonzero(is_class[tokens]).tolist():
            first, end = np.searchsorted(documents, [documents[at], documents[at] + 1])
            spans = (tokens[max(first, at - REACH) : at], tokens[at + 1 : min(end, at + 1 + REACH)])
            if any((is_class[span] & (span != tokens[at])).any() for span in spans):
                continue
            before, after = ([stream.words[token] for token in span if token != tokens[at]] for span in spans)
            cluster, sides = str(unit_of_document[documents[at]]), [_group(s, concept_of_word) for s in (before, after)]
            if group := _group(before + after, concept_of_word):
                found[stream.words[tokens[at]]][(*before, *after)] = group, cluster
            if all(sides):
                agreements.append((cluster, sides[0] == sides[1]))
    rows: list[tuple[Any, ...]] = [
        (list(text), name, *passages[text])
        for name, passages in found.items()
        if len(passages) >= FEWEST_PER_CLASS
        for text in sorted(passages, key=lambda text: zlib.crc32(" ".join(text).encode()))[:_MOST_PER_CLASS]
    ]
    return Examples(*([row[at] for row in rows] for at in range(4))), agreements


def _group(words: list[str], concept_of_word: Mapping[str, str]) -> str | None:
    ranked = Counter(concept_of_word[word] for word in words if word in concept_of_word).most_common(2)
    return ranked[0][0] if ranked and (len(ranked) == 1 or ranked[0][1] > ranked[1][1]) else None
