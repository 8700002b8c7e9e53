"""The three benchmark corpora, read from a folder of JSON Lines files. docs/accuracy.md names their origins."""

import json
import lzma
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from monitor.results.documents import Entry
from monitor.settings.periods import Period
from monitor.settings.schema import Settings
from monitor.sources.documents import clean
from monitor.study.prepare import Roster
from monitor.tasks.hashing import text_digest, words_digest

Document = dict[str, Any]

GENDER = {
    "female": ["she", "her", "woman", "women", "girl", "mother", "daughter", "wife"],
    "male": ["he", "his", "him", "man", "men", "boy", "father", "son", "husband"],
}
FRAME = {
    "conflict": ["war", "conflict", "military", "weapons", "armed", "violence"],
    "economy": ["trade", "economic", "growth", "investment", "markets", "prices"],
}
CORPORA: dict[str, dict[str, Any]] = {
    "white-house": {"files": "whitehouse.jsonl.xz", "period": "year", "cluster": "date", "concepts": GENDER}
    | {"words": ["climate change", "teacher", "doctor", "nurse", "senator", "leader", "energy", "pay"]},
    "novels": {"files": "novels_*.jsonl.xz", "period": "20y", "cluster": "author", "concepts": GENDER}
    | {"words": ["police officer", "nurse", "doctor"]},
    "un": {"files": "ungdc_*.jsonl.xz", "period": "decade", "cluster": "country", "concepts": FRAME}
    | {"words": ["climate", "environment", "security", "women", "children", "refugees", "energy", "peace"]},
}


def read(data: Path, name: str) -> Iterator[Document]:
    for path in sorted(data.glob(CORPORA[name]["files"])):
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            yield from map(json.loads, lines)


def settings_for(name: str, **changes: Any) -> Settings:
    corpus = CORPORA[name]
    given = {"name": name, "period": corpus["period"], "concepts": corpus["concepts"]}
    given |= {"biases": {"bias": list(corpus["concepts"])}, "track": {"words": corpus["words"]}}
    return Settings.model_validate(given | changes)


def rosters_from(documents: Iterable[Document], settings: Settings, cluster: str | None = None) -> list[Roster]:
    texts: dict[str, str] = {}
    periods: dict[Period, list[Entry]] = {}
    calendar = settings.calendar
    for document in documents:
        text = clean(document["text"])
        texts[digest := text_digest(text)] = text
        key = digest if settings.exact_copies else words_digest(text)
        if period := calendar.place(document["date"]):
            entry = Entry(key, document["date"], document.get(cluster or "", ""), "", digest)
            periods.setdefault(period, []).append(entry)
    return [
        Roster(period, sorted(entries), lambda keys: map(texts.__getitem__, keys))
        for period, entries in sorted(periods.items())
    ]


def print_row(*cells: Any) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def share(outcomes: Sequence[bool]) -> str:
    return f"{sum(outcomes) / len(outcomes):.1%} of {len(outcomes)}" if outcomes else "-"
