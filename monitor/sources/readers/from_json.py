"""JSON, which is read whole. X's archives wrap it in a line of script."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from monitor.settings.schema import Source
from monitor.sources import limits
from monitor.sources.columns import Damaged, NotATable
from monitor.sources.delimited import IsHeader
from monitor.sources.files import File
from monitor.sources.formats import SUPPORTED
from monitor.sources.readers import from_jsonl
from monitor.sources.records import Records
from monitor.sources.rows import Row

_PIECE = 1_000_000
_SCRIPT = re.compile(r"\s*window\.[\w.]+\s*=\s*")


def read(file: File, source: Source, is_header: IsHeader) -> Iterator[Row]:
    """A list of records, an object that holds such lists, a single record, or JSON Lines misnamed."""
    too_large = Damaged(f"{file.name} is over the limit of 1 GB for JSON. Save it as JSON Lines.")
    if file.size >= limits.WHOLE_FILE_CHARACTERS:
        raise too_large
    with file.text(source.encoding) as stream:
        text = "".join(islice(iter(partial(stream.read, _PIECE), ""), limits.WHOLE_FILE_CHARACTERS // _PIECE))
        if stream.read(1):
            raise too_large
    if script := _SCRIPT.match(text):
        text = text[script.end() :].rstrip("; \n")
    elif file.suffix == ".js" and not source.format:
        raise NotATable(f"{file.name} is not in a format that can be read. {SUPPORTED}")
    try:
        found, records = json.loads(text, strict=False), Records(is_header)
        for number, record in enumerate(records.in_file(found), 1):
            yield from records.rows(number, record)
    except RecursionError:
        raise Damaged(f"{file.name} is nested deeper than the limit of {limits.JSON_DEPTH} levels.") from None
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise Damaged(f"{file.name}, line {error.lineno}: not valid JSON ({error.msg}).") from None
        yield from from_jsonl.read(file, source, is_header)
    except ValueError as error:  # a number with thousands of digits
        raise Damaged(f"{file.name} is not valid JSON ({str(error)[:60]}).") from None


def next_page(file: File, source: Source) -> str | None:
    """Of a JSON Feed. What is wrong with one is for `read` to say."""
    with file.text(source.encoding) as stream, suppress(ValueError, RecursionError, KeyError, TypeError):
        return str(json.loads(stream.read(limits.FEED_BYTES), strict=False)["next_url"] or "")
    return None
