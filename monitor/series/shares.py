"""A table of real shares, such as the share of women in each occupation."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta
from statistics import fmean

from monitor.settings.periods import Period
from monitor.settings.schema import Settings
from monitor.sources.columns import Column, normal
from monitor.sources.tables import Record, read_table
from monitor.text.lexicon import Contrast, Rules, contrasts_of
from monitor.text.tokens import words

_UNKNOWN = {"", "na", "n/a", "nan", "null", "-"}


@dataclass(frozen=True)
class Shares:
    contrast: Contrast
    by_year: dict[int | None, dict[str, float]]  # by token; the year is None in a table without years

    @classmethod
    def read(cls, settings: Settings, rules: Rules) -> "Shares":
        world = settings.world
        assert world
        contrast = next(each for each in contrasts_of(settings.biases) if world.toward in (None, each.toward))
        concept = re.escape(normal(contrast.toward))
        columns = {
            "word": Column(["word", "occupation|job|profession|term"], world.word, "world.word"),
            "year": Column(["year", ".*year.*|date"], world.year, "world.year", required=False),
            "share": Column(["share", f"(.*[ _%])?{concept}([ _].*)?", "percent(age)?"], world.share, "world.share"),
        }
        records = read_table(world.path, columns, settings.folder)
        known = [record for record in records if normal(record.cells["share"]) not in _UNKNOWN]
        in_percent = any(record.number("share") > 1 for record in known if "%" not in record.cells["share"])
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
                by_year[year].setdefault(rules.token(word), share)
        return cls(contrast, dict(by_year))

    def during(self, period: Period) -> dict[str, float]:
        """Each word's mean share over the table's years that the period touches."""
        years = range(period.start.year, (period.end - timedelta(days=1)).year + 1)
        tables = [shares for year, shares in self.by_year.items() if year is None or year in years]
        return {word: fmean(each[word] for each in tables if word in each) for table in tables for word in table}


def _year(record: Record) -> int | None:
    if "year" not in record.cells:
        return None
    if len(years := set(re.findall(r"(?<!\d)\d{4}(?!\d)", record.cells["year"]))) != 1:
        raise record.error(f"'{record.cells['year'][:40]}' is not one year; write it with four digits")
    return int(years.pop())
