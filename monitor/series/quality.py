"""Whether a bias's concept words are any good."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from monitor.enums import Status
from monitor.measures import bias
from monitor.measures.concepts import coherence, leave_one_out
from monitor.measures.metrics.centred_cosine import centred_cosine
from monitor.measures.metrics.direction import principal_direction
from monitor.measures.space import Space
from monitor.results.records import ConceptQuality, LeaveOneOut
from monitor.series.leaning import USABLE, Measuring, concept_status
from monitor.text.lexicon import Contrast


def concept_quality(space: Space, asked: Measuring, period: str) -> Iterator[ConceptQuality]:
    for name, pairs in asked.pairs.items():
        contrasts = [each for each in asked.contrasts if each.bias == name]
        for concept in pairs:
            words = [word for word in asked.chosen[concept] if word in space.index]
            contrast = next((each for each in contrasts if each.toward == concept), contrasts[0])
            status = concept_status(space.index, [asked.chosen[concept]])
            quality = ConceptQuality(period=period, bias=name, concept=concept, words=len(words), status=status)
            if status in USABLE:
                _, shares = principal_direction(space, bias.sides_of(contrast.weights, pairs))
                quality = replace(quality, coherence=coherence(space, words), direction_share=float(shares[0]))
                others = [asked.chosen[other] for other in pairs if other != concept]
                quality = _with_frequency(quality, space, words, others)
                if shifts := _shifts_without(words, space, asked, contrast):
                    strongest = max(shifts, key=shifts.__getitem__)
                    quality = replace(quality, most_influential=strongest, largest_shift=shifts[strongest])
            yield quality


def spreads(space: Space, asked: Measuring, period: str) -> Iterator[LeaveOneOut]:
    """Each tracked word's lowest and highest centred cosine, as one concept word at a time is left out."""
    known = [word for word in asked.words if word in space.index]
    for contrast in asked.contrasts:
        sides = bias.sides_of(contrast.weights, asked.chosen)
        status = concept_status(space.index, [side for side, _ in sides])
        without = leave_one_out(space, sides, space.rows(known)) if status in USABLE else {}
        names = list(without)
        values_of = dict(zip(known, np.array(list(without.values())).T.tolist(), strict=False))
        lack = status if status not in USABLE else space.absent if without else Status.TOO_FEW_WORDS
        for word in asked.words:
            spread = LeaveOneOut(period=period, bias=contrast.bias, toward=contrast.toward, word=word, status=lack)
            if values := values_of.get(word):
                low, high = min(values), max(values)
                spread = replace(spread, status=status, low=low, high=high)
                spread = replace(spread, low_without=names[values.index(low)], high_without=names[values.index(high)])
            yield spread


def _with_frequency(quality: ConceptQuality, space: Space, words: list[str], others: list[list[str]]) -> ConceptQuality:
    if space.counts is None:
        return quality
    counts = space.counts[space.rows(words)]
    rest = np.mean([space.counts[space.known_rows(each)].sum() for each in others])
    return replace(
        quality,
        occurrences=int(counts.sum()),
        frequency_ratio=float(counts.sum() / rest) if rest else None,
        commonest_word=words[counts.argmax()],
        commonest_share=float(counts.max() / counts.sum()),
    )


def _shifts_without(words: list[str], space: Space, asked: Measuring, contrast: Contrast) -> dict[str, float]:
    """How far the tracked words' leans move, on average, when each of these words is left out."""
    sides, rows = bias.sides_of(contrast.weights, asked.chosen), space.known_rows(asked.words)
    full, without = centred_cosine(space, sides)[rows], leave_one_out(space, sides, rows)
    if len(words) < 2 or not len(rows) or np.isnan(full).any():
        return {}
    return {word: float(np.abs(without[word] - full).mean()) for word in words}
