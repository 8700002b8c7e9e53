"""The word pairs of a bias: one word for each of its concepts."""

from collections.abc import Mapping, Sequence

from monitor.settings import wordlists
from monitor.settings.schema import Settings

Pairs = dict[str, list[str]]  # each concept's words, in parallel
_LOPSIDED_RATIO = 2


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


def built_in_pairs(settings: Settings, bias: str, use: str) -> Pairs:
    return pairs_of(settings.model_copy(update={"pairs": {}}), bias, use)


def lopsided(concepts: Mapping[str, Sequence[str]]) -> str | None:
    """Why counting these concepts' words, those of one bias, would tilt toward one of them."""
    sides = {name: {word.lower() for word in words} for name, words in concepts.items()}
    everything = set[str]().union(*sides.values())
    if {"her", "him"} <= everything and "his" not in everything:
        return (
            "The concepts count 'her' but not 'his', which tilts every count toward 'her'. "
            'Under [concepts], set female = "female_wide" and male = "male_wide".'
        )
    if {"she", "he"} <= everything:
        counterparts: dict[str, list[str]] = {}
        for female, male in wordlists.gender_pairs("swapped"):
            counterparts.setdefault(female, []).append(male)
            counterparts.setdefault(male, []).append(female)
        alone = [word for word in sorted(everything & counterparts.keys()) if everything.isdisjoint(counterparts[word])]
        if alone:
            missing = ", ".join(f"'{word}' but not '{counterparts[word][0]}'" for word in alone[:5])
            return f"The concepts count {missing}, which tilts every count. Add the missing words."
    shortest, *_, longest = sorted(sides, key=lambda name: len(sides[name]))
    if len(sides[longest]) >= _LOPSIDED_RATIO * len(sides[shortest]):
        sizes = f"'{longest}' has {len(sides[longest])} words and '{shortest}' {len(sides[shortest])}"
        return f"The concept {sizes}, which tilts every count toward '{longest}'. Make the lists alike."
    return None


def lopsided_biases(biases: Mapping[str, Sequence[str]], concepts: Mapping[str, Sequence[str]]) -> list[str]:
    notes = (lopsided({name: concepts[name] for name in names}) for names in biases.values())
    return list(dict.fromkeys(filter(None, notes)))
