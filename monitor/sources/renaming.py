"""A renamed source reads its files again. A feed cannot give its entries again, so they follow the new name."""

import logging

from monitor.results import documents
from monitor.results.database import Session
from monitor.settings.schema import Settings
from monitor.sources.placement import selector

log = logging.getLogger(__name__)


def follow_renamed_feeds(session: Session, settings: Settings) -> bool:
    """A name that has left the settings is the source that now reads the same address in the same way.

    Returns whether any entry moved.
    """
    names, any_moved = {source.name for source in settings.sources}, False
    for source in settings.sources:
        for former in sorted(documents.feeds_read_as(session, selector(source)) - names):
            if moved := documents.rename_feed(session, former, source.name):
                log.info("The %s entries of '%s' now belong to '%s'.", f"{moved:,}", former, source.name)
                any_moved = True
    return any_moved
