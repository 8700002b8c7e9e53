"""Controls on real dates: python benchmarks/controls.py SETTINGS [placebos|planted|thematic|directions|reading]

SETTINGS is the monitor.toml of a project that has been run, such as benchmarks/un/monitor.toml.
"""

import random
import re
import sys
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from corpora import print_row, share

import monitor
from monitor.enums import Family, LensName, Span, Verdict
from monitor.findings.comparison import ANY_WORD, Comparison
from monitor.findings.examine import Examination
from monitor.findings.lenses import Lenses
from monitor.findings.trials import Trials
from monitor.results.database import Database
from monitor.results.records import Change
from monitor.study.controls import placebo_outcomes, planting_for, word_counts
from monitor.study.findings import Findings
from monitor.study.planting import rewritten
from monitor.study.prepare import Roster, plan_models, rosters_of, tokenise_periods, train_models
from monitor.study.reopen import reopened
from monitor.study.study import Study
from monitor.text.function_words import says_nothing
from monitor.text.lexicon import Lexicon

PLACEBOS = 12
BANDS = [(100, 400), (400, 1500), (1500, 5000)]
PLANTED_SHARES = (0.05, 0.1, 0.3)


def tracking(study: Study, words: list[str]) -> Study:
    settings = study.settings.model_copy(update={"track": {"words": words}})
    return replace(study, settings=settings, lexicon=replace(Lexicon.of(settings), rules=study.lexicon.rules))


def random_words(study: Study, counts: dict[str, int], band: tuple[int, int], seed: int = 0) -> list[str]:
    """A hundred words of this frequency that no lens counts."""
    counted = [*study.lexicon.concepts.values(), *(words for each in study.related.values() for words in each.values())]
    words = sorted(set(counts).difference(*counted))
    dull = says_nothing(words, np.array([counts[word] for word in words]))
    pool = [word for word in np.array(words)[~dull].tolist() if word.isalpha() and band[0] <= counts[word] <= band[1]]
    return random.Random(seed).sample(pool, 100)


def placebos(study: Study) -> None:
    """Every period's tests. Without the rule on coherence, random words get related words too."""
    steps = [question for question in study.questions() if not question.trend]
    common = tracking(study, random_words(study, word_counts(study), (400, 5000)))
    print_row("Words", "Rule on coherence", "Thematic findings", "Direct findings")
    for title, each in (("the project's", study), ("100 common ones", common)):
        for rule, tested in (
            ("on", placebo_outcomes(each, steps, PLACEBOS)),
            ("off", placebo_outcomes(each, steps, PLACEBOS, least_coherence=-np.inf)),
        ):
            lenses = (LensName.THEMATIC, LensName.DIRECT)
            print_row(title, rule, *(share([one.changed and one.lens is lens for one in tested]) for lens in lenses))


def planted(study: Study) -> None:
    """The last period of ordinary size is trained again with a footer, a slogan, translations and a real change."""
    usual = np.median([period.tokens.size for period in study.chain])
    last = max(at for at, each in enumerate(study.periods) if each.stored.tokens.size >= usual / 2)
    study = replace(study, periods=study.periods[: last + 1])
    settings = study.settings.model_copy(update={"language": "en"})
    before = _last_step(study := tracking(study, random_words(study, word_counts(study), (400, 5000))))
    contrast, found_before = study.lexicon.contrasts[0], _found(before)
    quiet = [row.word for row in before if row.word and row.toward == contrast.toward and (row.p_value or 0) > 0.1]
    quiet = [word for word in quiet if word not in found_before]
    words = {"footer": quiet[0:3], "slogan": quiet[3:6], "translation": quiet[6:9], "real change": quiet[9:12]}
    plantings = {kind: planting_for(study, each, contrast) for kind, each in words.items()}
    with Database(settings).reading() as session:
        (roster,) = (each for each in rosters_of(session, settings) if each.period.label == study.chain[-1].label)
        roster = rewritten(roster, _beside(words["real change"], plantings["real change"].near))
    roster = plantings["translation"].translation(plantings["slogan"].slogan(plantings["footer"].footer(roster)))
    found = _found(_last_step(_retrained(replace(study, settings=settings), roster)))
    unguarded = settings.model_copy(update={"language": None, "repeats": "all"})
    found_unguarded = _found(_last_step(_retrained(replace(study, settings=unguarded), roster, train=False)))
    print_row("Planted", "Words", "With a finding", "With all text counted")
    for kind, each in words.items():
        print_row(kind, ", ".join(each), len(found.intersection(each)), len(found_unguarded.intersection(each)))
    print_row("Other words with a new finding", ", ".join(sorted(found.difference(found_before, *words.values()))))


def _beside(words: list[str], near: str) -> Callable[[str], str]:
    chance, pattern = random.Random(0), re.compile(rf"\b({'|'.join(words)})\b", re.IGNORECASE)
    return lambda text: pattern.sub(lambda use: f"{use[0]} {near}" if chance.random() < 0.5 else use[0], text)


