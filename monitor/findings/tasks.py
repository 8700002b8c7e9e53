"""The two tasks behind a comparison. Only the second depends on which words are tracked."""

from dataclasses import asdict

from monitor.findings.comparison import ANY_WORD, Comparison, Question
from monitor.findings.discovery import discover
from monitor.findings.evidence import gather_evidence
from monitor.findings.examine import Background, Examination, background_of, reference_words
from monitor.findings.outcomes import settle
from monitor.tasks.workspace import Members, Workspace


def scan(workspace: Workspace, question: Question) -> Members:
    """How the corpus as a whole moved, and which words of its vocabulary moved most."""
    comparison = Comparison(workspace, question)
    reference = reference_words(comparison)
    background = background_of(comparison, Examination(comparison, reference).slopes() if reference else None)
    yield "background", asdict(background)
    found, threshold = discover(comparison, background)
    words = sorted({outcome.subject for outcome in found})
    if found:
        gather_evidence(Examination(comparison, words), found, threshold)
    yield "outcomes", [outcome.record() for outcome in found]
    yield "spellings", {word: comparison.spell(comparison.numbers[word]) for word in words}


def judge(
    workspace: Workspace, question: Question, scanned: str, words: list[str], lists: dict[str, list[str]]
) -> Members:
    """The verdicts on tracked words, their lists and the corpus: one family."""
    comparison = Comparison(workspace, question)
    background = Background(**workspace.read(scanned, "background"))
    examination = Examination(comparison, [*words, ANY_WORD], lists)
    slopes = examination.slopes()
    outcomes = examination.bias_outcomes(slopes, background)
    if comparison.measures_drift:
        outcomes += examination.drift_outcomes(slopes, background.typical_excess)
    threshold = settle(outcomes, question.rules.false_discovery_rate)
    gather_evidence(examination, [outcome for outcome in outcomes if outcome.verdict == "changed"], threshold)
    yield "outcomes", [outcome.record() for outcome in outcomes]
