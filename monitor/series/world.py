"""Sets the measured leans against real shares."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from statistics import fmean

import numpy as np

from monitor.enums import Status
from monitor.estimate import Estimate
from monitor.measures.world import FEWEST_WORDS, agreement, percent_difference
from monitor.results.records import BiasValue, WorldAgreement
from monitor.series.shares import Shares
from monitor.settings.periods import Period
from monitor.text.lexicon import Contrast

# These say that a value is there, or that one word lacks it. Any other status is why no word has one.
_NO_CAUSE = (Status.OK, Status.CONCEPT_PARTIAL, Status.NO_BAND, Status.WORD_TOO_RARE, Status.WORD_MISSING)


def world_agreements(
    shares: Shares, measured: Mapping[Period, list[BiasValue]], least_uses: int
) -> Iterator[WorldAgreement]:
    series: dict[str, dict[Period, list[BiasValue]]] = {}
    for period, values in measured.items():
        for metric, of_metric in by_metric(values, shares.contrast).items():
            series.setdefault(metric, {})[period] = of_metric
    real = {period: shares.during(period) for period in measured}
    for periods in series.values():
        leans = {period: _matched(values, real[period], least_uses) for period, values in periods.items()}
        # As in Garg et al., the two trends follow the same words throughout.
        sets = [set(each) for each in leans.values() if len(each) >= FEWEST_WORDS]
        steady = sorted(set.intersection(*sets)) if sets else []
        for period, values in periods.items():
            found = correlation(values, real[period], least_uses)
            if steady and found.estimate.status is Status.OK:
                lean = fmean(leans[period][word] for word in steady)
                share = fmean(real[period][word] for word in steady)
                found = replace(found, mean_bias=lean, mean_share=share, steady_words=len(steady))
            yield found


def by_metric(values: Iterable[BiasValue], contrast: Contrast) -> dict[str, list[BiasValue]]:
    found: dict[str, list[BiasValue]] = {}
    for value in values:
        if (value.bias, value.toward) == (contrast.bias, contrast.toward):
            found.setdefault(value.metric, []).append(value)
    return found


def correlation(values: list[BiasValue], shares: Mapping[str, float], least_uses: int = 0) -> WorldAgreement:
    """`values` are of one period, contrast and metric."""
    leans, first = _matched(values, shares, least_uses), values[0]
    causes = [value.estimate.status for value in values if value.estimate.status not in _NO_CAUSE]
    if not shares:
        causes.append(Status.NO_WORLD_DATA)
    causes.append(Status.TOO_FEW_WORDS if len(leans) < FEWEST_WORDS else Status.NO_SPREAD)
    result = WorldAgreement(
        period=first.period,
        bias=first.bias,
        toward=first.toward,
        metric=first.metric,
        words=len(leans),
        estimate=Estimate(causes[0]),
    )
    real = percent_difference(np.array([shares[word] for word in leans]))
    if fit := agreement(np.array(list(leans.values())), real):
        estimate = Estimate(Status.OK, fit.r, fit.low, fit.high)
        return replace(result, estimate=estimate, p_value=fit.p_value, slope=fit.slope)
    return result


def _matched(values: Iterable[BiasValue], shares: Mapping[str, float], least_uses: int) -> dict[str, float]:
    """The leans of the words that have a share, and uses enough."""
    return {
        each.word: each.estimate.value
        for each in values
        if each.estimate.value is not None and each.word in shares and (each.occurrences or least_uses) >= least_uses
    }
