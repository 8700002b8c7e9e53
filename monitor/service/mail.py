"""One address can name several mailboxes. Apprise tells only whether all of them took a message."""

import re
import smtplib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any
from unittest.mock import patch
from urllib.parse import unquote

from monitor.tasks.hashing import text_digest

_LIST = re.compile(r"(?:^|[&;])(?:to|cc|bcc)=([^&]*)", re.IGNORECASE)
_QUOTED_NAME = re.compile(r'"[^"]*"')
_BETWEEN_WORDS = re.compile(r"[\s,;:/<>()]")
_LIKE_A_MAILBOX = re.compile(r"@|\w\.[a-z]{2,}$")
_WRONG_LOGIN = 535
_SEND, _REPLY = smtplib.SMTP.sendmail, smtplib.SMTP.getreply


class Mailing:
    """One message's way to its mailboxes."""

    def __init__(self, taken_by: Collection[str]) -> None:
        self.taken_by = set(taken_by)  # digests of mailboxes
        self._refused: dict[str, int] = {}
        self._has_answered = False
        self._last_error: int | None = None

    @contextmanager
    def watching(self) -> Iterator[None]:
        """The hooks stay, for a thread that is left behind. They change nothing outside this context."""
        _install_hooks()
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def send(self, server: smtplib.SMTP, sender: str, mailboxes: list[str], *rest: Any) -> Any:
        """Only to those that lack the message."""
        if not (waiting := [each for each in mailboxes if _digest(each) not in self.taken_by]):
            return {}
        try:
            refused = _SEND(server, sender, waiting, *rest)
        except smtplib.SMTPRecipientsRefused as error:
            refused = error.recipients
            waiting = list(refused)  # a server that hangs up leaves the others unasked
        self._refused |= {mailbox: code for mailbox, (code, _) in refused.items()}
        self.taken_by |= {_digest(each) for each in waiting if each not in refused}
        return refused

    def note_reply(self, code: int) -> None:
        self._has_answered = True
        if code >= 400:
            self._last_error = code

    def cause(self, may_name: Collection[str]) -> str:
        """Without the server's own words, which can repeat a password."""
        if self._refused:
            names = {each: each if each.lower() in may_name else "a mailbox" for each in self._refused}
            return "refused " + ", ".join(f"{names[each]} ({code})" for each, code in self._refused.items())
        if self._last_error == _WRONG_LOGIN:
            return f"refused the user or password ({_WRONG_LOGIN})"
        if self._last_error:
            return f"answered {self._last_error}"
        return "answered, but the TLS, the login or the sending broke off" if self._has_answered else "did not answer"


_current: ContextVar[Mailing | None] = ContextVar("mailing", default=None)  # other threads' mail is left alone


@cache
def _install_hooks() -> None:
    patch.multiple(smtplib.SMTP, sendmail=_send, getreply=_reply).start()


def _send(server: smtplib.SMTP, *arguments: Any, **options: Any) -> Any:
    mailing = _current.get()
    return mailing.send(server, *arguments) if mailing else _SEND(server, *arguments, **options)


def _reply(server: smtplib.SMTP) -> tuple[int, bytes]:
    code, words = _REPLY(server)
    if mailing := _current.get():
        mailing.note_reply(code)
    return code, words


def _digest(mailbox: str) -> str:
    return text_digest(mailbox.lower())[:16]


def is_mail(url: str) -> bool:
    return url.strip().lower().startswith("mailto")


def mailboxes_in_query(url: str) -> set[str]:
    """Only these may be shown. What stands in the path can be the end of a password that has a slash."""
    return {word for each in _LIST.findall(url.partition("?")[2]) for word in _words(each)}


def passes_over_a_mailbox(url: str, plugin: Any) -> bool:
    """Apprise drops a mistyped one in silence, cuts one at an apostrophe, and may stop at a semicolon."""
    known = {each.lower() for each in (*(mailbox for _, mailbox in plugin.targets), *plugin.cc, *plugin.bcc)}
    place, _, query = url.partition("://")[2].partition("?")
    for words in map(_words, [place.partition("/")[2], *_LIST.findall(query)]):
        mailboxes = set(filter(_LIKE_A_MAILBOX.search, words))
        if (words and not mailboxes) or mailboxes - known:
            return True
    return False


def _words(mailboxes: str) -> list[str]:
    words = _BETWEEN_WORDS.split(_QUOTED_NAME.sub("", unquote(mailboxes).lower()))
    return [word.strip("'") for word in words if word and "=" not in word]  # a semicolon can begin another key
