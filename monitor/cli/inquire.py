"""Commands that ask about the results and change nothing."""

import logging
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import monitor
from monitor.cli.app import SETTINGS, ConfigOption, Format, FormatOption, JobsOption, app
from monitor.cli.output import say, show
from monitor.settings.default_encoder import misfit_note

if TYPE_CHECKING:
    from monitor.commands.inquiry import Explanation
    from monitor.settings.schema import Settings

_NUMBERS = ["lens", "effect", "detectable", "units", "q_value", "verdict"]
_GAP_NUMBERS = ["lens", "effect", "low", "high", "units", "q_value", "verdict"]
_CHANGE = ["kind", "bias", "toward", "period"]
_DRIVERS_SHOWN = 5
_PERIODS_SHOWN = 8
ByOption = Annotated[str | None, typer.Option(help="An entry of \\[segments].")]
SenseOption = Annotated[str | None, typer.Option(help="Keep to one sense: its number, or a word of its label.")]


@app.command()
def sql(query: str, config: ConfigOption = SETTINGS, form: FormatOption = Format.table) -> None:
    """Run a read-only query."""
    show(monitor.sql(query, config), form)


@app.command()
def explain(
    word: str,
    config: ConfigOption = SETTINGS,
    form: FormatOption = Format.table,
    by: ByOption = None,
    sense: SenseOption = None,
) -> None:
    """The trend, verdicts, neighbours and passages of a list or a word. It need not be tracked."""
    _log_only_long_waits()
    found = monitor.explain(word, config, by=by, sense=sense)
    if form is not Format.table:
        import pandas as pd

        parts = {
            name: frame.astype(object) for name, frame in vars(found).items() if name != "word" and len(frame.columns)
        }
        show(pd.concat(parts, names=["section"]).reset_index(level=0), form)
        return
    lean = found.bias[found.bias.metric == "centred_cosine"].drop(columns=["metric", "word"])
    if sense is None:
        show(lean, form, f"Lean of '{found.word}' (centred cosine, with its 95% band)")
    if len(found.senses):
        _tell_senses(found, monitor.load_settings(config))
    if sense is not None:
        say()
        say(f"All that follows is of '{found.word}' in sense {sense if sense.isdigit() else repr(sense)} alone.")
        if found.senses.share_before.notna().any():
            say("Earlier periods are sorted again by all the senses, so their uses differ from the shares above.")
        show(found.scores, form, "Score, near 100 uses")
    near = found.neighbours.groupby("period", sort=False).neighbour.agg(", ".join).reset_index()
    if len(near):
        show(near, form, "Used most like")
    if by:
        _tell_segments(found)
    if len(found.stories):
        show(found.stories[["course", "headline"]], form, "Stories")
    tracked = found.verdicts[found.verdicts.family == "tracked"]
    show(tracked[["test", "period", "kind", "bias", "toward", *_NUMBERS]], form, "Verdicts")
    advised = tracked[tracked.advice.notna()]
    if len(lacking := advised[advised.verdict == "too_little_data"].drop_duplicates("kind", keep="last")):
        show(lacking[["test", "period", "kind", "advice"]], form, "Too little data, most lately")
    if len(withdrawn := advised[advised.verdict == "no_evidence"]):
        show(withdrawn[["test", "period", "kind", "bias", "toward", "advice"]], form, "Why these are no findings")
    for finding in found.story_findings.itertuples():
        _tell(finding, found)
    findings = found.verdicts[(found.verdicts.verdict == "changed") & found.verdicts.repeats.isna()]
    findings = findings.drop_duplicates([*_CHANGE, "test"])  # a tracked word can be discovered too
    findings = findings.drop_duplicates([*_CHANGE, "baseline_start", "units"])  # a trend with a step's two sides
    for finding in findings.itertuples():
        _tell(finding, found)
    if findings.empty and found.story_findings.empty:
        title = "No findings, and no uses." if found.passages.empty else "No findings. Some uses:"
        show(found.passages[["date", "document_id", "passage"]], form, title)


