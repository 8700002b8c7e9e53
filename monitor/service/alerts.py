"""Queues alerts in the database, and sends the queue through Apprise."""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from monitor import clock
from monitor.enums import Occasion
from monitor.errors import SettingsError
from monitor.redact import expand
from monitor.results import runs
from monitor.results.database import Database, Session
from monitor.settings.schema import Settings

log = logging.getLogger(__name__)

_DELIVERIES_FOR_A_HABIT = 4
_SHORTEST_SILENCE = timedelta(days=7)


@dataclass(frozen=True)
class Message:
    key: str
    subject: str
    body: str
    quotation: str | None = None
    text_digest: str | None = None  # of the quoted document, so that pruning it removes the quotation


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


def queue_failure(session: Session, settings: Settings, message: str) -> None:
    """Once for each streak of failures."""
    success = runs.latest(session, status="ok")
    alert = Message(f"failure after {success['id'] if success else 0}", "the run failed", message)
    queue(session, settings, alert, asking_for(settings, Occasion.FAILURE))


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
                alert = Message(key, f"source '{source.name}' has gone quiet", notes[-1])
                queue(session, settings, alert, asking_for(settings, Occasion.QUIET))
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


def asking_for(settings: Settings, *occasions: Occasion) -> set[int]:
    """The numbers of the destinations that take any of these."""
    return {number for number, alert in enumerate(settings.alerts, 1) if not set(alert.on).isdisjoint(occasions)}


def queue(session: Session, settings: Settings, message: Message, numbers: set[int]) -> None:
    """A key is queued once."""
    if not session.select("alerts", alert_key=message.key):
        alert = {
            "alert_key": message.key,
            "title": title_of(settings, message.subject),
            "body": message.body,
            "quotation": message.quotation,
            "text_digest": message.text_digest,
            "created_at": clock.stamp(),
            "attempts": 0,
        }
        session.insert("alerts", (alert | {"destination": number} for number in sorted(numbers)))
