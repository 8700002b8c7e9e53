"""Writes a file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file of the same name in a hidden folder, which takes the place of `path` once it is written."""
    if path.is_fifo() or path.is_char_device():  # it is read as it is written, and must stay
        yield path
        return
    target = path.resolve()  # a link stays, and leads to the new file
    target.parent.mkdir(parents=True, exist_ok=True)
    folder = target.with_name(f".writing-{os.getpid()}-{target.name}")
    partial = folder / path.name  # gzip records the name, and some programs unpack to it
    try:
        folder.mkdir(exist_ok=True)
        yield partial
        if target.is_file():
            _keep_access(target, partial)
        partial.replace(target)
    except OSError as error:
        if str(error.filename).startswith(str(folder)):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _keep_access(old: Path, new: Path) -> None:
    """A report quotes documents, so those who could not read the old one must not read this."""
    with suppress(OSError, AttributeError):  # only a member may pass a file to a group, and Windows has none
        os.chown(new, -1, old.stat().st_gid)
    with suppress(OSError):  # some network drives have no modes
        shutil.copymode(old, new)


@contextmanager
def text_file(path: Path) -> Iterator[TextIO]:
    """To write to. It is compressed if its ending says so."""
    import fsspec

    with fsspec.filesystem("file").open(path.resolve(), "wt", compression="infer", encoding="utf-8", newline="") as out:
        yield out
