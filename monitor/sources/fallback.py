"""When a publisher renames the column of texts or dates, the next best would be taken in silence."""

import json
from collections.abc import Iterable

from monitor.errors import InputError
from monitor.redact import redact
from monitor.sources.columns import Columns
from monitor.sources.documents import Document, Item


class ColumnWatch:
    """Over one reading of a file, download or query. It is lifted by a change of the source's selector."""

    def __init__(self, selector: str, last_record: str | None) -> None:
        self._selector, self._last_record = selector, last_record
        self._found: dict[Columns, str] = {}  # with the file's name; a zip can have several

    def see(self, items: Iterable[Item]) -> None:
        for item in items:
            if isinstance(item, Document) and not item.from_feed:
                self._found.setdefault(item.columns, item.file)

    def record(self) -> str | None:
        """For the next reading. Raises if this one took a column that the last passed over."""
        if len(self._found) != 1:
            return None if self._found else self._last_record
        ((columns, file),) = self._found.items()
        passed_over = json.loads(self._last_record or "{}").get(self._selector, [])
        for key, names in (("text", columns.text), ("date", columns.date)):
            if taken := [name for name in names if name in passed_over]:
                raise InputError(
                    f"{file}: the {key} would now come from the column '{taken[0]}', which did not give it before. "
                    f'Its old column is gone or empty. Name the right one with {key} = "..." in [[sources]].'
                )
        return json.dumps({self._selector: list(map(redact, columns.passed_over))})
