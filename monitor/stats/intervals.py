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
