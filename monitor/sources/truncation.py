"""An export that begins to cut its texts short would overwrite the whole ones, as if they had been edited."""

from collections import Counter
from dataclasses import dataclass, field
from statistics import median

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
    _unchanged_by_length: Counter[int] = field(default_factory=Counter)
    _cut_lengths: list[int] = field(default_factory=list)
    _example: Document | None = None
    _edits: list[tuple[Document, str]] = field(default_factory=list)  # each with the digest of its stored text

    def note(self, document: Document, old: StoredRow) -> None:
        if document.text_digest == old["text_digest"]:
            self._unchanged_by_length[len(document.text)] += 1
        else:
            self._edits.append((document, old["text_digest"]))

    def end_batch(self) -> None:
        stored_texts = documents.texts(self.session, [digest for _, digest in self._edits])
        for (document, _), stored in zip(self._edits, stored_texts, strict=True):
            if is_cut_down(document.text, stored) and _is_the_opening(document.text, stored):
                self._cut_lengths.append(len(document.text))
                self._example = self._example or document
        self._edits = []

    def check(self) -> None:
        if not self._example:
            return
        cut, long_enough_to_cut = len(self._cut_lengths), 2 * median(self._cut_lengths)
        spared = sum(count for length, count in self._unchanged_by_length.items() if length > long_enough_to_cut)
        if cut >= max(_MANY, _LARGE_SHARE * (cut + spared)):
            raise InputError(
                f"{cut:,} stored texts came back cut to under half, such as '{self._example.id}' in "
                f"{self._example.file}, so nothing was stored. Deliver them whole, or keep the stored ones with "
                "rolling = true in [[sources]]. `monitor ingest --prune` takes the short ones, but also deletes "
                "the documents that any source has dropped: try it with --dry-run."
            )


def _is_the_opening(text: str, stored: str) -> bool:
    """It may have lost its line ends, and end in other words, such as "Read more"."""
    short, whole = ("".join(each.split()) for each in (text, stored))
    return whole.startswith(short[: len(short) // 2 + 1])
