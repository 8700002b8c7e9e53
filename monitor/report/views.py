"""The SQL views that a report is made from, read in one transaction."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd
import sqlalchemy as sa

from monitor.errors import InputError
from monitor.results.database import Session
from monitor.text.lexicon import Contrast, contrasts_of

_VIEWS = (
    *("period_stats", "bias_trend", "association_trend", "group_trend", "drift_trend", "score_trend"),
    *("stories", "changes", "discoveries", "evidence", "context_words", "passages", "neighbours", "word_paths"),
    *("corpus_health", "repeated_text", "tracked_words", "concept_words", "related_words", "concept_quality"),
    *("downstream_trend", "world_trend", "analogies"),
)
_QUOTING = ("passages", "repeated_text")
PageData = dict[str, Any]  # on its way from a view to a template or a chart
_UNUSED = {"corpus", "run_id"}


@dataclass(frozen=True)
class Views:
    corpus: str
    run: dict[str, Any]  # the row of run_history that published these results
    frames: dict[str, pd.DataFrame]
    quotes: bool

    @classmethod
    def read(cls, session: Session, quotes: bool) -> "Views":
        def frame(name: str, *where: Any, keep: tuple[str, ...] = ()) -> pd.DataFrame:
            view = session.view(name)
            columns = [column for column in view.c if column.name not in _UNUSED or column.name in keep]
            result = session.connection.execute(sa.select(*columns).where(session.matching(view), *where))
            chunks = [pd.DataFrame(rows, columns=list(result.keys())) for rows in result.partitions(50_000)]
            return pd.concat(chunks, ignore_index=True) if chunks else pd.DataFrame(columns=list(result.keys()))

        frames = {name: frame(name, sa.true() if quotes or name not in _QUOTING else sa.false()) for name in _VIEWS}
        frames["segment_gaps"] = frame("segment_gaps", session.view("segment_gaps").c.verdict == "differs")
        periods = frame("period_stats", keep=("run_id",)).sort_values("period_start", ignore_index=True)
        if periods.empty:
            raise InputError(f"There are no results for '{session.corpus}' yet. Run `monitor run` first.")
        run = frame("run_history", session.view("run_history").c.id == int(periods.run_id[0]))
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
    def has_text(self) -> bool:
        return not self.settings["vectors"]

    @cached_property
    def metrics(self) -> list[str]:
        return sorted(self["bias_trend"].metric.unique(), key=lambda name: (name != "centred_cosine", name))


def records(frame: pd.DataFrame) -> list[PageData]:
    """Plain rows, with None for NULL."""
    columns = [frame[name].astype(object).where(frame[name].notna(), None).tolist() for name in frame]
    return [dict(zip(frame.columns, row, strict=True)) for row in zip(*columns, strict=True)]
