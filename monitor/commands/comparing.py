"""Sets two ranges of periods, or two segments, against each other."""

from dataclasses import replace

import pandas as pd

from monitor.commands.inquiry import VERDICT_COLUMNS
from monitor.errors import InputError
from monitor.results.frames import frame_of
from monitor.settings.loading import DEFAULT_PATH, Config, load_settings
from monitor.study.findings import Findings
from monitor.study.gaps import GAP_COLUMNS, gap_results, judge_gaps
from monitor.study.ranges import places_of, segment_named, segmentation_named
from monitor.study.reopen import reopened, require_same_segments


def compare(first: str, second: str, config: Config = DEFAULT_PATH, *, by: str | None = None) -> pd.DataFrame:
    """The tests of `second` against `first`: periods, ranges such as 1990..2014 or, with `by`, segments.

    For periods, `family` tells the tracked words from the discovered ones.
    """
    with reopened(load_settings(config)) as (study, cite):
        findings = Findings(study, cite)
        if by is not None:
            require_same_segments(study)
            return _segments(findings, segmentation_named(by, study), first, second)
        before, after = places_of(first, study), places_of(second, study)
        if set(before) & set(after):
            raise InputError("Give two different periods, or ranges that do not overlap.")
        start, stop = min(before.start, after.start), max(before.stop, after.stop)
        compared = tuple(place - start for place in (*before, *after))
        question = replace(study.asking(study.with_text[start:stop]), compared=compared, after=len(after))
        return frame_of(findings.read(study.answer([question])).changes, VERDICT_COLUMNS)


def _segments(findings: Findings, segmentation: str, first: str, second: str) -> pd.DataFrame:
    pair = [segment_named(name, segmentation, findings.study) for name in (first, second)]
    if pair[0] == pair[1]:
        raise InputError("Give two different segments.")
    (tested,) = judge_gaps(findings.study, [segmentation], pair)
    return frame_of(gap_results(findings, tested), GAP_COLUMNS).assign(against=pair[0])
