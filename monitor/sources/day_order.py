"""A file whose dates do not show the order of day and month borrows it. A later file may put that in doubt."""

from collections.abc import Iterable

from monitor.errors import InputError
from monitor.results.database import StoredRow
from monitor.sources.dates import ONE_ORDER_TO_A_SOURCE
from monitor.sources.documents import Document, Item


class OrderWatch:
    """Over one ingest of one source."""

    def __init__(self) -> None:
        self._file_that_shows: dict[str, str] = {}

    def note(self, batch: Iterable[Item], file: StoredRow) -> None:
        for item in batch:
            if isinstance(item, Document) and (order := item.day_order):
                if order.is_borrowed:
                    file["borrowed_order"] = order.name
                else:
                    self._file_that_shows[order.name] = item.file

    def check(self, files: Iterable[StoredRow]) -> None:
        for file in files:
            for order, other_file in self._file_that_shows.items():
                if file["borrowed_order"] not in (None, order):
                    raise InputError(
                        f"{other_file} has {order} dates. Those of {file['location']} could be either, and were "
                        f"read as {file['borrowed_order']}, like earlier ones. {ONE_ORDER_TO_A_SOURCE}"
                    )
