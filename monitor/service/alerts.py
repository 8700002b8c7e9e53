"""Queues alerts in the database, each for the addresses that ask for it."""

from collections.abc import Collection
from dataclasses import dataclass

from monitor import clock
from monitor.enums import Occasion
from monitor.results.database import Session, StoredRow
from monitor.service.problems import DAMAGED, SPOILED, Problem, of_sources
from monitor.settings.schema import Settings
from monitor.sources.failing import Failure

_OF_A_RUN, _OF_A_SOURCE = "failure after", "source"  # how the keys of failures begin


@dataclass(frozen=True)
class Message:
    key: str
    subject: str
    body: str
    quotation: str | None = None
    text_digest: str | None = None  # of the quoted document, so that pruning it removes the quotation


def queue_failure(session: Session, settings: Settings, message: str, already_told: Collection[str]) -> None:
    """Once for each streak of runs that do not get through. An outage may have begun it, and told some addresses."""
    key = f"{_OF_A_RUN} {session.state()['last_complete_run'] or 0}"
    asking = asking_for(settings, Occasion.FAILURE)
    numbers = {number for number in asking if settings.alerts[number - 1].address not in already_told}
    queue(session, settings, Message(key, "the run failed", message), numbers)


def queue_source_failure(session: Session, settings: Settings, failure: Failure) -> None:
    subject = f"the run failed on source '{failure.source}'" if len(settings.sources) > 1 else "the run failed"
    message = Message(f"{_OF_A_SOURCE} {failure.source} failing from {failure.streak}", subject, failure.message)
    queue(session, settings, message, asking_for(settings, Occasion.FAILURE))


def delay_note(alert: StoredRow) -> str | None:
    """A failure may be long over when its alert gets through."""
    if alert["attempts"] and alert["alert_key"].startswith((_OF_A_RUN, _OF_A_SOURCE)):
        return f"This failure is of {alert['created_at']}. `monitor status` says whether it has ended."
    return None


def queue_problems(session: Session, settings: Settings) -> list[str]:
    """Those that do not stop a run. Returns a note on each."""
    found = of_sources(session, settings)
    keys = [problem.key for problem in found]
    if not any(key.startswith(DAMAGED) for key in keys):
        _set_keys_aside(session, DAMAGED)  # an export of the same name may be damaged again
    _set_keys_aside(session, SPOILED, but_for=keys)
    for problem in found:
        queue_problem(session, settings, problem)
    return [problem.sentence for problem in found]


def _set_keys_aside(session: Session, first_word: str, but_for: Collection[str] = ()) -> None:
    table = session.table("alerts")
    which = table.c.alert_key.startswith(f"{first_word} "), table.c.alert_key.not_in(but_for)
    ended = table.update().where(session.matching(table), *which)
    prefix = f"ended after run {session.count('runs')}: "
    session.connection.execute(ended.values(alert_key=prefix + table.c.alert_key))


def queue_problem(session: Session, settings: Settings, problem: Problem) -> None:
    message = Message(problem.key, problem.subject, problem.sentence)
    queue(session, settings, message, asking_for(settings, problem.occasion))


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
        first_entries = {settings.alerts[number - 1].address: number for number in sorted(numbers, reverse=True)}
        rows = (alert | {"address": address, "destination": number} for address, number in first_entries.items())
        session.insert("alerts", rows)
