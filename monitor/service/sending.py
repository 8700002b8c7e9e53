"""Sends the queued alerts through Apprise."""

import logging
import re
import time
from collections.abc import Collection, Iterator
from concurrent.futures import wait
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

from monitor import clock
from monitor.enums import Occasion
from monitor.errors import SettingsError
from monitor.redact import expand
from monitor.results.database import Database, Session, StoredRow
from monitor.service import mail
from monitor.service.alerts import Message, asking_for, delay_note, queue
from monitor.service.problems import Problem
from monitor.service.redirects import refusing_lossy_redirects
from monitor.settings.schema import Settings
from monitor.threads import in_spare_thread

log = logging.getLogger(__name__)

_SECONDS_OF_FAILING = 60  # for each address in a run
_SHORT_FORM = 300  # characters
_JOINT = 16  # many services join title and body, with marks between
_CUT = "… (The rest is in the view alert_history.)"
_NOTICE = "unsent"
# The rest of Apprise's log may spell out the address.
_STATUS_IN_THE_LOG = re.compile(r" - (?:WARNING|ERROR) - .*error=(\d{3})\b")
_BAD_CERTIFICATE_IN_THE_LOG = re.compile(r"Exception: .*CERTIFICATE_VERIFY_FAILED")


class Trouble(StrEnum):
    REFUSED = auto()  # while the address took others
    DISMISSED = auto()


@dataclass(frozen=True)
class Recipient:
    number: int  # of its entry in [[alerts]]
    address: str
    service: Any
    trusts_redirects: bool = False
    is_mail: bool = False
    mailboxes: Collection[str] = ()  # those that the log may name

    def send(self, title: str, body: str) -> bool:
        """For a message that has no place in the queue. Returns whether anybody took it."""
        mailing = mail.Mailing(taken_by=())
        return self.deliver(title, body, mailing) or bool(mailing.taken_by)

    def deliver(self, title: str, body: str, mailing: mail.Mailing, longest: int | None = None) -> bool:
        """Returns whether all have it now."""
        from apprise import LogCapture

        plugin = self.service[0]
        room = min(plugin.body_maxlen - len(title) - _JOINT, longest or plugin.body_maxlen)
        if len(body) > room > len(_CUT):
            body = body[: room - len(_CUT)] + _CUT
        guard = nullcontext() if self.trusts_redirects else refusing_lossy_redirects(self.number)
        watch = mailing.watching() if self.is_mail else nullcontext()
        with guard, watch, LogCapture(level=logging.DEBUG) as captured:
            # Declared as text, so that Apprise escapes it for services that read markup.
            outcome = in_spare_thread(lambda: self.service.notify(title=title, body=body, body_format="text"))
            if not wait([outcome], timeout=_SECONDS_OF_FAILING).done:
                log.warning("alerts[%d] did not finish its answer in %d seconds.", self.number, _SECONDS_OF_FAILING)
                return False
            if not (sent := bool(outcome.result())):
                self._log_cause(captured.getvalue(), mailing)
        return sent

    def _log_cause(self, apprise_log: str, mailing: mail.Mailing) -> None:
        if _BAD_CERTIFICATE_IN_THE_LOG.search(apprise_log):
            log.warning("The certificate of alerts[%d] has expired, is not trusted or names another host.", self.number)
        elif self.is_mail:
            log.warning("The mail server of alerts[%d] %s.", self.number, mailing.cause(self.mailboxes))
        elif status := _STATUS_IN_THE_LOG.search(apprise_log):
            log.warning("alerts[%d] answered %s.", self.number, status[1])


def recipients_of(settings: Settings) -> list[Recipient]:
    return [recipient_of(settings, number) for number in range(1, len(settings.alerts) + 1)]


def recipients_of_failures(settings: Settings) -> Iterator[Recipient]:
    """Without an entry that has a mistake: it may be the very failure, of which the others are to hear."""
    for number in sorted(asking_for(settings, Occasion.FAILURE)):
        with suppress(SettingsError):
            yield recipient_of(settings, number)


def recipient_of(settings: Settings, number: int) -> Recipient:
    import apprise

    logging.getLogger("apprise").propagate = False  # its messages can spell out an address, password and all
    # Apprise's own limit of time leaves a thread behind that keeps the process from ending.
    alert, service = settings.alerts[number - 1], apprise.Apprise(asset=apprise.AppriseAsset(service_timeout=0))
    if not service.add(url := expand(alert.url)):
        raise SettingsError(
            f"alerts[{number}].url is not an address that Apprise knows. Use one such as "
            "mailtos://user:password@example.org or, for a webhook, jsons://example.org/path."
        )
    for plugin in service:
        if plugin.overflow_mode == apprise.OverflowMode.UPSTREAM:  # escaping can lengthen what did fit
            plugin.overflow_mode = apprise.OverflowMode.TRUNCATE
    trusts_redirects = "redirect=yes" in url.lower()
    return Recipient(number, alert.address, service, trusts_redirects, mail.is_mail(url), mail.mailboxes_in_query(url))


