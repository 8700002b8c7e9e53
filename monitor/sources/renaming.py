"""A renamed source takes its documents along, since what it has dropped cannot be read again."""

import logging
from collections.abc import Sequence

from monitor.results import documents
from monitor.results.database import Session
from monitor.settings.schema import Settings, Source
from monitor.sources.placement import origin, selector

log = logging.getLogger(__name__)


def follow_renamed_sources(session: Session, settings: Settings) -> bool:
    """Returns whether any document moved."""
    stored = documents.count_by(session, "source").keys()
    newcomers = [source for source in settings.sources if source.name not in stored]
    gone = stored - {source.name for source in settings.sources}
    any_moved = False
    for source in newcomers:
        if not (former := _former_name(session, source, newcomers, gone)):
            continue
        log.info("The documents of '%s' now belong to '%s'.", former, source.name)
        for table in ("documents", "files", "rejected", "sources"):
            session.delete(table, source=source.name)
            session.update(table, {"source": source.name}, source=former)
        any_moved = True
    return any_moved


def _former_name(session: Session, source: Source, newcomers: Sequence[Source], gone: set[str]) -> str | None:
    """The name that read in the same way or, if none did, from the same address. Each must be the only such name."""
    if source.is_of_frames and not source.rolling:
        return None  # nothing tells one DataFrame's source from another
    formers = gone & documents.sources_with(session, selector=selector(source))
    if formers and (source.path or source.rolling):  # a selector does not say which database a query asks
        heirs = [each for each in newcomers if selector(each) == selector(source)]
    else:
        read_from = origin(source)
        as_once_recorded = origin(source.model_copy(update={"database": None}))
        files = (row for row in session.select("files") if row["origin"] in (read_from, as_once_recorded))
        formers = gone & {row["source"] for row in files}
        heirs = [each for each in newcomers if origin(each) == read_from]
    if latest := formers & documents.sources_with(session, status="counted"):
        formers = latest
    return formers.pop() if len(formers) == len(heirs) == 1 else None
