"""The workspace: artefacts that can be deleted and rebuilt.

An artefact is one zip file of .npy and .json members, so it is renamed into place whole, and the
zip's checksums expose damage on every read.
"""

import json
import tempfile
import uuid
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import cache, cached_property
from typing import Any, TypeVar

import fsspec
from pydantic import TypeAdapter

from monitor.errors import DamagedArtefact, SettingsError
from monitor.redact import expand
from monitor.settings.schema import Settings
from monitor.tasks.hashing import digest, text_digest
from monitor.tasks.revisions import revision_of

Members = Iterable[tuple[str, Any]]
T = TypeVar("T")


@dataclass(frozen=True)
class Workspace:
    url: str
    beneath: "Workspace | None" = None  # read when an artefact is not here, and never written

    @classmethod
    def of(cls, settings: Settings) -> "Workspace":
        """Each corpus has its own folder, so clearing one never touches another."""
        root = expand(settings.workspace)
        root = root if "://" in root else str(settings.folder / root)
        return cls(f"{root.rstrip('/')}/corpus-{text_digest(settings.name)[:12]}")

    @contextmanager
    def scratch(self) -> Iterator["Workspace"]:
        """A temporary layer over this workspace, for work that must leave nothing behind."""
        with tempfile.TemporaryDirectory(prefix="monitor-") as folder:
            yield Workspace(folder, self)

    @cached_property
    def _place(self) -> tuple[fsspec.AbstractFileSystem, str]:
        try:
            return fsspec.url_to_fs(self.url)
        except (ValueError, ImportError) as error:
            raise SettingsError(f"workspace: {error}") from None

    def listing(self) -> dict[str, str]:
        """Each file's name, with a stamp that changes when the file does."""
        filesystem, root = self._place
        filesystem.invalidate_cache()
        entries = filesystem.ls(root, detail=True) if filesystem.exists(root) else []
        return (self.beneath.listing() if self.beneath else {}) | {
            entry["name"].rsplit("/", 1)[-1]: f"{entry['size']} {entry.get('mtime', entry.get('ETag'))}"
            for entry in entries
            if entry["type"] == "file"
        }

    def write(self, name: str, members: Members) -> None:
        import numpy as np

        filesystem, root = self._place
        filesystem.makedirs(root, exist_ok=True)
        partial = f"{root}/{uuid.uuid4().hex}.partial"
        try:
            with filesystem.open(partial, "wb") as file, zipfile.ZipFile(file, "w") as archive:
                for key, value in members:
                    if isinstance(value, np.ndarray):
                        with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                            np.save(member, value, allow_pickle=False)
                    else:
                        archive.writestr(f"{key}.json", json.dumps(value, default=_fields))
            filesystem.mv(partial, f"{root}/{name}")
        finally:
            if filesystem.exists(partial):
                filesystem.rm_file(partial)

    def read(self, name: str, key: str) -> Any:
        with self._open(name) as archive:
            return _member(archive, key)

    def read_all(self, name: str) -> dict[str, Any]:
        """For small artefacts, which take longer to open than to read."""
        with self._open(name) as archive:
            keys = (member.rpartition(".")[0] for member in archive.namelist())
            return {key: _member(archive, key) for key in keys}

    def read_as(self, name: str, key: str, kind: type[T]) -> T:
        """Read back records, or a container of them."""
        return _adapter(kind).validate_python(self.read(name, key))  # type: ignore[arg-type]  # a type is hashable

    def is_sound(self, name: str) -> bool:
        try:
            with self._open(name) as archive:
                return archive.testzip() is None
        except DamagedArtefact:
            return False

    def remove(self, names: Iterable[str]) -> None:
        filesystem, root = self._place
        for name in names:
            filesystem.rm_file(f"{root}/{name}")

    @contextmanager
    def _open(self, name: str) -> Iterator[zipfile.ZipFile]:
        filesystem, root = self._place
        if self.beneath and not filesystem.exists(f"{root}/{name}"):
            filesystem, root = self.beneath._place
        try:
            with filesystem.open(f"{root}/{name}", "rb") as file, zipfile.ZipFile(file) as archive:
                yield archive
        except (OSError, zipfile.BadZipFile, KeyError, ValueError, EOFError, RuntimeError) as error:
            raise DamagedArtefact(
                f"The workspace file {name} is missing or damaged. `monitor run` rebuilds it."
            ) from error


def _member(archive: zipfile.ZipFile, key: str) -> Any:
    if f"{key}.json" in archive.namelist():
        return json.loads(archive.read(f"{key}.json"))
    import numpy as np

    with archive.open(f"{key}.npy") as member:
        return np.lib.format.read_array(member, allow_pickle=False)


@cache
def _adapter(kind: type[T]) -> TypeAdapter[T]:
    return TypeAdapter(kind)


def _fields(record: Any) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in fields(record)}


def artefact_name(kind: str, depends_on: Any) -> str:
    return f"{kind}-{digest(revision_of(kind), depends_on)}.npz"


class Task:
    """A pure function from artefacts to an artefact, named by a hash of its arguments."""

    def __init__(self, function: Callable[..., Members], *arguments: Any, cost: float = 1, variant: int = 0) -> None:
        """`variant` is a further revision, for a change that touches only some arguments."""
        self.function = function
        self.arguments = arguments
        self.cost = cost
        self.name = artefact_name(function.__name__, (*arguments, variant) if variant else arguments)

    def run(self, workspace: Workspace) -> None:
        workspace.write(self.name, self.function(workspace, *self.arguments))

    @property
    def names(self) -> list[str]:
        return [self.name]


class InTurn(Task):
    """Tasks that one worker runs in order, so that each can use what the one before made or loaded."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self._tasks, self.name, self.cost = tasks, tasks[-1].name, sum(task.cost for task in tasks)
        self.function = tasks[-1].function

    def run(self, workspace: Workspace) -> None:
        for task in self._tasks:
            task.run(workspace)

    @property
    def names(self) -> list[str]:
        return [task.name for task in self._tasks]
