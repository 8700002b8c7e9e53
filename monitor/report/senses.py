"""The words that have several senses, with what the report shows of each."""

from dataclasses import dataclass

from monitor.report.cards import Cards, Quote
from monitor.report.views import PageData, Views, records

MOST_WORDS = 60  # keeps the file small enough to mail
_PASSAGES = 2


@dataclass(frozen=True)
class Sense:
    number: int
    label: str
    first: PageData  # its first and last rows in the view
    last: PageData
    quotes: list[Quote]


def senses_of(views: Views, cards: Cards) -> dict[str, list[Sense]]:
    """By word. Those whose shares moved most come first."""
    shares = views["senses"][views["senses"].word.isin(views.words_with_senses)].sort_values("period_start")
    passages = views["sense_passages"][views["sense_passages"]["rank"] <= _PASSAGES].sort_values("rank")
    quoted: dict[tuple[str, int], list[Quote]] = {}
    for row in records(passages):
        quoted.setdefault((row["word"], row["sense"]), []).append(cards.quote(row))
    found: dict[str, list[Sense]] = {word: [] for word in views.words_with_senses}
    for _, rows in shares.groupby(["word", "sense"]):
        first, last = records(rows.iloc[[0, -1]])
        quotes = quoted.get((first["word"], first["sense"]), [])
        found[first["word"]].append(Sense(first["sense"], first["label"], first, last, quotes))
    return dict(sorted(found.items(), key=lambda each: -_movement(each[1][0]))[:MOST_WORDS])


def _movement(sense: Sense) -> float:
    """That of a word's first sense tells how far all moved, since the others came out of it."""
    return abs(sense.last["share"] - sense.first["share"])
