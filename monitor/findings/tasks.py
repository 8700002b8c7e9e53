"""The two tasks behind a comparison. Only the second depends on which words are tracked."""

from monitor.findings.background import background_of
from monitor.findings.comparison import ANY_WORD, Comparison, Question
from monitor.findings.discovery import discover
from monitor.findings.evidence import with_evidence
from monitor.findings.examine import Background, Examination
from monitor.findings.lenses import Lenses
from monitor.findings.outcomes import settle
from monitor.tasks.workspace import Members, Workspace


def scan(workspace: Workspace, question: Question) -> Members:
    """How the corpus as a whole moved, and which words of its vocabulary moved most."""
    comparison = Comparison(workspace, question)
    lenses = Lenses(comparison)
    background = background_of(lenses)
    yield "background", background
    found = discover(lenses, background)
    words = sorted({outcome.subject.name for outcome in found.outcomes})
    yield "outcomes", with_evidence(Examination(lenses, words), found) if words else []
    yield "spellings", {word: comparison.spell(comparison.numbers[word]) for word in words}


def judge(
    workspace: Workspace, question: Question, scanned: str, words: list[str], lists: dict[str, list[str]]
) -> Members:
    """The verdicts on tracked words, their lists and the corpus: one family."""
    lenses = Lenses(Comparison(workspace, question))
    background = workspace.read_as(scanned, "background", Background)
    examination = Examination(lenses, [*words, ANY_WORD], lists)
    slopes = examination.slopes()
    outcomes = examination.bias_outcomes(slopes, background)
    if lenses.models.measures_drift:
        outcomes += examination.drift_outcomes(slopes, background.typical_excess)
    yield "outcomes", with_evidence(examination, settle(outcomes, question.rules.false_discovery_rate))
