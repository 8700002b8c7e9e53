"""Measures a file of word vectors."""

import logging
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from monitor.embedding.foreign import Forms, read_vectors
from monitor.errors import InputError, suggestion
from monitor.measures.metric import BiasMetric, Need
from monitor.measures.registry import metrics_of
from monitor.measures.space import COMMON_WORDS, Space
from monitor.results.frames import frame_of
from monitor.results.records import BiasValue, Result, WorldAgreement
from monitor.series.analogies import analogies
from monitor.series.leaning import Leaning, Measuring, Sheet
from monitor.series.shares import Shares
from monitor.series.world import by_metric, correlation
from monitor.settings.loading import Config, optional_settings
from monitor.settings.schema import Analogies, Settings
from monitor.settings.wordlists import built_in
from monitor.sources.tables import FilePath
from monitor.study.tables import under_terms
from monitor.text.lexicon import Lexicon, contrasts_of
from monitor.text.pairs import pairs_of

log = logging.getLogger(__name__)

COLUMNS = ["bias", "toward", "metric", "word", "word_group", "value", "p_value", "status"]
COLUMNS += ["against_group", "words", "low", "high"]


def audit_vectors(
    path: FilePath, config: Config | None = None, *, year: int | None = None, limit: int | None = None
) -> pd.DataFrame:
    """Every metric for each tracked word and list. With [world], each metric's correlation with that `year`."""
    settings, space = optional_settings(config), read_vectors(path, limit)
    if year is not None and not settings.world:
        log.warning("--year picks a year of the [world] table, and the settings have none.")
    forms = Forms(space)
    asked = measuring(settings, forms)
    for concept, words in asked.chosen.items():
        if missing := [word for word in words if word not in space.index]:
            log.warning("Concept '%s' leaves out words that the file lacks: %s.", concept, ", ".join(missing))
    terms: dict[str, list[str]] = {}
    for term in dict.fromkeys(term for words in tracked_lists(settings).values() for term in words):
        terms.setdefault(forms.of(term), []).append(term)
    results = list(under_terms(Leaning(_needed_part(space, asked), Sheet(asked)).values(), terms))
    if settings.world:
        results += list(_against_the_world(settings, results, year))
    return frame_of(results, COLUMNS)


def audit_analogies(path: FilePath, config: Config | None = None, *, limit: int | None = None) -> pd.DataFrame:
    """Answers to the questions under [analogies], and generated pairs."""
    settings, space = optional_settings(config), read_vectors(path, limit)
    forms, wanted = Forms(space), settings.analogies or Analogies()
    questions = [list(map(forms.of, question)) for question in wanted.questions]
    found = analogies(space, questions, wanted.pairs, measuring(settings, forms))
    return frame_of(found, ["kind", "question", "rank", "answer", "score", "status"])


def tracked_lists(settings: Settings) -> dict[str, list[str]]:
    return settings.track or {"occupations": list(built_in()["occupations"].words)}


def measuring(settings: Settings, forms: Forms) -> Measuring:
    """The settings' words as the file spells them."""
    concepts = {name: forms.all(words) for name, words in settings.concepts_in_use.items()}
    lists = {name: forms.all(words) for name, words in tracked_lists(settings).items()}
    pairs = {
        bias: {name: list(map(forms.of, words)) for name, words in pairs_of(settings, bias).items()}
        for bias in settings.biases
    }
    words = list(dict.fromkeys(word for each in lists.values() for word in each))
    metrics = tuple(name for name, metric in metrics_of(BiasMetric).items() if Need.ENCODER not in metric.needs)
    return Measuring(
        contrasts_of(settings.biases), concepts, concepts, pairs, words, lists, list(settings.weat.values()), metrics
    )


def _needed_part(space: Space, asked: Measuring) -> Space:
    """A file can hold millions of words, and each metric is worked out for every word that it is given."""
    lists = [asked.words, *asked.chosen.values(), *(side for pairs in asked.pairs.values() for side in pairs.values())]
    common = np.arange(min(COMMON_WORDS, len(space.words)))
    rows = np.union1d(common, space.known_rows(word for words in lists for word in words))
    return Space([space.words[row] for row in rows], space.vectors[rows])


def _against_the_world(settings: Settings, results: list[Result], year: int | None) -> Iterator[WorldAgreement]:
    rules = Lexicon.of(settings).rules
    shares = Shares.read(settings, rules)
    if year is not None and year not in shares.by_year:
        raise InputError(f"The [world] table has no year {year}. {suggestion('', sorted(map(str, shares.by_year)))}")
    real = shares.by_year.get(year or max(shares.by_year, key=lambda each: each or 0, default=None), {})
    # Of Baker and baker, the last is kept, and the table means the job.
    of_words = sorted((each for each in results if isinstance(each, BiasValue)), key=lambda each: each.word.islower())
    values = (replace(each, word=rules.token(each.word)) for each in of_words)
    for metric, measured in by_metric(values, shares.contrast).items():
        yield replace(correlation(measured, real), metric=f"{metric}_world_r")
