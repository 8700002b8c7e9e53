"""Commands that measure systems that users already have."""

import logging
from pathlib import Path
from typing import Annotated

import typer

import monitor
from monitor.cli.app import (
    ClusterOption,
    CollectionOption,
    Format,
    FormatOption,
    GroupOption,
    IdOption,
    OptionalConfig,
    QrelsOption,
    QueriesOption,
    TextOption,
    VectorsOption,
    audit,
)
from monitor.cli.output import show

log = logging.getLogger(__name__)

VectorsFile = Annotated[Path, typer.Argument(help="word2vec (text or binary) or GloVe format.")]
LimitOption = Annotated[int | None, typer.Option(min=1, help="Read only this many words.")]
CutoffsOption = Annotated[list[int] | None, typer.Option("--cutoff", min=1, help="Repeat it for several.")]


@audit.command()
def vectors(
    file: VectorsFile,
    config: OptionalConfig = None,
    year: Annotated[int | None, typer.Option(help="The year of the [world] table. By default, its last.")] = None,
    limit: LimitOption = None,
    form: FormatOption = Format.table,
) -> None:
    """Measure a file of word vectors."""
    show(monitor.audit_vectors(file, config, year=year, limit=limit), form)


@audit.command()
def analogies(
    file: VectorsFile, config: OptionalConfig = None, limit: LimitOption = None, form: FormatOption = Format.table
) -> None:
    """Answer and generate analogies in a file of word vectors."""
    from monitor.series.analogies import CAVEAT

    show(monitor.audit_analogies(file, config, limit=limit), form)
    log.info("%s", CAVEAT)


@audit.command()
def model(
    name: Annotated[str, typer.Argument(help="A Hugging Face encoder's name or folder.")],
    config: OptionalConfig = None,
    template: Annotated[list[str] | None, typer.Option(help="A sentence with {} for the word. Repeat it.")] = None,
    form: FormatOption = Format.table,
) -> None:
    """Measure an encoder's own bias on template sentences (SEAT)."""
    show(monitor.audit_model(name, config, templates=template or ()), form)


@audit.command()
def ranking(
    run: Annotated[Path, typer.Argument(help="A TREC run.")],
    collection: CollectionOption,
    config: OptionalConfig = None,
    queries: QueriesOption = None,
    qrels: QrelsOption = None,
    background: Annotated[Path | None, typer.Option(help="The run that NFaiRR's ideal order comes from.")] = None,
    cutoffs: CutoffsOption = None,
    per_query: Annotated[bool, typer.Option("--per-query", help="A row for each query.")] = False,
    id_column: IdOption = None,
    text_column: TextOption = None,
    form: FormatOption = Format.table,
) -> None:
    """Measure a run of search results."""
    rows = monitor.audit_ranking(
        run,
        collection,
        config,
        queries=queries,
        qrels=qrels,
        background=background,
        cutoffs=cutoffs or (),
        per_query=per_query,
        id_column=id_column,
        text_column=text_column,
    )
    show(rows, form)


@audit.command()
def rankers(
    collection: CollectionOption,
    queries: Annotated[Path, typer.Option(help="Id, text and perhaps a label (n for neutral).")],
    config: OptionalConfig = None,
    qrels: QrelsOption = None,
    vectors: VectorsOption = None,
    bi_encoder: Annotated[str | None, typer.Option(help="A Hugging Face name or folder.")] = None,
    cross_encoder: Annotated[str | None, typer.Option(help="A Hugging Face name or folder.")] = None,
    transfer_seeds: Annotated[int, typer.Option(help="Train a ranker from random and from --vectors this often.")] = 0,
    cutoffs: CutoffsOption = None,
    depth: Annotated[int, typer.Option(help="How many of BM25's results the neural rankers reorder.")] = 50,
    runs: Annotated[Path | None, typer.Option(help="Write each ranker's run into this folder.")] = None,
    id_column: IdOption = None,
    text_column: TextOption = None,
    form: FormatOption = Format.table,
) -> None:
    """Search a collection with BM25 and other rankers, and measure each."""
    rows = monitor.audit_rankers(
        collection,
        queries,
        config,
        qrels=qrels,
        vectors=vectors,
        bi_encoder=bi_encoder,
        cross_encoder=cross_encoder,
        transfer_seeds=transfer_seeds,
        cutoffs=cutoffs or (),
        depth=depth,
        runs=runs,
        id_column=id_column,
        text_column=text_column,
    )
    show(rows, form)


@audit.command()
def predictions(
    file: Annotated[Path, typer.Argument(help="A table with the columns true, predicted and a group.")],
    config: OptionalConfig = None,
    group: GroupOption = None,
    toward: Annotated[str | None, typer.Option(metavar="VALUE", help="The group that a positive gap favours.")] = None,
    cluster: ClusterOption = None,
    form: FormatOption = Format.table,
) -> None:
    """Measure a classifier's predictions."""
    show(monitor.audit_predictions(file, config, group=group, toward=toward, cluster=cluster), form)
