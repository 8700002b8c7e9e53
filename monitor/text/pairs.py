"""The word pairs of a bias: one word for each of its concepts."""

from collections.abc import Sequence

from monitor.settings import wordlists
from monitor.settings.schema import Settings

Pairs = dict[str, list[str]]  # each concept's words, in parallel


def pairs_of(settings: Settings, bias: str, use: str = "defining") -> Pairs:
    """The configured pairs or, if the concepts are those of gender in English, the built-in ones for this use."""
    concepts = {name: {word.lower() for word in settings.concepts_in_use[name]} for name in settings.biases[bias]}
    rows: Sequence[Sequence[str]] = settings.pairs.get(bias) or wordlists.gender_pairs(use)
    columns = [list(column) for column in zip(*rows, strict=True)]
    votes = [[sum(word.lower() in words for word in column) for column in columns] for words in concepts.values()]
    order = [row.index(max(row)) for row in votes]
    # The sign must follow `toward`, whichever way round the pairs were written.
    clear = all(map(any, votes)) if bias in settings.pairs else all(max(row) > 3 * min(row) for row in votes)
    if clear and sorted(order) == list(range(len(columns))):
        return {name: columns[at] for name, at in zip(concepts, order, strict=True)}
    return dict(zip(concepts, columns, strict=True)) if bias in settings.pairs else {name: [] for name in concepts}
