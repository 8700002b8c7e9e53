"""The report's headline, what did not move, and what could not be judged."""

from collections.abc import Sequence
from dataclasses import dataclass

from monitor.enums import Kind, LensName, Shortage
from monitor.findings.advice import ON_ECHOES
from monitor.report.cards import PER_USES, Card, with_folded
from monitor.report.plain_words import SHORTAGES, counted
from monitor.report.views import Views

_LOOK_AHEAD = "A test sets a period against those before it, so verdicts begin with the next one."


@dataclass(frozen=True)
class Summary:
    headline: str
    explanation: str
    moved: list[str]
    steady: list[str]
    with_the_text: list[str]  # moved no more than the text as a whole
    leaned_with_the_text: list[str]  # those of them that did so in a bias, and not in meaning alone
    with_senses: list[str]  # of the words with no finding
    with_echoes: list[str]  # of the words with no finding, those whose change of meaning rested on a stock line
    meaning_unjudged: list[str]  # of the words with no finding, those that only a test of lean could judge
    lean_unjudged: list[str]
    unjudged: list[str]
    tests: int
    shortages: list[str]  # a sentence for each reason
    detectable: float | None  # near every 100 uses, for the middle word
    detectable_drift: float | None  # likewise, in the unit of `drift_lens`
    drift_lens: LensName
    no_discoveries: str  # why there may be none


def summarise(views: Views, cards: Sequence[Card]) -> Summary:
    changes = views["changes"]
    moved = {card.topic.word for card in with_folded(cards)}
    verdicts = changes.groupby("word").verdict.agg(set).to_dict()
    rest = {word: verdicts.get(word, set()) - {"too_little_data"} for word in views.words if word not in moved}
    quiet = changes[(changes.scope == "word") & (changes.verdict == "no_evidence") & (changes.test == "period")]
    limits = quiet.detectable[quiet.lens == "direct"].dropna()
    leaned = set(changes.word[(changes.verdict == "corpus_wide") & (changes.kind == Kind.BIAS)])
    echoed = set(changes.word[(changes.advice == ON_ECHOES) & (changes.kind == Kind.DRIFT)])
    drift_lens = LensName.ENCODER if (quiet.lens == LensName.ENCODER).any() else LensName.CONTEXT
    drift_limits = quiet.detectable[quiet.lens == drift_lens].dropna()
    judged = changes[changes.verdict != "too_little_data"]
    judged_for = {kind: set(judged.word[judged.kind == kind]) for kind in Kind}
    headline, explanation = _state(views, cards)
    return Summary(
        headline=headline,
        explanation=explanation,
        moved=[word for word in views.words if word in moved],
        steady=[word for word, own in rest.items() if own and "corpus_wide" not in own],
        with_the_text=[word for word, own in rest.items() if "corpus_wide" in own],
        leaned_with_the_text=[word for word in rest if word in leaned],
        with_senses=[word for word in views.words_with_senses if rest.get(word)],
        with_echoes=[word for word in rest if word in echoed],
        meaning_unjudged=[word for word, own in rest.items() if own and word not in judged_for[Kind.DRIFT]],
        lean_unjudged=[word for word, own in rest.items() if own and word not in judged_for[Kind.BIAS]],
        unjudged=[word for word, own in rest.items() if not own],
        tests=len(changes),
        shortages=_shortages(views),
        detectable=PER_USES * float(limits.median()) if len(limits) else None,
        detectable_drift=float(drift_limits.median()) if len(drift_limits) else None,
        drift_lens=drift_lens,
        no_discoveries=_no_discoveries(views),
    )


def _state(views: Views, cards: Sequence[Card]) -> tuple[str, str]:
    verdicts, about = views["changes"].verdict, "in how this text uses the words we track"
    short = int((verdicts == "too_little_data").sum())
    if not views.has_text:
        return "How these word vectors lean, period by period", (
            "Verdicts, intervals and passages are unavailable: they need the text, and this project has only vectors. "
            "A difference between periods below may be noise."
        )
    if lasting := sum(card.stands for card in cards):
        others = f", and {len(cards) - lasting:,} more," if len(cards) > lasting else ""
        return f"{counted(lasting, 'lasting change')}{others} {about}", ""
    if cards:
        return f"{counted(len(cards), 'change')} {about}, {'not' if len(cards) == 1 else 'none'} shown to last", ""
    if len(views["period_stats"]) == 1:
        return "One period so far, so nothing to compare", f"{_LOOK_AHEAD} Or choose a shorter `period`."
    reason = " ".join(_shortages(views)[:1])
    if short == len(verdicts):
        return "Too little data to judge any change", reason
    if 2 * short > len(verdicts):
        return f"Too little data for {short:,} of {len(verdicts):,} tests; no change in the rest", reason
    return (
        "No change found in the words we track",
        "That is no proof that nothing changed: a small change may be missed.",
    )


def _shortages(views: Views) -> list[str]:
    limits = views.settings["training"] | views.settings["changes"] | {"units": views.unit_name}
    return [
        f"In {counted(count, 'test')}, {SHORTAGES[Shortage(str(reason))].format(**limits)}."
        for reason, count in views["changes"].reason.value_counts().items()
    ]


def _no_discoveries(views: Views) -> str:
    rules = views.settings["changes"]
    if not rules["discoveries"]:
        return "The settings turn discovery off."
    if len(views["period_stats"]) == 1:
        return f"Nothing was searched. {_LOOK_AHEAD}"
    if (views["changes"].verdict == "too_little_data").all():
        return f"Too little data: a test needs {rules['min_units']} {views.unit_name} on each side."
    if (views["changes"].query("kind == 'drift' and scope == 'corpus'").verdict == "too_little_data").all():
        return "No word's lean stood out from chance. The search for changes of meaning needs two trained periods."
    return "No word stood out from chance."
