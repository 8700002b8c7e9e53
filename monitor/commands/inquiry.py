"""Questions about any word or any two periods, answered from the stored models."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from monitor.enums import Family, Scope, Side
from monitor.errors import InputError, suggestion
from monitor.findings.comparison import Comparison
from monitor.findings.outcomes import Subject
from monitor.findings.passages import Spot, quote
from monitor.results.database import Database
from monitor.results.frames import frame_of
from monitor.results.records import BiasValue, DriftValue, KnownStory, Neighbour, Passage
from monitor.settings.loading import DEFAULT_PATH, Config, load_settings
from monitor.study.findings import Findings
from monitor.study.following import happenings
from monitor.study.reopen import position_of, reopened
from monitor.study.scores import Scores
from monitor.study.stories import Stories
from monitor.study.study import Study
from monitor.study.tables import OfOneWord, series_results
from monitor.text.stream import Stream

_EXAMPLES = 6
_SUBJECT = ["family", "kind", "test", "scope", "bias", "toward", "word", "word_group", "period", "baseline_start"]
_NUMBERS = ["rank", "lens", "effect", "detectable", "units", "p_value", "q_value", "verdict", "finding_id", "sentence"]
_EVIDENCE = ["documents", "survives_document", "survives_concept_word", "depends_on"]
_VERDICT = [*_SUBJECT, *_NUMBERS, *_EVIDENCE, "neighbours_gained", "neighbours_lost"]
_BIAS = ["period", "bias", "toward", "metric", "word", "value", "low", "high", "occurrences", "status"]
_DRIFT = ["period", "metric", "word", "reference", "compared_with", "value", "noise_floor", "status"]
_NEIGHBOURS = ["period", "word", "rank", "neighbour", "similarity"]
_CONTEXT_WORDS = ["finding_id", "rank", "context_word", "rate_before", "rate_after", "share"]
_STORY = [
    "story_id",
    "kind",
    "toward",
    "period",
    "last_period",
    "course",
    "value",
    "low",
    "high",
    "headline",
    "finding_id",
]
_PASSAGES = ["finding_id", "side", "period", "date", "source", "document_id", "passage", "marks"]


@dataclass(frozen=True)
class Explanation:
    word: str
    bias: pd.DataFrame
    drift: pd.DataFrame
    neighbours: pd.DataFrame
    verdicts: pd.DataFrame
    context_words: pd.DataFrame
    passages: pd.DataFrame
    stories: pd.DataFrame = field(default_factory=pd.DataFrame)


def explain(word: str, config: Config = DEFAULT_PATH) -> Explanation:
    """A word's series, verdicts and evidence. An untracked word is judged along with the tracked ones."""
    settings = load_settings(config)
    with reopened(settings) as (study, cite):
        token = study.lexicon.rules.token(word)
        word = next((term for term, tracked in study.lexicon.tracked.items() if tracked == token), word)
        if word not in study.lexicon.tracked:
            _require_seen(study, word, token)
            study = replace(study, lexicon=replace(study.lexicon, tracked=study.lexicon.tracked | {word: token}))
        answers = study.complete()
        findings = Findings(study, cite).read(answers).add_untested()
        happened = happenings(study, Scores(study).tracked, answers)
        with Database(settings).reading() as session:
            known = session.read(KnownStory)
        stories = Stories(findings, [each for each in happened if each.subject == Subject(Scope.WORD, token)], known)
        series = [each for each in series_results(study) if isinstance(each, OfOneWord) and each.word == word]
        about = (each for each in findings.changes if each.word and study.lexicon.rules.token(each.word) == token)
        verdicts = [change for change in about if change.family is Family.DISCOVERED or change.word == word]
        ids = {change.finding_id for change in verdicts}
        verdicts = [change for change in verdicts if change.family is not Family.STORY]
        passages = [each for each in findings.passages if each.finding_id in ids] or _examples(findings, token)
    return Explanation(
        word=word,
        bias=frame_of((each for each in series if isinstance(each, BiasValue)), _BIAS),
        drift=frame_of((each for each in series if isinstance(each, DriftValue)), _DRIFT),
        neighbours=frame_of((each for each in series if isinstance(each, Neighbour)), _NEIGHBOURS),
        verdicts=frame_of(verdicts, [*_VERDICT, "repeats", "reason", "advice"]),
        context_words=frame_of((each for each in findings.context_words if each.finding_id in ids), _CONTEXT_WORDS),
        passages=frame_of(passages, _PASSAGES),
        stories=frame_of(stories.stories, _STORY).rename(columns={"value": "effect"}),
    )


def compare(first: str, second: str, config: Config = DEFAULT_PATH) -> pd.DataFrame:
    """The tests and discovered words for `second` against `first`. `family` tells them apart."""
    with reopened(load_settings(config)) as (study, cite):
        positions = [position_of(label, study.periods) for label in (first, second)]
        if first == second:
            raise InputError("Give two different periods.")
        changes = Findings(study, cite).read(study.answer([study.question(positions)])).changes
    return frame_of(changes, _VERDICT)


def _examples(findings: Findings, token: str) -> list[Passage]:
    """With no finding to illustrate, a few uses from across the periods."""
    study = findings.study
    if not study.chain:
        return []
    comparison = Comparison(study.workers.workspace, study.question(range(len(study.chain)), trend=True))
    uses = comparison.find([token])
    picks = np.unique(np.linspace(0, len(uses) - 1, min(len(uses), _EXAMPLES)).astype(int))
    spots = [Spot(Side.EXAMPLE, int(uses.document[use]), int(uses.offset[use]), {}) for use in picks]
    quotations = quote(comparison, spots)
    return [passage for spot in spots if (passage := findings.passage(quotations[spot]))]


def _require_seen(study: Study, word: str, token: str) -> None:
    known: set[str] = set()
    for each in study.periods:
        known.update(Stream(study.workers.workspace, each.stored.tokens).words)
    if "_" in token and token not in known:
        raise InputError(f"'{word}' is a phrase, which has no vector until it is tracked. Add it to [track], and run.")
    if token not in known:
        hint = suggestion(token, known)
        raise InputError(f"'{word}' does not occur in the corpus. {hint if hint.endswith('?') else ''}".strip())
