"""Picks the concept words that every period is measured on."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass

from monitor.measures.metric import Metric, Need
from monitor.measures.registry import metrics_of
from monitor.results.records import ConceptChoice
from monitor.settings.schema import Settings
from monitor.study.prepare import Prepared
from monitor.study.related import RelatedWords
from monitor.tasks.hashing import digest
from monitor.tasks.workspace import Workspace
from monitor.text.lexicon import Lexicon
from monitor.text.pairs import Pairs, built_in_pairs, pairs_of

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Choice:
    concepts: dict[str, list[str]]
    pairs: dict[str, Pairs]
    related: dict[str, dict[str, list[str]]]  # by bias and concept, with any that the settings strike out
    stored: list[ConceptChoice]  # later runs find the choice here


def choose_concepts(
    workspace: Workspace,
    settings: Settings,
    lexicon: Lexicon,
    periods: Sequence[Prepared],
    stored: Sequence[ConceptChoice] = (),
) -> Choice:
    """Each concept's words, and each bias's pairs and related words. A stored choice stands, so history stays put."""
    earlier, rows = {choice.choice_key: json.loads(choice.words) for choice in stored}, []
    pairs = {bias: _joined(pairs_of(settings, bias), lexicon) for bias in settings.biases}
    wanted = {entry for entries in (*lexicon.concepts.values(), *pairs.values()) for entry in entries}
    vocabularies = [
        {entry for entry in wanted if words.issuperset(entry.split())}
        for words in (set(workspace.read(each.stored.model, "words")) for each in periods if each.measured)
    ]

    def choose(name: str, entries: list[str], what: str | None) -> list[str]:
        key = digest(name, entries, settings.period, settings.training.min_count, settings.training.min_tokens)
        if chosen := earlier.get(key) or shared_words(entries, vocabularies):
            rows.append(ConceptChoice(choice_key=key, words=json.dumps(chosen)))
        if what and vocabularies and key not in earlier and (left_out := sorted(set(entries) - set(chosen))):
            log.warning("%s that some periods lack: %s.", what, ", ".join(left_out))
        return [entry for entry in entries if entry in chosen]

    concepts = {
        name: choose(name, words, f"Concept '{name}' leaves out words") for name, words in lexicon.concepts.items()
    }
    in_use = any(Need.PAIRS in metric.needs for metric in metrics_of(Metric, settings.metrics).values())
    columns = {}
    for bias, names in settings.biases.items():
        chosen = choose(f"pairs {bias}", pairs[bias], f"Bias '{bias}' leaves out pairs" if in_use else None)
        columns[bias] = {name: [pair.split()[at] for pair in chosen] for at, name in enumerate(names)}
    related = {}
    with_text = [each.stored for each in periods if each.stored.is_trained and each.documents]
    finder = RelatedWords(workspace, with_text)
    for bias, names in settings.biases.items():
        sides = {name: lexicon.concepts[name] for name in names}
        key = digest("related", sides, settings.period, settings.training.min_count, settings.training.min_tokens)
        spared, gendered = set(lexicon.tracked_tokens).union(*sides.values()), built_in_pairs(settings, bias, "swapped")
        if key in earlier:
            related[bias] = earlier[key]
        elif with_text and all(gendered.values()):
            related[bias] = finder.of_pairs(gendered, spared)
        else:
            related[bias] = finder.of_bias(sides, spared)
        if (with_text or key in earlier) and key not in {row.choice_key for row in rows}:
            rows.append(ConceptChoice(choice_key=key, words=json.dumps(related[bias])))
        if not with_text:  # the choice is kept, but under-trained models give no thematic verdict
            related[bias] = {name: [] for name in names}
    return Choice(concepts, columns, related, rows)


def _joined(pairs: Pairs, lexicon: Lexicon) -> list[str]:
    """A pair as one entry, which a period has if it has all its words."""
    return [" ".join(map(lexicon.rules.token, pair)) for pair in zip(*pairs.values(), strict=True)]


def shared_words(words: Sequence[str], vocabularies: Sequence[set[str]]) -> list[str]:
    """The words that all periods have, but for periods that lack most: those never shrink the concept."""
    usual = {word for word in words if 2 * sum(word in each for each in vocabularies) >= max(len(vocabularies), 1)}
    usual = usual or {word for word in words if any(word in each for each in vocabularies)}
    shared = usual.intersection(*(each for each in vocabularies if 2 * len(usual & each) >= len(usual)))
    return sorted(shared or usual)
