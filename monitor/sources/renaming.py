"""A renamed source reads its files again. A feed cannot give its entries again, so they follow the new name."""

import logging

from monitor.results import documents
from monitor.results.database import Session
from monitor.settings.schema import Settings
from monitor.sources.placement import selector

log = logging.getLogger(__name__)


def follow_renamed_feeds(session: Session, settings: Settings) -> bool:
    """A name that has left the settings is the new one that reads the same address, if each is the only such name.

    Returns whether any entry moved.
    """
    names, stored = {source.name for source in settings.sources}, documents.count_by(session, "source")
    newcomers = {source.name: selector(source) for source in settings.sources if source.name not in stored}
    any_moved = False
    for name, reading in newcomers.items():
        formers = documents.feeds_read_as(session, reading) - names
        if len(formers) == 1 == list(newcomers.values()).count(reading):
            log.info("The entries of '%s' now belong to '%s'.", former := formers.pop(), name)
            session.update("documents", {"source": name}, source=former, from_feed=True)
            any_moved = True
    return any_moved