@app.command()
def uses(
    word: str,
    period: Annotated[str | None, typer.Option(help="A period, or a range such as 1990..2014.")] = None,
    where: Annotated[list[str] | None, typer.Option(help="FIELD=VALUE. Repeat it for more.")] = None,
    sample: Annotated[int | None, typer.Option(min=1, help="So many uses, drawn at random.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="The same seed draws the same sample.")] = 0,
    config: ConfigOption = SETTINGS,
    form: FormatOption = Format.table,
    sense: SenseOption = None,
) -> None:
    """Each use of a word or a list, with its context. As CSV or JSON, with its fields and scores too."""
    _log_only_long_waits()
    wanted: dict[str, list[str]] = {}
    for name, equals, value in (each.partition("=") for each in where or []):
        if not equals:
            raise monitor.InputError(f"--where takes FIELD=VALUE, and got '{name}'.")
        wanted.setdefault(name, []).append(value)
    rows = monitor.uses(word, config, period=period, where=wanted, sample=sample, seed=seed, sense=sense)
    if rows.empty and form is Format.table:
        say("No use matches.")
        return
    scores = [name for name in rows if name.startswith("direct ")]
    show(rows[["date", "document_id", *scores, "passage"]] if form is Format.table else rows, form)


@app.command()
def compare(
    first: str, second: str, config: ConfigOption = SETTINGS, form: FormatOption = Format.table, by: ByOption = None
) -> None:
    """Test any two periods, ranges such as 1990..2014, or segments against each other, without training or storing."""
    _log_only_long_waits()
    rows = monitor.compare(first, second, config, by=by)
    if form is not Format.table:
        show(rows, form)
        return
    if by:
        rows = rows.assign(word=rows.word.fillna(rows.word_group))
        found = rows[rows.verdict == "differs"].sort_values(["test", "q_value"])
        show(found[["test", "scope", "word", "toward", *_GAP_NUMBERS]], form, f"{second} against {first}")
        quiet, short = (int((rows.verdict == verdict).sum()) for verdict in ("no_evidence", "too_little_data"))
        say(f"{quiet} more tests found no evidence, and {short} had too little data. --format csv has them all.")
        for sentence in found.sentence:
            say(sentence)
        return
    tracked, discovered = rows[rows.family == "tracked"], rows[rows.family == "discovered"]
    tracked = tracked.assign(word=tracked.word.fillna(tracked.word_group))
    show(
        tracked[["scope", "word", "kind", "bias", "toward", *_NUMBERS, "low", "high"]],
        form,
        f"{second} against {first}",
    )
    discovered = discovered.sort_values(["kind", "bias", "toward", "rank"])
    show(
        discovered[["kind", "toward", "rank", "word", "effect", "q_value", "sentence"]],
        form,
        "Discovered words",
    )


@app.command()
def check(
    config: ConfigOption = SETTINGS,
    shuffles: Annotated[int, typer.Option(min=1, help="How many times to shuffle the dates.")] = 40,
    retrain: Annotated[bool, typer.Option("--retrain", help="Also shuffle with new models, three times.")] = False,
    jobs: JobsOption = None,
    form: FormatOption = Format.table,
) -> None:
    """Measure false alarms, band coverage and power on this corpus."""
    rows = monitor.check(config, shuffles=shuffles, retrain=retrain, jobs=jobs)
    if form is not Format.table:
        show(rows, form)
        return
    show(rows[rows.measure != "advice"], form)
    say()
    for advice in rows[rows.measure == "advice"].detail:
        say(advice)


@app.command()
def export(
    period: Annotated[str | None, typer.Argument(help="A period's label. By default, the last.")] = None,
    config: ConfigOption = SETTINGS,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="By default, vectors-PERIOD.txt.")] = None,
    binary: Annotated[bool, typer.Option("--binary", help="Binary format, as for a name ending in .bin.")] = False,
) -> None:
    """Write a period's aligned vectors in word2vec format."""
    say(str(monitor.export(config, period=period, output=output, binary=binary)))


@app.command()
def lists(config: ConfigOption = SETTINGS, form: FormatOption = Format.table) -> None:
    """The built-in word lists, with their origins and limits."""
    if form is not Format.table:
        show(monitor.word_lists(), form)
        return
    for (origin, limits), family in monitor.word_lists().groupby(["origin", "limits"], sort=False):
        for text in [*(f"{row['name']}: {row['words']}" for _, row in family.iterrows()), f"({origin} {limits})"]:
            print(textwrap.fill(text, 100, subsequent_indent="    "))
        say()


