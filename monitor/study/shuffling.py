"""The whole product on a corpus whose dates were shuffled, new models included."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from monitor.enums import Family, Span, Status, Verdict
from monitor.estimate import Estimate
from monitor.results.documents import Entry
from monitor.results.records import BiasValue, Change, ListValue
from monitor.settings.schema import Settings
from monitor.study.concepts import choose_concepts
from monitor.study.findings import Findings
from monitor.study.prepare import Roster, cluster_of, plan_models, tokenise_periods, train_models
from monitor.study.study import Study
from monitor.study.tables import series_results
from monitor.tasks.workers import Workers
from monitor.text.lexicon import Lexicon

_NONE = Estimate(Status.NO_BAND)


def study_of(workers: Workers, settings: Settings, rosters: Iterable[Roster]) -> Study:
    """Train and align these periods, apart from any database."""
    lexicon = Lexicon.of(settings)
    periods, tasks = plan_models(workers, settings, tokenise_periods(workers, settings, lexicon, rosters))
    periods = train_models(workers, lexicon, periods, tasks)
    choice = choose_concepts(workers.workspace, settings, lexicon, periods)
    return Study.align(workers, settings, lexicon, choice, periods)


def shuffled(
    rosters: Sequence[Roster], random: np.random.Generator, shares: Sequence[float] | None = None
) -> list[Roster]:
    """Deal whole units to the first periods: as many as each had or, given `shares`, in those proportions."""
    units: dict[tuple[int, str], list[Entry]] = {}
    for number, roster in enumerate(rosters):
        for entry in roster.entries:
            units.setdefault((number, cluster_of(entry)), []).append(entry)
    sizes = np.bincount([number for number, _ in units]) if shares is None else np.array(shares)
    members = list(units.values())
    hands = np.split(
        random.permutation(len(units)), np.round(np.cumsum(sizes)[:-1] / sizes.sum() * len(units)).astype(int)
    )
    return [
        replace(roster, entries=sorted(entry for unit in hand for entry in members[unit]))
        for roster, hand in zip(rosters, hands, strict=False)
    ]


def verdicts(study: Study) -> list[Change]:
    return Findings(study, lambda *_: None).read(study.complete()).changes


def family_alarms(study: Study, changes: list[Change]) -> dict[str, list[bool]]:
    """For each kind of family, whether each one of that kind has a finding."""
    steps = [period.label for period in study.with_text[1:]]
    found = {
        (change.family, change.period if change.test is Span.PERIOD else None)
        for change in changes
        if change.verdict is Verdict.CHANGED
    }
    return {
        "period": [(Family.TRACKED, label) in found for label in steps],
        "trend": [(Family.TRACKED, None) in found] if steps else [],
        "discovery": [(Family.DISCOVERED, label) in found for label in (*steps, None) if steps],
    }


def band_coverage(study: Study) -> Iterator[tuple[BiasValue | ListValue, bool]]:
    """Each value that has a band, and whether that and the band before it cover their difference."""
    least = study.settings.changes.min_occurrences
    last: dict[BiasValue | ListValue, Estimate] = {}
    for result in series_results(study):
        if isinstance(result, BiasValue) and (result.occurrences or 0) >= least:
            series: BiasValue | ListValue = replace(result, period="", estimate=_NONE, occurrences=None)
        elif isinstance(result, ListValue):
            series = replace(result, period="", estimate=_NONE, words=0, p_value=None)
        else:
            continue
        now, earlier = result.estimate, last.get(series, _NONE)
        if now.value is not None and now.low is not None:
            if earlier.value is not None:
                yield result, bool(abs(now.value - earlier.value) <= np.hypot(now.margin, earlier.margin))
            last[series] = now
