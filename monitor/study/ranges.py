"""Reads a user's name for a period, a range of periods or a segment."""

from collections.abc import Sequence
from datetime import timedelta

from monitor.errors import InputError, suggestion
from monitor.settings.periods import Period, days_of
from monitor.sources.columns import normal
from monitor.study.study import Study
from monitor.text.stored import Labels


def places_of(given: str, study: Study) -> range:
    """Places in `Study.with_text`, from a label, a date or a range of those such as 1990..2014."""
    periods = [each.period for each in study.periods if each.has_text]
    labels = [normal(period.label) for period in periods]
    if normal(given) in labels:
        return range(place := labels.index(normal(given)), place + 1)
    first, _, last = given.partition("..")
    start, end = _days(first, periods, study).start, _days(last or first, periods, study).end
    inside = [at for at, period in enumerate(periods) if period.start < end and start < period.end]
    if not inside:
        raise InputError(f"There is no period '{given}'. {suggestion(given, [each.label for each in periods])}")
    for period in (periods[inside[0]], periods[inside[-1]]):
        if period.start < start or end < period.end:
            raise InputError(f"'{given}' takes only part of the period {period.label}. Name whole periods.")
    return range(inside[0], inside[-1] + 1)


def _days(given: str, periods: Sequence[Period], study: Study) -> Period:
    if found := next((period for period in periods if normal(period.label) == normal(given)), None):
        return found
    try:
        first, last = days_of(given.strip(), study.settings.calendar.zone)
        return Period(0, given, first, last + timedelta(days=1))
    except (ValueError, OverflowError):
        hint = suggestion(given, [each.label for each in periods])
        raise InputError(f"There is no period '{given}'. {hint}") from None


def segmentation_named(given: str, study: Study) -> str:
    if not study.settings.segments:
        raise InputError(f'There are no [segments]. Add them, such as {given} = "{given}", and run.')
    return _named(given, list(study.settings.segments), f"[segments] has no entry '{given}'.")


def segment_named(given: str, segmentation: str, study: Study) -> str:
    artefacts = [each.divided[segmentation].segments[segmentation] for each in study.periods if each.has_text]
    names = Labels.read(study.workers.workspace, artefacts).names
    return _named(given, names, f"There is no {segmentation} '{given}'.")


def _named(given: str, names: list[str], problem: str) -> str:
    if not (found := [name for name in names if normal(name) == normal(given)]):
        raise InputError(f"{problem} {suggestion(given, names)}")
    return found[0]
