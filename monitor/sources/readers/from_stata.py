"""Stata tables, with their dates and value labels."""

import io
import warnings
from collections.abc import Iterator

import pandas as pd

from monitor.settings.schema import Source
from monitor.sources.columns import Damaged
from monitor.sources.delimited import IsHeader
from monitor.sources.files import File
from monitor.sources.rows import Row, frame_rows


def read(file: File, source: Source, is_header: IsHeader) -> Iterator[Row]:
    stream = io.BytesIO(file.whole())
    try:
        with warnings.catch_warnings(action="ignore"):
            table = pd.read_stata(stream)
    except Exception as error:  # pandas lets through whatever a wrong byte causes
        raise Damaged(f"{file.name} is not a whole Stata file ({str(error)[:80]}). Export it again.") from None
    yield from frame_rows(table)
