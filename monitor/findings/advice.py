"""Why a test had too little data, was withdrawn or fell just short, and what would help."""

from math import ceil

from monitor.enums import Doubt, Kind, Scope, Shortage, Verdict
from monitor.findings.outcomes import Lack, Outcome
from monitor.settings.schema import Settings
from monitor.stats.steps import FEWEST_A_SIDE, MEMORY

_NEARLY = 2 / 3
ON_ECHOES = (
    "It does not pass without the uses that echo each other, as in a stock line or a speech told again. "
    'Read its uses. To count every telling, set repeats = "all".'
)
_DOUBTS = {
    Doubt.ECHOES: ON_ECHOES,
    Doubt.ONE_PERIOD: "It rests on a single period, and so is no trend. The scores by period show which.",
    Doubt.BROKEN_WORDS: "It rests on uses that are only a piece of a longer word, as in 'gene rally'. "
    "Read its uses. To join two pieces, track them as a phrase.",
}


def advice_for(outcome: Outcome, periods: int, settings: Settings) -> str | None:
    """`periods` is how many were compared."""
    if outcome.doubt and outcome.verdict is Verdict.NO_EVIDENCE:
        return _DOUBTS[outcome.doubt]
    if not (lack := outcome.lack):
        return _nearly_large(outcome, settings.changes.min_displacement)
    match lack.shortage:
        case Shortage.TOO_FEW_USES:
            return _few_uses(outcome, lack, periods, settings.changes.min_occurrences)
        case Shortage.TOO_FEW_UNITS:
            units = "clusters" if any(source.cluster for source in settings.sources) else "documents"
            return (
                f"On one side it is in fewer than {settings.changes.min_units} {units} (min_units). "
                f"A longer period would help, or text from more {units}."
            )
        case Shortage.CONCEPT_MISSING:
            return f"No word of the concept '{lack.concept}' occurs in these periods. Give it more words in [concepts]."
        case Shortage.PERIOD_TOO_SMALL:
            return (
                f"A test of meaning needs two periods of {settings.training.min_tokens:,} tokens (min_tokens). "
                "A longer period would help."
            )
        case Shortage.UNDER_TRAINED:
            return 'The model of one side is under-trained. Set training.epochs to "auto" or a higher number.'
        case Shortage.NO_VECTOR:
            return "The words near it are too rare to have vectors (min_count). A longer period would help."
        case Shortage.NOTHING_IN_COMMON:
            return "No word of it is used on both sides within one segment. A coarser `adjust_for` may help."
        case Shortage.NO_TEXT:
            return "One side has no text that counts. See `language` and `strip`, or choose a longer period."


def _nearly_large(outcome: Outcome, least: float) -> str | None:
    """Such a test of meaning has p = 1, which would otherwise read as no sign of change at all."""
    floor, effect = outcome.floor, outcome.effect or 0.0
    if outcome.p_value != 1 or not _NEARLY * floor <= effect < floor:
        return None
    beyond = ", plus the median word's effect" if floor > least else ""
    return (
        f"Its effect is {effect:.3f}, and a change of meaning counts from {floor:.3f} (min_displacement{beyond}). "
        "Under that, p is set to 1. Its senses may still show a shift."
    )


def _few_uses(outcome: Outcome, lack: Lack, periods: int, needed: int) -> str:
    counted = (
        f"It has {lack.uses_before} use(s) before and {lack.uses_after} after, "
        f"and a test needs {needed} on each side (min_occurrences)."
    )
    uses = lack.uses_before + lack.uses_after
    if not uses:
        return f"{counted} Check its spelling, or add its other forms under [merge]."
    wider = "a list in place of the word" if outcome.subject.scope is Scope.WORD else "more words"
    a_side = max(FEWEST_A_SIDE, ceil(needed * periods / uses))
    can_pool = outcome.kind is Kind.BIAS and 2 * a_side <= MEMORY
    pooled = f" At this rate, a lasting change that begins here can be judged after about {a_side - 1} more period(s)."
    return f"{counted} A longer period would help, or {wider}.{pooled if can_pool else ''}"
