"""The words that have several senses, with what the report shows of each."""

from collections import Counter
from dataclasses import dataclass

import pandas as pd

from monitor.report.cards import Cards, Quote
from monitor.report.views import PageData, Views, records

MOST_WORDS = 60  # keeps the file small enough to mail
_PASSAGES = 2
_LATER_WORDS = 3
_WAS_COMMON = 0.1
_FEWEST_USES = 10


@dataclass(frozen=True)
class Sense:
    number: int
    label: str
    first: PageData  # its first and last rows in the view
    last: PageData
    quotes: list[Quote]
    quoted_anew_in: str | None  # the period of the quotes, if that is not its first
    later_words: str | None  # those near it in that period

    @property
    def name(self) -> str:
        """The label alone would not fit the later quotes."""
        return f"{self.label} (later: {self.later_words})" if self.later_words else self.label


def senses_of(views: Views, cards: Cards) -> dict[str, list[Sense]]:
    """By word. Those whose shares moved most come first."""
    shares = views["senses"][views["senses"].word.isin(views.words_with_senses)].sort_values("period_start")
    passages = views["sense_passages"].sort_values("rank")
    is_latest = passages.period == passages.groupby(["word", "sense"]).period.transform("last")
    quoted: dict[tuple[str, int], list[PageData]] = {}
    for row in records(passages[is_latest].groupby(["word", "sense"]).head(_PASSAGES)):
        quoted.setdefault((row["word"], row["sense"]), []).append(row)
    found: dict[str, list[Sense]] = {word: [] for word in views.words_with_senses}
    for _, rows in shares.groupby(["word", "sense"]):
        first, last = records(rows.iloc[[0, -1]])
        own = quoted.get((first["word"], first["sense"]), [])
        anew_in = own[0]["period"] if own and own[0]["period"] != first["period"] else None
        later_words = next(iter(rows.words_near[rows.period == anew_in].dropna()), None)
        quotes = list(map(cards.quote, own))
        found[first["word"]].append(Sense(first["sense"], first["label"], first, last, quotes, anew_in, later_words))
    moved = {word: _movement(rows) for word, rows in shares.groupby("word")}
    return dict(sorted(found.items(), key=lambda each: -moved[each[0]])[:MOST_WORDS])


def legend_notes(views: Views) -> list[PageData]:
    """A `note` for each word's sense whose label or whose bars would mislead by themselves."""
    shares = views["senses"][views["senses"].word.isin(views.words_with_senses)].sort_values("period_start")
    labels = shares.drop_duplicates(["word", "sense"])
    in_labels = Counter((row["word"], each) for row in records(labels) for each in row["label"].split(", "))
    noted = []
    for _, rows in shares.groupby(["word", "sense"]):
        (first,), notes = records(rows.head(1)), []
        later = _mostly_near(rows.iloc[1:].dropna(subset="words_near"))
        label = first["label"].split(", ")
        has_ceded = in_labels[first["word"], label[0]] > 1 and label[0] not in later
        if later and (has_ceded or set(later).isdisjoint(label)):
            notes.append(f"later mostly: {', '.join(later)}")
        if first["sense"] > 1 and (before := first["share_before"] or 0) >= _WAS_COMMON:
            notes.append(f"already {before:.0%} before it was told apart")
        if notes:
            noted.append({"word": first["word"], "sense": first["sense"], "note": "; ".join(notes)})
    return noted


def _mostly_near(rows: pd.DataFrame) -> list[str]:
    uses_near = Counter[str]()
    for words, uses in zip(rows.words_near, rows.uses, strict=True):
        uses_near.update(dict.fromkeys(words.split(", "), uses))
    return [word for word, _ in uses_near.most_common(_LATER_WORDS)]


def _movement(shares: pd.DataFrame) -> float:
    """The most that one of a word's senses gained or lost, between the first and last periods with uses enough."""
    solid = shares[shares.groupby("period").uses.transform("sum") >= _FEWEST_USES]
    table = solid.pivot(index="period_start", columns="sense", values="share").fillna(0)
    return float((table.iloc[-1] - table.iloc[0]).abs().max()) if len(table) else 0.0
