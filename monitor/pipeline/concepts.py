"""Picks the concept words that every period is measured on."""

import json
import logging
from collections.abc import Sequence

from monitor.config import Settings
from monitor.corpus.lexicon import Lexicon
from monitor.db.database import Row
from monitor.hashing import digest
from monitor.pipeline.prepare import Prepared
from monitor.workspace import Workspace

log = logging.getLogger(__name__)


def choose_concepts(
    workspace: Workspace,
    settings: Settings,
    lexicon: Lexicon,
    periods: Sequence[Prepared],
    stored: Sequence[Row] = (),
) -> tuple[dict[str, list[str]], list[Row]]:
    """Each concept's words, and the rows that keep the choice. A stored choice stands, so history stays put."""
    earlier = {row["choice_key"]: json.loads(row["words"]) for row in stored}
    wanted = {word for words in lexicon.concepts.values() for word in words}
    vocabularies = [wanted & set(workspace.read(each.stored.model, "words")) for each in periods if each.measured]
    chosen, rows = {}, []
    for name, words in lexicon.concepts.items():
        key = digest(name, words, settings.period, settings.training.min_count, settings.training.min_tokens)
        chosen[name] = earlier.get(key) or shared_words(words, vocabularies)
        if chosen[name]:
            rows.append({"choice_key": key, "words": json.dumps(chosen[name])})
        if vocabularies and key not in earlier and (left_out := sorted(set(words) - set(chosen[name]))):
            log.warning("Concept '%s' leaves out words that some periods lack: %s.", name, ", ".join(left_out))
    return chosen, rows


def shared_words(words: Sequence[str], vocabularies: Sequence[set[str]]) -> list[str]:
    """The words that all periods have, but for periods that lack most: those never shrink the concept."""
    usual = {word for word in words if 2 * sum(word in each for each in vocabularies) >= max(len(vocabularies), 1)}
    usual = usual or {word for word in words if any(word in each for each in vocabularies)}
    shared = usual.intersection(*(each for each in vocabularies if 2 * len(usual & each) >= len(usual)))
    return sorted(shared or usual)
