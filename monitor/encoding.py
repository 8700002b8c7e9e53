"""Bytes to text."""

from pathlib import Path

from monitor.errors import InputError

SAMPLE_BYTES = 16 * 2**20
_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
_WESTERN = "cp1252"
_CODE_PAGES = [_WESTERN, "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"]
# Up to six accents fit several code pages: "naïve" would pass for Baltic, and "déjà vu" for Central European.
_TELLING_BYTES = 7
_ASCII = bytes(range(1, 128))


def encoding_of(sample: bytes, declared: str | None = None) -> str:
    """Servers declare a code page for files in UTF-8 too, so `declared` only takes the place of the likely ones."""
    telling = len(sample.translate(None, _ASCII))
    if not telling:
        return "utf-8-sig"
    import chardet  # it would add a sixth to an idle run

    likely = _CODE_PAGES if telling >= _TELLING_BYTES else [_WESTERN]
    found = chardet.detect(
        sample,
        include_encodings=[*_UNICODE, *([declared] if declared else likely)],
        max_bytes=len(sample),
        compat_names=False,
        no_match_encoding="utf-8",
    )["encoding"]
    return "utf-8-sig" if found in (None, "ascii", "utf-8") else str(found)


def read_text(path: Path) -> str:
    data = path.read_bytes()
    try:
        return data.decode(encoding_of(data))
    except UnicodeError:
        raise InputError(f"{path} is in no encoding that can be recognised. Save it as UTF-8.") from None
