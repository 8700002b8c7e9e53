"""What a run adds only when the settings ask for it."""

from collections.abc import Iterator
from dataclasses import replace

from monitor.embedding import neural
from monitor.errors import SettingsError
from monitor.results.records import Analogy, BiasValue, Result, WorldAgreement
from monitor.series.analogies import analogise
from monitor.series.shares import Shares
from monitor.series.world import world_agreements
from monitor.settings.schema import Settings
from monitor.study.contextual import contextual_results
from monitor.study.probes import Probes
from monitor.study.study import Study
from monitor.study.tables import as_written
from monitor.tasks.workspace import Task
from monitor.text.lexicon import Lexicon


class OptionalParts:
    """Reads the files that the settings name at once, so that a mistake shows before any training."""

    def __init__(self, settings: Settings, lexicon: Lexicon) -> None:
        self._shares = Shares.read(settings, lexicon.rules) if settings.world else None
        if self._shares and not any(
            word in each for each in self._shares.by_year.values() for word in lexicon.tracked_tokens
        ):
            raise SettingsError("world: no word of the table is tracked. Add its words to [track].")
        if settings.contextual:
            neural.require("[contextual]")
        self._probes = Probes(settings, lexicon)

    def results(self, study: Study) -> list[Result]:
        contextual = list(contextual_results(study))
        world = self._world(study, [result for result in contextual if isinstance(result, BiasValue)])
        return [*as_written(study, contextual), *world, *_analogies(study), *self._probes.results(study)]

    def _world(self, study: Study, contextual: list[BiasValue]) -> Iterator[WorldAgreement]:
        if not self._shares:
            return
        measured = {each.period: study.measures(each).words for each in study.periods}
        for period, values in measured.items():
            values += [value for value in contextual if value.period == period.label]
        yield from world_agreements(self._shares, measured, study.settings.changes.min_occurrences)


def _analogies(study: Study) -> Iterator[Analogy]:
    if not (wanted := study.settings.analogies):
        return
    questions = [list(map(study.lexicon.rules.token, question)) for question in wanted.questions]
    asked = replace(study.measuring, words=[], lists={}, weat=[], metrics=())
    tasks = [Task(analogise, period, questions, wanted.pairs, asked) for period in study.chain]
    study.workers.complete("Finding analogies", tasks)
    for task in tasks:
        yield from study.workers.workspace.read_as(task.name, "rows", list[Analogy])
