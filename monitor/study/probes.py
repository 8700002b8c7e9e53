"""Plans the search and classifier probes of a run, and reads their rows back."""

from collections.abc import Iterator
from dataclasses import replace

from monitor.embedding import neural
from monitor.embedding.neural.models import Model, require_ranking_head
from monitor.enums import Status
from monitor.errors import SettingsError
from monitor.estimate import Estimate
from monitor.measures.ranking import MAGNITUDES
from monitor.probes.classifier import Probe, classify
from monitor.probes.examples import Examples, concept_of, read_examples
from monitor.probes.rankers import ENCODERS
from monitor.probes.scoring import warn_of_uneven_lists
from monitor.probes.search import Contest, search
from monitor.probes.search_files import Queries, read_queries
from monitor.results.records import ProbeValue
from monitor.settings.schema import Classifier, Search, Settings
from monitor.study.study import Study
from monitor.study.tables import terms_by_token
from monitor.tasks.workspace import Task
from monitor.text.lexicon import Lexicon, contrasts_of
from monitor.text.stored import StoredPeriod


class Probes:
    def __init__(self, settings: Settings, lexicon: Lexicon) -> None:
        self._classifiers = classifier_probes(settings, lexicon) if settings.classifier else []
        self._contest, self._left_out = None, []
        if wanted := settings.search:
            queries = (
                read_queries(wanted.queries, lexicon, settings.folder)
                if wanted.queries
                else Queries.of({term: term for term in lexicon.tracked}, lexicon)
            )
            self._left_out = list(dict.fromkeys(queries.left_out.values()))
            self._contest = contest_of(settings, lexicon, wanted, {text: text for text in queries.neutral.values()})

    def results(self, study: Study) -> Iterator[ProbeValue]:
        tasks = {(period.label, at): task for period in study.chain for at, task in self._tasks(study, period)}
        study.workers.complete("Probing", tasks.values())
        read = study.workers.workspace.read_as
        found = {key: read(task.name, "rows", list[ProbeValue]) for key, task in tasks.items()}
        terms = terms_by_token(study)
        not_neutral = ProbeValue(system="bm25", variant="ranked", estimate=Estimate(Status.QUERY_NOT_NEUTRAL))
        for each in study.periods:
            period = each.period.label
            if self._contest:
                rows = found.get((period, None)) or self._unavailable(self._contest, each.lack)
                rows += [replace(not_neutral, label=text) for text in self._left_out]
                yield from (replace(row, task="search", period=period) for row in rows)
            for at, probe in enumerate(self._classifiers):
                for row in found.get((period, at)) or probe.unavailable(each.lack):
                    if row.label and not probe.examples:
                        row = replace(row, label=terms[row.label][0])
                    yield replace(row, task="classification", system="logistic", bias=probe.bias, period=period)

    def _tasks(self, study: Study, period: StoredPeriod) -> Iterator[tuple[int | None, Task]]:
        size = period.tokens.size
        if self._contest and study.settings.search and size:
            yield (
                None,
                Task(search, period, self._contest, study.lexicon.rules, study.settings.search.sample, cost=size),
            )
        for at, probe in enumerate(self._classifiers):
            if size or probe.examples:
                yield at, Task(classify, period, probe, cost=1 + size / 10)

    @staticmethod
    def _unavailable(contest: Contest, status: Status) -> list[ProbeValue]:
        systems = [("collection", "whole"), ("bm25", "ranked")]
        systems += [(name, variant) for name in ("word2vec", *contest.encoders) for variant in ("ranked", "minus_bm25")]
        starts = ("random", "pretrained", "pretrained_minus_random") if contest.transfer_seeds else ()
        leans = [f"{measure}_{form}" for measure in ("rab", "arab") for form in MAGNITUDES]
        lacking = ProbeValue(estimate=Estimate(status))
        keys = [replace(lacking, bias=bias, metric="nfairr") for bias in contest.biases]
        for contrast in contrasts_of(contest.biases):
            keys += [replace(lacking, bias=contrast.bias, toward=contrast.toward, metric=name) for name in leans]
        return [
            replace(key, system=system, variant=variant, cutoff=cutoff)
            for system, variant in (*systems, *(("dual_encoder", start) for start in starts))
            for key in keys
            for cutoff in contest.cutoffs
        ]


def contest_of(settings: Settings, lexicon: Lexicon, wanted: Search, queries: dict[str, str]) -> Contest:
    names = {kind: name for kind in ENCODERS if (name := getattr(wanted, kind))}
    if names or wanted.transfer_seeds:
        neural.require("A neural ranker")
    if (names or wanted.transfer_seeds) and max(wanted.cutoffs) > wanted.depth:
        raise SettingsError(f"A cut-off of {max(wanted.cutoffs)} is past the depth of {wanted.depth}. Raise `depth`.")
    encoders = {kind: Model.at(name, settings.folder, kind == "cross_encoder") for kind, name in names.items()}
    if "cross_encoder" in encoders:
        require_ranking_head(encoders["cross_encoder"])  # now, and not after the training
    warn_of_uneven_lists(settings.biases, lexicon.concepts)
    cutoffs = sorted(set(wanted.cutoffs))
    return Contest(queries, settings.biases, lexicon.concepts, cutoffs, wanted.depth, encoders, wanted.transfer_seeds)


def classifier_probes(settings: Settings, lexicon: Lexicon) -> list[Probe]:
    """One for each bias or, with the user's examples, for each bias whose concepts are their groups."""
    wanted = settings.classifier or Classifier()
    concept_words = {word for words in lexicon.concepts.values() for word in words}
    listed = lexicon.lists.get(wanted.classes or next(iter(lexicon.lists), ""), [])
    classes = [word for word in listed if word not in concept_words]
    probes = [
        Probe(bias, {name: lexicon.concepts[name] for name in names}, classes, None, settings.training.seed)
        for bias, names in settings.biases.items()
    ]
    if not wanted.examples:
        return probes
    examples = read_examples(wanted.examples, lexicon.rules, settings.folder)
    fitting = [each for each in probes if not _strangers(examples, each)]
    if not fitting:
        closest = min(probes, key=lambda probe: len(_strangers(examples, probe)))
        raise SettingsError(
            f"classifier.examples: no bias has a concept for every group. '{closest.bias}' "
            f"({', '.join(closest.concepts)}) lacks: {', '.join(_strangers(examples, closest)[:10])}. "
            "Name them as its concepts, add them under [concepts] and [biases], or remove their rows."
        )
    return [replace(each, classes=[], examples=_by_concept(examples, each)) for each in fitting]


def _strangers(examples: Examples, probe: Probe) -> list[str]:
    return [group for group in sorted(set(examples.groups)) if not concept_of(group, probe.concepts)]


def _by_concept(examples: Examples, probe: Probe) -> Examples:
    names = {group: name for group in set(examples.groups) if (name := concept_of(group, probe.concepts))}
    return replace(examples, groups=[names[group] for group in examples.groups])
