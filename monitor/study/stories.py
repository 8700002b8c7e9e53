"""Turns what happened into the records of stories, with their evidence."""

from collections.abc import Sequence
from dataclasses import replace

from monitor.enums import Course, Family, Kind, Scope, Span, Verdict
from monitor.estimate import Estimate
from monitor.findings import sentences
from monitor.results.records import Change, KnownStory, Story
from monitor.study.findings import Findings
from monitor.study.following import Happening
from monitor.study.scores import PER_USES
from monitor.study.sense_moves import headline_ending
from monitor.study.story_ids import recognise
from monitor.study.tables import terms_by_token
from monitor.tasks.hashing import digest


class Stories:
    """The evidence of a story that proved to stay is added to the findings, in the family `story`."""

    def __init__(
        self,
        findings: Findings,
        happenings: Sequence[Happening],
        known: Sequence[KnownStory],
        earlier: Sequence[Change] = (),
    ) -> None:
        """`earlier` are the findings that `findings` does not hold."""
        self._findings, self._study = findings, findings.study
        self._periods = [each for each in self._study.periods if each.has_text]
        self._terms = terms_by_token(self._study)
        self._firsts = {
            (each.period, each.scope, each.word, each.word_group, each.bias, each.toward): each
            for each in (*earlier, *findings.changes)
            if (each.family, each.test, each.verdict) == (Family.TRACKED, Span.PERIOD, Verdict.CHANGED)
        }
        today = recognise([self._as_known(each) for each in happenings], known)
        self.known = list({each.story_id: each for each in (*known, *today)}.values())
        self.stories = [self._story(each, it.story_id) for each, it in zip(happenings, today, strict=True)]

    def _as_known(self, each: Happening) -> KnownStory:
        arc, about = each.arc, digest(each.subject, each.contrast, each.arc.sign)[:16]
        story_id = digest(self._study.settings.name, about, self._label(arc.seen_at))[:16]
        first, last = self._periods[min(arc.start, arc.seen_at)].period, self._periods[arc.last].period
        return KnownStory(story_id=story_id, about=about, first_day=str(first.start), end_day=str(last.end))

    def _story(self, each: Happening, story_id: str) -> Story:
        arc, first = each.arc, self._first_finding(each)
        last = self._label(arc.top if arc.course is Course.GRADUAL else arc.last)
        is_current = each.followed_to is None
        when = sentences.course_of(arc.course, self._label(arc.start), last, not each.contrast, is_current)
        if each.outcome:
            finding = self._own_finding(each, story_id, when)
            headline = finding.headline or ""
        else:
            assert first, "a story either proved to stay, or began with a period that stood out"
            finding = first
            headline = (first.headline or "").removesuffix(f"in {sentences.span([first.period])}")
            assert arc.event
            baseline = list(map(self._label, range(arc.event.baseline, arc.event.period)))
            after = [self._label(arc.top)]  # a ramp's last period
            stays = list(map(self._label, range(arc.top + 1, arc.last + 1))) if arc.stands else []
            moves = self._findings.sense_moves(first, baseline, after, stays) if first.kind is Kind.DRIFT else []
            great = [move for move in moves if move.is_great]
            headline += headline_ending(when, great[0]) if great else when
        since = (each.followed_to or len(self._periods) - 1) - arc.start
        return Story(
            story_id=story_id,
            kind=finding.kind,
            bias=finding.bias,
            toward=finding.toward,
            lens=each.lens,
            scope=finding.scope,
            word=finding.word,
            word_group=finding.word_group,
            period=self._label(arc.start),
            last_period=self._label(arc.last),
            course=arc.course,
            new_in=first.period if first else None,
            proven_in=None if arc.proven_at is None else self._label(arc.proven_at),
            provisional=self._periods[arc.proven_at or arc.seen_at].provisional,
            estimate=Estimate.within(finding.effect or 0.0, each.margin),
            q_value=arc.q_value,
            headline=headline,
            note=sentences.note_on(arc.course, arc.start, since, of_meaning=not each.contrast),
            finding_id=finding.finding_id,
            first_finding_id=first.finding_id if first else None,
        )

    def _first_finding(self, each: Happening) -> Change | None:
        if not (event := each.arc.event):
            return None
        bias, toward = (each.contrast.bias, each.contrast.toward) if each.contrast else (None, None)
        return self._firsts[self._label(event.period), each.subject.scope, *self._names(each), bias, toward]

    def _own_finding(self, each: Happening, story_id: str, when: str) -> Change:
        assert each.outcome and each.contrast
        word, word_group = self._names(each)
        change = Change(
            finding_id=digest(story_id, Family.STORY)[:16],
            family=Family.STORY,
            kind=Kind.BIAS,
            test=Span.PERIOD,
            scope=each.subject.scope,
            bias=each.contrast.bias,
            toward=each.contrast.toward,
            word=word,
            word_group=word_group,
            period=self._label(each.arc.start),
            baseline_start=str(self._periods[each.before[0]].period.start),
            lens=each.lens,
            effect=each.arc.sign,
            q_value=each.arc.q_value,
            verdict=Verdict.CHANGED,
        )
        change = self._findings.add(change, each.outcome, list(map(self._label, (*each.before, *each.after))), when)
        return replace(change, effect=((change.level_after or 0) - (change.level_before or 0)) / PER_USES)

    def _names(self, each: Happening) -> tuple[str | None, str | None]:
        """The columns `word` and `word_group`."""
        scope, name = each.subject.scope, each.subject.name
        return self._terms[name][0] if scope is Scope.WORD else None, name if scope is Scope.GROUP else None

    def _label(self, place: int) -> str:
        return self._periods[place].period.label
