"""Tells a change in a word from a name that holds it, such as the Recovery Act or Paul Lusaka."""

import re
from collections import Counter

from monitor.enums import Pick, Side
from monitor.findings.outcomes import Evidence
from monitor.text.spans import Excerpt

_WORD_BEFORE = re.compile(r"\w.*\s(\w+) $")  # but not the sentence's first, which has a capital anyway
_WORD_AFTER = re.compile(r" (\w+)")


def rests_on_a_name(evidence: Evidence) -> bool:
    """Most of one side's clearest passages make the word part of a name, which it is not always."""
    quotations = evidence.quotations
    is_also_small = any(initial.islower() for each in quotations for initial in _initials(each.excerpt))
    for side in (Side.BEFORE, Side.AFTER):
        # A still side's clearest show its new company, which may be a name that has no part in the change.
        choice = Pick.TYPICAL if side is evidence.still_side else Pick.CLEAREST
        excerpts = [each.excerpt for each in quotations if (each.side, each.choice) == (side, choice)]
        if is_also_small:
            named = sum(map(_has_capital, excerpts))
        else:
            elsewhere = {name for each in quotations if each.side != side for name in _longer_names(each.excerpt)}
            names = Counter(name for excerpt in excerpts for name in _longer_names(excerpt) - elsewhere)
            named = max(names.values(), default=0)
        if named > len(excerpts) / 2:
            return True
    return False


def side_with_capitals(evidence: Evidence) -> Side | None:
    """The side on which most of the clearest passages give the word a capital, if none on the other side does."""
    clearest = [each for each in evidence.quotations if each.choice is Pick.CLEAREST and _initials(each.excerpt)]
    for side in (Side.BEFORE, Side.AFTER):
        own = [_has_capital(each.excerpt) for each in clearest if each.side is side]
        other = [_has_capital(each.excerpt) for each in clearest if each.side is not side]
        is_mostly_capital = sum(own) > max(1, len(own) / 2)
        if is_mostly_capital and other and not any(other) and side is not evidence.still_side:
            return side
    return None


def _has_capital(excerpt: Excerpt) -> bool:
    return any(map(str.isupper, _initials(excerpt)))


def _initials(excerpt: Excerpt) -> list[str]:
    """The word's first letter at each use, unless it opens the sentence."""
    own = (mark for mark in excerpt.marks if mark.role == "word")
    return [excerpt.text[mark.start] for mark in own if any(map(str.isalpha, excerpt.text[: mark.start]))]


def _longer_names(excerpt: Excerpt) -> set[str]:
    """The words with a capital that stand right beside the word."""
    text, own = excerpt.text, [mark for mark in excerpt.marks if mark.role == "word"]
    beside = [_WORD_BEFORE.search(text[: mark.start]) for mark in own]
    beside += [_WORD_AFTER.match(text[mark.end :]) for mark in own]
    return {found[1] for found in beside if found and found[1].istitle()}
