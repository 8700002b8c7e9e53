"""JSON Lines: a record, or a page of records, on each line."""

import json
from collections.abc import Iterator

from monitor.settings.schema import Source
from monitor.sources import limits
from monitor.sources.delimited import IsHeader, bounded_lines
from monitor.sources.files import File
from monitor.sources.records import Records
from monitor.sources.rows import Row


def read(file: File, source: Source, is_header: IsHeader) -> Iterator[Row]:
    records = Records(is_header)
    with file.text(source.encoding) as stream:
        for number, line in enumerate(bounded_lines(stream, file.name), 1):
            if line.isspace():
                continue
            try:
                yield from records.rows(number, json.loads(line.lstrip("\ufeff"), strict=False))
            except RecursionError:
                yield Row(number, problem=f"nested deeper than the limit of {limits.JSON_DEPTH} levels")
            except ValueError as error:
                yield Row(number, problem=f"not valid JSON ({getattr(error, 'msg', error)})", raw=line)
