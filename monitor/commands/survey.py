"""Counts a corpus before any training: which periods and words can it support?"""

import heapq
import logging
import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress

import pandas as pd

from monitor.commands.preview import Preview
from monitor.embedding.train import Recipe, epochs_of_a_half
from monitor.settings.periods import Calendar, Period, TooCoarse
from monitor.settings.schema import Changes, Settings, Source
from monitor.settings.wordlists import built_in
from monitor.sources.columns import normal
from monitor.sources.documents import Document
from monitor.sources.segments import MOST_SEGMENTS
from monitor.text.languages import EXCERPT, language_mix
from monitor.text.lexicon import Lexicon
from monitor.text.pairs import lopsided_biases
from monitor.text.spans import tokens_of

log = logging.getLogger(__name__)

_PERIODS = ("day", "week", "month", "quarter", "year", "2y", "5y", "decade", "20y", "50y", "100y")
# Tokens and documents a period: what gives tests some power, then the least that gives a model.
_STANDARDS = ((500_000, 24), (100_000, 16), (100_000, 8), (100_000, 1))
_FEWEST_TOKENS = 1000  # below this, hardly a word reaches min_count
_MOSTLY = 0.85
_FEWEST_PERIODS = 6  # with fewer, little can prove lasting
_EXCERPTS = 1000
_PROPOSED_COLUMNS = 5
_TOKENS_A_SECOND = 300_000  # on one core
_TOKENS, _DOCUMENTS = " tokens", " documents"  # no word has a space


