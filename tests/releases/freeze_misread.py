"""Stores files with the installed release, which misreads them: python -m releases.freeze_misread ARCHIVE.tar.xz"""

import json
import os
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from sources.exports import BATCHES, EXPORTS, write

import monitor

GONE = {"date": "2019-01-01", "text": "<p>Long gone</p>"}  # a row that a later export no longer has
MISREAD = {
    "html": EXPORTS["html in json"],
    "batch": {"2024.txt": BATCHES["old.txt"]},
    "tweets": EXPORTS["cut tweets"],
    "telegram": EXPORTS["telegram"],
    "garbled": EXPORTS["one bad byte"],
    "blog": EXPORTS["wordpress"],
}


def freeze(folder, target):
    entries = "".join(f'[[sources]]\nname = "{name}"\npath = "{name}"\n' for name in MISREAD)
    (folder / "monitor.toml").write_text(f'period = "year"\n[track]\nw = ["nurse"]\n{entries}')
    for version, html in enumerate(({"a.json": json.dumps([GONE])}, MISREAD["html"]), 1):
        for name, files in (MISREAD | {"html": html}).items():
            write(folder / name, files)
        for path in folder.glob("*/*"):
            os.utime(path, (version, version))  # whole seconds, which the archive keeps
        monitor.ingest(folder / "monitor.toml")
    with tarfile.open(target, "w:xz") as archive:
        for name in ("monitor.toml", "monitor.db", *MISREAD):
            archive.add(folder / name, name)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        freeze(Path(scratch), sys.argv[1])
