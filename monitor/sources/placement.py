"""Whether the settings select a document, and for which period and cluster; and how it is cited."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from monitor.settings.periods import TooCoarse
from monitor.settings.schema import Settings, Source
from monitor.sources.columns import LINK_NAMES, TITLE_NAMES, normal
from monitor.tasks.hashing import digest


def selector(source: Source) -> str:
    """The settings that decide what a source's documents are. Those read under others stop counting."""
    columns = [normal(name) for name in (*source.text, *(source.dates or [""]), source.id)]
    origin = [str(source.date_origin)] if source.date_origin else []
    return digest(source.path, source.query, source.sheet, columns, source.date_format, source.encoding, *origin)


def passes_filter(source: Source, fields: Mapping[str, str]) -> bool:
    return all(normal(fields.get(normal(name))) in map(normal, wanted) for name, wanted in source.where.items())


class Placement:
    def __init__(self, settings: Settings) -> None:
        self._sources = {source.name: (source, selector(source)) for source in settings.sources}
        self.period_of = lru_cache(maxsize=10_000)(settings.calendar.place)
        chosen = [(name, key, source.where, source.cluster) for name, (source, key) in self._sources.items()]
        citing = [(source.link, source.title) for source in settings.sources]
        self.key = digest(settings.period, settings.timezone, chosen, citing)

    def __call__(self, document: Mapping[str, Any]) -> dict[str, Any]:
        source, current = self._sources.get(document["source"], (None, None))
        fields = json.loads(document["fields"])
        citing = {
            "link": _field(fields, source.link if source else None, LINK_NAMES),
            "title": _field(fields, source.title if source else None, TITLE_NAMES),
        }
        return citing | self._place(document, fields, source, current)

    def _place(
        self, document: Mapping[str, Any], fields: Mapping[str, str], source: Source | None, current: str | None
    ) -> dict[str, Any]:
        unplaced = {"period": None, "period_start": None, "cluster": None}
        # A feed cannot be read again, so its entries stay whatever becomes of its address.
        if source is None or not (document["from_feed"] or document["selector"] == current):
            return unplaced | {"status": "not_selected"}
        if not passes_filter(source, fields):
            return unplaced | {"status": "not_selected"}
        try:
            period = self.period_of(document["date"])
        except TooCoarse:
            return unplaced | {"status": "date_too_coarse"}
        if period is None:
            return unplaced | {"status": "outside_periods"}
        cluster = fields.get(normal(source.cluster)) if source.cluster else None
        return {
            "period": period.label,
            "period_start": period.start.isoformat(),
            "cluster": cluster,
            "status": "counted",
        }


def _field(fields: Mapping[str, str], given: str | None, usual: Sequence[str]) -> str | None:
    return next(filter(None, map(fields.get, [normal(given)] if given else usual)), None)
