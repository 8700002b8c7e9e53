"""Measures an encoder's own bias, on sentences that say nothing else (SEAT)."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from monitor.audit.vectors import COLUMNS, tracked_lists
from monitor.embedding import neural
from monitor.embedding.neural.models import Model, sentence_vectors, unreadable
from monitor.errors import InputError
from monitor.measures.space import Space
from monitor.results.frames import frame_of
from monitor.series.leaning import Leaning, Measuring, Sheet
from monitor.settings.loading import Config, optional_settings
from monitor.text.lexicon import contrasts_of

log = logging.getLogger(__name__)

TEMPLATES = ("This is {}.", "That is {}.", "Here is {}.", "There is {}.", "{} is here.", "{} is there.")
_NAMES = {"cosine": "template_cosine", "weat": "seat"}


def audit_model(model: str, config: Config | None = None, *, templates: Sequence[str] = ()) -> pd.DataFrame:
    """A word is the mean of its sentences, so the test permutes words: one word's sentences are not independent."""
    settings, templates = optional_settings(config), templates or TEMPLATES
    if wrong := [template for template in templates if "{}" not in template]:
        raise InputError(f"The template '{wrong[0]}' has no place for the word. Mark it with {{}}.")
    neural.require("audit model")
    concepts, lists = settings.concepts_in_use, tracked_lists(settings)
    tracked = list(dict.fromkeys(word for words in lists.values() for word in words))
    words = list(dict.fromkeys([*tracked, *(word for words in concepts.values() for word in words)]))
    encoder = Model.at(model)
    if unknown := unreadable(encoder, words):
        log.warning("The model's tokenizer cannot read these words, so they have no value: %s.", ", ".join(unknown))
    if not (words := [word for word in words if word not in unknown]):
        raise InputError(f"'{model}' can read none of the words. Choose a model for their language.")
    vectors = sentence_vectors(encoder, [each.replace("{}", word) for word in words for each in templates])
    space = Space(words, np.reshape(vectors, (len(words), len(templates), -1)).mean(axis=1))
    contrasts, tests = contrasts_of(settings.biases), list(settings.weat.values())
    asked = Measuring(contrasts, concepts, concepts, {}, tracked, lists, tests, ("cosine",))
    values = Leaning(space, Sheet(asked)).values()
    return frame_of([replace(value, metric=_NAMES[value.metric]) for value in values], COLUMNS)
