"""Rows that say whether a bias's concept words are any good."""

from collections.abc import Iterator

import numpy as np

from monitor.measures import bias
from monitor.measures.concepts import coherence, leave_one_out
from monitor.measures.space import Space
from monitor.results.database import StoredRow
from monitor.series.leaning import USABLE, Measuring, concept_status
from monitor.text.lexicon import Contrast


def quality_rows(space: Space, asked: Measuring) -> Iterator[StoredRow]:
    rows = space.known_rows(asked.words)
    for name, pairs in asked.pairs.items():
        contrasts = [each for each in asked.contrasts if each.bias == name]
        for concept in pairs:
            words = [word for word in asked.chosen[concept] if word in space.index]
            contrast = next((each for each in contrasts if each.toward == concept), contrasts[0])
            status = concept_status(space.index, [asked.chosen[concept]])
            row = {"bias": name, "concept": concept, "words": len(words), "status": status}
            if status in USABLE:
                shares = bias.principal_direction(space, bias.sides_of(contrast.weights, pairs))[1]
                row |= {"coherence": coherence(space, words), "direction_share": float(shares[0])}
                row |= _frequency(space, words, [asked.chosen[other] for other in pairs if other != concept])
                row |= _influence(space, asked, contrast, words, rows)
            yield row


def spread_rows(space: Space, asked: Measuring) -> Iterator[StoredRow]:
    """Each tracked word's lowest and highest centred cosine, as one concept word at a time is left out."""
    known = [word for word in asked.words if word in space.index]
    for contrast in asked.contrasts:
        sides = bias.sides_of(contrast.weights, asked.chosen)
        status = concept_status(space.index, [side for side, _ in sides])
        without = leave_one_out(space, sides, space.rows(known)) if status in USABLE else {}
        names, values_of = list(without), dict(zip(known, np.array(list(without.values())).T.tolist(), strict=False))
        lack = status if status not in USABLE else space.absent if without else "too_few_words"
        for word in asked.words:
            row = {"bias": contrast.bias, "toward": contrast.toward, "word": word, "status": lack}
            if values := values_of.get(word):
                low, high = min(values), max(values)
                row |= {"low": low, "high": high, "status": status}
                row |= {"low_without": names[values.index(low)], "high_without": names[values.index(high)]}
            yield row


def _frequency(space: Space, words: list[str], others: list[list[str]]) -> StoredRow:
    if space.counts is None:
        return {}
    counts = space.counts[space.rows(words)]
    rest = np.mean([space.counts[space.known_rows(each)].sum() for each in others])
    return {
        "occurrences": int(counts.sum()),
        "frequency_ratio": float(counts.sum() / rest) if rest else None,
        "commonest_word": words[counts.argmax()],
        "commonest_share": float(counts.max() / counts.sum()),
    }


def _influence(space: Space, asked: Measuring, contrast: Contrast, words: list[str], rows: np.ndarray) -> StoredRow:
    sides = bias.sides_of(contrast.weights, asked.chosen)
    full, without = bias.centred_cosine(space, sides)[rows], leave_one_out(space, sides, rows)
    if len(words) < 2 or not len(rows) or np.isnan(full).any():
        return {}
    shifts = {word: float(np.abs(without[word] - full).mean()) for word in words}
    return {"most_influential": max(shifts, key=shifts.__getitem__), "largest_shift": max(shifts.values())}
