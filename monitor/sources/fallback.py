"""When a publisher renames or adds a column, another could give the texts or dates in silence."""

import json
from collections.abc import Iterable
from itertools import groupby

from monitor.errors import InputError
from monitor.redact import redact
from monitor.sources.columns import is_named_like_a_date
from monitor.sources.documents import Document, Item


class ColumnWatch:
    """Over one source. What its first ingest reads has been seen by a person, and so has a change of its selector."""

    def __init__(self, selector: str, earlier_records: Iterable[str | None]) -> None:
        records = [json.loads(each) for each in set(earlier_records) if each]
        earlier = [each for each in records if each["selector"] == selector]
        self.taken_under_any_settings = {name for each in records for name in each["taken"]}
        self._selector = selector
        self._taken = {name for each in earlier for name in each["taken"]}
        self._passed_over = {name for each in earlier for name in each["passed_over"]}
        self._barred, self._usual = self._passed_over - self._taken, self._taken - self._passed_over
        self._taken_earlier = set(self._taken)

    def check(self, batch: Iterable[Item]) -> None:
        """Raises if the text or date comes from a column that was passed over, or from one that ousts the usual."""
        rows = (item for item in batch if isinstance(item, Document) and not item.from_feed)
        for (file, columns), _ in groupby(rows, key=lambda row: (row.file, row.columns)):
            roles = {"text": columns.text, "date": columns.date}
            if barred := {key: name for key, names in roles.items() for name in names if name in self._barred}:
                raise InputError(_complaint(file, barred, "since what gave it before is gone or empty"))
            for usual in sorted(self._usual.intersection(columns.passed_over)):
                key = "date" if is_named_like_a_date(usual) else "text"
                if self._taken_earlier.isdisjoint(roles[key]):
                    raise InputError(_complaint(file, {key: roles[key][0]}, f"which is new, and not from '{usual}'"))
            self._taken.update(columns.text, columns.date)
            self._passed_over.update(columns.passed_over)

    @property
    def record(self) -> str:
        """All that is known so far, since earlier files may go."""
        passed_over = sorted(map(redact, self._passed_over))
        return json.dumps({"selector": self._selector, "taken": sorted(self._taken), "passed_over": passed_over})


def _complaint(file: str, column_of: dict[str, str], why: str) -> str:
    causes = " and ".join(f"the {key} would now come from the column '{name}'" for key, name in column_of.items())
    keys = " and ".join(f'{key} = "..."' for key in column_of)
    return f"{file}: {causes}, {why}. Set {keys} in [[sources]]."
