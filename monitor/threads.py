"""Work that can block for good gets a thread that can be left behind."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")


def in_spare_thread(work: Callable[[], T]) -> Future[T]:
    """Unlike a pool's threads, it does not keep the process from ending. It has the caller's context variables."""
    outcome: Future[T] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=copy_context().run, args=(attempt,), daemon=True).start()
    return outcome
