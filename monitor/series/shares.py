"""A table of real shares, such as the share of women in each occupation."""

import logging
import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta
from statistics import fmean

from monitor.measures.world import FEWEST_WORDS
from monitor.settings.periods import Period
from monitor.settings.schema import Settings
from monitor.sources.columns import Column, normal
from monitor.sources.tables import Record, read_table
from monitor.text.lexicon import Contrast, Rules, contrasts_of
from monitor.text.tokens import words

log = logging.getLogger(__name__)

_UNKNOWN = {"", "na", "n/a", "nan", "null", "-"}


@dataclass(frozen=True)
class Shares:
    contrast: Contrast
    by_year: dict[int | None, dict[str, float]]  # by token; the year is None in a table without years

    @classmethod
    def read(cls, settings: Settings, rules: Rules) -> "Shares":
        world = settings.world
        assert world
        contrast = _contrast(settings, world.toward)
        of_concept = world.toward or contrast.toward
        others = {normal(name) for names in settings.biases.values() for name in names if name != of_concept}
        if not world.toward and normal(world.share) in others:
            log.warning("The shares in '%s' are taken for those of %s. Set world.toward.", world.share, of_concept)
        concept = re.escape(normal(of_concept))
        columns = {
            "word": Column(["word", "occupation|job|profession|term"], world.word, "world.word"),
            "year": Column(["year", ".*year.*|date"], world.year, "world.year", required=False),
            "share": Column(["share", f"(.*[ _%])?{concept}([ _].*)?", "percent(age)?"], world.share, "world.share"),
        }
        records = read_table(world.path, columns, settings.folder)
        known = [record for record in records if normal(record.cells["share"]) not in _UNKNOWN]
        in_percent = _in_percent([record for record in known if "%" not in record.cells["share"]])
        by_year: dict[int | None, dict[str, float]] = defaultdict(dict)
        seen: dict[tuple[int | None, str], float] = {}
        for record in known:
            share = record.number("share") / (100 if in_percent and "%" not in record.cells["share"] else 1)
            word, year = record.text("word"), _year(record)
            if not 0 <= share <= 1:
                raise record.error("a share must be from 0 to 1, or from 0 to 100")
            if seen.setdefault((year, normal(word)), share) != share:
                raise record.error(f"'{word}' already has another share{f' for {year}' if year else ''}; keep one")
            if words(word):
                by_year[year].setdefault(rules.token(word), share if of_concept == contrast.toward else 1 - share)
        return cls(contrast, dict(by_year))

    def during(self, period: Period) -> dict[str, float]:
        """Each word's mean share over the table's years that the period touches."""
        years = range(period.start.year, (period.end - timedelta(days=1)).year + 1)
        tables = [shares for year, shares in self.by_year.items() if year is None or year in years]
        return {word: fmean(each[word] for each in tables if word in each) for table in tables for word in table}


def _contrast(settings: Settings, concept: str | None) -> Contrast:
    """The second of two concepts has no contrast of its own."""
    contrasts = contrasts_of(settings.biases)
    toward_it = [each for each in contrasts if concept in (None, each.toward)]
    return (toward_it or [each for each in contrasts if concept in each.others])[0]


def _in_percent(records: list[Record]) -> bool:
    """One number over 1 decides it. A small group's per cents can look like fractions, so a mix is no error."""
    if not (large := next((record for record in records if record.number("share") > 1), None)):
        return False
    by_year = defaultdict(list)
    for record in records:
        if record.number("share"):
            by_year[_year(record)].append(record)
    for of_year in by_year.values():
        small = [record for record in of_year if record.number("share") <= 1]
        if len(small) >= FEWEST_WORDS and len(small) > len(of_year) / 2:
            log.warning(
                "%s has %s, so the shares are read as per cent, also the %s at %s. "
                "Write them all as fractions, or all with a %% sign.",
                *(large.place, large.cells["share"], small[0].cells["share"], small[0].place),
            )
            break
    return True


def _year(record: Record) -> int | None:
    if "year" not in record.cells:
        return None
    if len(years := set(re.findall(r"(?<!\d)\d{4}(?!\d)", record.cells["year"]))) != 1:
        raise record.error(f"'{record.cells['year'][:40]}' is not one year; write it with four digits")
    return int(years.pop())
