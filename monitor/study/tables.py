"""Reads a study's series, and what it knows of the corpus, back as records."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from monitor.enums import Status
from monitor.findings.health import COMMONEST, Profile, health_notes
from monitor.results.records import (
    Association,
    BiasValue,
    ConceptWord,
    DriftValue,
    LeaveOneOut,
    Neighbour,
    OtherLanguage,
    PathPoint,
    PeriodStats,
    RelatedWord,
    RepeatedText,
    Result,
    TrackedWord,
)
from monitor.results.sense_records import SensePassage, SenseShare
from monitor.series.drift import no_drift
from monitor.study.prepare import Prepared, artefacts_of
from monitor.study.pretrained import folder_stamps
from monitor.study.senses import sense_shares
from monitor.study.shifts import Shifts
from monitor.study.study import Study
from monitor.text.stream import Stream

OfOneWord = Association | BiasValue | DriftValue | LeaveOneOut | Neighbour | PathPoint | SenseShare | SensePassage


def series_results(study: Study) -> Iterator[Result]:
    shifts = Shifts(study).complete()
    for each in study.periods:
        yield from period_series(study, shifts, each)
    yield from path_points(study)


def period_series(study: Study, shifts: Shifts, each: Prepared) -> Iterator[Result]:
    label = each.period.label
    if each.measured:
        drift = study.workers.workspace.read_as(study.follow_tasks[label].name, "drift", list[DriftValue])
    else:
        drift = no_drift(study.drift_metrics, study.lexicon.tracked_tokens, label, each.lack)
    return as_written(
        study, [*study.measures(each).results(), *drift, *shifts.values(each), *sense_shares(study, label)]
    )


def path_points(study: Study) -> Iterator[Result]:
    return as_written(study, study.workers.workspace.read_as(study.trace_task.name, "paths", list[PathPoint]))


def as_written(study: Study, results: Iterable[Result]) -> Iterator[Result]:
    return under_terms(results, terms_by_token(study))


def under_terms(results: Iterable[Result], terms: dict[str, list[str]]) -> Iterator[Result]:
    """A word's results under each spelling that the settings use for it."""
    for result in results:
        if isinstance(result, OfOneWord) and terms[result.word] != [result.word]:
            yield from (replace(result, word=term) for term in terms[result.word])
        else:
            yield result


def period_facts(study: Study, each: Prepared, run: int, key: str) -> Iterator[Result]:
    """What is known of the period's text and model."""
    yield replace(_period_stats(study, each, run), results_key=key)
    yield from _left_out(each)
    if each.documents:
        earlier = [_profile(study, other) for other in study.periods if other.documents and other.period < each.period]
        yield from health_notes(_profile(study, each), earlier, study.settings.changes.baseline_periods)


def word_lists(study: Study) -> Iterator[Result]:
    settings = study.settings
    tracked = [(name, word) for name, words in settings.track.items() for word in words]
    for position, (name, word) in enumerate(tracked):
        yield TrackedWord(word_group=name, word=word, position=position)
    concepts = [(bias, concept) for bias, names in settings.biases.items() for concept in names]
    for position, (bias, concept) in enumerate(concepts):
        for word in settings.concepts_in_use[concept]:
            used = study.lexicon.rules.token(word) in study.chosen[concept]
            yield ConceptWord(bias=bias, concept=concept, position=position, word=word, used=used)
    counted, spell = study.related, Stream(study.workers.workspace, study.periods[-1].stored.tokens).spell
    for bias, related in study.choice.related.items():
        for concept, words in related.items():
            for rank, word in enumerate(words, 1):
                used = word in counted[bias][concept]
                yield RelatedWord(bias=bias, concept=concept, rank=rank, word=spell(word), used=used)


def terms_by_token(study: Study) -> dict[str, list[str]]:
    terms: dict[str, list[str]] = {}
    for term, token in study.lexicon.tracked.items():
        terms.setdefault(token, []).append(term)
    return terms


def _left_out(each: Prepared) -> Iterator[RepeatedText | OtherLanguage]:
    period = each.period.label
    for rank, repeat in enumerate(each.sifted.repeats, 1):
        yield RepeatedText(
            period=period, rank=rank, text=repeat.text, copies=repeat.copies, text_digest=repeat.text_digest
        )
    for text in each.sifted.foreign:
        yield OtherLanguage(
            period=period, text_digest=text.text_digest, language=text.language, words=text.words, whole=text.whole
        )


def _period_stats(study: Study, each: Prepared, run: int) -> PeriodStats:
    stats = PeriodStats(
        period=each.period.label,
        period_start=each.period.start.isoformat(),
        period_end=each.period.end.isoformat(),
        provisional=each.provisional,
        status=Status.OK if each.measured else Status.PERIOD_TOO_SMALL,
        documents=each.documents,
        duplicates=each.duplicates,
        tokens=each.stored.tokens.size,
        documents_digest=each.documents_digest,
        artefacts=json.dumps(artefacts_of(each, folder_stamps(study.settings))),
        run_id=run,
        repeated_words=each.sifted.repeated_words,
        other_language_words=sum(text.words for text in each.sifted.foreign),
    )
    if not each.measured:
        return stats
    model = study.workers.workspace.read(each.stored.model, "provenance")
    fit = study.workers.workspace.read(each.stored.turn, "summary")
    return replace(
        stats,
        model=each.stored.model,
        model_versions=json.dumps(model["versions"]),
        epochs=model["epochs"],
        vocabulary=model["vocabulary"],
        shared_words=fit["shared_words"],
        alignment_quality=fit["alignment_quality"],
    )


def _profile(study: Study, each: Prepared) -> Profile:
    def commonest() -> frozenset[str]:
        stream = Stream(study.workers.workspace, each.stored.tokens)
        return frozenset(stream.words[word] for word in np.argsort(-stream.counts, kind="stable")[:COMMONEST])

    share = each.duplicates / each.documents
    size, weak = each.stored.tokens.size, each.stored.under_trained
    return Profile(each.period, each.provisional, each.measured, size, share, commonest, each.mixes, weak)
