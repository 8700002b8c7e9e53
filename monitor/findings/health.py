"""Jumps in what a corpus is made of. They pass for changes in language."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from monitor.results.records import HealthNote
from monitor.settings.periods import Period
from monitor.stats.fisher import Tally, difference_p

COMMONEST = 500
UNDER_TRAINED = (
    "Such a model is still mostly its random start: its values mean little, and it gives no drift or thematic verdict. "
    'Set training.epochs to "auto" or a higher number, or choose a longer period.'
)
_SIZE_FACTOR = 2.0
_KEPT_VOCABULARY = 0.7
_DUPLICATE_JUMP = 0.1
_LANGUAGE_JUMP, _FEWEST_EXCERPTS = 0.02, 20
_MIX_JUMP = {"sources": 0.25, "clusters": 0.5}


@dataclass(frozen=True)
class Profile:
    period: Period
    provisional: bool
    measured: bool
    tokens: int
    duplicate_share: float
    commonest: Callable[[], frozenset[str]]  # it reads the vocabulary
    mixes: dict[str, Counter[str]]  # documents by source and by cluster; without `language`, excerpts by language
    under_trained: bool = False


def health_notes(profile: Profile, earlier: Sequence[Profile], baseline_periods: int) -> Iterator[HealthNote]:
    label = profile.period.label
    if earlier and (missing := profile.period.index - earlier[-1].period.index - 1):
        note = f"The {missing} period(s) before this one have no documents."
        yield HealthNote(period=label, aspect="gap", value=missing, note=note)
    if profile.under_trained:
        note = f"The model of this period is under-trained. {UNDER_TRAINED}"
        yield HealthNote(period=label, aspect="training", value=profile.tokens, note=note)
    measured = [each for each in earlier if each.measured][-baseline_periods:]
    with_text = [each for each in earlier if each.tokens][-baseline_periods:]
    # A period too small to measure has no vocabulary to compare, but its size is the news.
    jumps = [*_size_jump(profile, measured or with_text)] if with_text else []
    if measured and profile.measured:
        jumps += _jumps(profile, measured[-1])
    for aspect, value, note in jumps:
        yield HealthNote(period=label, aspect=aspect, value=value, note=note)


def _size_jump(now: Profile, baseline: list[Profile]) -> Iterator[tuple[str, float, str]]:
    previous = baseline[-1]
    since = previous.period.label
    ratio = now.tokens / median(profile.tokens for profile in baseline)
    step = now.tokens / previous.tokens
    if min(ratio, step) >= _SIZE_FACTOR:
        yield "size", step, f"The corpus grew: this period has {step:.1f} times the text of {since}."
    elif max(ratio, step) <= 1 / _SIZE_FACTOR and not now.provisional:
        share = f"{step:.0%}" if step >= 0.01 else "under 1%"
        yield "size", step, f"The corpus shrank: this period has {share} of the text of {since}."


def _jumps(now: Profile, previous: Profile) -> Iterator[tuple[str, float, str]]:
    since = previous.period.label
    kept = len((commonest := now.commonest()) & previous.commonest()) / len(commonest)
    if kept < _KEPT_VOCABULARY:
        yield "vocabulary", kept, f"Only {kept:.0%} of its commonest words were as common in {since}."
    if abs(now.duplicate_share - previous.duplicate_share) >= _DUPLICATE_JUMP:
        shares = f"{now.duplicate_share:.0%} of its documents are copies, against {previous.duplicate_share:.0%}"
        yield "duplicates", now.duplicate_share, f"{shares} in {since}. Duplicates count once."
    if "languages" in now.mixes:
        yield from _language_jump(previous.mixes["languages"], now.mixes["languages"], since)
    for name in _MIX_JUMP:
        old, mix = previous.mixes[name], now.mixes[name]
        if mix and old:
            moved = sum(abs(mix[key] / mix.total() - old[key] / old.total()) for key in sorted(mix | old)) / 2
            if moved >= _MIX_JUMP[name]:
                yield name, moved, f"The mix of {name} changed: {moved:.0%} of it differs from {since}."


def _language_jump(old: Counter[str], new: Counter[str], since: str) -> Iterator[tuple[str, float, str]]:
    """The mixes are counts of sampled excerpts, so a jump must also be more than sampling gives."""
    if min(old.total(), new.total()) < _FEWEST_EXCERPTS:
        return
    (main, _), *_ = (old + new).most_common()
    before, after = (1 - mix[main] / mix.total() for mix in (old, new))
    tallies = (Tally(mix.total() - mix[main], mix.total()) for mix in (old, new))
    if abs(after - before) >= _LANGUAGE_JUMP and difference_p(*tallies) < 0.01:
        others = ", ".join(language for language, _ in (old + new).most_common(4)[1:])
        shares = f"About {after:.0%} of its text is in another language ({others}), against {before:.0%} in {since}."
        yield "languages", after, f'{shares} Set language = "{main}" to leave that out.'
