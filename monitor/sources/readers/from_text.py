"""Plain text, dated by its path."""

import re
from collections.abc import Iterator

from monitor.settings.schema import Source
from monitor.sources import limits
from monitor.sources.articles import document_rows
from monitor.sources.columns import Damaged
from monitor.sources.delimited import IsHeader
from monitor.sources.files import File
from monitor.sources.rows import Row

_BINARY = re.compile(r"PK\x03\x04|%PDF-|\{\\rtf")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_SAMPLE = 4096


def read(file: File, source: Source, is_header: IsHeader) -> Iterator[Row]:
    with file.text(source.encoding) as stream:
        text = stream.read(limits.BATCH_CHARACTERS + 1)
    if _BINARY.match(text) or len(_CONTROL.findall(start := text[:_SAMPLE])) > 3 + len(start) / 20:
        raise Damaged(
            f"{file.name} is not plain text. Give it its true ending, such as .docx or .pdf, with no `format`."
        )
    if len(text) > limits.BATCH_CHARACTERS:
        raise Damaged(f"{file.name} is over the limit of {limits.BATCH_CHARACTERS:,} characters. Split it into parts.")
    yield from document_rows(file, source, text)
