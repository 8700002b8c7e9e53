"""PDF files that have a layer of text."""

import re
from collections.abc import Iterator
from contextlib import closing

import pypdfium2

from monitor.settings.schema import Source
from monitor.sources import limits
from monitor.sources.articles import document_rows
from monitor.sources.columns import Damaged
from monitor.sources.delimited import IsHeader
from monitor.sources.files import File
from monitor.sources.rows import Row


def read(file: File, source: Source, is_header: IsHeader) -> Iterator[Row]:
    try:
        with closing(pypdfium2.PdfDocument(file.whole())) as document:
            if len(document) > limits.PAGES:
                raise Damaged(f"{file.name} is over the limit of {limits.PAGES:,} pages. Split it into parts.")
            text = "\n".join(page.get_textpage().get_text_bounded() for page in document)
    except pypdfium2.PdfiumError as error:
        raise Damaged(f"{file.name} cannot be read ({error}). Export it again, without a password.") from None
    if not text.strip():
        raise Damaged(f"{file.name} has no text; it is probably a scan. Run OCR on it first, with OCRmyPDF for one.")
    # PDFium marks a hyphen at a line's end with a control character.
    yield from document_rows(file, source, re.sub("[\x02\ufffe]", "-\n", text.replace("\r\n", "\n")))
