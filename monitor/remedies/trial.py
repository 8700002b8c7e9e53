"""Tries a remedy at one strength or several, and writes the result that was chosen."""

import logging
import math
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from monitor.errors import InputError, suggestion
from monitor.settings.own_files import lies_in, own_places
from monitor.settings.schema import Settings
from monitor.sources.tables import FilePath
from monitor.stats.intervals import mean_with_margin
from monitor.writing import replacing

log = logging.getLogger(__name__)

FRACTIONS = (0.2, 0.4, 0.6, 0.8, 1.0)
_COLUMNS = ["method", "strength", "role", "metric", "before", "after", "change", "low", "high", "seeds", "chosen"]
_CHART_FORMATS = (".html", ".svg", ".png")


class Options(TypedDict, total=False):
    """What every `debias_*` function takes."""

    output: FilePath | None
    bias: str | None
    strength: float | None
    sweep: bool
    max_loss: float
    seeds: int
    chart: FilePath | None


@dataclass(frozen=True)
class Remedied:
    """Each measure is a number, or one number for each query. The first of each kind is the one that is charted."""

    bias: Mapping[str, Any]
    usefulness: Mapping[str, Any]
    write: Callable[[Path], None]


@dataclass(frozen=True)
class Method:
    default: float
    swept: Sequence[float] = FRACTIONS
    most: float = 1.0
    seeded: bool = True


class Trial:
    """Checks the options at once, before any slow work."""

    def __init__(
        self, method: str, methods: Mapping[str, Method], settings: Settings, inputs: Iterable[Any], options: Options
    ) -> None:
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument '{min(unknown)}'")
        if method not in methods:
            raise InputError(f"--method: there is no method '{method}'. {suggestion(method, methods)}")
        self.method, self._options, plan = method, options, methods[method]
        self.bias = options.get("bias") or next(iter(settings.biases))
        if self.bias not in settings.biases:
            raise InputError(f"--bias: there is no bias '{self.bias}'. {suggestion(self.bias, settings.biases)}")
        strength, self._sweep = options.get("strength"), bool(options.get("sweep") or options.get("chart"))
        if strength is not None and self._sweep:
            raise InputError("A sweep chooses the strength. Leave out --strength, or --sweep and --chart.")
        if strength is not None and not (0 <= strength <= plan.most and math.isfinite(strength)):
            raise InputError(f"--strength must be from 0 to {plan.most:g} for {method}.")
        self._allowed = options.get("max_loss", 0.05)
        if not 0 <= self._allowed <= 1 or options.get("seeds", 1) < 1:
            raise InputError("--max-loss is a share from 0 to 1, such as 0.05, and --seeds is 1 or more.")
        self._strengths = plan.swept if self._sweep else [plan.default if strength is None else strength]
        self._seeds = range(options.get("seeds", 3) if plan.seeded else 1)
        # Where nothing is random or trained, a sweep can afford to close in on the limit.
        self._halvings = 3 if self._sweep and not plan.seeded else 0
        if (chart := options.get("chart")) and Path(chart).suffix.lower() not in _CHART_FORMATS:
            raise InputError(f"--chart must end in one of: {', '.join(_CHART_FORMATS)}.")
        for path in filter(None, (options.get("output"), chart)):
            _require_harmless(Path(path).resolve(), settings, [Path(each).resolve() for each in inputs if each])

    def only_for(self, methods: Container[str], **given: Any) -> None:
        """Refuse an option that this method would ignore."""
        for name, value in given.items():
            if value and self.method not in methods:
                raise InputError(f"--{name} has no effect with --method {self.method}. Leave it out.")

    def run(self, apply: Callable[[float, range], list[Remedied]]) -> pd.DataFrame:
        """`apply` gives an outcome for each seed. At strength 0 it gives the untouched system."""
        before = apply(0.0, self._seeds)
        headline = next(iter(before[0].bias)), next(iter(before[0].usefulness))
        if self._sweep and not any(np.any(each.usefulness[headline[1]]) for each in before):
            raise InputError(f"{headline[1]} is 0 before any remedy, so a sweep cannot see a loss. Check the input.")
        outcomes = {strength: apply(strength, self._seeds) if strength else before for strength in self._strengths}
        for _ in range(self._halvings):
            fitting = self._strongest(self._frame(before, outcomes), *headline) or 0.0
            if stronger := [strength for strength in outcomes if strength > fitting]:
                between = float(f"{(fitting + min(stronger)) / 2:.3g}")
                outcomes[between] = apply(between, self._seeds)
        frame = self._frame(before, outcomes)
        chosen = self._strongest(frame, *headline) if self._sweep else self._strengths[0]
        frame["chosen"] = frame.strength == chosen
        limit = f"lowers {headline[0]} and loses at most {self._allowed:.1%} of {headline[1]}"
        if chosen is None:
            log.warning("No strength %s, so no result is written.", limit)
        elif self._sweep:
            log.info("The strongest setting that %s is --strength %g.", limit, chosen)
        if chart := self._options.get("chart"):
            from monitor.report.trade_off import save_trade_off

            save_trade_off(frame, *headline, self._allowed, Path(chart))
            log.info("Wrote %s.", chart)
        if (output := self._options.get("output")) and chosen is not None:
            with replacing(Path(output)) as partial:
                outcomes[chosen][0].write(partial)
            log.info("Wrote %s.", output)
        return frame

    def _frame(self, before: list[Remedied], outcomes: Mapping[float, list[Remedied]]) -> pd.DataFrame:
        rows = [row | {"strength": each} for each in sorted(outcomes) for row in _rows(before, outcomes[each])]
        return pd.DataFrame(rows, columns=_COLUMNS).assign(method=self.method, seeds=len(self._seeds))

    def _strongest(self, frame: pd.DataFrame, bias: str, usefulness: str) -> float | None:
        useful, biased = (frame[frame.metric == name].set_index("strength") for name in (usefulness, bias))
        fitting = useful.index[(-useful.change <= self._allowed * useful.before.abs()) & (biased.change < 0)]
        return None if fitting.empty else float(fitting.max())


def each_seed(apply: Callable[[float, int], Remedied]) -> Callable[[float, range], list[Remedied]]:
    return lambda strength, seeds: [apply(strength, seed) for seed in seeds]


def _rows(before: list[Remedied], after: list[Remedied]) -> Iterator[dict[str, Any]]:
    for role in ("bias", "usefulness"):
        for metric in getattr(before[0], role):
            old, new = (
                np.array([np.atleast_1d(getattr(each, role)[metric]) for each in side], float)
                for side in (before, after)
            )
            change, margin = mean_with_margin(new - old)
            row = {"role": role, "metric": metric, "before": old.mean(), "after": new.mean(), "change": change}
            yield row | {"low": change - margin, "high": change + margin}


def _require_harmless(path: Path, settings: Settings, inputs: list[Path]) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    if lies_in(path, [*inputs, *own_places(settings, settings.report, "*.toml")]):
        raise InputError(f"{path} is, or would become, part of the input or the project. Write somewhere else.")
