import numpy as np
import pytest
from scipy.stats import fisher_exact

from monitor.stats.fisher import Tally, difference_p, rise_p


@pytest.mark.parametrize("table", np.random.default_rng(0).integers(0, [[5, 60], [30, 60]], (20, 2, 2)).tolist())
def test_it_agrees_with_scipy(table):
    before, after = (Tally(hits, hits + misses) for hits, misses in table)
    assert difference_p(before, after) == pytest.approx(fisher_exact(table).pvalue)
    assert rise_p(before, after) == pytest.approx(fisher_exact(table, alternative="less").pvalue)
