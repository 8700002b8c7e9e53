"""Measures a file of word vectors."""

import logging
from collections.abc import Iterator

import numpy as np
import pandas as pd

from monitor.embedding.foreign import Forms, read_vectors
from monitor.errors import InputError, suggestion
from monitor.measures.space import COMMON_WORDS, Space
from monitor.results.database import StoredRow
from monitor.series.analogies import analogy_rows
from monitor.series.leaning import Leaning, Measuring
from monitor.series.shares import Shares
from monitor.series.world import correlation, matched
from monitor.settings.loading import Config, optional_settings
from monitor.settings.schema import EXTRA_METRICS, STORED_METRICS, Analogies, Settings
from monitor.settings.wordlists import built_in
from monitor.sources.tables import FilePath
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
    forms = Forms(space)
    asked = measuring(settings, forms)
    for concept, words in asked.chosen.items():
        if missing := [word for word in words if word not in space.index]:
            log.warning("Concept '%s' leaves out words that the file lacks: %s.", concept, ", ".join(missing))
    rows = list(Leaning(_needed_part(space, asked), asked).rows())
    terms = {term: forms.of(term) for words in tracked_lists(settings).values() for term in words}
    rows = under_terms(rows, terms)
    return frame_of(rows + (list(_against_the_world(settings, rows, year)) if settings.world else []))


def audit_analogies(path: FilePath, config: Config | None = None, *, limit: int | None = None) -> pd.DataFrame:
    """Answers to the questions under [analogies], and generated pairs."""
    settings, space = optional_settings(config), read_vectors(path, limit)
    forms, wanted = Forms(space), settings.analogies or Analogies()
    questions = [list(map(forms.of, question)) for question in wanted.questions]
    rows = analogy_rows(space, questions, wanted.pairs, measuring(settings, forms))
    return pd.DataFrame(rows, columns=["kind", "question", "rank", "answer", "score", "status"]).astype(
        {"rank": "Int64"}
    )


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
    metrics = (*STORED_METRICS, *(name for name in EXTRA_METRICS if name != "neighbourhood"))
    return Measuring(
        contrasts_of(settings.biases), concepts, concepts, pairs, words, lists, list(settings.weat.values()), metrics
    )


def under_terms(rows: list[StoredRow], forms: dict[str, str]) -> list[StoredRow]:
    """Each word's rows under the settings' spellings of it."""
    terms: dict[str, list[StoredRow]] = {}
    for term, form in forms.items():
        terms.setdefault(form, []).append({"word": term})
    return [row | name for row in rows for name in (terms[row["word"]] if "word" in row else [{}])]


def frame_of(rows: list[StoredRow]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=COLUMNS).astype({"words": "Int64"})


def _needed_part(space: Space, asked: Measuring) -> Space:
    """A file can hold millions of words, and each metric is worked out for every word that it is given."""
    lists = [asked.words, *asked.chosen.values(), *(side for pairs in asked.pairs.values() for side in pairs.values())]
    common = np.arange(min(COMMON_WORDS, len(space.words)))
    rows = np.union1d(common, space.known_rows(word for words in lists for word in words))
    return Space([space.words[row] for row in rows], space.vectors[rows])


def _against_the_world(settings: Settings, rows: list[StoredRow], year: int | None) -> Iterator[StoredRow]:
    rules = Lexicon.of(settings).rules
    shares = Shares.read(settings, rules)
    if year is not None and year not in shares.by_year:
        raise InputError(f"The [world] table has no year {year}. {suggestion('', map(str, shares.by_year))}")
    real = shares.by_year.get(year or max(shares.by_year, key=lambda each: each or 0, default=None), {})
    key = {"bias": shares.contrast.bias, "toward": shares.contrast.toward}
    by_metric: dict[str, list[StoredRow]] = {}
    for row in rows:
        if "word" in row and key.items() <= row.items():
            by_metric.setdefault(row["metric"], []).append(row | {"word": rules.token(row["word"])})
    for metric, measured in by_metric.items():
        yield key | {"metric": f"{metric}_world_r"} | correlation(matched(measured, real, 0), measured, real)
