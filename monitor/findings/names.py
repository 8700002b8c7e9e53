"""Tells a change in a word from a name that holds it, such as the Recovery Act or the Millennium Goals."""

from collections.abc import Sequence

from monitor.enums import Pick, Side
from monitor.findings.outcomes import Quotation
from monitor.text.spans import Excerpt


def rests_on_a_name(quotations: Sequence[Quotation]) -> bool:
    """The word is also written small, but most of one side's clearest passages give it a capital."""
    if not any(initial.islower() for each in quotations for initial in _initials(each.excerpt)):
        return False
    for side in (Side.BEFORE, Side.AFTER):
        clearest = [each.excerpt for each in quotations if (each.side, each.choice) == (side, Pick.CLEAREST)]
        named = sum(any(map(str.isupper, _initials(excerpt))) for excerpt in clearest)
        if named > len(clearest) / 2:
            return True
    return False


def _initials(excerpt: Excerpt) -> list[str]:
    """The word's first letter at each use, unless it opens the sentence."""
    own = (mark for mark in excerpt.marks if mark.role == "word")
    return [excerpt.text[mark.start] for mark in own if any(map(str.isalpha, excerpt.text[: mark.start]))]
