"""The Word Embedding Association Test, on the leans of two lists' words."""

from dataclasses import dataclass

import numpy as np

from monitor.measures.metric import Metric

MOST_SPLITS = 100_000


@dataclass(frozen=True)
class Weat:
    statistic: float
    effect_size: float  # NaN if all the words lean alike
    p_value: float


def weat(first: np.ndarray, second: np.ndarray, ddof: int = 1) -> Weat:
    """p is one-sided: the share of ways to split the words that favour `first` at least as much."""
    from scipy.stats import permutation_test

    first, second = np.asarray(first, np.float64), np.asarray(second, np.float64)
    spread = np.concatenate([first, second]).std(ddof=ddof)
    test = permutation_test(
        (first, second),
        lambda x, y, axis: x.mean(axis=axis) - y.mean(axis=axis),
        n_resamples=MOST_SPLITS,
        batch=2000,
        alternative="greater",
        random_state=0,
    )
    effect_size = (first.mean() - second.mean()) / spread if spread > 1e-12 else np.nan
    return Weat(float(first.sum() - second.sum()), float(effect_size), float(test.pvalue))


def effect_size_slopes(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """How much the effect size moves with each word's lean. It carries the words' noise into a band."""
    leans = np.concatenate([first, second])
    spread = leans.std(ddof=1)
    of_means = np.concatenate([np.full(len(first), 1 / len(first)), np.full(len(second), -1 / len(second))])
    of_spread = (leans - leans.mean()) / ((len(leans) - 1) * spread)
    return (of_means - (of_means @ leans) / spread * of_spread) / spread


METRIC = Metric(
    name="weat",
    title="WEAT effect size",
    unit="standard deviations",
    caption="Above 0, the first list is the closer to the concept.",
)
