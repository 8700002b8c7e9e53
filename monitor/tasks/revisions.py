"""The revision of each kind of artefact. Raise one when its task gives another output for the same input."""

from collections.abc import Mapping
from typing import Any

from monitor.tasks.hashing import digest

REVISIONS = {
    "texts": 1,
    "units": 1,
    "origins": 1,
    "vectors": 1,
    "capitals": 1,
    "sift": 5,
    "sift_segments": 4,
    "labels": 1,
    "split_units": 1,
    "sample_languages": 1,
    "tokenise": 3,
    "count": 1,
    "train": 1,
    "assess": 1,
    "align": 1,
    "measure": 4,
    "follow": 3,
    "trace": 1,
    "scan": 29,
    "judge": 32,
    "score": 4,
    "progress": 1,  # of following stories
    "illustrate": 17,
    "follow_meaning": 4,
    "find_further": 1,
    "score_segments": 1,
    "count_mentions": 1,
    "find_gaps": 8,
    "trial": 7,
    "bias_verdicts": 3,
    "analogise": 2,
    "sample": 3,
    "encode": 1,
    "draw": 5,
    "read_uses": 2,
    "gauge": 3,
    "find_sense_map": 1,
    "other_encoders": 1,  # of those three, for all but the default encoder: reading again can take hours
    "measure_shifts": 1,
    "find_senses": 19,
    "keep_sense": 3,
    "keep_later_sense": 6,
    "search": 3,
    "classify": 4,
}
ROWS_REVISION = 24  # how artefacts become rows and sentences
REPORT_REVISION = 17
# These are stored with each period, so that a run can say why its values changed.
METHOD_REVISIONS = {
    "bands": 3,
    "likeness": 2,
    "detectable": 1,
    "capping": 1,
    "senses": 1,
    "further": 2,
    "moves": 3,
    "floor": 1,
    "class_gaps": 1,
    "pairs": 1,
    "gap_sentences": 1,
    "located": 2,
    "marks": 1,
    "sense_labels": 1,
    "sense_names": 1,
    "whole_uses": 1,
    "other_encoders": 1,
    "own_company": 2,
    "unlabelled": 1,
    "centres": 1,
    "later_passages": 2,
    "sides": 1,
    "rare_trends": 1,
    "read_alike": 1,
}

# Most tasks name what they read in their arguments. These also read artefacts that their arguments only imply.
_ALSO_READS = {
    "measure": ("count",),
    "follow": ("align",),
    "scan": ("count", "align"),
    "judge": ("align",),
    "measure_shifts": ("align",),
    "illustrate": ("align",),
    "follow_meaning": ("align",),
    "find_further": ("align",),
}


def revisions_stamp() -> str:
    """The same for two versions only if they give the same results."""
    return digest(sorted(REVISIONS.items()), ROWS_REVISION, sorted(METHOD_REVISIONS.items()))


def is_from_other_revision(artefacts: Mapping[str, Any], method: str) -> bool:
    """`artefacts` are those stored with one period."""
    return artefacts.get(method) != METHOD_REVISIONS[method]


def revision_of(kind: str) -> int:
    """It rises with the kind's own revision, and with those of the artefacts that it also reads."""
    return REVISIONS[kind] + sum(REVISIONS[other] - 1 for other in _ALSO_READS.get(kind, ()))
