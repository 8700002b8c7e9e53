"""Word files: the body and its tables, without page headers, comments or deleted text."""

import re
from collections.abc import Iterator

from lxml import etree

from monitor.settings.schema import Source
from monitor.sources import limits
from monitor.sources.articles import document_rows
from monitor.sources.columns import Damaged
from monitor.sources.delimited import IsHeader
from monitor.sources.files import File
from monitor.sources.markup import parse_xml
from monitor.sources.rows import Row

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MARKS = {f"{_WORD}tab": " ", f"{_WORD}br": "\n", f"{_WORD}cr": "\n", f"{_WORD}noBreakHyphen": "-"}
# A text box stands in the file twice, for old programs and for new.
_SECOND_COPY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"


def read(file: File, source: Source, is_header: IsHeader) -> Iterator[Row]:
    with file.archive() as archive:
        name = next((name for name in archive.namelist() if re.fullmatch(r"word/document\d*\.xml", name)), None)
        if not name:
            raise Damaged(f"{file.name} is not a Word document. Save it again as .docx.")
        if archive.getinfo(name).file_size > limits.DOCUMENT_BYTES:
            raise file.too_large()
        body = parse_xml(archive.read(name))
    etree.strip_elements(body, _SECOND_COPY, f"{_WORD}moveFrom", f"{_WORD}pPr")
    parts = body.iter(f"{_WORD}p", f"{_WORD}t", *_MARKS)
    text = "".join("\n\n" if each.tag == f"{_WORD}p" else _MARKS.get(each.tag, each.text or "") for each in parts)
    yield from document_rows(file, source, re.sub(r"\n{3,}", "\n\n", text))
