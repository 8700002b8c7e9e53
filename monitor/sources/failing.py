"""Remembers the sources that cannot be read, and when their servers want to be asked again."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from monitor import clock
from monitor.errors import InputError, MonitorError, ServerBusy
from monitor.redact import redact
from monitor.results.database import Session, StoredRow
from monitor.results.engine import first_line
from monitor.settings.schema import Source
from monitor.tasks.hashing import digest

_WORTH_WAITING_SECONDS = 30
_LONGEST_CAUSE = 200


@dataclass(frozen=True)
class Failure:
    source: str
    error: InputError
    streak: int  # the number of the ingest that first failed

    @property
    def message(self) -> str:
        said = redact(str(self.error))
        return said if said.startswith(f"Source '{self.source}'") else f"Source '{self.source}': {said}"


@contextmanager
def alone() -> Iterator[None]:
    """Whatever a driver or a parser raises is one source's failure. A feed may not wait for it to be mended."""
    try:
        yield
    except (MonitorError, OSError, sa.exc.DBAPIError):  # these say for themselves whose fault they are
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {first_line(error)[:_LONGEST_CAUSE]}"
        raise InputError(f"It cannot be read ({cause}). Check what it delivers.") from error


def raise_for(failures: list[Failure]) -> None:
    if failures:
        raise InputError(" ".join(each.message for each in failures))


def wait_as_asked(source: Source, failed: list[StoredRow]) -> None:
    """Honours `Retry-After`: a short wait is waited out, and during a long one the source goes on failing."""
    for row in failed:
        if row["retry_at"] and row["path_digest"] == digest(source.path):
            retry_at = datetime.fromisoformat(row["retry_at"])
            seconds = (retry_at - clock.now()).total_seconds()
            if seconds > _WORTH_WAITING_SECONDS:
                raise ServerBusy(row["message"], retry_at)
            time.sleep(max(seconds, 0))


def record(session: Session, source: Source, error: InputError, ingest: int) -> Failure:
    first: StoredRow = next(
        iter(session.select("failing", source=source.name)), {"since": clock.stamp(), "streak": ingest}
    )
    failure = Failure(source.name, error, first["streak"])
    row = {
        "source": source.name,
        "path_digest": digest(source.path),
        "since": first["since"],
        "streak": failure.streak,
        "message": failure.message,
        "retry_at": error.retry_at.isoformat() if isinstance(error, ServerBusy) else None,
    }
    session.delete("failing", source=source.name)
    session.insert("failing", [row])
    return failure
