"""CSV and TSV."""

from collections.abc import Iterator

from monitor.settings.schema import Source
from monitor.sources.delimited import IsHeader, read_delimited
from monitor.sources.files import File
from monitor.sources.rows import Row


def read(file: File, source: Source, is_header: IsHeader) -> Iterator[Row]:
    with file.text(source.encoding) as stream:
        yield from read_delimited(stream, file.name, is_header)
