"""Finds commits and small files on the Hugging Face hub, or in its cache when the hub cannot be reached."""

import re
from contextlib import suppress
from pathlib import Path
from textwrap import shorten

from monitor.errors import SettingsError
from monitor.redact import redact

_COMMIT = re.compile(r"[0-9a-f]{40}")
_FIRST_FILES = ("config.json", "modules.json", "adapter_config.json")  # every model has one of these


def commit_of(name: str, revision: str, owner: str) -> str:
    """The commit of a branch, a tag or, with no revision, the newest. A whole commit needs no network."""
    if _COMMIT.fullmatch(revision):
        return revision
    errors = []
    for file in _FIRST_FILES:
        try:  # unlike a query, a download leaves the answer in the cache, for use offline
            return _download(name, revision, owner, file).parent.name
        except Exception as error:  # the hub and the network have errors of their own
            errors.append(error)
    raise not_loaded(name, revision, errors[0])


def file_of(name: str, revision: str, owner: str, file: str) -> Path | None:
    with suppress(Exception):
        return _download(name, revision, owner, file)
    return None


def not_loaded(name: str, revision: str, error: Exception) -> SettingsError:
    cause = shorten(redact(re.split(r"\n|\. ", str(error).strip())[0]), 200)
    return SettingsError(
        f"The model '{name}{'@' if revision else ''}{revision}' could not be loaded. "
        f"Give a Hugging Face name or a folder. ({cause})"
    )


def _download(name: str, revision: str, owner: str, file: str) -> Path:
    """As in sentence-transformers, a name with no owner is `owner`'s, apart from the hub's oldest models."""
    from huggingface_hub import hf_hub_download

    if "/" not in name:
        with suppress(Exception):
            return Path(hf_hub_download(name, file, revision=revision or None))
        name = f"{owner}/{name}"
    return Path(hf_hub_download(name, file, revision=revision or None))
