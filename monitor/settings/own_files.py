"""Keeps an output from taking the place of what a project reads or has stored."""

import os
import re
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

from monitor.errors import InputError
from monitor.settings.schema import Settings

_DATABASE_FILE = re.compile(r"[\w+]+:///([^?]+)")


def require_spared(output: Path, settings: Settings) -> None:
    """Refuses to write over a file of the project. Its report may lie in a source's folder, and is written again."""
    output, places = output.resolve(), own_places(settings)
    is_report = output == (settings.folder / settings.report).resolve()
    is_own = output in places if is_report else lies_in(output, places)
    if output.is_file() and (is_own or output == settings.file.resolve()):
        raise InputError(f"{output} is part of the project or its input, and would be lost. Write somewhere else.")


def own_places(settings: Settings, *further: str) -> list[Path]:
    """The files, folders and globs of its sources, tables, databases and workspace."""
    written = [settings.database, os.environ.get("MONITOR_DATABASE_URL"), settings.workspace, *further]
    written += [source.path or source.database for source in settings.sources] + settings.side_files
    return [(settings.folder / _path_in(each)).resolve() for each in written if each]


def _path_in(written: str) -> Path:
    place = os.path.expandvars(written).removeprefix("file://")
    if database := _DATABASE_FILE.match(place):
        place = database[1]
    return Path(place).expanduser()


def lies_in(path: Path, places: Iterable[Path]) -> bool:
    return any(_matches(each, place) for place in places for each in (path, *path.parents))


def _matches(path: Path, place: Path) -> bool:
    is_under_glob = "**" in str(place) and fnmatch(str(path), str(place).replace("**/", "*"))
    return path == place or path.match(str(place)) or is_under_glob
