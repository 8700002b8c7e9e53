"""An export that begins to cut its texts short would overwrite the whole ones, as if they had been edited."""

from dataclasses import dataclass, field

from monitor.errors import InputError
from monitor.results import documents
from monitor.results.database import Session, StoredRow
from monitor.sources.documents import Document
from monitor.sources.identity import is_cut_down

_MANY, _LARGE_SHARE = 10, 0.1  # a large table has some such edits at every ingest


@dataclass
class TruncationWatch:
    """Over one ingest of one source."""

    session: Session
    _read_again: int = 0
    _cut_short: int = 0
    _example: Document | None = None
    _edits: list[tuple[Document, str]] = field(default_factory=list)  # each with the digest of its stored text

    def note(self, document: Document, old: StoredRow) -> None:
        self._read_again += 1
        if document.text_digest != old["text_digest"]:
            self._edits.append((document, old["text_digest"]))

    def end_batch(self) -> None:
        stored_texts = documents.texts(self.session, [digest for _, digest in self._edits])
        for (document, _), stored in zip(self._edits, stored_texts, strict=True):
            if _is_only_the_opening(document.text, stored):
                self._cut_short += 1
                self._example = self._example or document
        self._edits = []

    def check(self) -> None:
        if self._example and self._cut_short >= max(_MANY, _LARGE_SHARE * self._read_again):
            raise InputError(
                f"{self._cut_short:,} stored texts came back cut to under half, such as '{self._example.id}' in "
                f"{self._example.file}, so nothing was stored. Deliver them whole, or keep the stored ones with "
                "rolling = true in [[sources]]. To take the short ones, run `monitor ingest --prune`."
            )


def _is_only_the_opening(text: str, stored: str) -> bool:
    """It may end in other words, such as "Read more"."""
    return is_cut_down(text, stored) and stored.startswith(text[: len(text) // 2 + 1])