class Survey:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._watched = {
            *lexicon.tracked.values(),
            *(word for each in lexicon.concepts.values() for word in each),
        }
        self._by_date: dict[str, Counter[str]] = defaultdict(Counter)
        self._preview = Preview()
        self._texts: set[str] = set()
        self._values: dict[str, Counter[str]] = defaultdict(Counter)  # by column
        self._excerpts: list[tuple[str, str]] = []  # a heap of those whose digests are greatest: a fair sample

    def add(self, document: Document, source: Source) -> None:
        counts = self._by_date[document.date[:10]]
        counts[_DOCUMENTS] += 1
        for name, value in document.fields.items():
            if len(self._values[name]) <= MOST_SEGMENTS:
                self._values[name][normal(value)] += 1
        if document.text_digest not in self._texts:
            self._texts.add(document.text_digest)
            self._sample(document)
            tokens = tokens_of(document.text, self._lexicon.rules)
            self._preview.add(document, source, tokens)
            counts[_TOKENS] += len(tokens)
            counts.update(filter(self._watched.__contains__, tokens))

    def _sample(self, document: Document) -> None:
        middle = max(0, len(document.text) - EXCERPT) // 2
        keep = heapq.heappush if len(self._excerpts) < _EXCERPTS else heapq.heappushpop
        keep(self._excerpts, (document.text_digest, document.text[middle : middle + EXCERPT]))

    def language(self) -> str | None:
        """The language that most documents are clearly in, if there is one."""
        mix = language_mix(excerpt for _, excerpt in self._excerpts)
        if not mix:
            return None
        main, count = mix.most_common(1)[0]
        if others := ", ".join(f"{name} {each / mix.total():.0%}" for name, each in mix.most_common(4)[1:]):
            log.info("Languages of a sample of documents: %s %.0f%%, %s.", main, 100 * count / mix.total(), others)
        return main if count > len(self._excerpts) / 2 else None

    def segment_columns(self) -> dict[str, int]:
        """Those that put most documents in groups large enough to test, with their numbers of values."""
        least, documents = Changes().min_units, sum(counts[_DOCUMENTS] for counts in self._by_date.values())
        found = {}
        for name, values in self._values.items():
            sizes = [size for value, size in values.items() if size >= least and not value.isdecimal()]
            if len(sizes) > 1 and len(values) <= MOST_SEGMENTS and sum(sizes) >= documents / 2:
                found[name] = len(values)
        return dict(sorted(found.items(), key=lambda each: each[1])[:_PROPOSED_COLUMNS])

    def by_period(self, calendar: Calendar) -> dict[Period, Counter[str]]:
        periods: dict[Period, Counter[str]] = defaultdict(Counter)
        for stamp, counts in self._by_date.items():
            with suppress(TooCoarse):
                if period := calendar.place(stamp):
                    periods[period].update(counts)
        return dict(sorted(periods.items()))

    def propose(self) -> tuple[str, int | None]:
        """The shortest period that the text and the tracked words support and, if none does, a lower `min_tokens`."""
        total = sum(counts[_TOKENS] for counts in self._by_date.values())
        options = {name: list(self.by_period(Calendar(name)).values()) for name in _PERIODS}
        for tokens, documents in _STANDARDS:
            for name, periods in options.items():
                sizes = [each[_TOKENS] for each in periods if each[_TOKENS] >= tokens and each[_DOCUMENTS] >= documents]
                if len(sizes) > 1 and sum(sizes) >= _MOSTLY * total:
                    return self.period_for_words(name, Changes().min_occurrences), None
        sizes_of = {
            name: sorted((each[_TOKENS] for each in periods), reverse=True) for name, periods in options.items()
        }
        usable = {name: sizes for name, sizes in sizes_of.items() if sum(sizes) >= _MOSTLY * total}
        name = max(usable, key=lambda name: usable[name][1] if len(usable[name]) > 1 else 0)
        second = usable[name][:2][-1]
        return name, min(100_000, max(_FEWEST_TOKENS, int(float(f"{second / 2:.1g}"))))

    def period_for_words(self, shortest: str, least: int) -> str:
        """From `shortest` on, the first period that can test half as many tracked words as any longer one could."""
        testable = {}
        for name in _PERIODS[_PERIODS.index(shortest) :]:
            periods = list(self.by_period(Calendar(name)).values())
            if name == shortest or len(periods) >= _FEWEST_PERIODS:
                words = self._lexicon.tracked_tokens
                testable[name] = sum(2 * sum(each[word] >= least for each in periods) > len(periods) for word in words)
        return next(name for name, count in testable.items() if 2 * count >= max(testable.values()))

    def present(self, settings: Settings) -> pd.DataFrame:
        """Log what the words and the run will be like, and return the periods."""
        periods, training = self.by_period(settings.calendar), settings.training
        measured = [counts for counts in periods.values() if counts[_TOKENS] >= training.min_tokens]
        for note in (*self._preview.lines(), *self._word_notes(settings, measured or list(periods.values()))):
            log.info("%s", note)
        if isinstance(settings.period, str) and settings.period in _PERIODS:
            better = self.period_for_words(settings.period, settings.changes.min_occurrences)
            if better != settings.period:
                log.info('Most tracked words are too rare for this period. Try period = "%s".', better)
        recipes = ((each[_TOKENS], Recipe.of(training, each[_TOKENS])) for each in measured)
        seen = sum(size * (recipe.epochs + training.splits * epochs_of_a_half(recipe)) for size, recipe in recipes)
        minutes = max(1, round(seen / _TOKENS_A_SECOND / (os.cpu_count() or 1) / 60))
        log.info("The first run will take roughly %d minute(s) on %d cores.", minutes, os.cpu_count())
        return pd.DataFrame(
            {"period": period.label, "documents": counts[_DOCUMENTS], "tokens": counts[_TOKENS]}
            | {"status": "ok" if counts[_TOKENS] >= training.min_tokens else "period_too_small"}
            for period, counts in periods.items()
        )

    def _word_notes(self, settings: Settings, periods: list[Counter[str]]) -> Iterator[str]:
        if settings.idle_concepts_note:
            yield settings.idle_concepts_note
        yield from lopsided_biases(settings.biases, settings.concepts_in_use)
        english = {entry.words for entry in built_in().values()}
        groups = [
            (f"Concept '{name}'", terms, settings.training.min_count)
            for name, terms in settings.concepts_in_use.items()
        ]
        groups += [
            (f"List '{name}'", terms, settings.changes.min_occurrences) for name, terms in settings.track.items()
        ]
        for title, terms, least in groups:
            counts = {term: [each[self._lexicon.rules.token(term)] for each in periods] for term in terms}
            absent = [term for term in terms if not any(counts[term])]
            rare = [
                term
                for term in terms
                if term not in absent and 2 * sum(n >= least for n in counts[term]) <= len(periods)
            ]
            note = f"{title}: {len(terms) - len(absent) - len(rare)} of {len(terms)} words are common enough."
            note += f" Too rare (under {least} uses in half the periods): {', '.join(rare)}." if rare else ""
            note += f" Never match: {', '.join(absent)}." if absent else ""
            if len(absent) + len(rare) == len(terms) and tuple(terms) in english:
                note += " The built-in lists are English; for other text, write your own words in the settings."
            yield note
