"""The results, as one kind of record for each table. docs/sql.md says what each column means.

Until a record is published, its `word` is a token, and not the settings' spelling.
"""

from dataclasses import dataclass
from enum import Enum
from typing import Any, ClassVar

from monitor.enums import Course, Family, Kind, LensName, Pick, Reference, Scope, Shortage, Side, Span, Status, Verdict
from monitor.estimate import Estimate


@dataclass(frozen=True, kw_only=True)
class Result:
    table: ClassVar[str]

    def columns(self) -> dict[str, Any]:
        """Plain values by column. An estimate fills `status`, `value`, `low` and `high`."""
        found = dict(vars(self))
        if estimate := found.pop("estimate", None):
            found.update(status=estimate.status, value=estimate.value, low=estimate.low, high=estimate.high)
        return {name: value.value if isinstance(value, Enum) else value for name, value in found.items()}


@dataclass(frozen=True, kw_only=True)
class PeriodStats(Result):
    table = "periods"
    period: str
    period_start: str
    period_end: str
    provisional: bool
    status: Status
    documents: int
    duplicates: int
    tokens: int
    documents_digest: str
    artefacts: str
    run_id: int
    model: str | None = None
    model_versions: str | None = None
    epochs: int | None = None
    vocabulary: int | None = None
    shared_words: int | None = None
    alignment_quality: float | None = None
    repeated_words: int | None = None
    other_language_words: int | None = None
    results_key: str | None = None  # of all that the results kept with this period come from


@dataclass(frozen=True, kw_only=True)
class RepeatedText(Result):
    table = "repeated"
    period: str
    rank: int
    text: str
    copies: int
    text_digest: str


@dataclass(frozen=True, kw_only=True)
class OtherLanguage(Result):
    table = "other_languages"
    period: str
    text_digest: str
    language: str
    words: int
    whole: bool


@dataclass(frozen=True, kw_only=True)
class HealthNote(Result):
    table = "health"
    period: str
    aspect: str
    value: float
    note: str


@dataclass(frozen=True, kw_only=True)
class TrackedWord(Result):
    table = "tracked"
    word_group: str
    word: str
    position: int


@dataclass(frozen=True, kw_only=True)
class ConceptWord(Result):
    table = "concepts"
    bias: str
    concept: str
    position: int
    word: str
    used: bool


@dataclass(frozen=True, kw_only=True)
class RelatedWord(Result):
    table = "related"
    bias: str
    concept: str
    rank: int
    word: str
    used: bool


@dataclass(frozen=True, kw_only=True)
class ConceptChoice(Result):
    table = "concept_choices"
    choice_key: str
    words: str


@dataclass(frozen=True, kw_only=True)
class BiasValue(Result):
    table = "bias"
    period: str
    bias: str
    toward: str
    metric: str
    word: str
    estimate: Estimate
    occurrences: int | None = None


@dataclass(frozen=True, kw_only=True)
class ListValue(Result):
    table = "groups"
    period: str
    bias: str
    toward: str
    metric: str
    word_group: str
    estimate: Estimate
    words: int
    against_group: str | None = None
    p_value: float | None = None


@dataclass(frozen=True, kw_only=True)
class Association(Result):
    table = "associations"
    period: str
    concept: str
    word: str
    status: Status
    value: float | None = None


@dataclass(frozen=True, kw_only=True)
class DriftValue(Result):
    table = "drift"
    period: str
    metric: str
    word: str
    reference: Reference
    status: Status
    compared_with: str | None = None
    value: float | None = None
    noise_floor: float | None = None


@dataclass(frozen=True, kw_only=True)
class Neighbour(Result):
    table = "neighbours"
    period: str
    word: str
    rank: int
    neighbour: str
    similarity: float


@dataclass(frozen=True, kw_only=True)
class PathPoint(Result):
    table = "paths"
    period: str
    word: str
    x: float
    y: float
    neighbour: str | None = None


