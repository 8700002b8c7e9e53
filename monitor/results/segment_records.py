"""The results on segments. docs/sql.md says what each column means."""

from dataclasses import dataclass

from monitor.enums import GapTest, Kind, LensName, Scope, Verdict
from monitor.estimate import Estimate
from monitor.results.records import Result


@dataclass(frozen=True, kw_only=True)
class Mentions(Result):
    table = "mentions"
    period: str
    bias: str
    concept: str
    segmentation: str | None
    segment: str | None
    mentions: int
    estimate: Estimate


@dataclass(frozen=True, kw_only=True)
class SegmentValue(Result):
    table = "segment_scores"
    period: str
    segmentation: str
    segment: str
    bias: str
    toward: str
    lens: LensName
    scope: Scope
    word: str | None
    word_group: str | None
    estimate: Estimate
    uses: int


@dataclass(frozen=True, kw_only=True)
class Gap(Result):
    table = "gaps"
    finding_id: str
    segmentation: str
    segment: str
    test: GapTest
    kind: Kind
    bias: str
    toward: str
    scope: Scope
    word: str | None
    word_group: str | None
    lens: LensName | None
    effect: float | None
    low: float | None
    high: float | None
    p_value: float | None
    q_value: float | None
    verdict: Verdict
    units: int
    sentence: str | None
    run_id: int | None


@dataclass(frozen=True, kw_only=True)
class Driver(Result):
    table = "drivers"
    finding_id: str
    segmentation: str
    segment: str
    within: float
    mix: float
    uses: int
