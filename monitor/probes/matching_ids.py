"""Checks that the files of a search experiment speak of the same queries and documents."""

import logging
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from monitor.errors import InputError
from monitor.sources.tables import FilePath

log = logging.getLogger(__name__)

_WHOLE_NUMBER = re.compile(r"(\d+)(\.0+)?")


class Ids(NamedTuple):
    file: FilePath
    names: Collection[str]

    @property
    def place(self) -> str:
        return Path(self.file).name


def spelt_otherwise(first: Collection[str], second: Collection[str]) -> dict[str, str]:
    """A spreadsheet turns 007 into 7 and leaves 107 alone, so two files can match in part."""
    if not (only_first := set(first).difference(second)):  # the second can have millions
        return {}
    only_second = {_plain(name): name for name in sorted(set(second).difference(first))}
    return {name: twin for name in only_first if (twin := only_second.get(_plain(name)))}


def require_alike(kind: str, first: Ids, second: Ids) -> None:
    if twins := spelt_otherwise(first.names, second.names):
        name, twin = min(twins.items())
        raise InputError(
            f"{first.place} has the {kind} '{name}' where {second.place} has '{twin}'. Write the ids alike."
        )


def check_judged(judged: Ids, documents: Ids) -> None:
    require_alike("document", judged, documents)
    if set(documents.names).isdisjoint(judged.names):
        log.warning(
            "%s judges no document of %s, so ndcg and mrr are 0. Compare their ids, such as '%s' and '%s'.",
            *(judged.place, documents.place, min(judged.names), min(documents.names)),
        )


def warn_of_unmatched(queries: Ids, other: Ids, consequence: str) -> None:
    if missing := set(queries.names).difference(other.names):
        counted = f"{len(missing):,} of {len(queries.names):,} queries in {queries.place}"
        log.warning("%s are not in %s, such as '%s'. %s.", counted, other.place, min(missing), consequence)


def _plain(name: str) -> str:
    number = _WHOLE_NUMBER.fullmatch(name)
    return number[1].lstrip("0") if number else name.casefold()
