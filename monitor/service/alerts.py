"""Decides what deserves an alert, queues it in the database, and sends the queue through Apprise."""

import logging
from datetime import datetime, timedelta
from typing import Any

from monitor import clock
from monitor.enums import Family, Side, Span, Status, Verdict
from monitor.errors import SettingsError
from monitor.redact import expand
from monitor.results import runs
from monitor.results.database import Database, Session
from monitor.results.records import Change, Passage, PeriodStats
from monitor.settings.schema import Settings

log = logging.getLogger(__name__)

_SUMMARY_LINES = 10
_DELIVERIES_FOR_A_HABIT = 4
_SHORTEST_SILENCE = timedelta(days=7)


def destinations(settings: Settings) -> list[Any]:
    if not settings.alerts:
        return []
    import apprise

    found = [apprise.Apprise() for _ in settings.alerts]
    for number, (sender, alert) in enumerate(zip(found, settings.alerts, strict=True), 1):
        if not sender.add(expand(alert.url)):
            raise SettingsError(
                f"alerts[{number}].url is not an address that Apprise knows. Use one such as "
                "mailtos://user:password@example.org or, for a webhook, jsons://example.org/path."
            )
    return found


def queue_findings(session: Session, settings: Settings) -> list[Change]:
    """Queue and return the new findings. A period is looked at once, when it is first seen closed."""
    judged = {row["period"] for row in session.select("judged_periods")}
    periods = {stats.period for stats in session.read(PeriodStats, status=Status.OK, provisional=False)}
    fresh = periods - judged
    changed = session.read(Change, family=Family.TRACKED, test=Span.PERIOD, verdict=Verdict.CHANGED)
    new = [change for change in changed if change.period in fresh and not change.repeats]
    new.sort(key=lambda change: (change.q_value, change.finding_id))
    session.insert("judged_periods", ({"period": label} for label in sorted(fresh)))
    if fresh and not judged & periods:
        lines = [f"{len(periods)} closed period(s) were measured. Findings: {len(new)}."]
        lines += [f"- {change.sentence}" for change in new[:_SUMMARY_LINES]]
        body = "\n".join(
            [*lines, "The report has them all, with their passages. From now on, each new one is sent once."]
        )
        _queue(session, settings, f"summary {min(fresh)}", f"first results, {len(new)} finding(s)", body)
        return new
    for change in new:
        body = f"{change.sentence}\nIt rests on {change.documents:,} documents (q = {change.q_value:.2g})."
        _queue(session, settings, change.finding_id, change.headline or "", body, **_quotation(session, change))
    return new


def queue_failure(session: Session, settings: Settings, message: str) -> None:
    """Once for each streak of failures."""
    success = runs.latest(session, status="ok")
    _queue(session, settings, f"failure after {success['id'] if success else 0}", "the run failed", message)


def queue_quiet_sources(session: Session, settings: Settings) -> list[str]:
    """Without `quiet_after`, a source with a habit is quiet after twice its longest silence so far."""
    notes = []
    for source in settings.sources:
        for row in session.select("sources", source=source.name):
            habit = max(_SHORTEST_SILENCE, timedelta(seconds=2 * row["longest_gap"]))
            limit = source.quiet_after or (habit if row["deliveries"] >= _DELIVERIES_FOR_A_HABIT else None)
            if limit and clock.now() - datetime.fromisoformat(row["last_delivery"]) > limit:
                notes.append(f"Source '{source.name}' has had no new documents since {row['last_delivery']}.")
                key = f"quiet {source.name} {row['last_delivery']}"
                _queue(session, settings, key, f"source '{source.name}' has gone quiet", notes[-1])
    return notes


def send_queued(database: Database, settings: Settings, senders: list[Any]) -> int:
    """Returns how many alerts could not be sent. They stay queued, in order."""
    with database.reading() as session:
        queued = sorted(session.select("alerts", sent_at=None), key=lambda row: row["created_at"])
    unsent = 0
    for number, sender in enumerate(senders, 1):
        waiting = [row for row in queued if row["destination"] == number]
        while waiting:
            row = waiting[0]
            body = "\n\n".join(filter(None, [row["body"], row["quotation"] if settings.passages else None]))
            sent = send(sender, row["title"], body)
            with database.writing() as session:
                values = {"attempts": row["attempts"] + 1, "sent_at": clock.stamp() if sent else None}
                session.update("alerts", values, alert_key=row["alert_key"], destination=number)
            if not sent:
                log.warning("alerts[%d] did not take an alert. %d are kept for the next run.", number, len(waiting))
                break
            waiting.pop(0)
        unsent += len(waiting)
    return unsent


def send(sender: Any, title: str, body: str) -> bool:
    # Declared as text, so that Apprise escapes it for services that read markup.
    return bool(sender.notify(title=title, body=body, body_format="text"))


def title_of(settings: Settings, subject: str) -> str:
    return " ".join(f"[{settings.name}] {subject}".split())


def _queue(session: Session, settings: Settings, key: str, subject: str, body: str, **quoted: str) -> None:
    if not session.select("alerts", alert_key=key):
        alert = {
            "alert_key": key,
            "title": title_of(settings, subject),
            "body": body,
            "created_at": clock.stamp(),
        }
        numbers = range(1, len(settings.alerts) + 1)
        session.insert("alerts", (alert | quoted | {"destination": number, "attempts": 0} for number in numbers))


def _quotation(session: Session, finding: Change) -> dict[str, str]:
    passages = session.read(Passage, finding_id=finding.finding_id, side=Side.AFTER)
    if not (best := min(passages, key=lambda passage: passage.rank or 0, default=None)):
        return {}
    quotation = f'"{best.passage}" ({best.date}, document {best.document_id})'
    return {"quotation": quotation, "text_digest": best.text_digest}
