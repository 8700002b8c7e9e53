"""Stable digests, behind artefact keys and ids."""

import dataclasses
import hashlib
import json
import re
from typing import Any

_SPACES = [each for each in map(chr, range(0x3001)) if each.isspace() and each != " "]  # the last is U+3000
_SEVERAL_SPACES = re.compile("   *")


def digest(*values: Any) -> str:
    """Hash plain data, dataclasses and settings. Dataclass fields with compare=False do not count."""
    return text_digest(json.dumps(values, default=_plain))


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def words_digest(text: str) -> str:
    """The same however the text is spaced, since each file format keeps other white space."""
    for space in _SPACES:  # three times as fast as splitting into words and joining them
        text = text.replace(space, " ")
    return text_digest(_SEVERAL_SPACES.sub(" ", text).strip())


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        return [getattr(value, field.name) for field in dataclasses.fields(value) if field.compare]
    return value.model_dump(mode="json")
