"""Records as the tables that the Python functions return."""

from collections.abc import Iterable, Sequence

import pandas as pd

from monitor.results.records import Result

_WHOLE = ("cases", "documents", "rank", "units", "words")
_REAL = ("value", "low", "high", "score", "noise_floor", "effect", "detectable", "p_value", "q_value")


def frame_of(results: Iterable[Result], columns: Sequence[str]) -> pd.DataFrame:
    """A column of numbers keeps its type when values are missing."""
    frame = pd.DataFrame([result.columns() for result in results], columns=columns)
    types = dict.fromkeys(_WHOLE, "Int64") | dict.fromkeys(_REAL, "float64")
    return frame.astype({name: types[name] for name in columns if name in types})
