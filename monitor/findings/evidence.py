"""What a reader needs to judge a finding."""

from dataclasses import replace

import numpy as np

from monitor.enums import Scope
from monitor.findings.case import Case
from monitor.findings.examine import Examination
from monitor.findings.neighbours import Neighbourhoods
from monitor.findings.outcomes import Evidence, Outcome, Settled
from monitor.findings.passages import Spot, quote
from monitor.findings.picking import Picker


def with_evidence(examination: Examination, family: Settled) -> list[Outcome]:
    """The family's outcomes, with evidence for those that are findings."""
    outcomes = list(family.outcomes)
    findings = {at: outcome for at, outcome in enumerate(outcomes) if outcome.changed}
    neighbourhoods = Neighbourhoods(examination, list(findings.values()))
    segments = examination.comparison.segments if examination.is_over_time else {}
    gathered: dict[int, tuple[Evidence, list[Spot]]] = {}
    for at, finding in findings.items():
        case = Case(examination, finding)
        picker = Picker(case)
        gained, lost = neighbourhoods.turnover(finding)
        evidence = Evidence(
            documents=len(np.unique(case.uses.document)),
            uses=len(case.uses),
            concept_rates=case.concept_rates(),
            carriers=case.carriers if finding.subject.scope is Scope.GROUP else [],
            phrase=case.phrase,
            movers=case.movers,
            quotations=[],
            still_side=picker.still_side,
            neighbours_gained=gained,
            neighbours_lost=lost,
            survives_document=case.survives_document(family.threshold),
            depends_on=case.depends_on(family.threshold) if finding.contrast else None,
            shares={name: case.shares(labels) for name, labels in segments.items() if finding.contrast},
        )
        gathered[at] = evidence, list(picker.spots())
    quotations = quote(examination.comparison, (spot for _, spots in gathered.values() for spot in spots))
    for at, (evidence, spots) in gathered.items():
        quoted = replace(evidence, quotations=[quotations[spot] for spot in spots])
        outcomes[at] = replace(outcomes[at], evidence=quoted)
    return outcomes
