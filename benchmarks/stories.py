"""Lasting change against a period's news: python benchmarks/stories.py DATA WORK [controls|delays|shuffled]

No model is trained: these are stories of bias through the direct lens.
"""

import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from corpora import FRAME, GENDER, print_row, read, rosters_from, settings_for, share

from monitor.enums import Course, LensName
from monitor.findings.comparison import Comparison, Question
from monitor.findings.examine import Examination
from monitor.findings.lenses import Lenses, mentions
from monitor.settings.schema import Changes, Settings
from monitor.stats.courses import Arc
from monitor.stats.design import Limits
from monitor.stats.following import Following
from monitor.stats.levels import means_of
from monitor.stats.rehearsal import Planted, periods_that_raise, plant
from monitor.stats.scored import Score
from monitor.stats.steps import BASELINE, Tracks
from monitor.study import shuffling
from monitor.study.controls import word_counts
from monitor.study.following import happenings
from monitor.study.prepare import Roster
from monitor.study.scores import Scores
from monitor.study.shuffling import study_of
from monitor.study.study import Study
from monitor.tasks.revisions import REVISIONS
from monitor.tasks.workers import Workers
from monitor.tasks.workspace import Members, Task, Workspace
from monitor.text.function_words import says_nothing

REVISIONS["swapped_means"] = 1
SECURITY = {
    "security": ["security", "threat", "terrorists", "military", "border", "enforcement"],
    "economy": ["economy", "jobs", "business", "growth", "workers", "wages"],
}
SWAPPED = (0.0, 0.25, 0.5, 1.0)
POOL, FAMILY, PLANTED = 400, 100, 10
TRIALS, SHUFFLES = 100, 2


@dataclass(frozen=True)
class Case:
    corpus: str
    period: str
    since: str
    bias: str

    def __str__(self) -> str:
        return f"{self.corpus} by {self.period} from {self.since}, {self.bias}"

    @property
    def concepts(self) -> dict[str, list[str]]:
        return {"gender": GENDER, "security": SECURITY, "conflict": FRAME}[self.bias]


CASES = [
    *(Case("white-house", period, "2009", bias) for period in ("quarter", "month") for bias in ("gender", "security")),
    *(Case("un", "year", since, "conflict") for since in ("1980", "2000")),
]


def swapped_means(workspace: Workspace, question: Question, words: list[str]) -> Members:
    """One period's means, with each share of the second concept's words near the uses turned into the first's."""
    comparison, (contrast,) = Comparison(workspace, question), question.contrasts
    examination, random = Examination(Lenses(comparison), words), np.random.default_rng(question.periods[0].index)
    others = comparison.numbered(question.concepts[contrast.others[0]])
    context = examination.uses.context
    luck = np.where(np.isin(context, others[others > 0]), random.random(context.shape), 1)
    for part in SWAPPED:
        context[luck < part] = comparison.numbered(question.concepts[contrast.toward]).max(initial=0)
        table = examination.scored(examination.uses).by_unit(comparison.design)
        scores = Score(LensName.DIRECT, contrast), mentions(LensName.DIRECT, contrast)
        means, counted = (means_of(table, score, comparison.design, len(words)) for score in scores)
        values = means.totals / np.maximum(means.uses, 1)
        yield str(part), np.array([values, means.uses, means.units, means.squares, counted.totals])


@cache
def study_for(data: Path, work: Path, case: Case) -> Study:
    settings = settings_for(
        case.corpus,
        workspace=str(work),
        period=case.period,
        concepts=case.concepts,
        biases={case.bias: list(case.concepts)},
        track={"words": ["energy"]},
        language="en" if case.corpus == "white-house" else None,
        training={"min_tokens": 10**9},
    )
    with Workers(Workspace.of(settings)) as workers:
        return study_of(workers, settings, rosters_for(data, case, settings))


def rosters_for(data: Path, case: Case, settings: Settings) -> list[Roster]:
    documents = (each for each in read(data, case.corpus) if each["date"] >= case.since)
    return rosters_from(documents, settings, "country" if case.corpus == "un" else None)


def words_of(study: Study, uses: int) -> list[str]:
    """The words whose uses in a period are nearest to so many."""
    counts = word_counts(study)
    words = sorted(set(counts).difference(*study.lexicon.concepts.values()))
    dull = says_nothing(words, np.array([counts[word] for word in words]))
    pool = [word for word in np.array(words)[~dull].tolist() if word.isalpha()]
    return sorted(pool, key=lambda word: abs(np.log(counts[word] / len(study.periods) / uses)))[:POOL]


def pool_of(study: Study, uses: int) -> dict[float, Tracks]:
    words = words_of(study, uses)
    tasks = [Task(swapped_means, study.asking([each.stored]), words) for each in study.periods]
    with Workers(study.workers.workspace) as workers:
        workers.complete("Scoring", tasks)
    read = workers.workspace.read
    return {part: Tracks(*np.stack([read(task.name, str(part)) for task in tasks], axis=-1)) for part in SWAPPED}


