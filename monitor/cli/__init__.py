"""Thin commands over the public functions."""

import io
import logging
import signal
import sys
from collections.abc import Sequence

from monitor.cli.app import app
from monitor.cli.output import printable
from monitor.collector import collect_seldom
from monitor.errors import MonitorError
from monitor.redact import redact


class _OneLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(redact(super().format(record)))


def main(arguments: Sequence[str] | None = None) -> None:
    from monitor.cli import audit, debias, inquire, operate  # noqa: F401  (they register their commands)

    collect_seldom()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a locale's narrow encoding cannot hold every text
        sys.stdout.reconfigure(encoding="utf-8")
    log = logging.getLogger("monitor")
    handler = logging.StreamHandler()
    layout = "%(message)s" if sys.stderr.isatty() else "%(asctime)s %(levelname)s %(message)s"
    handler.setFormatter(_OneLine(layout, "%Y-%m-%dT%H:%M:%S%z"))
    log.handlers, log.propagate = [handler], False
    log.setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # unwind, so that the run is recorded as stopped
    try:
        app(arguments, prog_name="monitor")
    except (MonitorError, OSError) as error:
        log.error("%s", error)
        sys.exit(getattr(error, "exit_code", 1))
