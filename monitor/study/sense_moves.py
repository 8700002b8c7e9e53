"""Names the senses that rose and fell with a change in a word."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from monitor.enums import Kind
from monitor.findings.sentences import span
from monitor.senses.shares import UNLABELLED, Share

_LEAST_MOVE = 0.1
_GREAT_MOVE, _GREAT_FACTOR = 0.25, 4


@dataclass(frozen=True)
class HeadStart:
    period: str
    share: float


@dataclass(frozen=True)
class Move:
    label: str
    before: float
    after: float
    new_company: str | None = None  # the words near it on its stronger side, if its label no longer tells of it
    sense: int = 0
    old_company: str | None = None  # the words near it before it rose, if they are not those that it is named by
    head_start: HeadStart | None = None  # if the last period before the change had most of the move already

    @property
    def is_great(self) -> bool:
        """Enough to stand for a change of meaning. A smaller move may only have come with it."""
        return abs(self.after - self.before) >= _GREAT_MOVE or self.after >= _GREAT_FACTOR * self.before

    def has_stayed(self, later: Sequence[Share]) -> bool:
        """Whether these periods keep half of it, and the last of them does not clearly fall short of that."""
        if not later:
            return True
        halfway, sign = (self.before + self.after) / 2, np.sign(self.after - self.before)
        pooled, _ = _pooled(later, self.sense)
        last, margin = _in_last_period(later, self.sense)
        return bool(sign * (pooled - halfway) >= 0 and sign * (last - halfway) >= -margin)

    def __str__(self) -> str:
        verb = "rose" if self.after > self.before else "fell"
        then = f" (when it stood near '{self.old_company}')" if self.old_company else ""
        return f"{self._name} {verb} from {self.before:.0%}{then} to {self.after:.0%}"

    @property
    def _name(self) -> str:
        if self.label == UNLABELLED:  # the number leads to its passages
            number = f"number {self.sense + 1}"
            return f"'{self.new_company}' ({number})" if self.new_company else f"that no words set apart ({number})"
        if self.new_company and _differ(self.label, self.old_company or ""):
            return f"'{self.new_company}' (first labelled '{self.label}')"
        return f"'{self.new_company or self.label}'"


def moves(before: Sequence[Share], after: Sequence[Share]) -> list[Move]:
    """From one word's shares on each side: the sense that rose most and the one that fell most, if they clearly did."""
    if not (before and after):
        return []
    found = []
    for sense in sorted({each.sense for each in (*before, *after)}):
        (then, margin), (now, later_margin) = (_pooled(side, sense) for side in (before, after))
        if abs(now - then) >= max(_LEAST_MOVE, np.hypot(margin, later_margin)):
            named = _fullest(after if now > then else before, sense)
            old_company = _other_company(before, named) if now > then >= _LEAST_MOVE else None
            move = Move(named.label, then, now, named.new_company, sense, old_company)
            found.append(replace(move, head_start=_head_start(before, move)))
    found.sort(key=lambda move: move.before - move.after)
    rose = [move for move in found[:1] if move.after > move.before]
    return rose + [move for move in found[-1:] if move.after < move.before]


def told(found: Sequence[Move], kind: Kind) -> str:
    """How a finding's sentence ends. A word can lean otherwise just because another of its senses is meant."""
    warning = " Its senses shifted too, and the two may be one change." if kind is Kind.BIAS else ""
    return f"{warning} As a share of its uses, the sense {', and the sense '.join(map(str, found))}."


def headline_ending(when: str, move: Move) -> str:
    """A story's `when`, with the sense that moved."""
    told_of = f"the sense {move} of its uses"
    if not (move.head_start and when.startswith("in ")):  # a ramp has its own dates
        return f"{when}: {told_of}"
    already = f"{move.head_start.share:.0%} in {span([move.head_start.period])} already"
    return f"by {when.removeprefix('in ')}: {told_of}, and had {already}"


def told_late(period: str | None) -> str:
    """A reader who looks up the shares would not find these."""
    if not period:
        return ""
    return f" These shares go by the senses of {span([period])}, so the stored ones before then differ."


def _fullest(shares: Sequence[Share], sense: int) -> Share:
    """Of the period with most of its uses, since the words near a few are mostly chance. Of equals, the latest."""
    own = [each for each in reversed(shares) if each.sense == sense]
    return max(own, key=lambda each: (bool(each.words_near), each.uses))


def _other_company(before: Sequence[Share], risen: Share) -> str | None:
    """A sense can rise by taking in other uses. Its earlier share then says nothing of the words that now name it."""
    earlier = [each.words_near for each in before if each.sense == risen.sense and each.words_near]
    if risen.new_company and all(_differ(words, risen.new_company) for words in earlier):
        return _fullest(before, risen.sense).words_near
    return None


def _differ(words: str, other_words: str) -> bool:
    return set(words.split(", ")).isdisjoint(other_words.split(", "))


def _head_start(before: Sequence[Share], move: Move) -> HeadStart | None:
    """The periods before are pooled, so a slow change can first stand out when it is nearly over."""
    last, margin = _in_last_period(before, move.sense)
    is_past_halfway = (last - move.before) / (move.after - move.before) > 1 / 2
    return HeadStart(before[-1].period, last) if is_past_halfway and abs(last - move.before) > margin else None


def _in_last_period(shares: Sequence[Share], sense: int) -> tuple[float, float]:
    return _pooled([each for each in shares if each.period == shares[-1].period], sense)


def _pooled(shares: Sequence[Share], sense: int) -> tuple[float, float]:
    """A sense's share of all these periods' uses, and its margin. A period with no interval could have any share."""
    uses = Counter[str]()
    for each in shares:
        uses[each.period] += each.uses
    own = [each for each in shares if each.sense == sense]
    margins = [uses[each.period] * np.nan_to_num((each.high - each.low) / 2, nan=1) for each in own]
    return sum(each.uses for each in own) / uses.total(), float(np.linalg.norm(margins)) / uses.total()
