"""Cells of a database or a Parquet file that hold bytes or JSON, where a text or an id is wanted."""

from typing import Any


class NotText(ValueError):
    """One cell holds no text. The rest of its column may be fine."""


def as_text(cell: Any, encoding: str | None) -> Any:
    if any(isinstance(each, dict) for each in (cell if isinstance(cell, list) else [cell])):
        raise NotText("the text is a JSON object; take its words out in the query, as with body->>'text'")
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
