"""A change of the settings has a source read anew, and by then it may have dropped documents, as rotation does."""

from collections.abc import Collection

from monitor.results import documents
from monitor.results.database import Session
from monitor.settings.schema import Source
from monitor.sources.opening import FRAME, QUERY, WEB
from monitor.sources.placement import RETIRED, origin, selector


def mark_missed(session: Session, source: Source) -> None:
    """Call it before the source is read. Another `path` or `query` may mean to leave out what is still there."""
    if not (leaving := documents.leaving(session, source.name, selector(source))):
        return
    deliveries = session.select("files", source=source.name)
    is_same_origin = all(each["origin"] == origin(source) for each in deliveries)
    locations = {each["location"] for each in deliveries}
    last_seen = documents.last_seen_by_file(session, source.name)
    for row in leaving:
        was_there = _is_among(row["file"], locations) and row["seen"] == last_seen[row["file"]]
        row["is_missed"] = is_same_origin or not was_there
    documents.update(session, leaving)


def count_left_behind(session: Session, source: Source) -> int:
    """How many texts stopped counting and were not read again."""
    current = [selector(source), RETIRED]
    if session.count("files", source=source.name, location=WEB):  # each new token is another `path`
        return documents.left_behind(session, source.name, current)
    # Without an id, a row whose text now comes from another column is another document.
    return documents.left_behind(session, source.name, current, by_day=not source.id, is_missed=True)


def _is_among(file: str, locations: Collection[str]) -> bool:
    if any(each in locations for each in (WEB, QUERY, FRAME)):
        return True
    zips = (file[:at] for at, mark in enumerate(file) if mark == "/")
    return file in locations or any(each in locations for each in zips)
