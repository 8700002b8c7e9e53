"""The application, and the options that commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(
    help="Watch how a body of dated text talks about people and ideas.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


SETTINGS = Path("monitor.toml")
ConfigOption = Annotated[Path, typer.Option("--config", "-c", help="The settings file.")]
FormatOption = Annotated[Format, typer.Option("--format", help="How to print the table.")]
JobsOption = Annotated[int | None, typer.Option(min=1, help="Processes to use. By default, one a core.")]
DaskOption = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Send the work to a Dask scheduler.")]
