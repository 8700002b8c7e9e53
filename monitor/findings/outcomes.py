"""One test's outcome, the evidence for it, and the verdicts of a family."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from monitor.enums import Doubt, Kind, LensName, Pick, Scope, Shortage, Side, Verdict
from monitor.stats.false_discoveries import benjamini_hochberg
from monitor.stats.power import SharePower, ShiftPower, SlopePower
from monitor.text.lexicon import Contrast, Lexicon
from monitor.text.spans import Excerpt


@dataclass(frozen=True)
class Subject:
    scope: Scope
    name: str  # a token, a list's name, or "" for the corpus

    def words(self, lexicon: Lexicon) -> list[str]:
        return lexicon.lists[self.name] if self.scope is Scope.GROUP else [self.name]


@dataclass(frozen=True)
class Rates:
    """Near every 100 uses."""

    before: float
    after: float


@dataclass(frozen=True)
class Mover:
    """A word whose coming or going adds to a change."""

    token: str
    spelled: str
    rates: Rates
    share: float


@dataclass(frozen=True)
class Phrase:
    """The word and one beside it, such as "road map"."""

    spelled: str
    rates: Rates  # in every 100 uses of the word


@dataclass(frozen=True)
class Share:
    """One segment's part in a change of bias."""

    segment: str
    within: float
    mix: float
    uses: int
    growth: float  # of its share of the uses


@dataclass(frozen=True)
class Quotation:
    side: Side
    period: str
    text_digest: str
    excerpt: Excerpt
    choice: Pick
    segments: dict[str, str]  # by segmentation


@dataclass(frozen=True, kw_only=True)
class Evidence:
    documents: int
    uses: int
    concept_rates: dict[str, Rates]
    carriers: list[str]  # of a list: the tokens that add most to its change
    phrase: Phrase | None = None  # without which most of the change goes
    movers: list[Mover]
    quotations: list[Quotation]
    still_side: Side | None = None  # one that no concept speaks for
    neighbours_gained: list[str]
    neighbours_lost: list[str]
    survives_document: bool
    depends_on: list[str] | None  # the concept words that it cannot do without
    shares: dict[str, list[Share]]  # by segmentation


@dataclass(frozen=True)
class Lack:
    shortage: Shortage
    uses_before: int = 0
    uses_after: int = 0
    concept: str = ""


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """With too little data, `p_value` is None and `lack` says why."""

    subject: Subject
    contrast: Contrast | None  # None for drift
    split: int  # the first period after the change
    units: int | None = None
    lens: LensName | None = None
    effect: float | None = None
    p_value: float | None = None
    lenses_tried: int = 1  # the factor that `p_value` was multiplied by
    with_corpus: bool = False  # a shift of the whole corpus would account for it
    power: SlopePower | ShiftPower | SharePower | None = None
    detectable: float | None = None
    q_value: float | None = None
    verdict: Verdict = Verdict.TOO_LITTLE_DATA
    evidence: Evidence | None = None
    lack: Lack | None = None
    doubt: Doubt | None = None  # why `p_value` was raised

    @property
    def kind(self) -> Kind:
        return Kind.BIAS if self.contrast else Kind.DRIFT

    @property
    def margin(self) -> float:
        """Of the effect's 95% interval; NaN where there is none."""
        return 1.96 * self.power.error if isinstance(self.power, SlopePower) else np.nan

    @property
    def floor(self) -> float:
        """The least effect that can be a finding. Only a change of meaning has one."""
        if isinstance(self.power, SharePower):
            return self.power.least_share
        return self.power.floor if isinstance(self.power, ShiftPower) else 0.0

    @property
    def changed(self) -> bool:
        return self.verdict is Verdict.CHANGED


@dataclass(frozen=True)
class Settled:
    outcomes: list[Outcome]
    threshold: float  # the p-value that a finding had to reach


def settle(outcomes: Sequence[Outcome], rate: float, family_size: int | None = None) -> Settled:
    """Give one family its verdicts."""
    tested = [at for at, outcome in enumerate(outcomes) if outcome.p_value is not None]
    size = max(family_size or len(tested), 1)
    p = np.array([outcomes[at].p_value for at in tested], np.float64)
    with_corpus = np.array([outcomes[at].with_corpus for at in tested], bool)
    # One corpus-wide shift makes many small p-values. They must not lower the bar for the other words.
    q = np.where(with_corpus, benjamini_hochberg(p, size), benjamini_hochberg(np.where(with_corpus, 1, p), size))
    # A test with a larger p must never look the surer for that.
    order = np.lexsort((-q, p))
    q[order] = np.maximum.accumulate(q[order])
    judged = list(outcomes)
    for at, q_value in zip(tested, q.tolist(), strict=True):
        outcome = outcomes[at]
        found = Verdict.CORPUS_WIDE if outcome.with_corpus else Verdict.CHANGED
        verdict = found if q_value <= rate else Verdict.NO_EVIDENCE
        detectable = outcome.power.detectable(rate / size / outcome.lenses_tried) if outcome.power else None
        judged[at] = replace(outcome, q_value=q_value, verdict=verdict, detectable=detectable)
    return Settled(judged, rate * max(1, sum(outcome.changed for outcome in judged)) / size)
