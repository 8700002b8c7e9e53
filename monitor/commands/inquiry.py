"""All that is known of one word or list, from the stored models."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from monitor.enums import Family, Kind, Scope, Side
from monitor.errors import InputError, suggestion
from monitor.findings.comparison import Comparison
from monitor.findings.outcomes import Subject
from monitor.findings.passages import Spot, quote
from monitor.results.database import Database
from monitor.results.frames import frame_of
from monitor.results.records import BiasValue, Change, DriftValue, KnownStory, ListValue, Neighbour, Passage, ScoreValue
from monitor.results.segment_records import Gap, SegmentValue
from monitor.results.sense_records import SenseShare
from monitor.settings.loading import DEFAULT_PATH, Config, load_settings
from monitor.sources.columns import normal
from monitor.study.findings import Findings
from monitor.study.following import happenings
from monitor.study.gaps import GAP_COLUMNS, gap_results, judge_gaps
from monitor.study.ranges import segmentation_named
from monitor.study.reopen import reopened, require_same_segments
from monitor.study.scores import Scores
from monitor.study.segments import SegmentScores
from monitor.study.senses import kept_to_sense
from monitor.study.stories import Stories
from monitor.study.study import Study
from monitor.study.tables import OfOneWord, series_results
from monitor.text.places import folded
from monitor.text.stream import Stream

OfSubject = Change | Gap | ScoreValue | SegmentValue

_EXAMPLES = 6
_SUBJECT = ["family", "kind", "test", "scope", "bias", "toward", "word", "word_group", "period", "baseline_start"]
_NUMBERS = ["rank", "lens", "effect", "detectable", "units", "p_value", "q_value", "verdict", "finding_id", "sentence"]
_EVIDENCE = ["documents", "survives_document", "survives_concept_word", "depends_on"]
VERDICT_COLUMNS = [
    *_SUBJECT,
    *_NUMBERS,
    *_EVIDENCE,
    "neighbours_gained",
    "neighbours_lost",
    "low",
    "high",
    "reason",
    "advice",
]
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
_SCORES = ["period", "bias", "toward", "lens", "value", "low", "high", "uses"]
_SENSES = ["period", "sense", "label", "value", "low", "high", "uses", "words_near", "share_before"]
_DRIVERS = ["finding_id", "segmentation", "segment", "within", "mix", "uses"]
_PASSAGES = ["finding_id", "side", "period", "date", "source", "document_id", "passage", "marks", "choice"]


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
    scores: pd.DataFrame = field(default_factory=pd.DataFrame)
    senses: pd.DataFrame = field(default_factory=pd.DataFrame, kw_only=True)
    story_findings: pd.DataFrame = field(default_factory=pd.DataFrame, kw_only=True)  # of those that proved to stay
    # These three are filled with `by`.
    segments: pd.DataFrame = field(default_factory=pd.DataFrame)
    gaps: pd.DataFrame = field(default_factory=pd.DataFrame)
    drivers: pd.DataFrame = field(default_factory=pd.DataFrame)


@dataclass(frozen=True)
class Asked:
    name: str  # as the settings spell it
    subject: Subject
    study: Study  # with the word among those tracked

    def is_of(self, result: OfSubject) -> bool:
        return self.name == (result.word_group if self.subject.scope is Scope.GROUP else result.word)

    def among(self, results: Iterable[OfSubject]) -> list[OfSubject]:
        return [each for each in results if self.is_of(each)]


def asked_about(word: str, study: Study, sense: int | str | None = None, within: str | None = None) -> Asked:
    """A tracked word comes before a list of the same name, and a list before any other word."""
    lexicon = study.lexicon
    lists = {normal(name): name for name in lexicon.lists}
    if normal(word) in lists and normal(word) not in map(normal, lexicon.tracked):
        if sense is not None:
            raise InputError(f"--sense: '{word}' is a list, and only its words have senses. Name one of them.")
        return Asked(lists[normal(word)], Subject(Scope.GROUP, lists[normal(word)]), study)
    token = lexicon.rules.token(word)
    word = next((term for term, tracked in lexicon.tracked.items() if tracked == token), word)
    if word not in lexicon.tracked:
        _require_seen(study, word, token)
        study = replace(study, lexicon=replace(lexicon, tracked=lexicon.tracked | {word: token}))
    if sense is not None:
        study = kept_to_sense(study, token, sense, within)
    return Asked(word, Subject(Scope.WORD, token), study)


def explain(
    word: str, config: Config = DEFAULT_PATH, *, by: str | None = None, sense: int | str | None = None
) -> Explanation:
    """The series, verdicts and evidence of a word or a list. An untracked word is judged along with the tracked ones.

    `by` names an entry of [segments], and adds each segment's series, its gap and its part in each finding.
    `sense` keeps the scores and the tests of bias to one sense, and leaves out the models' values, which mix all.
    """
    if by is not None and sense is not None:
        raise InputError("Give --by or --sense, not both. `monitor uses --sense --where` reads one sense in a segment.")
    settings = load_settings(config)
    with reopened(settings) as (study, cite):
        if by is not None:
            require_same_segments(study)
        asked, segmentation = asked_about(word, study, sense), None if by is None else segmentation_named(by, study)
        study, scores = asked.study, Scores(asked.study)
        answers = study.complete()
        happened = [each for each in happenings(study, scores.tracked, answers) if each.subject == asked.subject]
        findings = Findings(study, cite, happened).read(answers).add_untested()
        with Database(settings).reading() as session:
            stories = Stories(findings, happened, session.read(KnownStory)).stories
        verdicts = [each for each in findings.changes if asked.is_of(each) or _is_its_discovery(each, asked)]
        series = [each for each in series_results(study) if isinstance(each, OfOneWord) and each.word == asked.name]
        if sense is not None:
            verdicts = [each for each in verdicts if each.kind is Kind.BIAS and each.family is not Family.DISCOVERED]
            verdicts = [replace(each, neighbours_gained=None, neighbours_lost=None) for each in verdicts]
            stories = [each for each in stories if each.kind is Kind.BIAS]
            series = [each for each in series if isinstance(each, SenseShare)]
        ids = {change.finding_id for change in verdicts}
        passages = [each for each in findings.passages if each.finding_id in ids] or _examples(findings, asked)
        found = Explanation(
            word=asked.name,
            bias=_bias(asked, series),
            drift=frame_of((each for each in series if isinstance(each, DriftValue)), _DRIFT),
            neighbours=frame_of((each for each in series if isinstance(each, Neighbour)), _NEIGHBOURS),
            verdicts=frame_of((v for v in verdicts if v.family is not Family.STORY), [*VERDICT_COLUMNS, "repeats"]),
            story_findings=frame_of((each for each in verdicts if each.family is Family.STORY), VERDICT_COLUMNS),
            context_words=frame_of((each for each in findings.context_words if each.finding_id in ids), _CONTEXT_WORDS),
            passages=frame_of(passages, _PASSAGES),
            stories=frame_of(stories, _STORY).rename(columns={"value": "effect"}),
            scores=frame_of(asked.among(scores.results()), _SCORES),
            senses=frame_of((each for each in series if isinstance(each, SenseShare)), _SENSES).rename(
                columns={"value": "share"}
            ),
        )
        if segmentation is None:
            return found
        gaps = (gap for tested in judge_gaps(study, [segmentation]) for gap in gap_results(findings, tested))
        drivers = [each for each in findings.drivers if each.finding_id in ids and each.segmentation == segmentation]
        return replace(
            found,
            segments=frame_of(asked.among(SegmentScores(study, segmentation).results()), ["segment", *_SCORES]),
            gaps=frame_of(asked.among(gaps), GAP_COLUMNS),
            drivers=frame_of(drivers, _DRIVERS),
        )


def _is_its_discovery(change: Change, asked: Asked) -> bool:
    """A discovered word is spelled as the text has it."""
    if change.family is not Family.DISCOVERED or not change.word:
        return False
    return Subject(Scope.WORD, asked.study.lexicon.rules.token(change.word)) == asked.subject


def _bias(asked: Asked, series: list[OfOneWord]) -> pd.DataFrame:
    if asked.subject.scope is Scope.WORD:
        return frame_of((each for each in series if isinstance(each, BiasValue)), _BIAS)
    of_lists = (each for each in series_results(asked.study) if isinstance(each, ListValue))
    return frame_of((each for each in of_lists if each.word_group == asked.name), _BIAS).assign(word=asked.name)


def _examples(findings: Findings, asked: Asked) -> list[Passage]:
    """With no finding to illustrate, a few uses from across the periods."""
    study = findings.study
    if not study.with_text:
        return []
    comparison = Comparison(study.workers.workspace, study.asking(study.with_text, trend=True))
    uses = comparison.find(asked.subject.words(study.lexicon))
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
        bare = folded(token)
        but_for_accents = [each for each in known if folded(each) == bare]
        hint = f"Did you mean '{min(but_for_accents)}'?" if but_for_accents else suggestion(token, known)
        raise InputError(f"'{word}' does not occur in the corpus. {hint if hint.endswith('?') else ''}".strip())
