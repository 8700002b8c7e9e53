"""Has the encoder of [contextual] read a sample of some words' uses."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from monitor.embedding import neural
from monitor.embedding.neural.models import encoder_of
from monitor.embedding.reading import USES_FOR_SCALE, Reading, Shard, draw, find_sense_map, gauge, read_uses
from monitor.settings.default_encoder import DEFAULT_ENCODER
from monitor.settings.schema import Settings
from monitor.tasks.revisions import REVISIONS
from monitor.tasks.workers import Workers
from monitor.tasks.workspace import Task
from monitor.text.lexicon import Rules
from monitor.text.stored import StoredPeriod

log = logging.getLogger(__name__)

Readings = dict[str, Reading]  # by period


def readings_of(
    workers: Workers, settings: Settings, periods: Sequence[StoredPeriod], words: list[str], rules: Rules, count: int
) -> Readings:
    neural.require("[contextual]")
    model = encoder_of(settings)
    variant = 0 if model.name == DEFAULT_ENCODER else REVISIONS["other_encoders"]
    periods = [replace(each, model="", halves=()) for each in periods]  # so that new training has nothing read again
    draws = {each.label: Task(draw, each, sorted(words), count, rules, cost=each.tokens.size) for each in periods}
    workers.complete("Sampling uses", draws.values())
    tasks = {
        label: {
            shard.number: Task(read_uses, model, replace(shard, drawn=task.name), cost=shard.size, variant=variant)
            for shard in workers.workspace.read_as(task.name, "shards", list[Shard])
        }
        for label, task in draws.items()
    }
    scales = {each.label: Task(gauge, model, each, rules, cost=USES_FOR_SCALE, variant=variant) for each in periods}
    reads = [*scales.values(), *(task for shards in tasks.values() for task in shards.values())]
    if unread := sum(task.cost for task in reads if task.name not in workers.present):
        log.info("The encoder has %d uses to read, at some tens a second.", unread)
    sense_map = Task(find_sense_map, model, variant=variant)
    workers.complete("Reading uses", [*reads, sense_map])
    is_mapped = workers.workspace.read(sense_map.name, "found")
    return {
        label: Reading({number: task.name for number, task in shards.items()}, scales[label].name, is_mapped)
        for label, shards in tasks.items()
    }
