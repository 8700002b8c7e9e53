"""The SQL views that a report is made from, read in one transaction."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd
import sqlalchemy as sa

from monitor.errors import InputError
from monitor.report.plain_words import from_to
from monitor.results.database import Session
from monitor.settings.default_encoder import misfit_note
from monitor.text.lexicon import Contrast, contrasts_of

_SERIES = ("bias_trend", "association_trend", "drift_trend", "score_trend", "neighbours", "senses")
_OF_THE_PERIOD = ("corpus", "period_start", "provisional", "run_id")
_VIEWS = (
    *("period_stats", "group_trend", "stories", "changes", "discoveries", "evidence", "context_words", "passages"),
    *("word_paths", "corpus_health", "tracked_words", "concept_words", "related_words", "concept_quality"),
    *("downstream_trend", "world_trend", "analogies", "mention_trend", "segment_trend", "segment_gaps", "drivers"),
    *("sense_passages", "pretrained_models"),
)
_QUOTING = ("passages", "sense_passages")
_REPEATS_PER_PERIOD = 15
PageData = dict[str, Any]  # on its way from a view to a template or a chart


@dataclass(frozen=True)
class Views:
    corpus: str
    run: dict[str, Any]  # the row of run_history that published these results
    frames: dict[str, pd.DataFrame]
    quotes: bool

    @classmethod
    def read(cls, session: Session, quotes: bool) -> "Views":
        frames = {
            name: read_view(session, name, sa.true() if quotes or name not in _QUOTING else sa.false())
            for name in _VIEWS
        }
        largest = session.view("repeated_text").c.rank <= _REPEATS_PER_PERIOD
        frames["repeated_text"] = read_view(session, "repeated_text", largest if quotes else sa.false())
        frames["document_fields"] = _cited_fields(session, quotes)
        periods = frames["period_stats"].sort_values("period_start", ignore_index=True)
        if periods.empty:
            raise InputError(f"There are no results for '{session.corpus}' yet. Run `monitor run` first.")
        frames |= {name: _read_series(session, name, periods) for name in _SERIES}
        run = read_view(session, "run_history", session.view("run_history").c.id == int(periods.run_id[0]))
        return cls(session.corpus, records(run)[0], frames | {"period_stats": periods}, quotes)

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self.frames[name]

    @cached_property
    def settings(self) -> dict[str, Any]:
        return json.loads(self.run["settings"])

    @cached_property
    def contrasts(self) -> list[Contrast]:
        return contrasts_of(self.settings["biases"])

    @cached_property
    def lists(self) -> dict[str, list[str]]:
        tracked = self["tracked_words"].sort_values("position")
        return {str(name): list(words) for name, words in tracked.groupby("word_group", sort=False).word}

    @cached_property
    def words(self) -> list[str]:
        return list(dict.fromkeys(word for words in self.lists.values() for word in words))

    @property
    def fewest_uses(self) -> int:
        return self.settings["changes"]["min_occurrences"]

    @property
    def has_text(self) -> bool:
        return not self.settings["vectors"]

    @property
    def segmentations(self) -> list[str]:
        return list(self.settings.get("segments", ()))

    @property
    def unit_name(self) -> str:
        """What counts as one piece of evidence."""
        clusters = sorted({source["cluster"] for source in self.settings["sources"] if source["cluster"]})
        return f"groups of documents (by {' or '.join(clusters)})" if clusters else "documents"

    @cached_property
    def source_line(self) -> str:
        labels, version = self["period_stats"].period, json.loads(self.run["versions"])["corpus-monitor"]
        made = f"corpus-monitor {version}, run {self.run['id']} of {self.run['started_at'][:10]}"
        return f"{self.corpus}, {from_to(labels.iloc[0], labels.iloc[-1])}. Measured by {made}."

    @property
    def encoder_misfit(self) -> str | None:
        encoder = self.settings.get("contextual")
        return misfit_note(encoder["model"], self.settings.get("language")) if encoder else None

    def contrast(self, bias: str, toward: str) -> Contrast:
        return next(each for each in self.contrasts if (each.bias, each.toward) == (bias, toward))

    @cached_property
    def words_with_senses(self) -> list[str]:
        """Those that have several."""
        divided = set(self["senses"].word[self["senses"].sense > 1])
        return [word for word in self.words if word in divided]

    @cached_property
    def metrics(self) -> list[str]:
        return sorted(self["bias_trend"].metric.unique(), key=lambda name: (name != "centred_cosine", name))


def read_view(session: Session, name: str, *where: Any, without: tuple[str, ...] = ()) -> pd.DataFrame:
    view = session.view(name)
    columns = [column for column in view.c if column.name not in without]
    result = session.connection.execute(sa.select(*columns).where(session.matching(view), *where))
    chunks = [pd.DataFrame(list(map(tuple, rows)), columns=list(result.keys())) for rows in result.partitions(20_000)]
    return pd.concat(chunks, ignore_index=True) if chunks else pd.DataFrame(columns=list(result.keys()))


def _read_series(session: Session, name: str, periods: pd.DataFrame) -> pd.DataFrame:
    """A third of a long series' cells only repeat its periods' own, and are quicker to copy than to fetch."""
    rows = read_view(session, name, without=_OF_THE_PERIOD)
    return rows.merge(periods[["period", *_OF_THE_PERIOD]], on="period", how="left")[session.view(name).c.keys()]


def _cited_fields(session: Session, quotes: bool) -> pd.DataFrame:
    """The titles and links of the quoted documents."""
    fields, cited = session.view("document_fields"), sa.select(session.view("passages").c.document_id)
    cited_for_senses = sa.select(session.view("sense_passages").c.document_id)
    wanted = fields.c.id.in_(sa.union(cited, cited_for_senses)) if quotes else sa.false()
    return read_view(session, "document_fields", fields.c.field.in_(["title", "link"]), wanted)


def records(frame: pd.DataFrame) -> list[PageData]:
    """Plain rows, with None for NULL."""
    cells, names = frame.to_numpy(object, copy=True), list(frame.columns)
    cells[pd.isna(cells)] = None
    return [dict(zip(names, row, strict=True)) for row in cells.tolist()]
