"""What a reviewer needs to check a paper, with no corpus text and no secret."""

import csv
import hashlib
import json
import logging
import os
import zipfile
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from monitor.errors import InputError
from monitor.report.gallery import Gallery, save_charts
from monitor.report.method import method_paragraphs
from monitor.report.views import Views, read_view, records
from monitor.results.database import Database, Session
from monitor.service.freshness import inputs_changed
from monitor.settings.loading import DEFAULT_PATH, Config, load_settings
from monitor.settings.own_files import require_spared
from monitor.settings.schema import Settings
from monitor.spreadsheet import inert
from monitor.writing import replacing

log = logging.getLogger(__name__)

# Named one by one, so that a later view which quotes the corpus cannot get in by default.
_TABLES = (
    *("period_stats", "stories", "changes", "discoveries", "evidence", "context_words", "drivers", "score_trend"),
    *("bias_trend", "group_trend", "association_trend", "drift_trend", "neighbours", "leave_one_out", "senses"),
    *("mention_trend", "segment_trend", "segment_gaps", "world_trend", "downstream_trend", "analogies"),
    *("tracked_words", "concept_words", "related_words", "concept_quality", "corpus_health", "pretrained_models"),
)
# A `strip` pattern spells out text of the corpus, and a query may hold anything.
_WITHHELD = ("strip", "query")
_STALE = (
    "The documents, settings or version changed after these results were made, "
    "so documents.csv may list other documents than they rest on."
)
_CONTENTS = """{source}

methods.txt     What this run did, in prose.
settings.json   Its settings, without databases, alerts, credentials, SQL queries and `strip` patterns.
versions.json   The versions of Python and the libraries.
documents.csv   Each document's date, status and digest, by which a copy of the corpus can be checked.
tables/         The SQL views of the results, whole and unrounded. The manual's page on SQL has their columns.
figures/        The charts of the stories and of the whole corpus.
SHA256SUMS      Check the files with `sha256sum -c SHA256SUMS`.

Passages, titles and repeated text are left out, since they quote the corpus.
"""


def bundle(path: str | os.PathLike[str], config: Config = DEFAULT_PATH) -> Path:
    """Write a zip of the stored results: settings, versions, digests, tables, figures and a methods text."""
    target = Path(path).resolve()
    if target.suffix.lower() != ".zip" or target.is_dir():
        raise InputError(f"{path} is not the name of a zip file. Give one such as paper.zip.")
    require_spared(target, settings := load_settings(config))
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        with Database(settings).reading() as session:
            views = Views.read(session, quotes=False)
            caveat = _caveat(session, settings)
            # An id can be a headline or an address with a key in it. The digest names the text well enough.
            _write_table(
                folder / "documents.csv", read_view(session, "documents", without=("text", "id", "file", "cluster"))
            )
            for name in _TABLES:
                _write_table(
                    folder / f"tables/{name}.csv", views[name] if name in views.frames else read_view(session, name)
                )
        _write_texts(folder, views, caveat)
        save_charts(Gallery(views).main(), folder / "figures", "svg")
        _zip(folder, target)
    if caveat:
        log.warning("%s Run `monitor run`, and bundle again.", caveat)
    return target


def _caveat(session: Session, settings: Settings) -> str:
    with suppress(InputError):  # a table that the settings name may have gone since
        if not inputs_changed(session, settings):
            return ""
    return _STALE


def _write_table(path: Path, rows: pd.DataFrame) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as out:
        csv.writer(out).writerows([rows.columns, *(map(inert, row.values()) for row in records(rows))])


def _write_texts(folder: Path, views: Views, caveat: str) -> None:
    sources = [
        {key: "(withheld)" if key in _WITHHELD and value else value for key, value in source.items()}
        for source in views.settings["sources"]
    ]
    texts = {
        "README.txt": _CONTENTS.format(source=views.source_line) + f"\n{caveat}",
        "methods.txt": "\n\n".join(method_paragraphs(views)),
        "settings.json": json.dumps(views.settings | {"sources": sources}, indent=2, ensure_ascii=False),
        "versions.json": json.dumps(json.loads(views.run["versions"]), indent=2),
    }
    for name, text in texts.items():
        (folder / name).write_text(f"{text.rstrip()}\n", encoding="utf-8")


def _zip(folder: Path, target: Path) -> None:
    files = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*.*"))}
    sums = "".join(f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {name}\n" for name, path in files.items())
    with replacing(target) as partial, zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, path in files.items():
            archive.write(path, name)
        archive.writestr("SHA256SUMS", sums)