def gains_of(pool: dict[float, Tracks], swapped: float) -> np.ndarray:
    return np.average(pool[swapped].values - pool[0.0].values, axis=1, weights=pool[0.0].uses)


def most_to_swap(pool: dict[float, Tracks]) -> np.ndarray:
    return np.argsort(-gains_of(pool, 1.0))[: POOL // 5]


def trial(pool: dict[float, Tracks], seed: int, swapped: float, length: int | None = None) -> Planted:
    """A hundred words with their periods in random order. Ten, from the fifth with most to swap, get the change."""
    random, plain = np.random.default_rng(seed), pool[0.0]
    chosen = random.choice(most_to_swap(pool), PLANTED, replace=False)
    others = random.choice(np.setdiff1d(np.arange(POOL), chosen), FAMILY - PLANTED, replace=False)
    part = np.ix_(np.concatenate([chosen, others]), random.permutation(plain.uses.shape[1]))
    start = min(plain.uses.shape[1] - 8, BASELINE)
    return plant(plain[part], pool[swapped][part], range(PLANTED), start, length)


def follow(tracks: Tracks) -> list[Arc]:
    rules = Changes()
    return Following(tracks, Limits(rules.min_occurrences, rules.min_units), rules.false_discovery_rate).follow()


def arcs_after(planted: Planted, periods: int) -> list[Arc]:
    return follow(planted.tracks[:, : planted.start + periods])


def controls(data: Path, work: Path) -> None:
    print_row("Case", "Uses", "Random order", "Found in 4", "In 8", "Spike called lasting", "Campaign found", "Ends")
    for case in CASES:
        uses = 25 if case.period == "month" else 75
        pool = pool_of(study_for(data, work, case), uses)
        raised, waits, spikes, campaigns = [], [], [], []
        for seed in range(TRIALS):
            plain = trial(pool, seed, 0.0).tracks
            raised += periods_that_raise(follow(plain), plain.uses.shape[1])
            step, spike, campaign = trial(pool, seed, 0.5), trial(pool, seed, 1.0, 1), trial(pool, seed, 1.0, 3)
            waits += step.delays(arcs_after(step, 8))
            spikes += spike.arcs_of(arcs_after(spike, 8))
            campaigns += campaign.arcs_of(arcs_after(campaign, 8))
        found = [share([delay <= periods for delay in waits]) for periods in (4, 8)]
        proven = [share([arc is not None for arc in arcs]) for arcs in (spikes, campaigns)]
        print_row(case, uses, share(raised), *found, *proven, share([a.course is Course.ENDED for a in campaigns if a]))


def delays(data: Path, work: Path) -> None:
    """The median number of periods, and the share found within twelve."""
    print_row("Case", "Uses a period", *(f"{part:.0%} swapped" for part in SWAPPED[1:]))
    for case in (CASES[3], CASES[4]):
        for uses in (12, 75, 300):
            pool, cells = pool_of(study_for(data, work, case), uses), []
            for part in SWAPPED[1:]:
                trials = [trial(pool, seed, part) for seed in range(TRIALS // 5)]
                waits = np.array([wait for each in trials for wait in each.delays(arcs_after(each, 12))])
                size = 100 * np.mean([gains_of(pool, part)[most_to_swap(pool)]])
                cells.append(f"{size:.0f}: {np.median(waits):.0f} ({np.mean(waits <= 12):.0%})")
            print_row(case, uses, *cells)


def shuffled(data: Path, work: Path) -> None:
    """Documents dealt to periods at random, through all the tests of bias: periods that raise any story."""
    for case in (CASES[1], CASES[3], CASES[4]):
        study, raised = study_for(data, work, case), []
        words = words_of(study, 25 if case.period == "month" else 75)[:FAMILY]
        settings = study.settings.model_copy(update={"track": {"words": words}, "changes": Changes(discoveries=0)})
        rosters = rosters_for(data, case, settings)
        for seed in range(SHUFFLES):
            with Workers(Workspace.of(settings)) as workers:
                dealt = study_of(workers, settings, shuffling.shuffled(rosters, np.random.default_rng(seed)))
                steps = dealt.answer([question for question in dealt.questions() if not question.trend])
                arcs = [each.arc for each in happenings(dealt, Scores(dealt).tracked, steps)]
            periods = {period for arc in arcs for period in (arc.seen_at, arc.proven_at)}
            raised += [period in periods for period in range(1, len(dealt.periods))]
        print_row(case, share(raised))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (controls, delays, shuffled)}
    for name in sys.argv[3:] or parts:
        parts[name](Path(sys.argv[1]), Path(sys.argv[2]).resolve())
