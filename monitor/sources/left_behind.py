"""A change of the settings has a source read anew, and by then it may have dropped documents, as rotation does."""

from collections.abc import Collection

from monitor.results import documents
from monitor.results.database import Session
from monitor.settings.schema import Source
from monitor.sources.opening import QUERY, WEB
from monitor.sources.placement import RETIRED, origin, selector


def mark_those_gone(session: Session, source: Source, locations: Collection[str]) -> None:
    """Call it before the source is read under new settings. `locations` are those that it has now."""
    deliveries, read_from = session.select("files", source=source.name), origin(source)
    # Another `path` may mean to leave out files that are still there.
    kept = {each["location"] for each in deliveries if each["location"] in locations or each["origin"] != read_from}
    kept -= {each["location"] for each in deliveries if not (each["accepted"] or each["malformed"])}  # emptied
    last_seen = documents.last_seen_by_file(session, source.name)
    gone = [
        row | {"had_gone": True}
        for row in documents.read_otherwise(session, source.name, selector(source))
        if row["seen"] < last_seen[row["file"]] or not _is_among(row["file"], kept)
    ]
    documents.update(session, gone)


def count_left_behind(session: Session, source: Source) -> int:
    """How many texts stopped counting and were not read again."""
    is_download = session.count("files", source=source.name, location=WEB)  # each new token is another `path`
    if not (is_download or session.count("documents", source=source.name, had_gone=True)):
        return 0  # without sorting all its texts at every run
    return documents.left_behind(session, source.name, [selector(source), RETIRED], only_gone=not is_download)


def _is_among(file: str, locations: Collection[str]) -> bool:
    zips = (file[:at] for at, mark in enumerate(file) if mark == "/")
    return any(each in locations for each in (WEB, QUERY, file, *zips))
