"""An export or a query may make its ids up anew each time. Its rows are then no new documents."""

import json
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from monitor.results import documents
from monitor.results.database import Session, StoredRow
from monitor.sources.documents import Document
from monitor.sources.identity import MUCH_TEXT
from monitor.sources.left_behind import is_among

_A_DAY = "2020-03-10"


class _Content(NamedTuple):
    """All of a row but its id."""

    date: str
    text_digest: str
    fields: frozenset[tuple[str, str]]


@dataclass
class Renumbered:
    """The stored documents that have come back under other ids in this ingest."""

    session: Session
    source: str
    selector: str
    ingest: int
    _id_column: str | None = None
    _batch: list[StoredRow] = field(default_factory=list)
    _newcomers: dict[_Content, int] = field(default_factory=lambda: defaultdict(int))
    _twins: set[str] = field(default_factory=set)  # keys

    def note(self, newcomer: Document, row: StoredRow) -> None:
        # A short text may well be written twice on one day.
        is_distinctive = len(newcomer.text) >= MUCH_TEXT or len(newcomer.date) > len(_A_DAY)
        if newcomer.columns.id and is_distinctive and not newcomer.from_feed:
            self._id_column = newcomer.columns.id
            self._batch.append(row)

    def end_batch(self) -> None:
        twins = [row for row in documents.copies_of(self.session, self._batch) if self._is_unseen(row)]
        self._twins.update(row["key"] for row in twins)
        contents = set(map(self._content, twins))
        for content in map(self._content, self._batch if twins else ()):
            if content in contents:
                self._newcomers[content] += 1
        self._batch = []

    def forget(self, unchanged_files: Collection[str]) -> int:
        """Each newcomer takes the place of one twin that the source no longer has. Returns how many did."""
        replaced = []
        for key, row in sorted(documents.find(self.session, self.source, list(self._twins)).items()):
            content = self._content(row)
            if self._newcomers[content] and self._is_unseen(row) and not is_among(row["file"], unchanged_files):
                self._newcomers[content] -= 1
                replaced.append(key)
        documents.delete(self.session, self.source, replaced)
        return len(replaced)

    def _is_unseen(self, row: StoredRow) -> bool:
        is_read_alike = (row["source"], row["selector"]) == (self.source, self.selector)
        return is_read_alike and self.ingest not in (row["seen"], row["spared"])

    def _content(self, row: StoredRow) -> _Content:
        fields = json.loads(row["fields"])
        fields.pop(self._id_column, None)
        return _Content(row["date"], row["text_digest"], frozenset(fields.items()))
