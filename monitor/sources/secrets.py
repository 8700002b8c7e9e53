"""A server often repeats the token of its address in links. It must reach no stored document."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from monitor.redact import expand, named_secrets, secrets_in_address, without_tokens
from monitor.results import documents
from monitor.results.database import Session, StoredRow
from monitor.settings.schema import Source
from monitor.sources.rows import Row, cited_as, key_without_id
from monitor.tasks.hashing import text_digest, words_digest

_NAMING = ("key", "id", "link")
_ADDRESS = re.compile(r"(?<!\S)[^\s/=]*[/=]\S*")


@dataclass(frozen=True)
class Secrets:
    tokens: list[str]
    named: list[str]  # those of them that the address calls a key or password

    @classmethod
    def of(cls, source: Source) -> "Secrets":
        address = (source.path or "") if is_web(source) else ""
        return cls(secrets_in_address(address), named_secrets(address))

    def hidden_in(self, row: Row, is_feed: bool) -> Row:
        if not self.tokens:
            return row
        return replace(row, cells=self._cells(row.cells, is_feed), raw=self._in_prose(row.raw))

    def clear_stored(self, session: Session, source: str, texts_too: bool) -> bool:
        """For documents that were stored before a token was known as one. Returns whether there were any."""
        any_cleared = False
        suspects = documents.mentioning(session, source, self.tokens, texts_too)
        texts = documents.texts(session, [each["text_digest"] for each in suspects])
        for old, text in zip(suspects, texts, strict=True):
            if (new := self._with_cleared_text(session, self._cleared(old), text)) != old:
                documents.delete(session, source, [old["key"], new["key"]])
                session.insert("documents", [new])
                any_cleared = True
        if any_cleared:
            documents.forget_citations(session, self.tokens)
            documents.forget_unused_texts(session)
        return any_cleared

    def _with_cleared_text(self, session: Session, stored: StoredRow, old_text: str) -> StoredRow:
        if (text := self._in_prose(old_text)) == old_text:
            return stored
        cleared = stored | {"text_digest": text_digest(text), "words_digest": words_digest(text)}
        documents.add_texts(session, {cleared["text_digest"]: text})
        old_key, key = (key_without_id(row["date"], row["text_digest"]) for row in (stored, cleared))
        if stored["key"] != old_key:
            return cleared
        # The next reading gives it this key, and would otherwise store it again.
        return cleared | {"key": key, "id": cited_as(key) if stored["id"] == cited_as(old_key) else stored["id"]}

    def _cleared(self, stored: StoredRow) -> StoredRow:
        names = self._cells({name: stored[name] for name in _NAMING}, stored["from_feed"])
        fields = self._cells(json.loads(stored["fields"]), stored["from_feed"])
        return stored | names | {"fields": json.dumps(fields, sort_keys=True)}

    def _cells(self, cells: Mapping[str, Any], is_feed: bool) -> dict[str, Any]:
        return {name: self._cell(cell, is_name=is_feed and name in _NAMING) for name, cell in cells.items()}

    def _cell(self, cell: Any, is_name: bool) -> Any:
        if isinstance(cell, list):
            return [self._cell(each, is_name) for each in cell]
        if not (isinstance(cell, str) and any(token in cell for token in self.tokens)):
            return cell
        return without_tokens(cell, self.tokens) if is_name else self._in_prose(cell)

    def _in_prose(self, text: str) -> str:
        """What only looks like a token may be a word too, so that is hidden within addresses alone."""
        text = _ADDRESS.sub(lambda address: without_tokens(address[0], self.tokens), text)
        return without_tokens(text, self.named)


def is_web(source: Source) -> bool:
    return expand(source.path or "").lower().startswith(("http://", "https://"))
