"""From tests to verdicts: the corpus-wide fit, and false-discovery control."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import ndtri

_DEPARTURE = float(ndtri(1 - 0.01 / 2))
_POWER = float(ndtri(0.8))


@dataclass
class Outcome:
    """One test. With too little data, `p_value` is None."""

    kind: str
    scope: str
    subject: str  # a token, a list's name, or "" for the corpus
    contrast: int | None
    split: int
    units: int | None
    lens: str | None = None
    effect: float | None = None
    p_value: float | None = None
    lenses_tried: int = 1  # the factor that `p_value` was multiplied by
    with_corpus: bool = False  # a shift of the whole corpus would account for it
    detectable: float | None = None
    q_value: float | None = None
    verdict: str = "too_little_data"
    evidence: dict[str, Any] | None = None
    detectable_at: Callable[[float], float] | None = field(default=None, repr=False)

    def record(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "detectable_at"}


def benjamini_hochberg(p: np.ndarray, family_size: int | None = None) -> np.ndarray:
    """q-values. Tests of the family that are not given count as p = 1."""
    order = np.argsort(p, kind="stable")
    scaled = p[order] * (family_size or len(p)) / np.arange(1, len(p) + 1)
    q = np.empty(len(p))
    q[order] = np.minimum(1, np.minimum.accumulate(scaled[::-1])[::-1])
    return q


def settle(outcomes: list[Outcome], rate: float, family_size: int | None = None) -> float:
    """Give one family its verdicts. Returns the p-value that a finding had to reach."""
    tested = [outcome for outcome in outcomes if outcome.p_value is not None]
    size = max(family_size or len(tested), 1)
    p = np.array([outcome.p_value for outcome in tested], np.float64)
    with_corpus = np.array([outcome.with_corpus for outcome in tested], bool)
    # One corpus-wide shift makes many small p-values. They must not lower the bar for the other words.
    q = np.where(with_corpus, benjamini_hochberg(p, size), benjamini_hochberg(np.where(with_corpus, 1, p), size))
    for outcome, q_value in zip(tested, q.tolist(), strict=True):
        outcome.q_value = q_value
        outcome.verdict = "no_evidence" if q_value > rate else "corpus_wide" if outcome.with_corpus else "changed"
        outcome.detectable = outcome.detectable_at(rate / size) if outcome.detectable_at else None
    return rate * max(1, sum(outcome.verdict == "changed" for outcome in tested)) / size


def detectable_slope(error: float, one_use: float, level: float) -> float:
    """The effect that passes `level` four times in five.

    `one_use` is the effect of one concept word beside one use. Where nothing varies the error is 0,
    but a finding would still take z squared such words, each in its own unit.
    """
    z = float(-ndtri(level / 2)) + _POWER
    return max(z * error, z * z * one_use)


def fit_shift(effect: np.ndarray, error: np.ndarray, rate: np.ndarray, intercept: bool) -> tuple[float, float]:
    """A corpus-wide shift moves each word in proportion to the rate of concept words near it.

    Returns the constant and slope of that line, fitted by precision.
    """
    known = error > 0
    design = np.column_stack([np.full(known.sum(), float(intercept)), rate[known]]) / error[known, None]
    constant, slope = np.linalg.lstsq(design, effect[known] / error[known], rcond=None)[0]
    return float(constant), float(slope)


def follows_corpus(effect: np.ndarray, error: np.ndarray, rate: np.ndarray, line: tuple[float, float]) -> Any:
    """Whether a word went the corpus's way, and no further beyond it than chance allows at p < 0.01."""
    expected = line[0] + line[1] * rate
    return (expected * effect > 0) & ((effect - expected) * np.sign(effect) < _DEPARTURE * error)
