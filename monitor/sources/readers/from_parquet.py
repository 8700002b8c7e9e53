"""Parquet."""

from collections.abc import Iterator
from itertools import chain

import pyarrow
import pyarrow.parquet

from monitor.settings.schema import Source
from monitor.sources.columns import Damaged
from monitor.sources.delimited import IsHeader
from monitor.sources.files import File
from monitor.sources.rows import Row, record_row


def read(file: File, source: Source, is_header: IsHeader) -> Iterator[Row]:
    with file.opener() as stream:
        try:
            # In nanoseconds, an old INT96 time before 1677 would wrap around.
            batches = pyarrow.parquet.ParquetFile(stream, coerce_int96_timestamp_unit="us").iter_batches(batch_size=200)
            records = chain.from_iterable(batch.to_pylist() for batch in batches)
            yield from (record_row(number, record) for number, record in enumerate(records, 1))
        except pyarrow.ArrowException:
            raise Damaged(f"{file.name} is not a whole Parquet file. Export it again.") from None