def _retrained(study: Study, roster: Roster, train: bool = True) -> Study:
    workers, settings, lexicon = study.workers, study.settings, study.lexicon
    periods = tokenise_periods(workers, settings, lexicon, [roster])
    if train:
        periods, tasks = plan_models(workers, settings, periods)
        periods = train_models(workers, lexicon, periods, tasks)
    earlier = [each for each in study.periods if each.period < roster.period]
    return Study.align(workers, settings, lexicon, study.choice, [*earlier, *periods])


def _last_step(study: Study) -> list[Change]:
    step = [question for question in study.questions() if not question.trend][-1]
    return Findings(study, lambda *_: None).read(study.answer([step])).changes


def _found(changes: list[Change]) -> set[str]:
    """Tracked or discovered."""
    return {change.word for change in changes if change.word and change.verdict is Verdict.CHANGED}


def thematic(study: Study) -> None:
    """On random halves, one neighbour of some later uses of ten words in a hundred becomes a related word."""
    question, chance = study.questions()[-1], np.random.default_rng(0)
    comparison, contrast = Comparison(study.workers.workspace, question), question.contrasts[0]
    related = comparison.numbered(question.related[contrast.bias][contrast.toward])
    halves, counts = replace(comparison.design, positions=np.arange(2.0), trend=False), word_counts(study)
    print_row("Uses", *(f"{part:.0%} of later uses" for part in PLANTED_SHARES))
    for band in BANDS:
        found: dict[float, list[bool]] = {part: [] for part in PLANTED_SHARES}
        for seed in range(8):
            examination = Examination(Lenses(comparison), [*random_words(study, counts, band, seed), ANY_WORD])
            design = replace(halves, level_of_unit=chance.permutation(np.arange(halves.units) % 2))
            uses = examination.uses
            later, luck = (uses.word < 10) & (design.level_of(uses.document) == 1), chance.random(len(uses))
            for part in PLANTED_SHARES:
                chosen = later & (luck < part)
                uses.context[chosen, 0] = chance.choice(related[related > 0], chosen.sum())
                family = Trials(examination).bias_family(design, examination.scored(uses).by_unit(design))
                found[part] += [each.changed and each.lens is LensName.THEMATIC for each in family[:10]]
        print_row(f"{band[0]:,} to {band[1]:,}", *map(share, found.values()))


def directions(study: Study) -> None:
    """Whether each finding's series, weighted by its uses, is further the way of its effect after it than before."""
    with Database(study.settings).reading() as session:
        findings = session.read(Change, verdict=Verdict.CHANGED)
    findings = [each for each in findings if each.bias and each.family is not Family.GAP]  # a gap is no move in time
    scores = monitor.sql("SELECT * FROM score_trend WHERE uses > 0", study.settings).astype(object).fillna("")
    series = dict(list(scores.groupby(["bias", "toward", "lens", "word", "word_group"])))
    start_of = dict(zip(scores.period, scores.period_start, strict=True))
    agree: dict[Family, list[bool]] = {family: [] for family in Family if family is not Family.GAP}
    for each in findings:
        rows = series[each.bias, each.toward, each.lens, each.word or "", each.word_group or ""]
        rows = rows[rows.period_start >= each.baseline_start]
        if each.test is Span.PERIOD:
            rows = rows[rows.period_start <= start_of[each.period]]
        later = rows.period_start >= start_of[each.period]
        before, after = (np.average(side.value, weights=side.uses) for side in (rows[~later], rows[later]))
        agree[each.family].append(bool((after - before) * (each.effect or 0) > 0))
    for family, outcomes in agree.items():
        print_row(family, share(outcomes))


def reading(study: Study) -> None:
    """Prints the twenty surest findings of each family, for a reader who sees only sentences and passages."""
    passages = monitor.sql("SELECT * FROM passages WHERE choice = 'clearest' ORDER BY side DESC, rank", study.settings)
    for title, view in (("Tracked", "changes"), ("Discovered", "discoveries")):
        query = f"SELECT finding_id, sentence FROM {view} JOIN evidence USING (corpus, finding_id)"
        found = monitor.sql(f"{query} WHERE verdict = 'changed' ORDER BY q_value, finding_id LIMIT 20", study.settings)
        for number, finding in enumerate(found.itertuples(), 1):
            print(f"\n{title} {number}: {finding.sentence}")
            for each in passages[passages.finding_id == finding.finding_id].itertuples():
                print(f"  - {each.side}, {each.date}: {each.passage}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (placebos, planted, thematic, directions, reading)}
    with reopened(monitor.load_settings(sys.argv[1]), jobs=None) as (opened, _):
        for name in sys.argv[2:] or parts:
            parts[name](opened)
