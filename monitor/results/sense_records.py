"""The results on senses. docs/sql.md says what each column means."""

from dataclasses import dataclass

from monitor.estimate import Estimate
from monitor.results.records import Passage, Result


@dataclass(frozen=True, kw_only=True)
class SenseShare(Result):
    table = "senses"
    period: str
    word: str
    sense: int
    label: str
    estimate: Estimate
    uses: int
    words_near: str | None = None
    share_before: float | None = None


@dataclass(frozen=True, kw_only=True)
class SensePassage(Result):
    table = "sense_passages"
    word: str
    sense: int
    rank: int
    period: str
    source: str
    document_id: str
    date: str
    text_digest: str
    passage: str
    marks: str
    segments: str | None

    @classmethod
    def of(cls, word: str, sense: int, rank: int, passage: Passage) -> "SensePassage":
        return cls(
            word=word,
            sense=sense,
            rank=rank,
            period=passage.period,
            source=passage.source,
            document_id=passage.document_id,
            date=passage.date,
            text_digest=passage.text_digest,
            passage=passage.passage,
            marks=passage.marks,
            segments=passage.segments,
        )
