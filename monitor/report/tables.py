"""Packs the views into the page. Its charts and its CSV files both come from these."""

import base64
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic_core import to_json

from monitor.report.views import PageData, Views

# By the name of the file.
DOWNLOADS = {
    "stories": "stories",
    "verdicts": "changes",
    "discoveries": "discoveries",
    "scores": "score_trend",
    "bias": "bias_trend",
    "lists": "group_trend",
    "drift": "drift_trend",
    "senses": "senses",
    "mentions": "mention_trend",
    "segments": "segment_trend",
    "gaps": "segment_gaps",
    "drivers": "drivers",
    "associations": "association_trend",
    "neighbours": "neighbours",
    "periods": "period_stats",
    "world": "world_trend",
    "downstream": "downstream_trend",
}
_ORDER = ["segmentation", "test", "kind", "bias", "toward", "metric", "lens", "reference", "concept", "scope"]
_ORDER += [
    "word_group",
    "word",
    "sense",
    "segment",
    "task",
    "system",
    "variant",
    "label",
    "period_start",
    "rank",
    "finding_id",
]
_FLAGS = ("provisional",)  # SQLite has them as numbers
_MOST_CHARACTERS = 6_500_000  # keeps the file small enough to mail


@dataclass(frozen=True)
class Packed:
    view: str
    rows: int
    text: str  # columns as JSON, deflated, in base 64
    left_out: str = ""


def packed_views(views: Views) -> dict[str, Packed]:
    """Whole while they fit. Then the rows that matter least go, a step at a time."""
    names = [*DOWNLOADS.values(), "word_paths"]
    with ThreadPoolExecutor(1) as thread:  # it deflates one view while this one writes the next
        texts = thread.map(_deflated, (_as_json(views[view]) for view in names))
    packed = {view: Packed(view, len(views[view]), text) for view, text in zip(names, texts, strict=True)}
    segments, gaps, near = views["segment_trend"], views["segment_gaps"], views["neighbours"]
    told = segments.word.isna() | segments.word.isin([*views["stories"].word, *gaps.word[gaps.verdict == "differs"]])
    direct = segments.lens == "direct"
    for view, kept, left_out in (
        ("association_trend", views["association_trend"][:0], "every row"),
        ("neighbours", near[near["rank"] <= 5], "ranks after the fifth"),
        ("segment_trend", segments[direct], "the scores by related words"),
        ("segment_gaps", gaps[gaps.verdict != "too_little_data"], "tests with too little data"),
        ("segment_trend", segments[direct & told], "the scores by related words, and words with no story or gap"),
        ("segment_trend", segments[direct & segments.word.isna()], "the scores by related words, and single words"),
    ):
        if sum(len(each.text) for each in packed.values()) > _MOST_CHARACTERS and len(kept) < packed[view].rows:
            packed[view] = Packed(view, len(kept), _deflated(_as_json(kept)), left_out)
    return packed


def _as_json(frame: pd.DataFrame) -> bytes:
    frame = frame.sort_values([name for name in _ORDER if name in frame])
    # `to_json` writes numbers several times as fast as the standard library does.
    columns = (to_json(_column(name, frame[name]), inf_nan_mode="null") for name in frame.columns)
    return b"[%b]" % b",".join(columns)


def _deflated(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data, level=6)).decode()


def _column(name: str, cells: pd.Series) -> PageData:
    """A column of text gives each cell as its place among the `levels`, and NULL as -1."""
    if name in _FLAGS:
        return {"name": name, "cells": cells.astype(bool).astype(int).tolist()}
    cells = cells.infer_objects()
    if pd.api.types.is_integer_dtype(cells):
        return {"name": name, "cells": cells.tolist()}
    if not pd.api.types.is_numeric_dtype(cells):
        places, levels = pd.factorize(cells)
        return {"name": name, "levels": levels.tolist(), "cells": places.tolist()}
    return {"name": name, "cells": _four_digits(cells.to_numpy(float)).tolist()}


def _four_digits(numbers: np.ndarray) -> np.ndarray:
    """Whole numbers stay as they are."""
    with np.errstate(divide="ignore", invalid="ignore"):
        scale = 10 ** np.clip(3 - np.floor(np.log10(np.abs(numbers))), 0, 308)
        return np.round(numbers * scale) / scale
