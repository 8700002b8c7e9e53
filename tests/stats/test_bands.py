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


def test_halves_that_merely_lean_further_do_not_widen_the_bands():
    random, words = np.random.default_rng(0), 2000
    first, second = random.normal(size=words) + 0.2 * random.normal(size=(2, words))
    full, counts = (first + second) / 2, np.arange(1, words + 1)
    alike, stretched = (SplitNoise.of(full, [(by * first, by * second)], counts) for by in (1, 1.5))
    assert stretched.prior.mean() == pytest.approx(alike.prior.mean(), rel=0.1)
