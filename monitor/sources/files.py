"""Finds a source's files, and opens them unpacked."""

import bz2
import gzip
import io
import logging
import lzma
import os
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from math import inf
from pathlib import Path, PurePosixPath
from typing import IO, Any

import fsspec
from backports import zstd

from monitor.encoding import SAMPLE_BYTES, encoding_of
from monitor.errors import InputError
from monitor.redact import expand, redact, redact_address
from monitor.sources import limits
from monitor.sources.columns import Damaged

log = logging.getLogger(__name__)

_ZSTD_WINDOW = {zstd.DecompressionParameter.window_log_max: 31}  # Reddit's dumps need the largest
UNPACKERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
UNPACKERS[".zst"] = partial(zstd.open, options=_ZSTD_WINDOW)
_JUNK = re.compile(r"(^|/)(\.|~\$|__MACOSX/|Thumbs\.db$|desktop\.ini$|Icon\r$)|~$", re.IGNORECASE)


def suffix_of(name: str) -> str:
    """That of what it holds, if it is packed."""
    path = PurePosixPath(name.lower())
    return (path.with_suffix("") if path.suffix in UNPACKERS else path).suffix


@dataclass(frozen=True)
class File:
    name: str  # from the source's root, as shown to the user
    size: int
    stamp: str | None  # changes when the file does; None if that cannot be known
    opener: Callable[[], IO[bytes]]
    folder: str = ""  # the name of the source's root, which may hold the date
    charset: str | None = None  # as its server declared it
    is_remote: bool = False

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        with ExitStack() as stack:
            stream = stack.enter_context(self.opener())
            if unpack := UNPACKERS.get(PurePosixPath(self.name.lower()).suffix):
                stream = io.BufferedReader(_Bounded(stack.enter_context(unpack(stream)), self), 2**20)
            yield stream

    @contextmanager
    def text(self, encoding: str | None) -> Iterator[IO[str]]:
        if not encoding:
            with self.binary() as stream:
                sample = stream.read(SAMPLE_BYTES)
            if len(sample) == SAMPLE_BYTES:
                # Not in the middle of a character, in UTF-8 or UTF-16.
                ends = (at for at in range(SAMPLE_BYTES - 2, 0, -2) if sample[at : at + 2].isascii())
                sample = sample[: next(ends, None)]
            encoding = encoding_of(sample, self.charset)
            if encoding.startswith("cp") and not self.charset:
                log.info(
                    "%s is read as Windows-%s. If its letters look wrong, set `encoding`.", self.name, encoding[2:]
                )
        with self.binary() as stream:
            yield io.TextIOWrapper(stream, encoding)

    @contextmanager
    def archive(self) -> Iterator[zipfile.ZipFile]:
        with self.opener() as stream, zipfile.ZipFile(stream) as archive:
            self.require_unpackable(sum(member.file_size for member in archive.infolist()))
            yield archive

    def whole(self) -> bytes:
        if self.size > limits.DOCUMENT_BYTES:
            raise self.too_large()
        with self.binary() as stream:
            content = stream.read(limits.DOCUMENT_BYTES + 1)
        if len(content) > limits.DOCUMENT_BYTES:
            raise self.too_large()
        return content

    def too_large(self) -> Damaged:
        return Damaged(f"{self.name} is over the limit of {limits.DOCUMENT_BYTES // 2**20} MB. Split it into parts.")

    def members(self) -> Iterator["File"]:
        """The file itself or, for a zip, the files in it."""
        if self.suffix != ".zip":
            yield self
            return
        with self.archive() as archive:
            for member in sorted(archive.infolist(), key=lambda member: member.filename):
                if not (member.is_dir() or _JUNK.search(member.filename.removeprefix("./"))):
                    if member.flag_bits & 1:
                        raise Damaged(f"{self.name} is protected by a password. Unpack it first.")
                    opener = partial(archive.open, member)
                    yield File(f"{self.name}/{member.filename}", member.compress_size, self.stamp, opener)

    def require_unpackable(self, unpacked: int) -> None:
        if unpacked > max(limits.UNPACK_FREELY, limits.UNPACK_RATIO * self.size):
            raise Damaged(
                f"{self.name} unpacks to more than {limits.UNPACK_RATIO} times its size, which is the limit. "
                "If it is sound, unpack it first."
            )


class _Bounded(io.RawIOBase):
    def __init__(self, stream: Any, file: File) -> None:
        self._stream, self._file, self._read = stream, file, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count: int = self._stream.readinto(buffer)
        self._read += count
        self._file.require_unpackable(self._read)
        return count


def locate(written: str, folder: Path, hint: str = "Correct `path`") -> list[File]:
    """The files at a path, folder, glob or fsspec URL, in order of name."""
    path = expand(written)
    try:
        filesystem, path = fsspec.url_to_fs(path) if "://" in path else (fsspec.filesystem("file"), path)
    except (ValueError, ImportError) as error:
        raise InputError(f"{redact_address(written)}: {redact(str(error))}") from None
    base = "" if "://" in expand(written) else folder.as_posix()
    full = (Path(base) / Path(path).expanduser()).as_posix() if base else path
    folders: list[tuple[str, float]] = [(full.rstrip("/"), inf)]
    if filesystem.isfile(full):
        root, found = full.rpartition("/")[0], [full]
    elif filesystem.isdir(full):
        root, found = full.rstrip("/"), filesystem.find(full)
    else:
        fixed = re.split(r"[*?\[]", path)[0].rpartition("/")[0]
        root = full[: len(full) - len(path[len(fixed) :])].rstrip("/")
        pattern = re.sub(r"([*?\[])", r"[\1]", root) + full[len(root) :]  # the root is no pattern
        matches = filesystem.glob(pattern)
        found = [name for match in matches for name in filesystem.find(match)]
        depth = inf if "**" in path else full[len(root) + 1 :].count("/")
        folders = [(root, depth), *((match, inf) for match in matches)]
    for place, depth in folders if "file" in filesystem.protocol else ():
        if os.path.isdir(place) and not _JUNK.search(place[len(root) :]):
            _require_listable(place, depth)
    files, is_remote = [], "file" not in filesystem.protocol
    for location in sorted(set(found)):
        name = location[len(root) :].lstrip("/")
        if location == full or not _JUNK.search(name):
            info = filesystem.info(location)
            version = info.get("mtime") or info.get("ETag") or info.get("etag") or info.get("updated")
            stamp = f"{info['size']} {version}" if version else None
            opener = partial(filesystem.open, location, "rb")
            files.append(File(name, info["size"], stamp, opener, root.rpartition("/")[2], is_remote=is_remote))
    if not files:
        raise InputError(f"No file was found at {redact_address(written)}. {hint}; it starts from {folder}.")
    return files


def _require_listable(root: str, depth: float) -> None:
    """A folder that cannot be listed must not pass for an empty one, or pruning would take its documents."""

    def refuse(error: OSError) -> None:
        raise InputError(f"The folder {redact(error.filename)} cannot be read ({error.strerror}). Check who may.")

    for folder, inner, _ in os.walk(root, onerror=refuse):
        is_within = folder[len(root) :].count(os.sep) < depth
        inner[:] = [name for name in inner if is_within and not _JUNK.search(name)]