@dataclass(frozen=True, kw_only=True)
class ConceptQuality(Result):
    table = "quality"
    period: str
    bias: str
    concept: str
    status: Status
    words: int | None = None
    coherence: float | None = None
    direction_share: float | None = None
    occurrences: int | None = None
    frequency_ratio: float | None = None
    commonest_word: str | None = None
    commonest_share: float | None = None
    most_influential: str | None = None
    largest_shift: float | None = None


@dataclass(frozen=True, kw_only=True)
class LeaveOneOut(Result):
    table = "leave_one_out"
    period: str
    bias: str
    toward: str
    word: str
    status: Status
    low: float | None = None
    high: float | None = None
    low_without: str | None = None
    high_without: str | None = None


@dataclass(frozen=True, kw_only=True)
class WorldAgreement(Result):
    table = "world"
    period: str
    bias: str
    toward: str
    metric: str
    estimate: Estimate
    words: int
    p_value: float | None = None
    slope: float | None = None
    mean_bias: float | None = None
    mean_share: float | None = None
    steady_words: int | None = None


@dataclass(frozen=True, kw_only=True)
class Analogy(Result):
    table = "analogies"
    period: str
    kind: str
    question: str
    status: Status
    rank: int | None = None
    answer: str | None = None
    score: float | None = None


@dataclass(frozen=True, kw_only=True)
class ProbeValue(Result):
    table = "downstream"
    estimate: Estimate
    metric: str | None = None
    period: str | None = None
    task: str | None = None
    system: str | None = None
    variant: str | None = None
    bias: str | None = None
    toward: str | None = None
    cutoff: int | None = None
    label: str | None = None
    cases: int | None = None


@dataclass(frozen=True, kw_only=True)
class Change(Result):
    table = "changes"
    finding_id: str
    family: Family
    kind: Kind
    test: Span
    scope: Scope
    period: str
    baseline_start: str
    verdict: Verdict
    bias: str | None = None
    toward: str | None = None
    word: str | None = None
    word_group: str | None = None
    lens: LensName | None = None
    effect: float | None = None
    detectable: float | None = None
    units: int | None = None
    p_value: float | None = None
    q_value: float | None = None
    rank: int | None = None
    repeats: str | None = None
    headline: str | None = None
    sentence: str | None = None
    documents: int | None = None
    uses: int | None = None
    survives_document: bool | None = None
    survives_concept_word: bool | None = None
    depends_on: str | None = None
    neighbours_gained: str | None = None
    neighbours_lost: str | None = None
    carried_by: str | None = None
    level_before: float | None = None
    level_after: float | None = None
    low: float | None = None
    high: float | None = None
    reason: Shortage | None = None
    advice: str | None = None


@dataclass(frozen=True, kw_only=True)
class Story(Result):
    table = "stories"
    story_id: str
    kind: Kind
    bias: str | None
    toward: str | None
    lens: LensName
    scope: Scope
    word: str | None
    word_group: str | None
    period: str
    last_period: str
    course: Course
    new_in: str | None
    proven_in: str | None
    provisional: bool
    estimate: Estimate
    q_value: float
    headline: str
    note: str
    finding_id: str
    first_finding_id: str | None


@dataclass(frozen=True, kw_only=True)
class KnownStory(Result):
    """Kept for good, so that a story has the same id when late documents move it or bring it back."""

    table = "known_stories"
    story_id: str
    about: str
    first_day: str
    end_day: str


@dataclass(frozen=True, kw_only=True)
class ScoreValue(Result):
    table = "scores"
    period: str
    bias: str
    toward: str
    lens: LensName
    scope: Scope
    word: str | None
    word_group: str | None
    estimate: Estimate
    uses: int


@dataclass(frozen=True, kw_only=True)
class ContextWord(Result):
    table = "context_words"
    finding_id: str
    rank: int
    context_word: str
    rate_before: float
    rate_after: float
    share: float


@dataclass(frozen=True, kw_only=True)
class Passage(Result):
    table = "passages"
    finding_id: str | None = None
    rank: int | None = None
    side: Side
    period: str
    source: str
    document_id: str
    date: str
    text_digest: str
    passage: str
    marks: str
    choice: Pick = Pick.CLEAREST
    segments: str | None = None
