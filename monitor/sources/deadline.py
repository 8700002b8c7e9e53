"""Gives up on a source that does not deliver in time, wherever it hangs."""

import time
from collections.abc import Callable
from concurrent.futures import wait
from datetime import timedelta
from typing import TypeVar

from monitor.errors import InputError
from monitor.sources import limits
from monitor.threads import in_spare_thread

T = TypeVar("T")


class Deadline:
    """Unless the user sets one, it moves on as bytes arrive, so that a large file has the time that it needs."""

    def __init__(self, place: str, given: timedelta | None, to_begin: float) -> None:
        self._place, self._given, self._to_begin = place, given, to_begin
        self._began, self._bytes = time.monotonic(), 0

    def arrived(self, size: int) -> None:
        self._bytes += size
        self._check()

    def keep(self, work: Callable[[], T]) -> T:
        outcome = in_spare_thread(work)
        while not wait([outcome], timeout=0.1).done:
            self._check()
        return outcome.result()

    def _check(self) -> None:
        earned = min(self._to_begin + self._bytes / limits.SLOWEST_BYTES_A_SECOND, limits.LONGEST_DELIVERY_SECONDS)
        allowed = self._given.total_seconds() if self._given else earned
        if time.monotonic() - self._began > allowed:
            raise InputError(
                f"{self._place} was not delivered by its deadline, {allowed:,.0f} seconds. "
                'If it is just slow, set one such as deadline = "2h" in [[sources]].'
            )
