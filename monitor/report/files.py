"""Writes the report, when it is out of date or asked for."""

import os
from pathlib import Path

from monitor.errors import InputError, SettingsError
from monitor.results.database import Database, Session
from monitor.settings.loading import DEFAULT_PATH, Config, load_settings
from monitor.settings.own_files import require_spared
from monitor.settings.schema import Settings
from monitor.tasks.hashing import digest
from monitor.tasks.revisions import REPORT_REVISION
from monitor.writing import replacing

_STAMP_WITHIN = 1000


def write_report(
    config: Config = DEFAULT_PATH,
    *,
    output: str | os.PathLike[str] | None = None,
    charts: str | os.PathLike[str] | None = None,
    chart_format: str = "svg",
) -> Path:
    """Write the report from the stored results and, into the folder `charts`, each chart as svg or png."""
    settings = load_settings(config)
    if chart_format not in ("svg", "png"):
        raise InputError("--chart-format must be svg or png.")
    path = Path(output).resolve() if output else report_path(settings)
    if path.is_dir():
        raise InputError(f"--output: {path} is a folder. Name a file, such as report.html.")
    require_spared(path, settings)
    save_report(Database(settings), settings, path)
    if charts:
        from monitor.report import gallery

        gallery.save_charts(gallery.charts(settings).all(), Path(charts), chart_format)
    return path


def report_path(settings: Settings) -> Path:
    path = settings.folder / settings.report
    if path.is_dir():
        raise SettingsError(f'report: {path} is a folder. Name a file, such as "report.html".')
    try:
        require_spared(path, settings)
    except InputError as error:
        raise SettingsError(f"report: {error}") from None
    return path


def report_is_current(database: Database, settings: Settings) -> bool:
    path = report_path(settings)
    if not path.is_file():
        return False
    with database.reading() as session, path.open("rb") as page:
        return _stamp(session, settings).encode() in page.read(_STAMP_WITHIN)


def cache_vega() -> None:
    """Any process can do this for the one that writes the report."""
    from monitor.report.vega import vega_bundle

    vega_bundle()


def warm_up() -> None:
    """Load the drawing libraries now, which takes seconds, so that no core idles through it later."""
    from monitor.report import page

    page.vega_bundle()


def save_report(database: Database, settings: Settings, path: Path) -> None:
    from monitor.report.page import render
    from monitor.report.views import Views

    with database.reading() as session:
        views, stamp = Views.read(session, settings.passages), _stamp(session, settings)
    page = render(views, stamp)
    with replacing(path) as partial:
        partial.write_text(page, encoding="utf-8")


def _stamp(session: Session, settings: Settings) -> str:
    state = session.state()
    return digest(REPORT_REVISION, session.corpus, state["run_id"], state["results_key"], settings.passages)
