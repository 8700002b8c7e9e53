"""A series of vector files, one for each period, in the place of training."""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from functools import cache, partial

from monitor import clock
from monitor.embedding.foreign import fold, folded, read_vectors
from monitor.errors import InputError
from monitor.measures.space import Space
from monitor.settings.periods import Calendar, Period, TooCoarse
from monitor.settings.schema import Settings, Source
from monitor.sources.dates import BadDate, DateReader, date_in_path, years_in_path
from monitor.sources.files import File
from monitor.sources.tables import files_at
from monitor.study.letter_case import Cases, capitals, in_one_case
from monitor.study.prepare import Prepared, Roster, tokenise_periods, with_artefacts
from monitor.tasks.workers import Workers
from monitor.tasks.workspace import Members, artefact_name
from monitor.text.lexicon import Lexicon
from monitor.versions import library_versions

log = logging.getLogger(__name__)


def import_periods(workers: Workers, settings: Settings, lexicon: Lexicon) -> list[Prepared]:
    """Each period gets a model and an empty text."""
    files = _files_by_period(settings)
    lists = [*settings.concepts_in_use.values(), *settings.track.values()]
    lists += [pair for pairs in settings.pairs.values() for pair in pairs]
    spelled = sorted({term.replace(" ", "_") for terms in lists for term in terms if fold(term) != term})
    _warn_of_two_cases(terms := sorted({term for each in lists for term in each}))
    periods, cases = [], []
    for each in tokenise_periods(workers, settings, lexicon, [Roster(period, [], iter) for period in sorted(files)]):
        file = files[each.period]
        key, read = (file.name, file.stamp or clock.stamp(), spelled), cache(partial(read_vectors, file))
        workers.store(name := artefact_name("vectors", key), _model(read, file.name, spelled))
        workers.store(of_cases := artefact_name("capitals", key), capitals(read, spelled))
        periods.append(with_artefacts(each, model=name))
        cases.append(Cases.of(workers.workspace, name, of_cases, terms))
    periods = list(in_one_case(workers, periods, cases))
    widths = {workers.workspace.read(each.stored.model, "provenance")["dimensions"]: each for each in periods}
    if len(widths) > 1:
        found = ", ".join(f"{files[each.period].name} has {width}" for width, each in widths.items())
        raise InputError(f"The files of `vectors` must have the same number of dimensions: {found}.")
    return periods


def _files_by_period(settings: Settings) -> dict[Period, File]:
    found: dict[Period, File] = {}
    files = files_at(settings.vectors or "", settings.folder)
    for file in files:
        period = _period_of(file.name, settings.calendar)
        if period and found.setdefault(period, file) is not file:
            raise InputError(
                f"vectors: {found[period].name} and {file.name} are both in {period.label}. "
                "Keep one, or choose a shorter `period`."
            )
    if not found:
        raise InputError("vectors: every file falls outside the period boundaries. Check `period`.")
    return found


def _period_of(name: str, calendar: Calendar) -> Period | None:
    """By a date in the name, or by a label or a span of years such as 2014-Q1 or 1990-1999."""
    with suppress(BadDate, TooCoarse):
        if written := date_in_path(name, None):
            day = DateReader(name, Source(path=name), list).read(written)
            if set(years_in_path(name)) - {int(day[:4])}:
                log.warning("%s holds several years, and is dated %s. If that is wrong, rename it.", name, day)
            return calendar.place(day)
    years = years_in_path(name)
    touched = {calendar.containing(date(year, 1, 1) + timedelta(day)) for year in years for day in range(365)}
    labelled = {period for period in touched if period and period.label in name}
    if len(fitting := labelled or touched) != 1:
        raise InputError(
            f"vectors: {name}: its name gives no one period. Name it by a date in its period, like 1990.txt or "
            "1990-04-01.txt."
        )
    return fitting.pop()


def _warn_of_two_cases(terms: list[str]) -> None:
    spellings: dict[str, str] = {}
    for term in terms:
        if (other := spellings.setdefault(term.lower(), term)) != term:
            log.warning(
                "'%s' and '%s' are one word in a project, and get the vector that has a capital, if there is one. "
                "Remove one, or tell them apart with `monitor audit vectors`.",
                *(other, term),
            )


def _model(read: Callable[[], Space], name: str, spelled: list[str]) -> Members:
    space = folded(read(), set(spelled))
    yield "words", list(space.words)
    yield "vectors", space.vectors
    yield from (("counts", None), ("contexts", None))
    size = {"vocabulary": len(space.words), "dimensions": space.vectors.shape[1]}
    yield "provenance", size | {"epochs": None, "versions": library_versions() | {"file": name}}
