"""Commands that set a project up and keep it running."""

from pathlib import Path
from typing import Annotated, Any

import typer

import monitor
from monitor.cli.app import SETTINGS, ConfigOption, DaskOption, Format, FormatOption, JobsOption, app
from monitor.cli.output import say, show, show_rows

CHANGE_FOUND = 3


@app.command()
def demo(
    folder: Annotated[Path | None, typer.Argument(help="Where to put it. By default, monitor-demo.")] = None,
    config: Annotated[Path | None, typer.Option("--config", "-c", help="Put it in this file's folder.")] = None,
    jobs: JobsOption = None,
) -> None:
    """Set up and run the State of the Union addresses."""
    say(str(monitor.demo(folder or (config.parent if config else "monitor-demo"), jobs=jobs).report))


@app.command()
def init(
    sources: Annotated[
        list[str] | None,
        typer.Argument(help="Files, folders, globs or URLs. With none, the existing settings are surveyed."),
    ] = None,
    config: ConfigOption = SETTINGS,
    text: Annotated[list[str] | None, typer.Option(help="The text column. Repeat it for several.")] = None,
    date: Annotated[list[str] | None, typer.Option(help="The date column. Repeat it for a split date.")] = None,
    date_origin: Annotated[str | None, typer.Option(help="Day 0 of dates that count days, as 1960-01-01.")] = None,
    date_format: Annotated[str | None, typer.Option(help="How dates are written, such as %d/%m/%Y.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Such as cp1251, if the letters look wrong.")] = None,
    source_format: Annotated[str | None, typer.Option(help="Such as csv, if the file's name does not say.")] = None,
    form: FormatOption = Format.table,
) -> None:
    """Look at the data, write monitor.toml, and say what it can support."""
    options: dict[str, Any] = {"text": text or [], "date": date, "date_format": date_format, "encoding": encoding}
    options["date_origin"] = date_origin
    show(monitor.init(*sources or [], config=config, source_format=source_format, **options), form)


@app.command()
def run(
    config: ConfigOption = SETTINGS,
    jobs: JobsOption = None,
    dask: DaskOption = None,
    refresh_concepts: Annotated[bool, typer.Option("--refresh-concepts", help="Pick concept words again.")] = False,
    fail_on_change: Annotated[bool, typer.Option("--fail-on-change", help="Exit 3 on a new finding.")] = False,
) -> None:
    """One full pass: ingest, models, tests, report and alerts."""
    result = monitor.run(config, jobs=jobs, dask=dask, refresh_concepts=refresh_concepts)
    say(str(result.report))
    if fail_on_change and result.new_findings:
        raise typer.Exit(CHANGE_FOUND)


@app.command()
def ingest(
    config: ConfigOption = SETTINGS,
    prune: Annotated[bool, typer.Option("--prune", help="Delete documents that are gone or not selected.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, but change nothing.")] = False,
    take_over: Annotated[bool, typer.Option("--take-over", help="Take the corpus from another settings file.")] = False,
    form: FormatOption = Format.table,
) -> None:
    """Store new and changed documents."""
    show(monitor.ingest(config, prune=prune, dry_run=dry_run, take_over=take_over), form)


@app.command()
def report(
    config: ConfigOption = SETTINGS,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write the page here instead.")] = None,
    charts: Annotated[Path | None, typer.Option(help="Also write each chart into this folder.")] = None,
    chart_format: Annotated[str, typer.Option(help="svg or png.")] = "svg",
) -> None:
    """Write the report from the stored results."""
    say(str(monitor.write_report(config, output=output, charts=charts, chart_format=chart_format)))


@app.command()
def bundle(file: Path, config: ConfigOption = SETTINGS) -> None:
    """Write a zip with what a reviewer needs to check a paper. It has no corpus text and no secret."""
    say(str(monitor.bundle(file, config)))


@app.command()
def status(
    config: ConfigOption = SETTINGS,
    form: FormatOption = Format.table,
    dismiss_alerts: Annotated[bool, typer.Option("--dismiss-alerts", help="Give up on unsent alerts.")] = False,
) -> None:
    """What is stored, stale and due. Exits 1 while anything needs a person."""
    from monitor.service.status import status_row  # monitor.status without the wait for pandas

    row = status_row(monitor.load_settings(config), dismiss_alerts)
    if form is Format.table:
        show_rows(
            ["", ""],
            [[key.replace("_", " "), str(value)] for key, value in row.items() if value is not None],
            form,
        )
    else:
        show_rows(list(row), [list(row.values())], form)
    if not row["healthy"]:
        raise typer.Exit(1)


@app.command()
def schedule(
    config: Annotated[list[Path] | None, typer.Option("--config", "-c", help="Repeat it for several.")] = None,
    jobs: JobsOption = None,
    dask: DaskOption = None,
) -> None:
    """Stay up, and run on the schedule."""
    monitor.schedule(*config or [SETTINGS], jobs=jobs, dask=dask)
