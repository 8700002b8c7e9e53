"""Findings with their evidence, ranked for a reader."""

import json
from collections import defaultdict
from statistics import median
from typing import Any

from monitor.report.views import PageData, Views, records

_SCOPES = ("word", "group", "corpus")
_COURSES = ("lasting", "gradual", "new", "ended", "spike")


def read_findings(views: Views, view: str) -> list[PageData]:
    """From `changes` or `discoveries`. Sturdy findings on single words lead, the largest first."""
    evidence, frame = _evidence(views), views[view]
    findings: list[PageData] = [
        evidence[row["finding_id"]] | row
        for row in records(frame[frame.verdict == "changed"])
        if view == "discoveries" or not row["repeats"]
    ]
    effects = defaultdict(list)
    for finding in findings:
        effects[finding["lens"], finding["test"]].append(abs(finding["effect"]))
    usual = {unit: median(sizes) for unit, sizes in effects.items()}
    return sorted(findings, key=lambda finding: _rank(finding, usual[finding["lens"], finding["test"]]))


def read_stories(views: Views) -> list[PageData]:
    """Those that stand come first, and the latest first among them."""
    evidence = _evidence(views)
    rows = records(views["stories"].sort_values(["period_start", "q_value"], ascending=[False, True]))
    stories = [evidence[row["finding_id"]] | row | {"test": "story"} for row in rows]
    return sorted(stories, key=lambda story: _COURSES.index(story["course"]))


def _evidence(views: Views) -> dict[str, PageData]:
    context, passages = defaultdict(list), defaultdict(list)
    for row in records(views["context_words"].sort_values("rank")):
        rates = {"before": round(row["rate_before"], 2), "after": round(row["rate_after"], 2)}
        context[row["finding_id"]].append({"word": row["context_word"]} | rates)
    for row in records(views["passages"].sort_values("rank")):
        passages[row["finding_id"]].append(row)
    return {
        row["finding_id"]: row
        | {"detail": row["sentence"].removeprefix(f"{row['headline']}. ")}
        | {"context": context[row["finding_id"]], "passages": passages[row["finding_id"]]}
        for row in records(views["evidence"])
    }


def split_leading(findings: list[PageData], count: int) -> tuple[list[PageData], list[PageData]]:
    """The findings to show in full, one for each subject, and the rest."""
    leading: dict[tuple[Any, ...], PageData] = {}
    rest = []
    for finding in findings:
        subject = (finding["word"], finding["word_group"], finding["kind"])
        if subject in leading or len(leading) == count:
            rest.append(finding)
        else:
            leading[subject] = finding
    return list(leading.values()), rest


def pieces(passage: PageData) -> list[tuple[str, str | None]]:
    """A passage cut into plain and marked runs of text."""
    text, at = passage["passage"], 0
    found: list[tuple[str, str | None]] = []
    for start, end, role in json.loads(passage["marks"]):
        found += [(text[at:start], None), (text[start:end], role)]
        at = end
    return [*found, (text[at:], None)]


def _rank(finding: PageData, usual_effect: float) -> tuple[Any, ...]:
    """By size, since q mostly tells how common a word is. Each lens has its own unit, hence the ratio."""
    size = abs(finding["effect"]) / (usual_effect or 1)
    fragile = not finding["survives_document"]
    indirect = finding["lens"] == "thematic"
    return _SCOPES.index(finding["scope"]), fragile, indirect, -size, finding["q_value"], finding["finding_id"]


def read_gaps(views: Views) -> list[PageData]:
    """The surest first, with evidence where there is any."""
    evidence = _evidence(views)
    rows = records(views["segment_gaps"].sort_values(["q_value", "finding_id"]))
    return [evidence.get(row["finding_id"], {}) | row | {"test": "gap"} for row in rows]
