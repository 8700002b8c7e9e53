"""A table that is emptied and filled again may give its old ids to other articles. Those are no edits."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from monitor.results import documents
from monitor.results.database import Session, StoredRow
from monitor.sources.columns import is_named_like_a_date
from monitor.sources.documents import Document
from monitor.sources.identity import MUCH_TEXT, has_other_words
from monitor.sources.rows import cited_as, key_without_id


@dataclass
class Displaced:
    """The stored documents whose ids have gone to others in this ingest."""

    session: Session
    source: str
    selector: str
    columns_read_before: set[str]
    rows: dict[str, StoredRow] = field(default_factory=dict)

    def note(self, newcomer: Document, old: StoredRow) -> None:
        """Call it before the newcomer is stored in the place of `old`."""
        if newcomer.date == old["date"] or newcomer.text_digest == old["text_digest"]:
            return
        is_read_alike = old["selector"] == self.selector
        if not is_read_alike and self._is_from_another_column(newcomer):
            return
        (stored,) = documents.texts(self.session, [old["text_digest"]])
        if len(stored) >= MUCH_TEXT and has_other_words(newcomer.text, stored):
            key = _own_key(old)
            # Another `path` may mean to leave out a file that is still there.
            had_gone = is_read_alike or old["file"] == newcomer.file or old["had_gone"]
            self.rows[key] = old | {"key": key, "id": cited_as(key), "had_gone": had_gone}

    def _is_from_another_column(self, newcomer: Document) -> bool:
        """Then its words differ in any row. A column that was only renamed is no longer there."""
        given_up = self.columns_read_before.intersection(newcomer.columns.passed_over)
        return not all(map(is_named_like_a_date, given_up))

    def forget_returned(self, stored: Iterable[StoredRow]) -> None:
        """One that was displaced earlier may be among these, under an id again."""
        keys = [key for row in stored if (key := _own_key(row)) != row["key"]]
        twins = documents.find(self.session, self.source, keys).values() if keys else []
        returned = [row["key"] for row in twins if self._was_displaced(row)]
        documents.delete(self.session, self.source, returned)

    def _was_displaced(self, twin: StoredRow) -> bool:
        """And not read before the source had an id."""
        return not twin["from_feed"] and bool(twin["had_gone"] or twin["selector"] == self.selector)

    def keep(self) -> int:
        """Stores them under their date and text, unless they only have another id now. Returns how many."""
        for row in documents.with_texts(self.session, self.source, [row["text_digest"] for row in self.rows.values()]):
            if row["selector"] == self.selector:
                self.rows.pop(_own_key(row), None)
        documents.delete(self.session, self.source, list(self.rows))  # as they were read before the source had an id
        self.session.insert("documents", self.rows.values())
        return len(self.rows)


def _own_key(row: StoredRow) -> str:
    return key_without_id(row["date"], row["text_digest"])
