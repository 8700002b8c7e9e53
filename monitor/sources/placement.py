"""Whether the settings select a document, and for which period and cluster; and how it is cited."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from monitor.redact import redact_credentials
from monitor.settings.periods import TooCoarse
from monitor.settings.schema import Settings, Source
from monitor.sources.columns import LINK_NAMES, TITLE_NAMES, normal
from monitor.tasks.hashing import digest

RETIRED = ""  # the selector of a document that gave way to a better reading
_UNPLACED = {"period": None, "period_start": None, "cluster": None}


def selector(source: Source) -> str:
    """The settings that decide what a source's documents are. Those read under others stop counting."""
    columns = [normal(name) for name in (*source.text, *(source.dates or [""]), source.id)]
    day_zero = [str(source.date_origin)] if source.date_origin else []
    return digest(source.path, source.query, source.sheet, columns, source.date_format, source.encoding, *day_zero)


def origin(source: Source) -> str:
    """Where it is read from, however it is read."""
    database = [redact_credentials(source.database)] if source.database else []
    return digest(source.path, source.query, source.sheet, *database)


def passes_filter(source: Source, fields: Mapping[str, str]) -> bool:
    return all(normal(fields.get(normal(name))) in map(normal, wanted) for name, wanted in source.where.items())


class Placement:
    def __init__(self, settings: Settings) -> None:
        self._sources = {source.name: (source, selector(source)) for source in settings.sources}
        self.period_of = lru_cache(maxsize=10_000)(settings.calendar.place)
        chosen = [(name, key, source.where, source.cluster) for name, (source, key) in self._sources.items()]
        citing = [(source.link, source.title) for source in settings.sources]
        rolling = [source.name for source in settings.sources if source.rolling]
        self.key = digest(settings.period, settings.timezone, chosen, citing, *rolling)

    def __call__(self, document: Mapping[str, Any]) -> dict[str, Any]:
        source, current = self._sources.get(document["source"], (None, None))
        fields = json.loads(document["fields"])
        citing = {
            "link": citing_field(fields, source.link if source else None, LINK_NAMES),
            "title": citing_field(fields, source.title if source else None, TITLE_NAMES),
        }
        return citing | self._place(document, fields, source, current)

    def as_it_was(self, document: Mapping[str, Any]) -> dict[str, Any]:
        """For a source that could not be read. Its settings may be the mistake, so only the period follows them."""
        if document["status"] == "not_selected":
            return {}
        return self._by_date(document["date"], document["cluster"])

    def _place(
        self, document: Mapping[str, Any], fields: Mapping[str, str], source: Source | None, current: str | None
    ) -> dict[str, Any]:
        if source is None or not (_is_of(source, current, document) and passes_filter(source, fields)):
            return _UNPLACED | {"status": "not_selected"}
        return self._by_date(document["date"], fields.get(normal(source.cluster)) if source.cluster else None)

    def _by_date(self, date: str, cluster: str | None) -> dict[str, Any]:
        try:
            period = self.period_of(date)
        except TooCoarse:
            return _UNPLACED | {"status": "date_too_coarse"}
        if period is None:
            return _UNPLACED | {"status": "outside_periods"}
        return {
            "period": period.label,
            "period_start": period.start.isoformat(),
            "cluster": cluster,
            "status": "counted",
        }


def _is_of(source: Source, current: str | None, document: Mapping[str, Any]) -> bool:
    """What a feed or a rolling table has dropped cannot be read again, so it stays whatever the settings become."""
    if document["from_feed"] or document["selector"] == current:
        return True
    return source.rolling and document["selector"] != RETIRED


def citing_field(fields: Mapping[str, str], given: str | None, usual: Sequence[str]) -> str | None:
    return next(filter(None, map(fields.get, [normal(given)] if given else usual)), None)
