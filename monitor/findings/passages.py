"""Quotes the sentence behind a use, in the words of its document."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from monitor.enums import Pick, Side
from monitor.findings.comparison import Comparison
from monitor.findings.outcomes import Quotation
from monitor.tasks.hashing import text_digest
from monitor.text.spans import uses_at


@dataclass(frozen=True, eq=False)
class Spot:
    side: Side
    document: int
    offset: int
    roles: dict[str, str]  # the other tokens to mark, and as what
    marks_word: bool = True
    choice: Pick = Pick.TYPICAL


def quote(comparison: Comparison, spots: Iterable[Spot]) -> dict[Spot, Quotation]:
    """Give it all spots at once, since each period's texts are read once."""
    by_period: dict[int, dict[int, list[Spot]]] = defaultdict(lambda: defaultdict(list))
    for spot in spots:
        period = int(np.searchsorted(comparison.first_document, spot.document, side="right")) - 1
        by_period[period][spot.document - int(comparison.first_document[period])].append(spot)
    quotations = {}
    for period, by_document in by_period.items():
        stored = comparison.periods[period]
        offsets = {document: [spot.offset for spot in spots] for document, spots in by_document.items()}
        digests = comparison.workspace.read(stored.sifted, "digests") if stored.counted else None
        for document, text, uses in uses_at(comparison.workspace, stored, offsets):
            stored_as = digests[document] if digests else text_digest(text)
            for spot, use in zip(by_document[document], uses, strict=True):
                roles = spot.roles | ({use.word: "word"} if spot.marks_word else {})
                excerpt = use.excerpt(roles, comparison.question.rewriting)
                segments = {
                    name: each.names[each.of_document[spot.document]] for name, each in comparison.segments.items()
                }
                quotations[spot] = Quotation(spot.side, stored.label, stored_as, excerpt, spot.choice, segments)
    return quotations
