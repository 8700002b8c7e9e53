"""The word pairs of a bias: one word for each of its concepts."""

from collections.abc import Mapping, Sequence

from monitor.settings import wordlists
from monitor.settings.schema import Settings

Pairs = dict[str, list[str]]  # each concept's words, in parallel
_LOPSIDED_RATIO = 2


def pairs_of(settings: Settings, bias: str, use: str = "defining") -> Pairs:
    """The configured pairs or, if the concepts are those of gender in English, the built-in ones for this use."""
    if not (given := settings.pairs.get(bias)):
        return built_in_pairs(settings, bias, use)
    concepts = _concept_words(settings, bias)
    for name, words in built_in_pairs(settings, bias, "swapped").items():
        concepts[name].update(words)
    # The sign must follow `toward`, whichever way round each pair was written. Unknown words follow the others.
    votes = _votes(given, concepts)
    usual = (all(map(any, votes)) and _order(votes)) or range(len(concepts))
    pairs = [_in_order([pair[at] for at in usual], list(concepts.values())) for pair in given]
    return {name: [pair[at] for pair in pairs] for at, name in enumerate(concepts)}


def built_in_pairs(settings: Settings, bias: str, use: str) -> Pairs:
    pairs, concepts = wordlists.gender_pairs(use), _concept_words(settings, bias)
    votes = _votes(pairs, concepts)
    if all(max(row) > 3 * min(row) for row in votes) and (order := _order(votes)):
        return {name: [pair[at] for pair in pairs] for name, at in zip(concepts, order, strict=True)}
    return {name: [] for name in concepts}


def _concept_words(settings: Settings, bias: str) -> dict[str, set[str]]:
    return {name: {word.lower() for word in settings.concepts_in_use[name]} for name in settings.biases[bias]}


def _votes(pairs: Sequence[Sequence[str]], concepts: Mapping[str, set[str]]) -> list[list[int]]:
    """For each concept, how many of its words each column of the pairs has."""
    columns = list(zip(*pairs, strict=True))
    return [[sum(word.lower() in words for word in column) for column in columns] for words in concepts.values()]


def _order(votes: list[list[int]]) -> list[int] | None:
    """Each concept's column, if each has its own."""
    order = [row.index(max(row)) for row in votes]
    return order if sorted(order) == list(range(len(votes[0]))) else None


def _in_order(pair: Sequence[str], concepts: Sequence[set[str]]) -> list[str]:
    """A word of just one concept goes to its place, and the rest keep their order."""
    known = {}
    for word in pair:
        places = [at for at, words in enumerate(concepts) if word.lower() in words]
        if len(places) == 1:
            known[word] = places[0]
    if len(set(known.values())) < len(known):
        return list(pair)
    word_at, rest = {at: word for word, at in known.items()}, (word for word in pair if word not in known)
    return [word_at.get(at) or next(rest) for at in range(len(pair))]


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
