"""Counts a source's new rows that are rejected. In a growing table, years of sound rows would hide a full break."""

from collections.abc import Sequence

from monitor.results.database import StoredRow


class Spoilage:
    def __init__(self, earlier_files: Sequence[StoredRow], reading: str) -> None:
        """Only files that were read in the same way can tell which rejections are new."""
        known = (file for file in earlier_files if file["settings"] == reading and file["without_text"] is not None)
        self._earlier = {file["location"]: file for file in known}
        self._worst = max(self._earlier.values(), key=_rejections, default=None)
        self._is_read_anew = not any(file["settings"] == reading for file in earlier_files)
        self._malformed = self._without_text = 0

    def note(self, file: StoredRow, added: int) -> None:
        """A new file with stored rows is a later export, and has the earlier ones' rejections too."""
        before = self._earlier.get(file["location"])
        overlaps = file["accepted"] > added
        if before is None and overlaps:
            before = self._worst
        if file.get("damaged") or self._is_read_anew or (before is None and overlaps):
            return
        self._malformed += file["malformed"] - (before["malformed"] if before else 0)
        self._without_text += file["without_text"] - (before["without_text"] if before else 0)

    def total(self, so_far: int, added: int) -> int:
        """Since more rows were last stored than rejected. Beside sound rows, those with no text are usual."""
        rejected = self._malformed + (0 if added else self._without_text)
        if self._is_read_anew or (added and added >= rejected):
            return 0
        return max(0, so_far + rejected)


def _rejections(file: StoredRow) -> int:
    return int(file["malformed"] + file["without_text"])
