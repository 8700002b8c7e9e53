"""Sets rankers side by side on one collection."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from monitor.embedding.neural.models import Model
from monitor.embedding.store import load_space
from monitor.measures.space import Space
from monitor.probes import rankers
from monitor.probes.collection import Collection, Ranking, Run
from monitor.probes.scoring import Judgements, Scorer, Scores, difference
from monitor.probes.training_queries import rounds
from monitor.results.records import ProbeValue
from monitor.tasks.workspace import Members, Workspace
from monitor.text.lexicon import Rules
from monitor.text.stored import StoredPeriod


@dataclass(frozen=True)
class Contest:
    queries: dict[str, str]
    biases: dict[str, list[str]]
    concepts: dict[str, list[str]]
    cutoffs: list[int]
    depth: int
    encoders: dict[str, Model]
    transfer_seeds: int

    def hold(
        self, collection: Collection, space: Space | None, judgements: Judgements | None = None
    ) -> tuple[list[ProbeValue], dict[str, Run]]:
        """Rows for the collection, each ranker and its difference from BM25; and the runs."""
        first = rankers.bm25(collection, self.queries)
        scorer = Scorer(collection, self.biases, self.concepts, self.cutoffs, first, judgements)
        runs = {"bm25": first} | ({"word2vec": rankers.word2vec(collection, self.queries, space)} if space else {})
        for name, model in self.encoders.items():
            runs[name] = rankers.ENCODERS[name](collection, self.queries, first, self.depth, model)
        rows = _of_system("collection", "whole", scorer.at_random())
        baseline = scorer.score(first)
        for system, run in runs.items():
            scores = scorer.score(run)
            rows += _of_system(system, "ranked", scorer.summary([scores]))
            if run is not first:
                rows += _of_system(system, "minus_bm25", scorer.summary([difference(scores, baseline)]))
            rows += _of_system(system, "ranked", scorer.per_query(scores, self.queries))
        if self.transfer_seeds and space:
            rows += self._transfer(scorer, space)
        return rows, runs

    def _transfer(self, scorer: Scorer, space: Space) -> Iterator[ProbeValue]:
        """Both starts of a seed see the same queries in the same order, so their difference is paired."""
        from monitor.probes.dual_encoder import trained_run

        collection, concept_words = scorer.collection, {word for words in self.concepts.values() for word in words}
        first = shortened(scorer.background, self.depth)
        found: dict[str, list[Scores]] = {"random": [], "pretrained": []}
        for seed in range(self.transfer_seeds):
            plan = list(rounds(collection, self.queries, first, scorer.judgements, concept_words, seed))
            for start, scores in found.items():
                run = trained_run(collection, self.queries, first, plan, space, start == "pretrained", seed)
                scores.append(scorer.score(run))
        found["pretrained_minus_random"] = list(map(difference, found["pretrained"], found["random"]))
        for variant, scores in found.items():
            yield from _of_system("dual_encoder", variant, scorer.summary(scores))


def search(workspace: Workspace, period: StoredPeriod, contest: Contest, rules: Rules, sample: int) -> Members:
    collection = Collection.of_period(workspace, period, rules, sample)
    yield "rows", contest.hold(collection, load_space(workspace, period.model))[0]


def shortened(run: Run, depth: int) -> Run:
    return {name: Ranking(each.documents[:depth], each.scores[:depth]) for name, each in run.items()}


def _of_system(system: str, variant: str, values: Iterable[ProbeValue]) -> list[ProbeValue]:
    return [replace(value, system=system, variant=variant) for value in values]
