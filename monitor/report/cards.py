"""Stories, findings and gaps, each with all that its card shows."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import urlencode

import pandas as pd

from monitor.enums import Course
from monitor.report.plain_words import COURSES, GAP, NOTES, STEP, TREND
from monitor.report.views import PageData, Views, records

PER_USES = 100
_SCOPES = ("word", "group", "corpus")
_WEB_ADDRESS = re.compile(r"https?://[^\s<>]+", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Quote:
    side: str
    choice: str
    text: str
    marks: str
    date: str
    document_id: str
    title: str | None
    link: str | None  # only ever http or https
    segments: list[str]

    @property
    def pieces(self) -> list[tuple[str, str | None]]:
        """The text cut into plain and marked runs."""
        found: list[tuple[str, str | None]] = []
        at = 0
        for start, end, role in json.loads(self.marks):
            found += [(self.text[at:start], None), (self.text[start:end], role)]
            at = end
        return [*found, (self.text[at:], None)]


@dataclass(frozen=True)
class Topic:
    """What a card is about, in the columns of the views."""

    scope: str
    word: str | None
    word_group: str | None
    bias: str | None  # None for a change of meaning
    toward: str | None
    lens: str

    @property
    def subject(self) -> tuple[str | None, str | None]:
        return self.word, self.word_group

    @property
    def name(self) -> str:
        return (
            f"'{self.word}'" if self.word else f"the list '{self.word_group}'" if self.word_group else "the whole text"
        )


@dataclass(kw_only=True, eq=False)
class Card:
    id: str
    finding_id: str
    topic: Topic
    course: str
    period: str | None
    last_period: str | None
    provisional: bool
    headline: str
    detail: str
    note: str
    effect: float  # for bias, near every 100 uses
    interval: tuple[float, float] | None
    q_value: float
    evidence: PageData | None  # the row of that view
    quotes: list[Quote]
    context: list[PageData]
    drivers: list[PageData]
    segmentation: str | None = None
    segment: str | None = None
    folded: list["Card"] = field(default_factory=list)

    @property
    def is_story(self) -> bool:
        return self.id.startswith("s-")

    @property
    def stands(self) -> bool:
        return self.course in (Course.LASTING, Course.GRADUAL)

    @property
    def has_lasted(self) -> bool:
        return self.stands or self.course == Course.ENDED

    @property
    def address(self) -> str:
        """Opens its subject, under its bias, lens and period."""
        topic = self.topic
        subject = {"word": topic.word} if topic.word else {"list": topic.word_group or ""}
        view = {"bias": topic.bias, "toward": topic.toward, "lens": topic.bias and topic.lens}
        view |= {"period": self.period, "by": self.segmentation}
        return "#" + urlencode(subject | {name: value for name, value in view.items() if value})


class Cards:
    def __init__(self, views: Views) -> None:
        self._views = views
        self._evidence = {row["finding_id"]: row for row in records(views["evidence"])}
        self._passages, self._context = (_by_finding(views[name], "rank") for name in ("passages", "context_words"))
        fields = views["document_fields"]
        self._fields = dict(zip(zip(fields.source, fields.id, fields.field, strict=True), fields.value, strict=True))

    def tracked(self) -> list[Card]:
        """Stories, and the findings that began none. Those that stand come first, and the latest first among them."""
        stories, changes = self._views["stories"], self._views["changes"]
        findings = changes[(changes.verdict == "changed") & changes.repeats.isna()]
        findings = findings[~findings.finding_id.isin(stories.first_finding_id)]
        cards = [self._card(row, row["course"]) for row in records(stories)] + self._findings(findings)
        place = {label: at for at, label in enumerate(self._views["period_stats"].period)}
        cards.sort(key=lambda card: (_SCOPES.index(card.topic.scope), card.q_value, card.id))
        return sorted(cards, key=lambda card: (list(COURSES).index(card.course), -place[card.period]))

    def discovered(self, most_rank: int) -> list[Card]:
        rows = self._views["discoveries"]
        return self._findings(rows[rows["rank"] <= most_rank].sort_values(["rank", "finding_id"]))

    def gaps(self) -> list[Card]:
        """The surest first. With two segments, each gap is also the other's, and is told once."""
        rows = self._views["segment_gaps"]
        rows = rows[rows.verdict == "differs"].assign(size=lambda each: each.effect.astype(float).abs().round(9))
        rows = rows.sort_values(["test", "q_value", "effect", "finding_id"], ascending=[True, True, False, True])
        rows = rows.drop_duplicates(["segmentation", "test", "bias", "toward", "word", "word_group", "size"])
        return [self._card(row, GAP if row["test"] == "gap" else TREND) for row in records(rows)]

    def _findings(self, rows: pd.DataFrame) -> list[Card]:
        return [self._card(row, TREND if row["test"] == "trend" else STEP) for row in records(rows)]

    def _card(self, row: PageData, course: str) -> Card:
        """From a row of `stories`, `changes`, `discoveries` or `segment_gaps`."""
        evidence = self._evidence.get(finding_id := row["finding_id"])
        headline = evidence["headline"] if evidence else row["sentence"].removesuffix(".")
        detail = evidence["sentence"].removeprefix(f"{headline}. ") if evidence else ""
        scale = PER_USES if row["bias"] else 1
        return Card(
            id=f"s-{row['story_id']}" if "story_id" in row else f"f-{finding_id}",
            finding_id=finding_id,
            topic=Topic(*(row[name] for name in ("scope", "word", "word_group", "bias", "toward", "lens"))),
            course=course,
            period=row.get("period"),
            last_period=row.get(
                "last_period", self._views["period_stats"].period.iloc[-1] if course == TREND else None
            ),
            provisional=bool(row.get("provisional")),
            headline=row.get("headline") or headline,
            detail=detail,
            note=row.get("note") or NOTES[course],
            effect=scale * row["effect"],
            interval=None if row.get("low") is None else (scale * row["low"], scale * row["high"]),
            q_value=row["q_value"],
            evidence=evidence,
            quotes=list(map(self.quote, self._passages[finding_id])),
            context=self._context[finding_id],
            drivers=self._drivers[finding_id],
            segmentation=row.get("segmentation"),
            segment=row.get("segment"),
        )

    def quote(self, row: PageData) -> Quote:
        title, link = (self._fields.get((row["source"], row["document_id"], name)) for name in ("title", "link"))
        return Quote(
            side=row["side"],
            choice=row["choice"],
            text=row["passage"],
            marks=row["marks"],
            date=row["date"][:10],
            document_id=row["document_id"],
            title=title,
            link=link.strip() if link and _WEB_ADDRESS.fullmatch(link.strip()) else None,
            segments=[f"{name}: {value}" for name, value in json.loads(row["segments"] or "{}").items()],
        )

    @cached_property
    def _drivers(self) -> dict[str, list[PageData]]:
        """The largest part first."""
        rows = self._views["drivers"].astype({"within": float, "mix": float})
        return _by_finding(rows.assign(order=-rows.within.abs() - rows.mix.abs()), "order")


def with_folded(cards: Iterable[Card]) -> list[Card]:
    return [each for card in cards for each in (card, *card.folded)]


def _by_finding(frame: pd.DataFrame, order: str) -> dict[str, list[PageData]]:
    found = defaultdict(list)
    for row in records(frame.sort_values(order)):
        found[row["finding_id"]].append(row)
    return found
