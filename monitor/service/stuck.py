"""A run that neither ends nor dies keeps its lock, so every later one steps aside."""

from datetime import datetime, timedelta

from monitor import clock
from monitor.results import runs
from monitor.results.database import Database, Session
from monitor.service.outage import Outage
from monitor.settings.schema import Settings

_LEAST_PATIENCE = timedelta(days=1)
_TIMES_THE_LONGEST = 3


def stuck_run(session: Session) -> str | None:
    """Call it while another process holds the lock. Returns a sentence if its run has taken far too long."""
    last = runs.latest(session)
    if not last or last["status"] != "running":
        return None
    taken = clock.now() - datetime.fromisoformat(last["started_at"])
    if taken <= _LEAST_PATIENCE or taken <= _TIMES_THE_LONGEST * runs.longest(session):
        return None
    return (
        f"The run that began at {last['started_at']} has not ended, and no other can start. "
        "Unless its log shows progress, end its process: finished models are kept."
    )


def tell_if_stuck(settings: Settings) -> bool:
    """Directly, since the queue of alerts belongs to whoever holds the lock. Returns whether it is stuck."""
    with Database(settings).reading() as session:
        sentence = stuck_run(session)
    if sentence:
        Outage(settings).alert("a run is stuck", sentence)
    return bool(sentence)
