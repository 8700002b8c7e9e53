"""What a run adds only when the settings ask for it."""

from collections.abc import Iterator
from dataclasses import replace

from monitor.embedding import neural
from monitor.errors import SettingsError
from monitor.series.analogies import analogise
from monitor.series.period import unmeasured
from monitor.series.shares import Shares
from monitor.series.world import world_rows
from monitor.settings.schema import Settings
from monitor.study.contextual import contextual_tables
from monitor.study.probes import Probes
from monitor.study.study import Study
from monitor.study.tables import Batch, as_written
from monitor.tasks.workspace import Task
from monitor.text.lexicon import Lexicon


class Extras:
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

    def tables(self, study: Study) -> list[Batch]:
        contextual = list(contextual_tables(study))
        return [
            *((table, as_written(study, rows)) for table, rows in contextual),
            *self._world(study, contextual),
            *_analogies(study),
            ("downstream", [row.columns() for row in self._probes.results(study)]),
        ]

    def _world(self, study: Study, contextual: list[Batch]) -> Iterator[Batch]:
        if not self._shares:
            return
        measured = {
            each.period: study.workers.workspace.read(study.measure_task(each.stored).name, "bias")
            if each.measured
            else unmeasured(study.measuring, dict.fromkeys(study.lexicon.tracked_tokens, 0), each.lack)["bias"]
            for each in study.periods
        }
        by_label = {period.label: rows for period, rows in measured.items()}
        for row in (row for table, rows in contextual if table == "bias" for row in rows):
            by_label[row["period"]].append(row)
        yield "world", list(world_rows(self._shares, measured, study.settings.changes.min_occurrences))


def _analogies(study: Study) -> Iterator[Batch]:
    if not (wanted := study.settings.analogies):
        return
    questions = [list(map(study.lexicon.rules.token, question)) for question in wanted.questions]
    asked = replace(study.measuring, words=[], lists={}, weat=[], metrics=())
    tasks = {period.label: Task(analogise, period, questions, wanted.pairs, asked) for period in study.chain}
    study.workers.complete("Finding analogies", tasks.values())
    for label, task in tasks.items():
        yield "analogies", [row | {"period": label} for row in study.workers.workspace.read(task.name, "rows")]
