"""Commands that apply a remedy, and print bias and usefulness before and after."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

import monitor
from monitor.cli.app import (
    ClusterOption,
    CollectionOption,
    Format,
    FormatOption,
    GroupOption,
    IdOption,
    JobsOption,
    OptionalConfig,
    QrelsOption,
    QueriesOption,
    TextOption,
    VectorsOption,
    debias,
)
from monitor.cli.output import show

OutputOption = Annotated[Path | None, typer.Option("--output", "-o", help="Where to write the result.")]
BiasOption = Annotated[str | None, typer.Option(help="The bias to reduce. By default, the first.")]
StrengthOption = Annotated[float | None, typer.Option(help="How hard to apply it. 0 is no remedy.")]
SweepOption = Annotated[bool, typer.Option("--sweep", help="Try several strengths, and take the strongest that fits.")]
MaxLossOption = Annotated[float, typer.Option(help="The share of usefulness that a sweep may give up.")]
ChartOption = Annotated[Path | None, typer.Option(help="Sweep, and draw the trade-off: .html, .svg or .png.")]
SeedsOption = Annotated[int, typer.Option(min=1, help="How often to repeat what is random.")]
PeriodOption = Annotated[str | None, typer.Option(help="A period of the project. By default, the last.")]
SimilarityOption = Annotated[Path | None, typer.Option(help="Pairs of words with ratings, to measure usefulness.")]


@debias.command()
def corpus(
    path: Annotated[Path | None, typer.Argument(help="Dated texts. By default, the project's sources.")] = None,
    config: OptionalConfig = None,
    method: Annotated[str, typer.Option(help="cds (substitute) or cda (augment).")] = "cds",
    similarity: SimilarityOption = None,
    text: Annotated[str | None, typer.Option(metavar="COLUMN", help="The file's text column.")] = None,
    date: Annotated[str | None, typer.Option(metavar="COLUMN", help="The file's date column.")] = None,
    jobs: JobsOption = None,
    output: OutputOption = None,
    bias: BiasOption = None,
    strength: StrengthOption = None,
    sweep: SweepOption = False,
    max_loss: MaxLossOption = 0.05,
    chart: ChartOption = None,
    seeds: SeedsOption = 3,
    form: FormatOption = Format.table,
) -> None:
    """Write a counterfactual copy of a corpus."""
    _show(monitor.debias_corpus, **locals())


@debias.command()
def vectors(
    path: Annotated[Path | None, typer.Argument(help="A file of vectors. By default, a period's.")] = None,
    config: OptionalConfig = None,
    method: Annotated[str, typer.Option(help="hard, inlp or leace.")] = "hard",
    period: PeriodOption = None,
    similarity: SimilarityOption = None,
    keep: Annotated[Path | None, typer.Option(help="For hard: words that belong to a concept by definition.")] = None,
    equalise: Annotated[Path | None, typer.Option(help="For hard: pairs to equalise, in place of [pairs].")] = None,
    output: OutputOption = None,
    bias: BiasOption = None,
    strength: StrengthOption = None,
    sweep: SweepOption = False,
    max_loss: MaxLossOption = 0.05,
    chart: ChartOption = None,
    form: FormatOption = Format.table,
) -> None:
    """Take a bias out of word vectors."""
    _show(monitor.debias_vectors, **locals())


@debias.command()
def ranking(
    run: Annotated[Path, typer.Argument(help="A TREC run.")],
    collection: CollectionOption,
    config: OptionalConfig = None,
    method: Annotated[str, typer.Option(help="rerank, penalty, adversary or policy.")] = "rerank",
    queries: QueriesOption = None,
    qrels: QrelsOption = None,
    vectors: VectorsOption = None,
    cutoff: Annotated[int, typer.Option(min=1, help="How many results are measured.")] = 10,
    id_column: IdOption = None,
    text_column: TextOption = None,
    output: OutputOption = None,
    bias: BiasOption = None,
    strength: StrengthOption = None,
    sweep: SweepOption = False,
    max_loss: MaxLossOption = 0.05,
    chart: ChartOption = None,
    seeds: SeedsOption = 3,
    form: FormatOption = Format.table,
) -> None:
    """Make a run of search results fairer."""
    _show(monitor.debias_ranking, **locals())


@debias.command()
def classifier(
    path: Annotated[Path | None, typer.Argument(help="Labelled texts or, for equalised-odds, predictions.")] = None,
    config: OptionalConfig = None,
    method: Annotated[str, typer.Option(help="penalty, adversary or equalised-odds.")] = "penalty",
    vectors: VectorsOption = None,
    period: PeriodOption = None,
    group: GroupOption = None,
    label: Annotated[str | None, typer.Option(help="For equalised-odds: the class to set against the rest.")] = None,
    cluster: ClusterOption = None,
    output: OutputOption = None,
    bias: BiasOption = None,
    strength: StrengthOption = None,
    sweep: SweepOption = False,
    max_loss: MaxLossOption = 0.05,
    chart: ChartOption = None,
    seeds: SeedsOption = 3,
    form: FormatOption = Format.table,
) -> None:
    """Narrow a classifier's gaps between groups."""
    _show(monitor.debias_classifier, **locals())


def _show(function: Callable[..., Any], form: Format, **arguments: Any) -> None:
    """Each command's parameters are named as its function's are."""
    show(rows := function(**arguments), form)
    if arguments["output"] and not rows.chosen.any():  # or a script would go on with an older file
        raise typer.Exit(1)
