"""What a reader needs to judge a finding."""

from dataclasses import replace
from typing import Any

import numpy as np

from monitor.findings.examine import Examination
from monitor.findings.outcomes import Outcome
from monitor.findings.passages import Spot, quote
from monitor.measures.drift import nearest
from monitor.measures.space import unit
from monitor.stats.meaning import meaning_test
from monitor.stats.slope import slope_test
from monitor.text.uses import Lens, Uses

_PASSAGES_PER_SIDE = 3
_CANDIDATES = 200
_ALIKE = 0.5
_FUNCTION_WORD_SHARE = 0.003
_CONTEXT_WORDS = 6
_NEIGHBOURS = 10


def gather_evidence(examination: Examination, findings: list[Outcome], threshold: float) -> None:
    """Fill in each finding's evidence. `threshold` is the p-value that it had to reach."""
    neighbourhoods = _Neighbourhoods(examination, findings)
    spots: list[Spot] = []
    for finding in findings:
        case = _Case(examination, finding)
        finding.evidence = {
            "documents": len(np.unique(case.uses.document)),
            "uses": len(case.uses),
            "rates": case.concept_rates(),
            "context_words": case.context_words(),
            "passages": [],
            **neighbourhoods.turnover(finding),
            **case.robustness(threshold),
        }
        spots += case.spots(finding.evidence)
    quote(examination.comparison, spots)


class _Case:
    """One finding, seen through a lens of one score that rises in the direction of the change."""

    def __init__(self, examination: Examination, finding: Outcome) -> None:
        self.comparison, self.finding = examination.comparison, finding
        subject = examination.subjects.index((finding.scope, finding.subject))
        uses = examination.uses_of(subject)
        self.uses = replace(uses, subject=np.unique(uses.subject, return_inverse=True)[1])
        self.after = self.comparison.layout.period_of_unit[uses.unit] >= finding.split
        contrasts = self.comparison.question.contrasts
        self.weights = {} if finding.contrast is None else contrasts[finding.contrast].weights
        if finding.kind == "drift":
            lens = self.comparison.meaning_lens
            direction = unit(meaning_test(examination.companies(subject), self.comparison.layout).direction)
            self.lens = replace(lens, values=lens.values @ direction[:, None].astype(np.float32))
        else:
            self.lens = self._bias_lens([""])
        self.scores = self.lens.scores(self.uses)[:, 0]

    def concept_rates(self) -> dict[str, list[float]]:
        """Each concept's words near 100 uses, before and after."""
        if not self.weights:
            return {}
        counts = self.comparison.direct_lens([{concept: 1.0} for concept in self.weights]).scores(self.uses)
        sides = np.stack([counts[~self.after].mean(axis=0), counts[self.after].mean(axis=0)], axis=1)
        return dict(zip(self.weights, (100 * sides).tolist(), strict=True))

    def context_words(self) -> list[dict[str, Any]]:
        """The words whose coming or going adds most to the change, with their rates per 100 uses."""
        sides = self.uses[~self.after], self.uses[self.after]
        share = (self.lens.exposure(sides[1]) - self.lens.exposure(sides[0])) * self.lens.values[:, 0]
        before, after = (100 * replace(self.lens, weights=None).exposure(side) for side in sides)
        pushing, totals = np.flatnonzero(share > 0), self.comparison.totals
        # "Of" and "the" come and go with the words that matter, and tell a reader nothing.
        dull = (totals[pushing] > _FUNCTION_WORD_SHARE * totals.sum()) & (self.finding.lens != "direct")
        return [
            {
                "token": self.comparison.words[word],
                "context_word": self.comparison.spell(word),
                "rate_before": float(before[word]),
                "rate_after": float(after[word]),
                "share": float(share[word] / share[pushing].sum()),
            }
            for word in pushing[np.lexsort((-share[pushing], dull))[:_CONTEXT_WORDS]]
        ]

    def robustness(self, threshold: float) -> dict[str, Any]:
        """Whether the finding still reaches the threshold without its key document, or any one concept word."""
        rest = self.uses[self.uses.document != self._key_document()]
        if self.finding.kind == "drift":
            by_word = (rest[rest.subject == word] for word in np.unique(rest.subject))
            p = meaning_test(list(map(self.comparison.meaning_lens.company, by_word)), self.comparison.layout).p
            return {"survives_document": p <= threshold, "depends_on": None}
        concepts = self.comparison.question.concepts
        words = [word for concept in self.weights for word in concepts[concept] if word in self.comparison.numbers]
        survives = self._bias_p(self.uses, self._bias_lens(words)) <= threshold
        return {
            "survives_document": bool(self._bias_p(rest, self.lens)[0] <= threshold),
            "depends_on": [self.comparison.spell(n) for n in self.comparison.numbered(words)[~survives]],
        }

    def spots(self, evidence: dict[str, Any]) -> list[Spot]:
        """The uses that show the change best: lowest scores before, highest after, one a document."""
        roles = {word["token"]: "context" for word in evidence["context_words"]}
        concepts = self.comparison.question.concepts
        roles |= {word: concept for concept in self.weights for word in concepts[concept]}
        fullness = (self.uses.context != 0).mean(axis=1)
        # A mean over two or three words is extreme by luck, and such a scrap tells a reader little.
        telling = self.scores - self.scores.mean()
        telling *= fullness if self.lens.weights is not None else 1
        spots = []
        for side, chosen, sign in (("before", ~self.after, 1), ("after", self.after, -1)):
            candidates = np.flatnonzero(chosen)
            ranked = candidates[np.lexsort((-fullness[candidates], sign * telling[candidates]))]
            firsts = np.sort(np.unique(self.uses.document[ranked], return_index=True)[1])
            for use in self._unalike(ranked[firsts]):
                evidence["passages"].append(passage := {"side": side})
                document, offset = int(self.uses.document[use]), int(self.uses.offset[use])
                spots.append(Spot(document, offset, roles, self.finding.scope != "corpus", passage))
        return spots

    def _unalike(self, ranked: np.ndarray) -> list[int]:
        """The first few that are not one stock sentence told again."""
        kept: dict[int, set[int]] = {}
        for use in ranked[:_CANDIDATES].tolist():
            words = set(self.uses.context[use].tolist())
            if all(len(words & other) < _ALIKE * len(words | other) for other in kept.values()):
                kept[use] = words
            if len(kept) == _PASSAGES_PER_SIDE:
                break
        return list(kept)

    def _key_document(self) -> int:
        layout, word = self.comparison.layout, self.uses.subject

        def centred(values: np.ndarray) -> np.ndarray:
            return values - (np.bincount(word, values) / np.bincount(word))[word]

        pull = centred(layout.times[layout.period_of_unit[self.uses.unit]]) * centred(self.scores)
        return int(np.argmax(np.bincount(self.uses.document, pull)))

    def _bias_lens(self, without: list[str]) -> Lens:
        sign = float(np.sign(self.finding.effect or 1))
        weightings = [{concept: sign * weight for concept, weight in self.weights.items()}] * len(without)
        if self.finding.lens == "thematic":
            return self.comparison.thematic_lens(weightings, without)
        lens = self.comparison.direct_lens(weightings)
        lens.values[np.maximum(self.comparison.numbered(without), 0), np.arange(len(without))] = 0
        return lens

    def _bias_p(self, uses: Uses, lens: Lens) -> np.ndarray:
        words, parts = int(self.uses.subject.max()) + 1, [uses.tally(lens.scores(uses))]
        rules = self.comparison.question.rules
        slopes = slope_test(lambda: parts, words, self.comparison.layout, rules, [np.arange(words)])
        return np.where(slopes.effect[-1] > 0, self.finding.lenses_tried * slopes.p[-1], 1)


