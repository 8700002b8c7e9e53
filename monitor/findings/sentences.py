"""Findings in plain words. They speak of how the text uses words, never of people."""

import re

from monitor.enums import Course, LensName, Scope, Side, Span
from monitor.findings.names import side_with_capitals
from monitor.findings.outcomes import Evidence, Rates
from monitor.results.records import Change
from monitor.text.lexicon import Contrast

LEAST_OWN_SHARE = 1 / 3
_CARRIES = 0.6
_COMPANY = {
    Scope.WORD: ("it stands", "often near"),
    Scope.GROUP: ("its words stand", "often near"),
    Scope.CORPUS: ("the text has", "of"),
}


def headline(change: Change, contrast: Contrast | None, rates: dict[str, Rates], when: str = "") -> str:
    subject, period = subject_of(change), span([change.period])
    when = when or (f"over time, most clearly from {period}" if change.test is Span.TREND else f"in {period}")
    if contrast is None:
        return f"{subject} came to be used differently {when}"
    rose = (change.effect or 0) > 0
    if len(contrast.others) > 1:
        if own_share(contrast, rates) >= LEAST_OWN_SHARE:
            return f"{subject} moved {'toward' if rose else 'away from'} {contrast.toward} {when}"
        steps = {name: (rates[name].after - rates[name].before) * (-1 if rose else 1) for name in contrast.others}
        moved = _joined([name for name, step in steps.items() if step >= max(steps.values()) / 2])
        return f"{subject} moved {'away from' if rose else 'toward'} {moved}, relative to {contrast.toward}, {when}"
    nearer, further = (contrast.toward, contrast.others[0]) if rose else (contrast.others[0], contrast.toward)
    gained, lost = rates[nearer].after - rates[nearer].before, rates[further].before - rates[further].after
    if 4 * gained < lost:  # nearly all of it is the other concept's words going
        return f"{subject} moved away from {further}, relative to {nearer}, {when}"
    return f"{subject} moved toward {nearer} {when}"


def subject_of(change: Change) -> str:
    return {
        Scope.WORD: f"'{change.word}'",
        Scope.GROUP: f"The list '{change.word_group}'",
        Scope.CORPUS: "The text as a whole",
    }[change.scope]


def gap(change: Change, contrast: Contrast, evidence: Evidence | None, segment: str, others: str) -> str:
    """`segment` and `others` are phrases. It names the concept whose words make most of the gap, if that is known."""
    if not evidence:
        return f"{subject_of(change)} leans more {_way(change, contrast)} for {segment} than for {others}"
    steps = {name: rates.after - rates.before for name, rates in evidence.concept_rates.items()}
    concept = max(steps, key=lambda name: (change.effect or 0) * contrast.weights[name] * steps[name])
    words = f"{concept} words" if change.lens is LensName.DIRECT else f"words related to {concept}"
    verb = "uses" if change.scope is Scope.CORPUS else "stands near"
    often = "more often" if steps[concept] > 0 else "less often"
    if len(contrast.others) > 1 and concept != contrast.toward:  # that concept's own test may have found nothing
        often += f", relative to {contrast.toward},"
    return f"{subject_of(change)} {verb} {words} {often} for {segment} than for {others}"


def gap_change(change: Change, contrast: Contrast, segment: str, others: str) -> str:
    return f"{subject_of(change)} moved {_way(change, contrast)} more over time for {segment} than for {others}"


def gap_detail(change: Change, evidence: Evidence) -> str:
    counted = "{} words" if change.lens is LensName.DIRECT else "words related to {}"
    rates = evidence.concept_rates.items()
    levels = [f"{counted.format(name)} are {each.after:.1f} against {each.before:.1f}" for name, each in rates]
    return f"Near every 100 uses, in the same periods, {_joined(levels)}."


def _way(change: Change, contrast: Contrast) -> str:
    others = _joined(list(contrast.others))
    nearer, further = (contrast.toward, others) if (change.effect or 0) > 0 else (others, contrast.toward)
    return f"toward {nearer}, or away from {further},"


def own_share(contrast: Contrast, rates: dict[str, Rates]) -> float:
    """How much of a change comes from the words of `toward`, and not from those of the other concepts."""
    steps = {name: weight * (rates[name].after - rates[name].before) for name, weight in contrast.weights.items()}
    return steps[contrast.toward] / (sum(steps.values()) or 1)


def course_of(course: Course, first: str, last: str, of_meaning: bool, is_current: bool) -> str:
    """How a story's headline ends. A word can leave a new use for a third one, so its meaning never "goes back"."""
    at_once, later = ("and that use then faded", "that use faded") if of_meaning else ("then went back", "went back")
    stayed = "has stayed so" if is_current else f"was still so in {span([last])}"
    return {
        Course.NEW: f"in {span([first])}",
        Course.SPIKE: f"in {span([first])}, {at_once}",
        Course.LASTING: f"in {span([first])}, and {stayed}",
        Course.ENDED: f"in {span([first])}, and {later} after {span([last])}",
        Course.GRADUAL: f"gradually, from {span([first])} to {span([last])}",
    }[course]


