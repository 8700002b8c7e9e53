"""Values in a user's table that may be no group or class of their own. Only the user can tell: NA can be a place."""

import logging
from collections import Counter
from collections.abc import Sequence

from monitor.sources.columns import normal

log = logging.getLogger(__name__)

_FOR_MISSING = {"na", "n/a", "#n/a", "<na>", "nan", "null", "unknown", "missing", "?", "-", "."}
_FOR_UNLABELLED = {*_FOR_MISSING, "-1", "-100", "none"}


def warn_of_doubtful_groups(groups: Sequence[str]) -> None:
    rows = Counter(groups)
    for group, count in rows.items():
        if normal(group) in _FOR_MISSING:
            log.warning("'%s' counts as a group, of %d row(s). If it means no value, take those out.", group, count)
        elif len(group) == 1 and group.isalpha():
            longer = [other for other in rows if other != group and normal(other).startswith(normal(group))]
            if len(longer) == 1:
                log.warning("'%s' and '%s' count as two groups. If they are one, write them alike.", group, longer[0])


def warn_of_unlabelled_rows(true: Sequence[str], predicted: Sequence[str]) -> None:
    """A class that is predicted too is a real one, as -1 often is."""
    given = set(predicted)
    for label, count in Counter(true).items():
        if normal(label) in _FOR_UNLABELLED and label not in given:
            log.warning("'%s' counts as a class, of %d row(s). If they have no label, take them out.", label, count)
