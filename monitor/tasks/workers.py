"""Runs tasks whose artefacts are missing: here, in a process pool, or on Dask."""

import asyncio
import logging
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import suppress
from functools import cached_property, lru_cache
from importlib import import_module
from types import TracebackType
from typing import Any, Self

from monitor.collector import collect_seldom
from monitor.errors import InputError, MonitorError, SettingsError
from monitor.redact import redact
from monitor.tasks.workspace import InTurn, Members, Task, Workspace

log = logging.getLogger(__name__)

_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_DASK_SECONDS = 30


class Workers:
    """With `jobs=1`, tasks run in this process. The pool starts when it is first needed."""

    def __init__(self, workspace: Workspace, jobs: int | None = None, dask: str | None = None) -> None:
        if jobs is not None and jobs < 1:
            raise InputError("--jobs must be 1 or more.")
        self.workspace, self._jobs, self._dask = workspace, jobs, dask
        self.needed: set[str] = set()
        self.finished: list[Task] = []
        self._pending: dict[str, tuple[Task, Future[None] | None]] = {}
        self._submitted: dict[Future[None], Task] = {}
        self._executor: Any = None
        self._client: Any = None
        self._processes = 0

    @cached_property
    def present(self) -> set[str]:
        return set(self.workspace.listing())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        if self._client:
            with suppress(OSError):
                self._client.close(timeout=_DASK_SECONDS)
        elif self._executor:
            self._executor.shutdown(kill_workers=True)

    def abandon(self) -> None:
        """Drop the tasks that have not begun, and let the others end."""
        wait([future for future in self._submitted if not future.cancel()])
        self._pending.clear()

    def warm_up(self, *errands: Callable[[], None]) -> None:
        """Let this machine's workers run these, and import their libraries, while this process does something else."""
        if (executor := self._pool()) and not self._client:
            for errand in (*errands, *[_import_libraries] * self._processes):
                executor.submit(errand)

    def store(self, name: str, members: Members) -> None:
        """Write an artefact from this process. `members` is left unread if it is there already."""
        self.needed.add(name)
        if name not in self.present:
            self.workspace.write(name, members)
            self.present.add(name)

    def start(self, tasks: Iterable[Task]) -> None:
        """The longest go first, so that no core is left alone with a long one at the end."""
        for task in sorted(tasks, key=lambda task: -task.cost):
            self.needed.add(task.name)
            if task.name not in self.present and task.name not in self._pending:
                executor = self._pool()
                self._pending[task.name] = task, executor and executor.submit(_run, task, self.workspace)

    def start_in_turn(self, tasks: Sequence[Task]) -> None:
        """For tasks that each use what the one before made or loaded."""
        self.needed.update(task.name for task in tasks)
        if missing := [task for task in tasks if task.name not in self.present]:
            self.start([InTurn(missing)])

    def complete(self, activity: str, tasks: Iterable[Task] = (), meanwhile: Callable[[], None] = lambda: None) -> None:
        """Start these tasks, and wait for all that are started. `meanwhile` runs once a core falls idle."""
        try:
            self.start(tasks)
            if self._pending:
                self._wait(activity, meanwhile)
        except (Exception, asyncio.CancelledError) as error:
            if self._client and (self._client.status != "running" or "Cancelled" in type(error).__name__):
                raise self._dask_is_gone() from None
            if isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker":
                raise MonitorError(
                    "A worker process died, perhaps for lack of memory. Finished models are kept: run again, "
                    "with fewer --jobs or more memory for each worker."
                ) from None
            raise

    def _wait(self, activity: str, meanwhile: Callable[[], None]) -> None:
        from rich.console import Console
        from rich.progress import Progress

        shown = sys.stderr.isatty() and log.isEnabledFor(logging.INFO)
        began, count = time.monotonic(), len(self._pending)
        with Progress(console=Console(stderr=True), disable=not shown, speed_estimate_period=86_400) as progress:
            bar = progress.add_task(activity, total=sum(task.cost for task, _ in self._pending.values()))
            progress.advance(bar, 1e-9)  # a first sample, so that time left shows once one task is done
            for task in self._as_finished(meanwhile):
                self.present.update(task.names)
                self.finished.append(task)
                progress.advance(bar, task.cost)
        if not shown:
            log.info("%s: %d tasks took %.1f s.", activity, count, time.monotonic() - began)

    def _as_finished(self, meanwhile: Callable[[], None]) -> Iterator[Task]:
        pending, self._pending = list(self._pending.values()), {}
        for task, future in pending:
            if future is None:
                _run(task, self.workspace)
                yield task
        self._submitted = {future: task for task, future in pending if future is not None}
        running, last_sign_of_life = set(self._submitted), time.monotonic()
        has_idled = False
        while running:
            if not has_idled and (self._client or len(running) < self._processes):
                has_idled = True
                meanwhile()
            done, running = wait(running, timeout=1, return_when=FIRST_COMPLETED)
            for future in done:
                future.result()
                yield self._submitted[future]
            if done or not self._client or _has_workers(self._client):
                last_sign_of_life = time.monotonic()
            elif time.monotonic() - last_sign_of_life > _DASK_SECONDS:
                raise self._dask_is_gone()

    def _dask_is_gone(self) -> MonitorError:
        return MonitorError(
            f"The Dask scheduler at {redact(self._dask or '')} is gone, or has had no worker for {_DASK_SECONDS} "
            "seconds. Finished models are kept: start the cluster, and run again."
        )

    def _pool(self) -> Any:
        if self._executor is None and self._dask:
            self._client = _connect(self._dask)
            self._executor = self._client.get_executor(pure=False)
        elif self._executor is None and self._jobs != 1:
            # Unlike the standard pool, loky needs no __main__ guard in the user's script.
            import loky

            # loky takes a loaded encoder for a leak, and restarts that worker between tasks. No harm is done.
            warnings.filterwarnings("ignore", "A worker (was restarted|stopped)", module="loky")
            self._processes = self._jobs or loky.cpu_count()
            self._executor = loky.ProcessPoolExecutor(
                self._processes, initializer=_begin, initargs=(os.getpid(),), env=_ONE_THREAD
            )
        return self._executor


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise SettingsError("--dask needs the `dask` extra. Install corpus-monitor with [dask].") from None
    try:
        client = Client(address, timeout=_DASK_SECONDS, set_as_default=False)
        client.wait_for_workers(1, timeout=_DASK_SECONDS)
    except (OSError, ValueError):
        raise MonitorError(f"No Dask scheduler with a worker answered at {redact(address)}.") from None
    return client


def _has_workers(client: Any) -> bool:
    try:
        return client.status == "running" and bool(client.sync(client.scheduler.ncores, callback_timeout=5))
    except (OSError, RuntimeError):
        return False


def _run(task: Task, workspace: Workspace) -> None:
    with _thread_pools(len(sys.modules)).limit(limits=1):  # sums come out the same whatever the number of cores
        task.run(workspace)


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> Any:
    """Finding them takes longer than a small task, and only an import can add one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _begin(parent: int) -> None:
    collect_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with, args=(parent,), daemon=True).start()


def _import_libraries() -> None:
    for name in ("gensim.models", "pandas", "pyarrow.compute", "scipy.special", "scipy.cluster"):
        import_module(name)


def _die_with(parent: int) -> None:
    """Not by `os.getppid`, which on Windows goes on naming a dead parent."""
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    os._exit(1)
