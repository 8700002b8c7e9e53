"""A table that is emptied and filled again may give its old ids to other articles. Those are no edits."""

from dataclasses import dataclass, field

from monitor.results import documents
from monitor.results.database import Session, StoredRow
from monitor.sources.documents import Document
from monitor.sources.identity import MUCH_TEXT, has_other_words
from monitor.sources.rows import cited_as, key_without_id


@dataclass
class Displaced:
    """The stored documents whose ids have gone to others in this ingest."""

    session: Session
    source: str
    rows: dict[str, StoredRow] = field(default_factory=dict)

    def note(self, newcomer: Document, old: StoredRow) -> None:
        """Call it before the newcomer is stored in the place of `old`."""
        if newcomer.date == old["date"] or newcomer.text_digest == old["text_digest"]:
            return
        (stored,) = documents.texts(self.session, [old["text_digest"]])
        if len(stored) >= MUCH_TEXT and has_other_words(newcomer.text, stored):
            key = key_without_id(old["date"], old["text_digest"])
            self.rows[key] = old | {"key": key, "id": cited_as(key)}

    def keep(self) -> int:
        """Stores them under their date and text, unless they only have another id now. Returns how many."""
        for row in documents.with_texts(self.session, self.source, [row["text_digest"] for row in self.rows.values()]):
            self.rows.pop(key_without_id(row["date"], row["text_digest"]), None)
        self.session.insert("documents", self.rows.values())
        return len(self.rows)
