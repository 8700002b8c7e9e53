"""Reads the outcomes of tests back as records: verdicts, their context words and their passages."""

import json
from collections import Counter
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product

from monitor.enums import Family, Scope, Shortage, Span, Verdict
from monitor.estimate import Estimate
from monitor.findings import sentences
from monitor.findings.advice import advice_for
from monitor.findings.outcomes import Evidence, Lack, Outcome, Quotation, Subject
from monitor.results.documents import Citation
from monitor.results.records import Change, ContextWord, Passage, Result
from monitor.results.segment_records import Driver
from monitor.study.following import Happening
from monitor.study.sense_history import SenseHistory
from monitor.study.sense_moves import Move, moves, told, told_late
from monitor.study.study import Answer, Study
from monitor.study.tables import terms_by_token
from monitor.tasks.hashing import digest
from monitor.text.lexicon import Contrast

Cite = Callable[[str, str], Citation | None]  # from a period's start and a text's digest


@dataclass(frozen=True)
class Compared:
    labels: list[str]
    test: Span


@dataclass
class Findings:
    study: Study
    cite: Cite
    happened: Sequence[Happening] = ()  # a finding that began a story of meaning repeats no other
    changes: list[Change] = field(default_factory=list)
    context_words: list[ContextWord] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    drivers: list[Driver] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._starts = {each.period.label: each.period.start.isoformat() for each in self.study.periods}
        self._terms = terms_by_token(self.study)

    def read(self, answers: Sequence[Answer], earlier: Sequence[Change] = ()) -> "Findings":
        """`earlier` are the findings of the periods before these answers', which they may repeat."""
        workspace = self.study.workers.workspace
        for answer in answers:
            labels = [period.label for period in answer.question.periods]
            compared = Compared(labels, Span.TREND if answer.question.trend else Span.PERIOD)
            for outcome in workspace.read_as(answer.judged, "outcomes", list[Outcome]):
                self._add_tracked(outcome, compared)
            spellings, ranks = workspace.read(answer.scanned, "spellings"), Counter[Contrast | None]()
            for outcome in workspace.read_as(answer.scanned, "outcomes", list[Outcome]):
                ranks[outcome.contrast] += 1
                self._add(outcome, compared, spellings[outcome.subject.name], rank=ranks[outcome.contrast])
        self._mark_repeats(earlier)
        return self

    def add_untested(self, only: Container[str] | None = None) -> "Findings":
        """Each period after the first has its rows, also where it has no text, or no model for a test of meaning."""
        study = self.study
        subjects = [Subject(Scope.WORD, word) for word in study.lexicon.tracked_tokens]
        subjects += [Subject(Scope.GROUP, name) for name in study.lexicon.lists]
        subjects.append(Subject(Scope.CORPUS, ""))
        contrasts = [*study.lexicon.contrasts, None]
        steps = (each for each in self.changes if each.test is Span.PERIOD and each.family is Family.TRACKED)
        tested = {(change.period, change.kind) for change in steps}
        labels = [] if study.settings.vectors else [each.period.label for each in study.periods]
        for position, label in enumerate(labels[1:], 1):
            if only is not None and label not in only:
                continue
            compared = Compared(
                [labels[max(0, position - study.settings.changes.baseline_periods)], label], Span.PERIOD
            )
            for contrast, subject in product(contrasts, subjects):
                lack = Lack(Shortage.NO_TEXT if contrast else Shortage.PERIOD_TOO_SMALL)
                outcome = Outcome(subject=subject, contrast=contrast, split=1, lack=lack)
                if (label, outcome.kind) not in tested:
                    self._add_tracked(outcome, compared)
        return self

    def results(self) -> list[Result]:
        return [*self.changes, *self.context_words, *self.passages, *self.drivers]

    def passage(self, quotation: Quotation, finding_id: str | None = None, rank: int | None = None) -> Passage | None:
        citation = self.cite(self._starts[quotation.period], quotation.text_digest)
        if citation is None:
            return None
        return Passage(
            finding_id=finding_id,
            rank=rank,
            side=quotation.side,
            period=quotation.period,
            source=citation.source,
            document_id=citation.document_id,
            date=citation.date,
            text_digest=quotation.text_digest,
            passage=quotation.excerpt.text,
            marks=json.dumps(quotation.excerpt.marks),
            choice=quotation.choice,
            segments=json.dumps(quotation.segments, ensure_ascii=False) if quotation.segments else None,
        )

    def _add_tracked(self, outcome: Outcome, compared: Compared) -> None:
        for word in self._terms[outcome.subject.name] if outcome.subject.scope is Scope.WORD else [None]:
            self._add(outcome, compared, word)

    def _add(self, outcome: Outcome, compared: Compared, word: str | None, rank: int | None = None) -> None:
        """Only a discovered word has a `rank`."""
        subject, contrast, labels = outcome.subject, outcome.contrast, compared.labels
        interval = Estimate.within(outcome.effect or 0.0, outcome.margin)
        change = Change(
            finding_id="",
            family=Family.TRACKED if rank is None else Family.DISCOVERED,
            kind=outcome.kind,
            test=compared.test,
            scope=subject.scope,
            bias=contrast.bias if contrast else None,
            toward=contrast.toward if contrast else None,
            word=word,
            word_group=subject.name if subject.scope is Scope.GROUP else None,
            period=labels[outcome.split],
            baseline_start=self._starts[labels[0]],
            lens=outcome.lens,
            effect=outcome.effect,
            low=interval.low,
            high=interval.high,
            detectable=outcome.detectable,
            units=outcome.units,
            p_value=outcome.p_value,
            q_value=outcome.q_value,
            verdict=outcome.verdict,
            rank=rank,
            reason=outcome.lack.shortage if outcome.lack else None,
            advice=advice_for(outcome, len(labels), self.study.settings),
        )
        # A trend's best split can move as periods are added; it stays the same finding.
        when = change.period if change.test is Span.PERIOD else None
        change = replace(change, finding_id=digest(self.study.settings.name, _about(change), when)[:16])
        self.add(change, outcome, labels, f"in {sentences.span(labels[outcome.split :])}" if when else "")

    def add(self, change: Change, outcome: Outcome, labels: list[str], when: str = "") -> Change:
        """With its sentence, context words and passages, if it has evidence."""
        if evidence := outcome.evidence:
            before, after = sentences.span(labels[: outcome.split]), sentences.span(labels[outcome.split :])
            headline = sentences.headline(change, outcome.contrast, evidence.concept_rates, when)
            carriers = [self._terms[token][0] for token in evidence.carriers]
            sentence = f"{headline}. {sentences.detail(change, evidence, before, after, carriers)}"
            sentence += sentences.as_a_name(change, evidence)
            sentence += sentences.drivers(evidence, self.study.settings.changes.adjust_for)
            sentence += self._of_senses(change, labels[: outcome.split], labels[outcome.split :])
            change = replace(change, headline=headline, sentence=sentence, carried_by=", ".join(carriers) or None)
        return self.keep(change, outcome)

    def _of_senses(self, change: Change, before: list[str], after: list[str]) -> str:
        if not (found := self.sense_moves(change, before, after)):
            return ""
        word = self.study.lexicon.tracked[change.word or ""]
        return told(found, change.kind) + told_late(self._senses.divided_within(word, after))

    def sense_moves(self, change: Change, before: list[str], after: list[str], stays: Sequence[str] = ()) -> list[Move]:
        """Between the periods before a change of a tracked word and those after it, if they hold through `stays`."""
        if change.family is Family.DISCOVERED or not change.word or self.study.one_sense:
            return []
        if change.bias and self.study.settings.changes.adjust_for:  # the shares would show the mix that it takes out
            return []
        word = self.study.lexicon.tracked[change.word]
        shares = self._senses.alike(word, [*before, *after])
        found = moves(*([each for each in shares if each.period in side] for side in (before, after)))
        return [move for move in found if move.has_stayed(self._senses.stored(word, stays))]

    @cached_property
    def _senses(self) -> SenseHistory:
        """Most questions never need senses, so they are found on first use. A run has them already."""
        return SenseHistory(self.study)

    def keep(self, change: Change, outcome: Outcome) -> Change:
        """As `add`, for a change that has its sentence already."""
        if evidence := outcome.evidence:
            change = _with_evidence(change, evidence, outcome.contrast)
            self._add_words_and_passages(change.finding_id, evidence)
            self.drivers += [
                Driver(
                    finding_id=change.finding_id,
                    segmentation=name,
                    segment=each.segment,
                    within=each.within,
                    mix=each.mix,
                    uses=each.uses,
                )
                for name, shares in evidence.shares.items()
                for each in shares
            ]
        self.changes.append(change)
        return change

    def _add_words_and_passages(self, finding_id: str, evidence: Evidence) -> None:
        for rank, mover in enumerate(evidence.movers, 1):
            word = ContextWord(
                finding_id=finding_id,
                rank=rank,
                context_word=mover.spelled,
                rate_before=mover.rates.before,
                rate_after=mover.rates.after,
                share=mover.share,
            )
            self.context_words.append(word)
        for rank, quotation in enumerate(evidence.quotations, 1):
            if passage := self.passage(quotation, finding_id, rank):
                self.passages.append(passage)

    def _mark_repeats(self, earlier: Sequence[Change]) -> None:
        """One step keeps showing while older periods are in the baseline, and so does the way back from it."""
        latest: dict[tuple[object, ...], Change] = {}
        changes = [*sorted(earlier, key=lambda change: self._starts[change.period]), *self.changes]
        for at, change in enumerate(changes):
            if change.verdict is Verdict.CHANGED and change.test is Span.PERIOD:
                rose = (change.effect or 0) > 0
                same, opposite = (
                    self._in_baseline(latest.get((*_about(change), way)), change) for way in (rose, not rose)
                )
                if same and not self._began_story_of_meaning(change):
                    changes[at] = replace(change, repeats=same.repeats or same.finding_id)
                    continue
                if opposite and not opposite.repeats and _undoes(change, opposite):
                    changes[at] = replace(change, repeats=opposite.finding_id)
                    del latest[*_about(change), not rose]  # a further rise is news again
                latest[*_about(change), rose] = changes[at]
        self.changes = changes[len(earlier) :]

    def _began_story_of_meaning(self, change: Change) -> bool:
        if change.bias or change.family is not Family.TRACKED:
            return False
        name = self.study.lexicon.tracked[change.word] if change.word else change.word_group or ""
        return (Subject(change.scope, name), change.period) in self._beginnings

    @cached_property
    def _beginnings(self) -> set[tuple[Subject, str]]:
        periods = self.study.with_text
        return {(each.subject, periods[each.arc.seen_at].label) for each in self.happened if not each.contrast}

    def _in_baseline(self, step: Change | None, change: Change) -> Change | None:
        return step if step and self._starts[step.period] >= change.baseline_start else None


