"""Keeps a redirect from swallowing an alert."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from unittest.mock import patch

log = logging.getLogger(__name__)

_DROPS_THE_MESSAGE = (HTTPStatus.MOVED_PERMANENTLY, HTTPStatus.FOUND)


@contextmanager
def refusing_lossy_redirects(entry: int) -> Iterator[None]:
    """After these two, a POST goes on as an empty GET, and any login page or front page answers that with success.

    Apprise can only follow all redirects or none, and the other kinds do deliver.
    """
    from requests import PreparedRequest, RequestException, Response, Session

    rebuild_method = Session.rebuild_method

    def refuse_or_rebuild(session: Session, request: PreparedRequest, response: Response) -> None:
        if request.method != "GET" and response.status_code in _DROPS_THE_MESSAGE:
            advice = "If it has moved, give its new address. If it did take the alert, add redirect=yes to its query."
            log.warning("alerts[%d] answered with a redirect (%d). %s", entry, response.status_code, advice)
            raise RequestException("a redirect that drops the message")
        rebuild_method(session, request, response)

    with patch.object(Session, "rebuild_method", refuse_or_rebuild):
        yield
