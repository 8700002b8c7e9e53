"""Writes a study's results. A period keeps its rows for as long as neither it nor an earlier one changes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, takewhile

from monitor.enums import Family, Span, Verdict
from monitor.results import documents
from monitor.results.database import Session
from monitor.results.records import Change, KnownStory, PeriodStats, Result, Story
from monitor.results.segment_records import Mentions
from monitor.study.findings import Findings
from monitor.study.following import happenings
from monitor.study.gaps import gap_results, judge_gaps
from monitor.study.prepare import Roster
from monitor.study.scores import Scores
from monitor.study.segments import SegmentScores, mention_results
from monitor.study.senses import sense_passages
from monitor.study.shifts import Shifts
from monitor.study.stories import Stories
from monitor.study.study import Answer, Study
from monitor.study.tables import as_written, path_points, period_facts, period_series, word_lists
from monitor.tasks.hashing import digest


@dataclass(frozen=True)
class Published:
    stories: list[Story]
    revised: list[Change]  # in closed periods, those that became a finding or ceased to be one


def period_keys(study: Study, rosters: Sequence[Roster], settings_key: str) -> dict[str, str]:
    """By period: a digest of all that its results come from. Nothing there depends on a later period."""
    entries = {roster.period: roster.entries for roster in rosters}
    has_clusters = any(source.cluster for source in study.settings.sources)  # the advice speaks of them
    keys, key = {}, digest(settings_key, study.choice, has_clusters)
    for each in study.periods:
        keys[each.period.label] = key = digest(key, each.stored, each.provisional, entries.get(each.period))
    return keys


class Publication:
    """Making one runs every task that is left, so that none runs while the database is held."""

    def __init__(self, study: Study, keys: dict[str, str], stored: Sequence[PeriodStats], run: int) -> None:
        self._study, self._keys, self._run = study, keys, run
        old = {stats.period: stats.results_key for stats in stored}
        kept = list(takewhile(lambda each: old.get(each.period.label) == keys[each.period.label], study.periods))
        self._kept_until = kept[-1].period.start.isoformat() if kept else ""
        self._fresh = {each.period.label: each for each in study.periods[len(kept) :]}
        self._answers, self._shifts, scores = study.complete(), Shifts(study).complete(), Scores(study)
        self._happened = happenings(study, scores.tracked, self._answers)
        self._discovered = list(scores.of_discovered(self._answers))
        self._gaps = judge_gaps(study, list(study.settings.segments), span=study.span)
        self._scores: list[Scores | SegmentScores] = [
            scores,
            *(SegmentScores(study, name) for name in study.settings.segments),
        ]
        self._mentions: dict[str, list[Mentions]] = defaultdict(list)
        for each in mention_results(study, self._fresh):
            self._mentions[each.period].append(each)

    def write(self, session: Session, others: Iterable[Result]) -> Published:
        """`others` are further results, which the next run writes again."""
        study, known, was_found = self._study, session.read(KnownStory), self._verdicts(session)
        for kind in Result.__subclasses__():
            session.clear(kind.table, self._kept_until)
        session.update("periods", {"run_id": self._run})
        earlier, revised = session.read(Change, verdict=Verdict.CHANGED), []
        steps = {each.question.periods[-1].label: each for each in self._answers if not each.question.trend}
        for label in self._fresh:
            changes = self._write_period(session, label, steps.get(label), earlier)
            earlier += [each for each in changes if each.verdict is Verdict.CHANGED]
            revised += [it for it in changes if was_found.get(it.finding_id) == (it.verdict is not Verdict.CHANGED)]
        findings = Findings(study, partial(documents.citation, session))
        findings.read([each for each in self._answers if each.question.trend])
        stories = Stories(findings, self._happened, known, earlier)
        gaps = [gap for each in self._gaps for gap in gap_results(findings, each, self._run)]
        session.add(chain(word_lists(study), path_points(study), study.choice.stored, self._discovered, others))
        session.add([*findings.results(), *stories.stories, *stories.known, *gaps])
        return Published(stories.stories, revised)

    def _write_period(self, session: Session, label: str, step: Answer | None, earlier: list[Change]) -> list[Change]:
        study, period = self._study, self._fresh[label]
        findings = Findings(study, partial(documents.citation, session), self._happened)
        findings.read([step] if step else [], earlier).add_untested([label])
        place = [at for at, each in enumerate(study.with_text) if each.label == label]  # none, if it has no text
        results = chain(
            period_facts(study, period, self._run, self._keys[label]),
            period_series(study, self._shifts, period),
            as_written(study, sense_passages(study, label, findings.passage)),
            *(each.results(place) for each in self._scores),
            self._mentions[label],
            findings.results(),
        )
        session.add(results, part=period.period.start.isoformat())
        return findings.changes

    def _verdicts(self, session: Session) -> dict[str, bool]:
        """Of the closed periods that are written again: whether each test was a finding."""
        closed = [row["period"] for row in session.select("periods", provisional=False) if row["period"] in self._fresh]
        tests = (session.select("changes", period=each, family=Family.TRACKED, test=Span.PERIOD) for each in closed)
        return {row["finding_id"]: row["verdict"] == Verdict.CHANGED for rows in tests for row in rows}