def _log_only_long_waits() -> None:
    logging.getLogger("monitor").setLevel(logging.WARNING)
    logging.getLogger("monitor.study.reading").setLevel(logging.INFO)


def _tell_senses(found: "Explanation", settings: "Settings") -> None:
    from monitor.findings.sentences import span
    from monitor.senses.sorter import NEEDED_TO_BEGIN
    from monitor.stats.senses import MOST_SENSES

    encoder = settings.encoder
    if encoder and (misfit := misfit_note(encoder.model, settings.language)):
        say()
        say(misfit)
    if found.senses.sense.nunique() == 1:
        say()
        say(f"Only one sense of '{found.word}' was found. That does not rule out others.")
        if not encoder:
            say("An encoder, under [contextual], tells senses apart on less text.")
        return
    shares = found.senses.pivot(index=["sense", "label"], columns="period", values="share").round(2)
    shares.loc[("", "Uses sorted"), :] = found.senses.groupby("period").uses.sum()  # a share of few uses says little
    latest = found.senses.period.unique()[-_PERIODS_SHOWN:]
    table = shares[latest].reset_index()
    last = found.senses[found.senses.period == latest[-1]]
    table[f"near it in {latest[-1]}"] = table.sense.map(last.set_index("sense").words_near)
    shown = f" (the last {len(latest)} periods; --format csv has all)" if len(latest) < len(shares.columns) else ""
    show(table, Format.table, f"Senses, as shares of its uses{shown}")
    used_in = found.scores.period[found.scores.uses > 0]
    if len(used_in) and used_in.iloc[0] not in shares.columns:
        begin = span([str(found.senses.period.iloc[0])])
        say(f"Its senses begin in {begin}: they take {NEEDED_TO_BEGIN}.")
    later_senses = found.senses[found.senses.sense > 1].drop_duplicates("sense")
    for first in later_senses.dropna(subset="share_before").itertuples():
        told = f"Sense {first.sense} was told apart in {span([str(first.period)])}"
        say(f"{told}. Just before, it had about {first.share_before:.0%}.")
    if len(last_possible := later_senses[later_senses.sense == MOST_SENSES]):
        since = span([str(last_possible.period.iloc[0])])
        say(f"Since {since} it has {MOST_SENSES} senses, the most there can be. A newer one counts in the nearest.")


def _tell_segments(found: "Explanation") -> None:
    direct = found.segments[found.segments.lens == "direct"].drop(columns="lens")
    show(direct, Format.table, "Each segment: near every 100 uses, words of `toward` less those of the others")
    judged = found.gaps[found.gaps.verdict != "too_little_data"]
    show(judged[["segment", "test", "bias", "toward", *_GAP_NUMBERS]], Format.table, "Each segment against the others")
    for sentence in found.gaps.sentence.dropna():
        say(sentence)


def _tell(finding: Any, found: "Explanation") -> None:
    say()
    say(finding.sentence)
    holds = "holds" if finding.survives_document else "does not hold"
    say(f"  It rests on {finding.documents:,} documents, and {holds} without the most influential one.")
    context = found.context_words[found.context_words.finding_id == finding.finding_id].itertuples()
    facts = {
        "It holds without any one concept word": "yes" if finding.survives_concept_word is True else None,
        "It does not hold without": finding.depends_on,
        "Near 100 uses": ", ".join(f"{w.context_word} {w.rate_before:.1f} → {w.rate_after:.1f}" for w in context),
        "Neighbours gained": finding.neighbours_gained,
        "Neighbours lost": finding.neighbours_lost,
    }
    for name, value in facts.items():
        if isinstance(value, str) and value:
            say(f"  {name}: {value}")
    if len(found.drivers):
        own = found.drivers[found.drivers.finding_id == finding.finding_id]
        for part in own.loc[(own.within.abs() + own.mix.abs()).nlargest(_DRIVERS_SHOWN).index].itertuples():
            say(
                f"  {part.segment}: {100 * part.within:+.1f} from its own change, {100 * part.mix:+.1f} from its weight"
            )
    for passage in found.passages[found.passages.finding_id == finding.finding_id].itertuples():
        say(f"  {passage.side:6} {passage.choice:8} {passage.date[:10]} [{passage.document_id}] {passage.passage}")