def note_on(course: Course, before: int, since: int, of_meaning: bool) -> str:
    """What its course rests on, given how many periods there are before it and since."""
    if course is not Course.NEW:
        now = "have under half of what was new in it" if of_meaning else "are nearer the old level"
        return {
            Course.SPIKE: f"One period stood out, and those since {now}.",
            Course.LASTING: "It goes beyond the usual movement between periods, also without its strongest period.",
            Course.ENDED: f"It held for several periods, and those since {now}.",
            Course.GRADUAL: "It goes beyond the usual movement between periods, and a ramp fits better than a step.",
        }[course]
    if before < 2:
        return "Only one period comes before it, so that may be the odd one. Lasting change needs two on each side."
    if not since:
        return "One period stands out. It is too early to tell whether that will stay."
    later = "the one after it does" if since == 1 else f"the {since} after it do"
    return f"One period stands out, and {later} not settle whether that stays."


def detail(change: Change, evidence: Evidence, before: str, after: str, carriers: list[str]) -> str:
    """`carriers` are the evidence's, as the settings spell them."""
    carried = f" It comes mostly from {_quoted(carriers)}." if carriers else ""
    if phrase := evidence.phrase:
        shares = f"from {phrase.rates.before:.0f}% of its uses to {phrase.rates.after:.0f}%"
        fading = "the fading of " if phrase.rates.after < phrase.rates.before else ""
        carried = f" It comes mostly from {fading}the phrase '{phrase.spelled}', which went {shares}."
    if change.lens in (LensName.CONTEXT, LensName.ENCODER):
        return f"Compared with {before}, {_new_company(change, evidence)}.{carried}"
    counted = "{} words" if change.lens is LensName.DIRECT else "words related to {}"
    went = [
        f"{counted.format(concept)} went from {rates.before:.1f} to {rates.after:.1f}"
        for concept, rates in evidence.concept_rates.items()
    ]
    near = {Scope.WORD: "uses of it", Scope.GROUP: "uses of its words", Scope.CORPUS: "words of the text"}[change.scope]
    sentence = f"Near every 100 {near}, {_joined(went)} ({before} against {after})."
    if change.lens is LensName.THEMATIC:
        sentence += f" Above all, {_new_company(change, evidence)}."
    return sentence + carried


def as_a_name(change: Change, evidence: Evidence) -> str:
    """A tracked word keeps such a finding, since someone may well be watching for the name."""
    side = side_with_capitals(evidence) if change.scope is Scope.WORD else None
    if side is None:
        return ""
    when = "later" if side is Side.AFTER else "earlier"
    return f" Most of the clearest {when} passages give it a capital, so there it may be a name or part of one."


def drivers(evidence: Evidence, adjusted_for: str | None) -> str:
    """Says so where one segment, or the mix of them, carries a change."""
    said = [f" It is judged within each {adjusted_for}."] if adjusted_for else []
    for name, shares in evidence.shares.items():
        within, mix = sum(share.within for share in shares), sum(share.mix for share in shares)
        whole = within if name == adjusted_for else within + mix
        if len(shares) < 2 or not whole:
            continue
        first, all_uses = max(shares, key=lambda share: share.within / whole), sum(share.uses for share in shares)
        if name != adjusted_for and mix / whole >= _CARRIES:
            grown = max(shares, key=lambda share: share.growth)
            said.append(f" Most of it comes from a new mix by {name}, with more of the uses in '{grown.segment}'.")
        elif first.within / whole >= max(_CARRIES, (1 + first.uses / all_uses) / 2):
            said.append(f" Most of it is a change within the {name} '{first.segment}'.")
    return "".join(said)


def _new_company(change: Change, evidence: Evidence) -> str:
    subject, link = _COMPANY[change.scope]
    parts = []
    for adverb, rose in (("more", True), ("less", False)):
        movers = [mover for mover in evidence.movers if (mover.rates.after > mover.rates.before) == rose]
        if movers:
            parts.append(f"{adverb} {link} " + _quoted([mover.spelled for mover in movers[:3]]))
    otherwise = "other words" if change.scope is Scope.CORPUS else "among other words"
    return f"{subject} {', and '.join(parts) or otherwise}"


def _quoted(words: list[str]) -> str:
    return _joined([f"'{word}'" for word in words])


def span(labels: list[str]) -> str:
    if all(re.fullmatch(r"\d{4}-\d{4}", label) for label in labels):
        return f"{labels[0][:4]}-{labels[-1][5:]}"
    first, last = (f"the {label}" if label.endswith("0s") else label for label in (labels[0], labels[-1]))
    return first if len(labels) == 1 else f"{first} to {last}"


def _joined(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