class _Neighbourhoods:
    """Nearest neighbours before and after a change, from one period on each side."""

    def __init__(self, examination: Examination, findings: list[Outcome]) -> None:
        self._comparison = comparison = examination.comparison
        self._lists: dict[tuple[int, int], list[int]] = {}
        wanted: dict[int, set[int]] = {}
        for finding in findings:
            if finding.scope == "word":
                for period in self._periods(finding):
                    wanted.setdefault(period, set()).add(comparison.numbers[finding.subject])
        for period, words in wanted.items():
            frequent = comparison.counts(period) >= comparison.question.rules.min_occurrences
            numbers = np.union1d(np.flatnonzero(frequent), list(words))
            vectors = unit(comparison.mean_vectors([period], numbers))
            for word in words:
                found = nearest(vectors, int(np.searchsorted(numbers, word)), frequent[numbers], 3 * _NEIGHBOURS)
                self._lists[period, word] = [int(numbers[row]) for row, _ in found]

    def turnover(self, finding: Outcome) -> dict[str, list[str]]:
        """Among the ten nearest on one side, and not even among the thirty nearest on the other."""
        before: list[int] = []
        after: list[int] = []
        if finding.scope == "word":
            word = self._comparison.numbers[finding.subject]
            before, after = (self._lists[period, word] for period in self._periods(finding))
        spell = self._comparison.spell
        return {
            "gained": [spell(word) for word in after[:_NEIGHBOURS] if word not in before],
            "lost": [spell(word) for word in before[:_NEIGHBOURS] if word not in after],
        }

    def _periods(self, finding: Outcome) -> tuple[int, int]:
        """On each side, the period that uses the word most."""
        counts = self._comparison.counts_by_period(self._comparison.numbers[finding.subject])
        return int(np.argmax(counts[: finding.split])), finding.split + int(np.argmax(counts[finding.split :]))
