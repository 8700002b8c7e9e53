"""Controls on real dates that should find nothing: biases of random words, and planted text. Neither trains."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from monitor.enums import Scope, Verdict
from monitor.findings.comparison import Question
from monitor.findings.outcomes import Outcome
from monitor.findings.trials import bias_verdicts
from monitor.study.planting import Planting
from monitor.study.prepare import Roster, tokenise_periods
from monitor.study.related import LEAST_COHERENCE, RelatedWords
from monitor.study.study import Study
from monitor.tasks.workspace import Task
from monitor.text.lexicon import Contrast
from monitor.text.stream import Stream

_LIKE_FREQUENCY = 50  # places each way, in the order of frequency
_PLANTED_WORDS = 3
_FILLERS = slice(100, 1100)


def placebo_outcomes(
    study: Study, questions: Sequence[Question], placebos: int, least_coherence: float = LEAST_COHERENCE
) -> list[Outcome]:
    """The tests of made-up biases. Each stands in for a real one, with random words of like frequency."""
    random, lexicon = np.random.default_rng(study.settings.training.seed), study.lexicon
    finder, counts = RelatedWords(study.workers.workspace, study.chain), word_counts(study)
    taken = {*lexicon.tracked_tokens, *(word for words in lexicon.concepts.values() for word in words)}
    pool = [word for word, _ in counts.most_common() if word not in taken]
    falling = np.array([-counts[word] for word in pool])

    def like(word: str, drawn: set[str]) -> str:
        place = int(np.searchsorted(falling, -counts[word]))
        near = pool[max(0, place - _LIKE_FREQUENCY) : place + _LIKE_FREQUENCY]
        drawn.add(stand_in := str(random.choice([each for each in near if each not in drawn] or near)))
        return stand_in

    asked, biases = [], list(study.settings.biases.items())
    for number in range(placebos if pool else 0):
        (bias, names), drawn = biases[number % len(biases)], set[str]()
        concepts = {name: [like(word, drawn) for word in lexicon.concepts[name] if counts[word]] for name in names}
        related = {bias: finder.of_bias(concepts, set(lexicon.tracked_tokens), least_coherence)}
        contrasts = tuple(contrast for contrast in lexicon.contrasts if contrast.bias == bias)
        asked += [replace(each, contrasts=contrasts, concepts=concepts, related=related) for each in questions]
    return [outcome for family in bias_families(study, asked) for outcome in family if outcome.p_value is not None]


def planted_text_alarms(study: Study, question: Question, roster: Roster) -> Iterator[tuple[str, list[bool]]]:
    """For each kind of text planted in the question's last period: whether each word in it gained a finding."""
    contrast = question.contrasts[0]
    (plain,) = bias_families(study, [question])
    quiet = [each for each in _of_words(plain, contrast) if each.verdict is Verdict.NO_EVIDENCE]
    # A word that is close to a finding already could tip over by chance, so those come last.
    words = [each.subject.name for each in sorted(quiet, key=lambda each: (each.p_value or 0) < 0.1)[:_PLANTED_WORDS]]
    if not words:
        return
    planting = planting_for(study, words, contrast)
    kinds = {"footer": planting.footer, "slogan": planting.slogan, "translation": planting.translation}
    periods = tokenise_periods(
        study.workers, study.settings, study.lexicon, [plant(roster) for plant in kinds.values()]
    )
    asked = [study.asking([*question.periods[:-1], each.stored]) for each in periods]
    for kind, family in zip(kinds, bias_families(study, asked), strict=True):
        yield kind, [each.changed for each in _of_words(family, contrast) if each.subject.name in words]


def planting_for(study: Study, words: list[str], contrast: Contrast) -> Planting:
    counts = word_counts(study)
    near = max(study.lexicon.concepts[contrast.toward], key=counts.__getitem__)
    common = [word for word, _ in counts.most_common()]
    spelled = [token.replace("_", " ") for token in (near, *words)]
    return Planting(spelled[1:], spelled[0], common[_FILLERS] or common, study.settings.language)


def bias_families(study: Study, questions: Sequence[Question]) -> list[list[Outcome]]:
    words, lists = study.lexicon.tracked_tokens, study.lexicon.lists
    tasks = [Task(bias_verdicts, question, words, lists, cost=len(question.compared)) for question in questions]
    study.workers.complete("Testing controls", tasks)
    return [study.workers.workspace.read_as(task.name, "outcomes", list[Outcome]) for task in tasks]


def word_counts(study: Study) -> Counter[str]:
    counts = Counter[str]()
    for each in study.periods:
        counts.update(Stream(study.workers.workspace, each.stored.tokens).count_of)
    return counts


def _of_words(family: list[Outcome], contrast: Contrast) -> list[Outcome]:
    return [each for each in family if each.contrast == contrast and each.subject.scope is Scope.WORD]
