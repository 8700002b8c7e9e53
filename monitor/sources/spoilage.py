"""Counts a source's new rows that are rejected. In a growing table, years of sound rows would hide a full break."""

from collections.abc import Sequence

from monitor.results.database import StoredRow

_NO_REJECTIONS: StoredRow = {"malformed": 0, "without_text": 0}


class Spoilage:
    """A file's new rejections are those beyond what its earlier version had. A repair makes that fewer than none."""

    def __init__(self, earlier_files: Sequence[StoredRow], reading: str, selects_rows: bool) -> None:
        read_alike = [file for file in earlier_files if file["settings"] == reading]
        self._selects_rows = selects_rows
        self._earlier = {file["location"]: file if _is_a_baseline(file) else None for file in read_alike}
        self._most_rejected = max(filter(_is_a_baseline, read_alike), key=_rejections, default=None)
        self._malformed = self._without_text = 0

    def note(self, file: StoredRow, added: int) -> None:
        # A new file with stored rows is a later export of the same table, and repeats its old rejections.
        of_a_new_file = self._most_rejected if file["accepted"] > added else _NO_REJECTIONS
        before = self._earlier.get(file["location"], of_a_new_file)
        if before and not file.get("damaged"):
            self._malformed += file["malformed"] - before["malformed"]
            self._without_text += file["without_text"] - before["without_text"]

    def total(self, so_far: int, added: int) -> int:
        """Since more rows were last stored than rejected. Beside sound rows, those with no text are usual."""
        may_have_had_sound_rows = added or self._selects_rows
        rejected = self._malformed + (0 if may_have_had_sound_rows else self._without_text)
        is_read_anew = not self._earlier
        if is_read_anew or (added and added >= rejected):
            return 0
        return max(0, so_far + rejected)


def _is_a_baseline(file: StoredRow) -> bool:
    """An empty answer or a half-written file says nothing of what the table usually has."""
    return bool(file["accepted"] and not file["damaged"] and file["without_text"] is not None)


def _rejections(file: StoredRow) -> int:
    return int(file["malformed"] + file["without_text"])
