"""A renamed source reads its files again. What a server or a rolling table may have dropped follows the new name."""

import logging

from monitor.results import documents
from monitor.results.database import Session
from monitor.settings.schema import Settings
from monitor.sources.opening import WEB
from monitor.sources.placement import selector

log = logging.getLogger(__name__)


def follow_renamed_sources(session: Session, settings: Settings) -> bool:
    """A name that has left the settings is the new one that reads the same address, if each is the only such name.

    Returns whether any entry moved.
    """
    names, stored = {source.name for source in settings.sources}, documents.count_by(session, "source")
    newcomers = {source.name: selector(source) for source in settings.sources if source.name not in stored}
    rolling = {source.name for source in settings.sources if source.rolling}
    downloads = {row["source"] for row in session.select("files", location=WEB)}
    any_moved = False
    for name, reading in newcomers.items():
        feeds = documents.sources_with(session, selector=reading, from_feed=True)
        tables = documents.sources_with(session, selector=reading, from_feed=False)
        formers = (feeds | (tables if name in rolling else tables & downloads)) - names
        if len(formers) == 1 == list(newcomers.values()).count(reading):
            log.info("The entries of '%s' now belong to '%s'.", former := formers.pop(), name)
            which = {} if name in rolling or former in downloads else {"from_feed": True}
            session.update("documents", {"source": name}, source=former, **which)
            any_moved = True
    return any_moved
