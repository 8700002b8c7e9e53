"""Quotes the sentence behind a use, in the words of its document."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from monitor.findings.comparison import Comparison
from monitor.tasks.hashing import text_digest
from monitor.text.spans import uses_at


@dataclass(frozen=True)
class Spot:
    document: int
    offset: int
    roles: dict[str, str]  # the other tokens to mark, and as what
    marks_word: bool
    passage: dict[str, Any]  # receives the result


def quote(comparison: Comparison, spots: list[Spot]) -> None:
    """Give each spot's passage its period, document, text and marks."""
    by_period: dict[int, dict[int, list[Spot]]] = defaultdict(lambda: defaultdict(list))
    for spot in spots:
        period = int(np.searchsorted(comparison.first_document, spot.document, side="right")) - 1
        by_period[period][spot.document - int(comparison.first_document[period])].append(spot)
    for period, by_document in by_period.items():
        stored = comparison.periods[period]
        offsets = {document: [spot.offset for spot in spots] for document, spots in by_document.items()}
        for document, text, uses in uses_at(comparison.workspace, stored, offsets):
            for spot, use in zip(by_document[document], uses, strict=True):
                roles = spot.roles | ({use.word: "word"} if spot.marks_word else {})
                excerpt = use.excerpt(roles, comparison.question.rewriting)
                spot.passage.update(excerpt, period=stored.label, text_digest=text_digest(text))
