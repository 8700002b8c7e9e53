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
audit = typer.Typer(help="Measure vectors, a model, search results or predictions.", no_args_is_help=True)
debias = typer.Typer(help="Apply a remedy, and show what it gained and cost.", no_args_is_help=True)
app.add_typer(audit, name="audit")
app.add_typer(debias, name="debias")


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


SETTINGS = Path("monitor.toml")
ConfigOption = Annotated[Path, typer.Option("--config", "-c", help="The settings file.")]
FormatOption = Annotated[Format, typer.Option("--format", help="How to print the table.")]
JobsOption = Annotated[int | None, typer.Option(min=1, help="Processes to use. By default, one a core.")]
DaskOption = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Send the work to a Dask scheduler.")]
OptionalConfig = Annotated[
    Path | None, typer.Option("--config", "-c", help="By default, monitor.toml if there is one.")
]
CollectionOption = Annotated[Path, typer.Option(help="The documents: id, tab and text, or a table with a header.")]
QueriesOption = Annotated[Path | None, typer.Option(help="Id, text and perhaps a label (n for neutral).")]
QrelsOption = Annotated[Path | None, typer.Option(help="Relevance judgements, for nDCG and MRR.")]
VectorsOption = Annotated[Path | None, typer.Option(help="Word vectors in word2vec or GloVe format.")]
IdOption = Annotated[str | None, typer.Option("--id", metavar="COLUMN", help="The collection's id column.")]
TextOption = Annotated[str | None, typer.Option("--text", metavar="COLUMN", help="The collection's text column.")]
GroupOption = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column that holds the group.")]
ClusterOption = Annotated[str | None, typer.Option(metavar="COLUMN", help="Rows that share it are not independent.")]