def mistyped_mailboxes(settings: Settings) -> Iterator[Problem]:
    for number, alert in enumerate(settings.alerts, 1):
        with suppress(SettingsError):  # a run tells of that, and whoever asks for the status may lack the variables
            if not mail.is_mail(url := expand(alert.url)):
                continue
            if mail.passes_over_a_mailbox(url, recipient_of(settings, number).service[0]):
                yield Problem(
                    f"mistyped {alert.address}",
                    Occasion.FAILURE,
                    "a mailbox gets no alerts",
                    f"A mailbox in alerts[{number}].url cannot be read, and gets nothing. Write each as "
                    "name@example.org, with commas between them, and a / in the password as %2F.",
                )


def waiting(session: Session, settings: Settings) -> list[StoredRow]:
    """Those for an address that has left the settings stay stored, and wait again if it comes back."""
    addresses = [alert.address for alert in settings.alerts]
    unsent = (row for row in session.select("alerts", sent_at=None) if row["trouble"] != Trouble.DISMISSED)
    return [row for row in unsent if row["address"] in addresses or _is_unbound(row, settings)]


def _is_unbound(row: StoredRow, settings: Settings) -> bool:
    """An older version queued it by number alone."""
    return row["address"] is None and row["destination"] <= len(settings.alerts)


def dismiss(session: Session, settings: Settings) -> int:
    for row in (rows := waiting(session, settings)):
        _update(session, row, trouble=Trouble.DISMISSED.value)
    return len(rows)


def send_queued(database: Database, settings: Settings, recipients: list[Recipient]) -> None:
    with database.reading() as session:
        unsent = session.select("alerts", sent_at=None)
    if not unsent:
        return
    with database.writing() as session:
        for row in (row for row in unsent if row["address"] is None):
            address = recipients[row["destination"] - 1].address if _is_unbound(row, settings) else ""
            _update(session, row, address=address)
    distinct = {each.address: each for each in reversed(recipients)}.values()
    stuck = [each for each in distinct if not _send_to(each, database, settings)]
    others = [each for each in distinct if each not in stuck]
    if stuck and others:
        with database.writing() as session:
            for recipient in stuck:
                _queue_notice(session, settings, recipient, others)
        for recipient in others:
            _send_to(recipient, database, settings)


def _send_to(recipient: Recipient, database: Database, settings: Settings) -> bool:
    """The oldest first, but those that were refused last, so that they hold up no other. Returns whether all went."""
    with database.reading() as session:
        rows = [row for row in waiting(session, settings) if row["address"] == recipient.address]
    rows.sort(key=lambda row: (bool(row["trouble"] or row["taken_by"]), row["created_at"]))
    failed: list[StoredRow] = []
    seconds_lost, any_taken = 0.0, False
    for row in rows:
        body = "\n\n".join(
            filter(None, [delay_note(row), row["body"], row["quotation"] if settings.passages else None])
        )
        began = time.monotonic()
        mailing = mail.Mailing(taken_by=(row["taken_by"] or "").split())
        sent = recipient.deliver(row["title"], body, mailing, longest=_SHORT_FORM if row["trouble"] else None)
        sent_at, taken_by = clock.stamp() if sent else None, " ".join(sorted(mailing.taken_by))
        with database.writing() as session:
            _update(session, row, attempts=row["attempts"] + 1, sent_at=sent_at, taken_by=taken_by or None)
        any_taken |= sent
        if not sent:
            failed.append(row)
            if (seconds_lost := seconds_lost + time.monotonic() - began) > _SECONDS_OF_FAILING:
                break
    if failed:
        log.warning("alerts[%d] did not take %d alert(s). The next run tries again.", recipient.number, len(failed))
    if failed and any_taken:
        with database.writing() as session:
            for row in failed:
                _update(session, row, trouble=Trouble.REFUSED.value)
    return not failed


def _queue_notice(session: Session, settings: Settings, stuck: Recipient, others: list[Recipient]) -> None:
    """Tells the other addresses, once for as long as the same alert is the oldest that waits."""
    rows = [row for row in waiting(session, settings) if row["address"] == stuck.address]
    oldest = min(rows, key=lambda row: (row["created_at"], row["alert_key"]))
    if not oldest["alert_key"].startswith(_NOTICE):
        body = f"alerts[{stuck.number}] did not take '{oldest['title']}'. Each run tries again. Check that address."
        message = Message(f"{_NOTICE} {stuck.address} {oldest['alert_key']}", "an alert could not be sent", body)
        queue(session, settings, message, asking_for(settings, Occasion.FAILURE) & {each.number for each in others})


def _update(session: Session, row: StoredRow, **values: Any) -> None:
    session.update("alerts", values, alert_key=row["alert_key"], destination=row["destination"])
