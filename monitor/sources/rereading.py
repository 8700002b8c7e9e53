"""Retires what an earlier version made of a file, once this one has read it.

Without an `id`, a document is its date and text, so a better reading is another document. Left alone, both would count.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from monitor.results import documents
from monitor.results.database import Session, StoredRow
from monitor.sources.documents import Document, Item, own_words
from monitor.sources.placement import RETIRED

READING = "2 "  # begins the stored settings of each file that was read as this version reads
_SAME_WORDS, _SHORTEST_PART = 0.7, 25
_DATES_WERE_MISREAD = (".xlsx", ".parquet", ".pq")


@dataclass
class _Reread:
    is_unchanged: bool
    is_whole: bool = True
    added: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # digests of texts, by date
    refused: set[str] = field(default_factory=set)  # keys of rows that have nothing to count


class Rereading:
    def __init__(self, session: Session, source: str, selector: str, ingest: int) -> None:
        self._session, self._source, self._selector, self._ingest = session, source, selector, ingest
        self._files: dict[str, _Reread] = {}
        self._last_seen: dict[str, int] | None = None

    def note(self, item: Item, is_unchanged: bool, is_new: bool) -> None:
        """Call it before the item is stored."""
        if self._last_seen is None:
            self._last_seen = documents.last_seen_by_file(self._session, self._source)
        file = self._files.setdefault(item.file, _Reread(is_unchanged))
        if isinstance(item, Document):
            file.added[item.date] += [item.text_digest] * is_new
        elif item.line is None:
            file.is_whole = False
        elif item.key and not item.is_malformed:
            file.refused.add(item.key)

    def retire(self) -> int:
        """Returns how many. Unless each surely has a successor, they stay stored, and only stop counting."""
        if not self._files:
            return 0
        unseen = defaultdict(list)
        for row in documents.unseen(self._session, self._source, self._selector, self._ingest):
            unseen[row["file"]].append(row)
        count = 0
        for name, file in self._files.items():
            added = {digest for digests in file.added.values() for digest in digests}
            old = [row for row in unseen[name] if file.is_whole and self._was_misread(row, file, added)]
            count += len(old)
            if file.is_unchanged and len(old) <= sum(map(len, file.added.values())) and not file.refused:
                documents.delete(self._session, self._source, [row["key"] for row in old])
            else:
                retired = {"selector": RETIRED, "from_feed": False, "status": "not_selected", "period": None}
                documents.update(self._session, [row | retired | {"period_start": None} for row in old])
        return count

    def _was_misread(self, row: StoredRow, file: _Reread, added: set[str]) -> bool:
        """In a file that has changed, a row may simply have gone, and such a document still counts."""
        was_in_it = row["seen"] == (self._last_seen or {}).get(row["file"])
        if (file.is_unchanged and was_in_it) or row["key"] in file.refused:
            return True
        if row["key"] == row["file"]:  # a batch that was taken whole
            return True
        if row["file"].lower().endswith(_DATES_WERE_MISREAD) and row["text_digest"] in added:
            return was_in_it
        old, *new = documents.texts(self._session, [row["text_digest"], *file.added.get(row["date"], ())])
        return was_in_it and any(_is_read_better(old, each) for each in new)


def _is_read_better(old: str, new: str) -> bool:
    """Whether `new` is all of a text that was cut short, or the same but for a few words."""
    part = own_words(old)
    before, after = (set(re.findall(r"\w+", text)) for text in (old, new))
    return (len(part) >= _SHORTEST_PART and part in new) or len(before & after) >= _SAME_WORDS * len(before | after)
