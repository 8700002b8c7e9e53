"""Reads the tests between segments back as records, with their sentences and evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace

from monitor.enums import Family, GapTest, Kind, Scope, Span, Verdict
from monitor.estimate import Estimate
from monitor.findings import sentences
from monitor.findings.gaps import GapOutcome, find_gaps
from monitor.results.records import Change
from monitor.results.segment_records import Gap
from monitor.settings.periods import Period
from monitor.study.findings import Findings
from monitor.study.study import Study
from monitor.study.tables import terms_by_token
from monitor.tasks.hashing import digest
from monitor.tasks.workspace import Task

GAP_COLUMNS = [field.name for field in fields(Gap) if field.name != "run_id"]


@dataclass(frozen=True)
class TestedGaps:
    segmentation: str
    periods: list[Period]
    outcomes: list[GapOutcome]
    against: str | None = None  # one segment, in place of all the others


def judge_gaps(
    study: Study, segmentations: Sequence[str], pair: Sequence[str] = (), span: int | None = None
) -> list[TestedGaps]:
    """Over the first `span` periods with text, or over all."""
    periods, lexicon = [each for each in study.periods if each.has_text][:span], study.lexicon
    tasks = {
        name: Task(find_gaps, study.asking_by(name, periods), lexicon.tracked_tokens, lexicon.lists, list(pair))
        for name in (segmentations if periods else ())
    }
    study.workers.complete("Testing segments", tasks.values())
    read, against = study.workers.workspace.read_as, pair[0] if pair else None
    tested = [each.period for each in periods]
    return [
        TestedGaps(name, tested, read(task.name, "gaps", list[GapOutcome]), against) for name, task in tasks.items()
    ]


def gap_results(findings: Findings, tested: TestedGaps, run: int | None = None) -> Iterator[Gap]:
    """Evidence is added to the findings, in the family `gap`."""
    study, terms = findings.study, terms_by_token(findings.study)
    for each in tested.outcomes:
        outcome, subject, contrast = each.outcome, each.outcome.subject, each.outcome.contrast
        assert contrast
        for word in terms[subject.name] if subject.scope is Scope.WORD else [None]:
            about = tested.segmentation, each.segment, each.test, subject, contrast, word
            change = Change(
                finding_id=digest(study.settings.name, about)[:16],
                family=Family.GAP,
                kind=Kind.BIAS,
                test=Span.PERIOD,
                scope=subject.scope,
                bias=contrast.bias,
                toward=contrast.toward,
                word=word,
                word_group=subject.name if subject.scope is Scope.GROUP else None,
                period=tested.periods[-1].label,
                baseline_start=str(tested.periods[0].start),
                lens=outcome.lens,
                effect=outcome.effect,
                verdict=outcome.verdict,
            )
            yield _gap(
                tested, each, change, _sentence(findings, tested, each, change) if outcome.changed else None, run
            )


def _sentence(findings: Findings, tested: TestedGaps, each: GapOutcome, change: Change) -> str:
    assert each.outcome.contrast
    segment = f"the {tested.segmentation} '{each.segment}'"
    others = f"'{tested.against}'" if tested.against else "the others"
    if each.test is GapTest.GAP_CHANGE:
        return f"{sentences.gap_change(change, each.outcome.contrast, segment, others)}."
    headline = sentences.gap(change, each.outcome.contrast, each.outcome.evidence, segment, others)
    if not each.outcome.evidence:
        return f"{headline}."
    sentence = f"{headline}. {sentences.gap_detail(change, each.outcome.evidence)}"
    findings.keep(replace(change, headline=headline, sentence=sentence), each.outcome)
    return sentence


def _gap(tested: TestedGaps, each: GapOutcome, change: Change, sentence: str | None, run: int | None) -> Gap:
    outcome = each.outcome
    interval = Estimate.within(outcome.effect or 0.0, outcome.margin)
    return Gap(
        finding_id=change.finding_id,
        segmentation=tested.segmentation,
        segment=each.segment,
        test=each.test,
        kind=change.kind,
        bias=str(change.bias),
        toward=str(change.toward),
        scope=change.scope,
        word=change.word,
        word_group=change.word_group,
        lens=outcome.lens,
        effect=outcome.effect,
        low=interval.low,
        high=interval.high,
        p_value=outcome.p_value,
        q_value=outcome.q_value,
        verdict=Verdict.DIFFERS if outcome.changed else outcome.verdict,
        units=outcome.units or 0,
        sentence=sentence,
        run_id=run,
    )
