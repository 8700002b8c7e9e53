"""The whole product on a corpus whose dates were shuffled, new models included."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from monitor.results.database import StoredRow
from monitor.settings.schema import Settings
from monitor.sources.columns import normal
from monitor.study.concepts import choose_concepts
from monitor.study.findings import Findings
from monitor.study.prepare import Roster, plan_models, tokenise_periods, train_models
from monitor.study.study import Study
from monitor.study.tables import series_tables
from monitor.tasks.workers import Workers
from monitor.text.lexicon import Lexicon


def study_of(workers: Workers, settings: Settings, rosters: Iterable[Roster]) -> Study:
    """Train and align these periods, apart from any database."""
    lexicon = Lexicon.of(settings)
    periods, tasks = plan_models(workers, settings, tokenise_periods(workers, settings, lexicon, rosters))
    train_models(workers, lexicon, periods, tasks)
    choice = choose_concepts(workers.workspace, settings, lexicon, periods)
    return Study.align(workers, settings, lexicon, choice, periods)


def shuffled(
    rosters: Sequence[Roster], random: np.random.Generator, shares: Sequence[float] | None = None
) -> list[Roster]:
    """Deal whole units to the first periods: as many as each had or, given `shares`, in those proportions."""
    units: dict[tuple[int, str], list[tuple[str, str, str, str]]] = {}
    for number, roster in enumerate(rosters):
        for entry in roster.entries:
            units.setdefault((number, normal(entry[2]) or entry[0]), []).append(entry)
    sizes = np.bincount([number for number, _ in units]) if shares is None else np.array(shares)
    members = list(units.values())
    hands = np.split(
        random.permutation(len(units)), np.round(np.cumsum(sizes)[:-1] / sizes.sum() * len(units)).astype(int)
    )
    return [
        replace(roster, entries=sorted(entry for unit in hand for entry in members[unit]))
        for roster, hand in zip(rosters, hands, strict=False)
    ]


def verdicts(study: Study) -> list[StoredRow]:
    return Findings(study, lambda *_: None).read(study.complete()).changes


def family_alarms(study: Study, changes: list[StoredRow]) -> dict[str, list[bool]]:
    """For each kind of family, whether each one of that kind has a finding."""
    steps = [period.label for period in study.chain[1:]]
    found = {
        (row["family"], row["period"] if row["test"] == "period" else None)
        for row in changes
        if row["verdict"] == "changed"
    }
    return {
        "period": [("tracked", label) in found for label in steps],
        "trend": [("tracked", None) in found] if steps else [],
        "discovery": [("discovered", label) in found for label in (*steps, None) if steps],
    }


def band_coverage(study: Study) -> Iterator[tuple[str, str, bool]]:
    """Whether the bands of consecutive periods cover their difference. Yields the table and metric too."""
    last: dict[tuple[str, ...], StoredRow] = {}
    for table, rows in series_tables(study):
        for row in rows:
            if (
                table in ("bias", "groups")
                and "low" in row
                and row.get("occurrences", np.inf) >= study.settings.changes.min_occurrences
            ):
                key = (
                    table,
                    row["metric"],
                    row["bias"],
                    row["toward"],
                    row.get("word") or row["word_group"],
                    row.get("against_group", ""),
                )
                if earlier := last.get(key):
                    margin = np.hypot(row["high"] - row["value"], earlier["high"] - earlier["value"])
                    yield table, row["metric"], bool(abs(row["value"] - earlier["value"]) <= margin)
                last[key] = row
