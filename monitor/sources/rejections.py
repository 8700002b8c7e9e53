"""Keeps word of the rows that a source could not store, and picks those that tell why."""

from monitor.errors import InputError
from monitor.results import documents
from monitor.results.database import Session, StoredRow
from monitor.settings.schema import Source
from monitor.sources import limits
from monitor.sources.documents import Item, Rejection
from monitor.sources.formats import SUPPORTED
from monitor.sources.opening import WEB

_REJECTIONS_SHOWN = 3
_TOLD = ("file", "line", "reason", "content")


class RejectedRows:
    """An entry of a feed or a rolling table has a location of its own, so that word of it stays when it goes."""

    def __init__(self, session: Session, source: Source) -> None:
        self._session, self._source = session, source
        self._earlier = documents.places_of_rejections(session, source.name)

    def record(self, batch: list[Item], rejections: list[Rejection], location: str) -> None:
        for seen_again in self._earlier & {_own_location(location, item) for item in batch}:
            self._session.delete("rejected", source=self._source.name, location=seen_again)
            self._earlier.remove(seen_again)
        self._session.insert("rejected", (self._row(each, location) for each in rejections))

    def _row(self, rejection: Rejection, location: str) -> StoredRow:
        rolls = (location == WEB and rejection.from_feed) or self._source.rolling
        if rolls and rejection.key:
            location = _own_location(location, rejection)
        return {key: getattr(rejection, key) for key in _TOLD} | {"source": self._source.name, "location": location}


def _own_location(location: str, item: Item) -> str:
    """An id that was rejected for its length would not fit PostgreSQL's index."""
    return f"{location} {str(item.key)[: limits.ID_CHARACTERS]}"


def require_mostly_sound(source: Source, usable: int, malformed: int, examples: list[Rejection]) -> None:
    if examples and (malformed > usable or not usable):
        if examples[0].whole_file:
            raise InputError(examples[0].reason)
        raise InputError(
            f"Source '{source.name}' is mostly unusable ({usable:,} usable rows), so nothing was stored. "
            f"For example, {describe(examples[0])}."
        )


def most_telling(rejections: list[Rejection]) -> list[Rejection]:
    """A few to show. A wrong format explains more than a bad row, and a bad row more than an empty one."""
    ranked = sorted(rejections, key=lambda each: (not each.is_malformed, SUPPORTED not in each.reason))
    return ranked[:_REJECTIONS_SHOWN]


def describe(rejection: Rejection) -> str:
    if rejection.whole_file:
        return rejection.reason
    return f"{rejection.file}{f', line {rejection.line}' if rejection.line else ''}: {rejection.reason}"
