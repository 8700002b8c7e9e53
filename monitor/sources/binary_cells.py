"""Cells that hold bytes, as a BLOB, a bytea or Parquet's binary type does."""

from typing import Any


class NotText(ValueError):
    """One cell cannot be decoded. The rest of its column may be fine."""


def as_text(cell: Any, encoding: str | None) -> Any:
    try:
        return cell.decode(encoding or "utf-8") if isinstance(cell, bytes) else cell
    except UnicodeError:
        raise NotText(f"the bytes of the text are not {encoding or 'UTF-8'}; set `encoding`, or unpack them") from None


def as_id(cell: Any) -> Any:
    """In hex unless it is plain text, since decoding would make one id of several."""
    if not isinstance(cell, bytes):
        return cell
    text = cell.decode(errors="replace")
    return text if text.isprintable() and "\ufffd" not in text else cell.hex()
