"""Decides what to tell of the stories: each milestone once, when its period is closed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from monitor.enums import Course, Family, Occasion, Side, Span, Verdict
from monitor.results.database import Session
from monitor.results.records import Change, Passage, PeriodStats, Story
from monitor.service.alerts import Message, asking_for, queue
from monitor.settings.schema import Settings

_SUMMARY_LINES = 10


@dataclass(frozen=True)
class Milestone:
    story: Story
    occasion: Occasion
    period: str
    finding: Change


def tell(session: Session, settings: Settings, stories: Sequence[Story]) -> list[str]:
    """Queue the alerts, and return a sentence for each story that has news."""
    closed = sorted(session.read(PeriodStats, provisional=False), key=lambda stats: stats.period_start)
    judged = {row["period"]: row["documents_digest"] for row in session.select("judged_periods")}
    unseen = [stats.period for stats in closed if stats.period not in judged]
    revised = [stats.period for stats in closed if judged.get(stats.period) not in (None, stats.documents_digest)]
    judged |= {stats.period: stats.documents_digest for stats in closed}
    session.delete("judged_periods")
    session.insert("judged_periods", ({"period": label, "documents_digest": each} for label, each in judged.items()))

    # Only documents make news. What other settings or a new version find in old periods is noted in silence.
    labels = [stats.period for stats in closed]
    fresh = labels[min(map(labels.index, unseen + revised), default=len(labels)) :]
    reached = (_newly_reached(session, story, labels) for story in sorted(stories, key=_importance))
    news = list(filter(None, ([each for each in milestones if each.period in fresh] for milestones in reached)))
    sentences = [milestones[-1].finding.sentence or "" for milestones in news]
    ended = _newly_ended(session, stories) if unseen else []
    if unseen and len(unseen) == len(closed):
        numbers = asking_for(settings, Occasion.NEW, Occasion.LASTING, Occasion.DIGEST)
        queue(session, settings, _summary(labels, sentences), numbers)
        return sentences
    for milestones in news:
        served: set[int] = set()
        for milestone in reversed(milestones):  # of two at once, each destination hears the later that it takes
            numbers = asking_for(settings, milestone.occasion) - served
            queue(session, settings, _alert(session, milestone), numbers)
            served |= numbers
    for period in unseen if (numbers := asking_for(settings, Occasion.DIGEST)) else ():
        queue(session, settings, _digest(session, period, stories, ended if period == unseen[-1] else []), numbers)
    return sentences


def _importance(story: Story) -> tuple[bool, float, str]:
    return story.proven_in is None, story.q_value, story.story_id


def _newly_reached(session: Session, story: Story, closed: list[str]) -> list[Milestone]:
    """They are recorded as told. A story that was told as lasting is never new again."""
    told = {row["milestone"] for row in session.select("told", story_id=story.story_id)}
    found = []
    for occasion, period, finding_id in (
        (Occasion.NEW, story.new_in, story.first_finding_id),
        (Occasion.LASTING, story.proven_in, story.finding_id),
    ):
        if period and period in closed and told.isdisjoint([occasion, Occasion.LASTING]):
            (finding,) = session.read(Change, finding_id=finding_id)
            found.append(Milestone(story, occasion, period, _as_told(story, occasion, finding)))
    session.insert("told", ({"story_id": story.story_id, "milestone": each.occasion} for each in found))
    return found


def _newly_ended(session: Session, stories: Sequence[Story]) -> list[str]:
    """Their headlines. They are recorded as told. Without them, the last word on each would be that it has stayed."""
    told = {row["story_id"] for row in session.select("told", milestone=Course.ENDED)}
    ended = [each for each in stories if each.course == Course.ENDED and each.story_id not in told]
    session.insert("told", ({"story_id": each.story_id, "milestone": Course.ENDED} for each in ended))
    return [each.headline for each in ended]


def _as_told(story: Story, occasion: Occasion, finding: Change) -> Change:
    """A lasting change of meaning has the evidence of its first period, under the story's headline."""
    if occasion is Occasion.NEW:
        return finding
    detail = (finding.sentence or "").removeprefix(finding.headline or "")
    return replace(finding, headline=story.headline, sentence=story.headline + detail, q_value=story.q_value)


def _alert(session: Session, milestone: Milestone) -> Message:
    finding, story = milestone.finding, milestone.story
    lines = [finding.sentence or "", f"It rests on {finding.documents:,} documents (q = {finding.q_value:.2g})."]
    if milestone.occasion is Occasion.LASTING or not story.proven_in:
        lines.append(story.note)
    message = Message(f"{story.story_id} {milestone.occasion}", finding.headline or "", "\n".join(lines))
    passages = session.read(Passage, finding_id=finding.finding_id, side=Side.AFTER)
    if not (best := min(passages, key=lambda passage: passage.rank or 0, default=None)):
        return message
    quotation = f'"{best.passage}" ({best.date}, document {best.document_id})'
    return replace(message, quotation=quotation, text_digest=best.text_digest)


def _summary(periods: list[str], sentences: list[str]) -> Message:
    lines = [f"{len(periods)} closed period(s) were measured. Findings: {len(sentences)}.", *_listed(sentences)]
    lines.append("The report has them all, with their passages. From now on, each new one is sent once.")
    return Message(f"summary {periods[0]}", f"first results, {len(sentences)} finding(s)", "\n".join(lines))


def _digest(session: Session, period: str, stories: Sequence[Story], ended: list[str]) -> Message:
    raised = [each.headline for each in sorted(stories, key=_importance) if period in (each.new_in, each.proven_in)]
    tests = {"family": Family.TRACKED, "test": Span.PERIOD, "period": period}
    made, lacking = (
        session.count("changes", **tests),
        session.count("changes", verdict=Verdict.TOO_LITTLE_DATA, **tests),
    )
    (stats,) = session.read(PeriodStats, period=period)
    if raised:
        gist = f"{len(raised)} change(s)"
    else:
        gist = (
            "nothing changed" if lacking < made else "nothing changed, but there was too little data to judge it alone"
        )
    lines = [f"In {period}, {gist}.", *_listed(raised)]
    lines.append(f"It has {stats.documents:,} documents. Of {made:,} tests, {lacking:,} had too little data.")
    if ended:
        lines += ["These earlier changes have ended:", *_listed(ended)]
    return Message(f"digest {period}", f"digest for {period}: {gist}", "\n".join(lines))


def _listed(sentences: list[str]) -> list[str]:
    more = len(sentences) - _SUMMARY_LINES
    return [f"- {sentence}" for sentence in sentences[:_SUMMARY_LINES]] + [f"And {more} more."] * (more > 0)
