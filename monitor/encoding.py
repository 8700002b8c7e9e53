"""Bytes to text."""

from pathlib import Path

import charset_normalizer

from monitor.errors import InputError

SAMPLE_BYTES = 16 * 2**20
_UNICODE = ["utf_8", "utf_16"]
# With more code pages here, some short Western files and some UTF-8 ones would be taken for those.
_LIKELY = [*_UNICODE, "cp1252", "cp1253"]


class UnknownEncoding(InputError):
    pass


def encoding_of(sample: bytes, place: str, declared: str | None = None) -> str:
    """Servers declare a code page for files in UTF-8 too, so `declared` only takes the place of the likely ones."""
    match = charset_normalizer.from_bytes(
        sample, cp_isolation=[*_UNICODE, declared] if declared else _LIKELY, threshold=10.0, preemptive_behaviour=False
    ).best()
    if match is None:
        raise UnknownEncoding(f"{place} is in no encoding that can be recognised. Save it as UTF-8, or set `encoding`.")
    return "utf-8-sig" if match.encoding == "utf_8" else match.encoding


def read_text(path: Path) -> str:
    data = path.read_bytes()
    return data.decode(encoding_of(data, str(path)))
