"""Findings in plain words. They speak of how the text uses words, never of people."""

import re
from typing import Any

from monitor.text.lexicon import Contrast


def headline(row: dict[str, Any], evidence: dict[str, Any], contrast: Contrast | None) -> str:
    subject = {
        "word": f"'{row['word']}'",
        "group": f"The list '{row['word_group']}'",
        "corpus": "The text as a whole",
    }[row["scope"]]
    period = span([row["period"]])
    when = f"over time, most clearly from {period}" if row["test"] == "trend" else f"in {period}"
    if contrast is None:
        return f"{subject} came to be used differently {when}"
    if row["lens"] == "direct" and len(contrast.others) == 1:
        nearer, further = (contrast.toward, contrast.others[0])[:: 1 if row["effect"] > 0 else -1]
        (old, new), (other_old, other_new) = evidence["rates"][nearer], evidence["rates"][further]
        if 4 * (new - old) < other_old - other_new:  # nearly all of it is the other concept's words going
            return f"{subject} moved away from {further}, relative to {nearer}, {when}"
    if row["effect"] > 0 or len(contrast.others) == 1:
        return f"{subject} moved toward {contrast.toward if row['effect'] > 0 else contrast.others[0]} {when}"
    return f"{subject} moved away from {contrast.toward} {when}"


def detail(row: dict[str, Any], evidence: dict[str, Any], before: str, after: str) -> str:
    if row["lens"] == "direct":
        rates = (
            f"{concept} words went from {old:.1f} to {new:.1f}" for concept, (old, new) in evidence["rates"].items()
        )
        near = "any word" if row["scope"] == "corpus" else "it" if row["scope"] == "word" else "its words"
        return f"Near every 100 uses of {near}, {_joined(list(rates))} ({before} against {after})."
    parts = []
    for adverb, rose in (("more", True), ("less", False)):
        words = [word for word in evidence["context_words"] if (word["rate_after"] > word["rate_before"]) == rose]
        if words:
            parts.append(f"{adverb} often near " + _joined([f"'{word['context_word']}'" for word in words[:3]]))
    subject = {"word": "it stands", "group": "its words stand", "corpus": "words stand"}[row["scope"]]
    lean = "The words around lean more that way: compared" if row["lens"] == "thematic" else "Compared"
    return f"{lean} with {before}, {subject} {', and '.join(parts) or 'among other words'}."


def span(labels: list[str]) -> str:
    if all(re.fullmatch(r"\d{4}-\d{4}", label) for label in labels):
        return f"{labels[0][:4]}-{labels[-1][5:]}"
    first, last = (f"the {label}" if label.endswith("0s") else label for label in (labels[0], labels[-1]))
    return first if len(labels) == 1 else f"{first} to {last}"


def _joined(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
