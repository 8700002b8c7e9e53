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
        """For the next reading. Raises if this one took a column that an earlier one passed over."""
        if len(self._found) != 1:
            return None if self._found else self._last_record
        ((columns, file),) = self._found.items()
        passed_over = json.loads(self._last_record or "{}").get(self._selector, [])
        roles = {"text": columns.text, "date": columns.date}
        if taken := {key: name for key, names in roles.items() for name in names if name in passed_over}:
            causes = " and ".join(f"the {key} would now come from the column '{name}'" for key, name in taken.items())
            keys = " and ".join(f'{key} = "..."' for key in taken)
            raise InputError(
                f"{file}: {causes}, since what gave it before is gone or empty. Set {keys} in [[sources]]."
            )
        return json.dumps({self._selector: sorted({*passed_over, *map(redact, columns.passed_over)})})