def _undoes(change: Change, step: Change) -> bool:
    """Whether it ends nearer to where the step began than half the step."""
    now, old, new = (level or 0 for level in (change.level_after, step.level_before, step.level_after))
    return abs(now - old) < abs(new - old) / 2


def _about(change: Change) -> list[str | None]:
    """Ids are made from these, so they must stay as they are."""
    test = [change.family, change.kind, change.test]
    return [*test, change.scope, change.bias, change.toward, change.word, change.word_group]


def _with_evidence(change: Change, evidence: Evidence, contrast: Contrast | None) -> Change:
    if contrast:
        weighted = [(weight, evidence.concept_rates[concept]) for concept, weight in contrast.weights.items()]
        before = sum(weight * rates.before for weight, rates in weighted)
        change = replace(
            change, level_before=before, level_after=sum(weight * rates.after for weight, rates in weighted)
        )
    return replace(
        change,
        documents=evidence.documents,
        uses=evidence.uses,
        survives_document=evidence.survives_document,
        survives_concept_word=None if evidence.depends_on is None else not evidence.depends_on,
        depends_on=", ".join(evidence.depends_on or []) or None,
        neighbours_gained=", ".join(evidence.neighbours_gained) or None,
        neighbours_lost=", ".join(evidence.neighbours_lost) or None,
    )
