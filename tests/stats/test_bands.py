"""The bands from half-models, on errors whose sizes are known."""

import numpy as np
import pytest

from monitor.stats.bands import SplitNoise


@pytest.mark.parametrize("freedom", [8, 1000], ids=["words differ in their noise", "all are alike"])
def test_bands_cover_the_truth_19_times_in_20(freedom):
    random, words = np.random.default_rng(0), 20_000
    spread = np.sqrt(freedom / random.chisquare(freedom, words))
    first, second = np.sqrt(2) * spread * random.normal(size=(2, words))
    full = (first + second) / 2
    noise = SplitNoise.of(full, [(first, second)], counts=np.full(words, 100))
    units, weight = np.ones((words, 1)), np.ones(1)
    margins = [noise.margin(np.array([word]), units, weight) for word in range(words)]
    assert np.mean(np.abs(full) <= margins) == pytest.approx(0.95, abs=0.006)
