"""95% intervals of means."""

import numpy as np
from scipy.special import stdtrit


def mean_with_margin(table: np.ndarray) -> tuple[float, float]:
    """The mean of a table of seeds by cases. Both are samples, so both add to the margin; NaN with one of each."""
    parts = [
        (means.var(ddof=1) / len(means), len(means) - 1) for means in (table.mean(0), table.mean(1)) if len(means) > 1
    ]
    variance = sum(part for part, _ in parts)
    if not variance:
        return float(table.mean()), 0.0 if parts else np.nan
    freedom = variance**2 / sum(part**2 / each for part, each in parts)  # Welch and Satterthwaite
    return float(table.mean()), float(stdtrit(freedom, 0.975) * np.sqrt(variance))


def share_of_units(counts: np.ndarray, totals: np.ndarray) -> tuple[float, float, float]:
    """A share and its Wilson interval, on as many independent cases as the units are worth. NaN with one unit."""
    units, whole = np.count_nonzero(totals), totals.sum()
    share = float(counts.sum() / whole)
    if units < 2:
        return share, np.nan, np.nan
    variance = np.sum((counts - share * totals) ** 2) * units / (units - 1) / whole**2
    cases = min(whole, share * (1 - share) / variance) if variance > 0 else units
    pull = stdtrit(units - 1, 0.975) ** 2 / cases
    middle, margin = share + pull / 2, np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = (float(bound / (1 + pull)) for bound in (middle - margin, middle + margin))
    return share, min(max(low, 0.0), share), max(min(high, 1.0), share)
