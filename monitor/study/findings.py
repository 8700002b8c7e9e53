"""Reads the outcomes of tests back as rows: verdicts, their context words and their passages."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from monitor.findings import sentences
from monitor.findings.outcomes import Outcome
from monitor.results.database import StoredRow
from monitor.study.study import Answer, Study
from monitor.study.tables import terms_by_token
from monitor.tasks.hashing import digest

Cite = Callable[[str, str], StoredRow | None]  # from a period's start and a text's digest
_SUBJECT = ("family", "kind", "test", "scope", "bias", "toward", "word", "word_group")


@dataclass
class Findings:
    study: Study
    cite: Cite
    changes: list[StoredRow] = field(default_factory=list)
    context_words: list[StoredRow] = field(default_factory=list)
    passages: list[StoredRow] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._starts = {each.period.label: each.period.start.isoformat() for each in self.study.periods}
        self._terms = terms_by_token(self.study)

    def read(self, answers: Sequence[Answer]) -> "Findings":
        workspace = self.study.workers.workspace
        for answer in answers:
            labels = [period.label for period in answer.question.periods]
            test = "trend" if answer.question.trend else "period"
            for record in workspace.read(answer.judged, "outcomes"):
                self._add_tracked(Outcome(**record), labels, test)
            spellings, ranks = workspace.read(answer.scanned, "spellings"), Counter[int | None]()
            for outcome in (Outcome(**record) for record in workspace.read(answer.scanned, "outcomes")):
                ranks[outcome.contrast] += 1
                row = {
                    "family": "discovered",
                    "word": spellings[outcome.subject],
                    "rank": ranks[outcome.contrast],
                }
                self._add(outcome, labels, row | {"test": test})
        self._mark_repeats()
        return self

    def add_small_periods(self) -> "Findings":
        """A period with no model gets its rows too, unless nothing comes before it."""
        study = self.study
        subjects = [("word", word) for word in study.lexicon.tracked_tokens]
        subjects += [*(("group", name) for name in study.lexicon.lists), ("corpus", "")]
        kinds: list[tuple[str, int | None]] = [("bias", number) for number in range(len(study.lexicon.contrasts))]
        kinds += [("drift", None)] if study.settings.training.splits else []
        for position, each in enumerate(study.periods):
            earlier = study.periods[:position]
            baseline = [period for period in earlier if period.measured]
            if earlier and not (each.measured and baseline):
                first = (baseline or earlier)[-study.settings.changes.baseline_periods :][0]
                for kind, contrast in kinds:
                    for scope, subject in subjects:
                        outcome = Outcome(kind, scope, subject, contrast, 1, None)
                        self._add_tracked(outcome, [first.period.label, each.period.label], "period")
        return self

    def batches(self) -> Iterator[tuple[str, list[StoredRow]]]:
        yield from {
            "changes": self.changes,
            "context_words": self.context_words,
            "passages": self.passages,
        }.items()

    def _add_tracked(self, outcome: Outcome, labels: list[str], test: str) -> None:
        for word in self._terms[outcome.subject] if outcome.scope == "word" else [None]:
            self._add(outcome, labels, {"family": "tracked", "test": test, "word": word})

    def _add(self, outcome: Outcome, labels: list[str], row: StoredRow) -> None:
        contrast = None if outcome.contrast is None else self.study.lexicon.contrasts[outcome.contrast]
        numbers = ("kind", "scope", "lens", "effect", "detectable", "units", "p_value", "q_value", "verdict")
        row |= {name: getattr(outcome, name) for name in numbers} | {
            "bias": contrast and contrast.bias,
            "toward": contrast and contrast.toward,
            "word_group": outcome.subject if outcome.scope == "group" else None,
            "period": labels[outcome.split],
            "baseline_start": self._starts[labels[0]],
        }
        # A trend's best split can move as periods are added; it stays the same finding.
        when = row["period"] if row["test"] == "period" else None
        row["finding_id"] = digest(self.study.settings.name, [row[name] for name in _SUBJECT], when)[:16]
        self.changes.append(row)
        if evidence := outcome.evidence:
            before, after = sentences.span(labels[: outcome.split]), sentences.span(labels[outcome.split :])
            row["headline"] = sentences.headline(row, evidence, contrast)
            row["sentence"] = f"{row['headline']}. {sentences.detail(row, evidence, before, after)}"
            self._add_evidence(row, evidence)

    def _add_evidence(self, row: StoredRow, evidence: StoredRow) -> None:
        row |= {name: evidence[name] for name in ("documents", "uses", "survives_document")}
        if evidence["depends_on"] is not None:
            row["survives_concept_word"] = not evidence["depends_on"]
        lists = {"depends_on": "depends_on", "neighbours_gained": "gained", "neighbours_lost": "lost"}
        row |= {column: ", ".join(evidence[key] or []) or None for column, key in lists.items()}
        for rank, word in enumerate(evidence["context_words"], 1):
            word.pop("token", None)
            self.context_words.append(word | {"finding_id": row["finding_id"], "rank": rank})
        for rank, passage in enumerate(evidence["passages"], 1):
            if citation := self.cite(self._starts[passage["period"]], passage["text_digest"]):
                more = {"finding_id": row["finding_id"], "rank": rank, "marks": json.dumps(passage["marks"])}
                self.passages.append(passage | citation | more)

    def _mark_repeats(self) -> None:
        """One step keeps showing while older periods are in the baseline. It is still one finding."""
        latest: dict[tuple[object, ...], StoredRow] = {}
        for row in self.changes:
            if row["verdict"] == "changed" and row["test"] == "period":
                subject = (*(row[name] for name in _SUBJECT), row["effect"] > 0)
                step = latest.get(subject)
                if step and self._starts[step["period"]] >= row["baseline_start"]:
                    row["repeats"] = step["finding_id"]
                else:
                    latest[subject] = row
