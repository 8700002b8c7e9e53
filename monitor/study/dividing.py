"""Counts each period again for each segmentation, so that what two segments both printed counts in both."""

from collections.abc import Sequence
from dataclasses import replace

from monitor.settings.schema import Settings
from monitor.study.prepare import Prepared, Roster, cluster_of, store_labels, store_origins
from monitor.tasks.workers import Workers
from monitor.tasks.workspace import Task, artefact_name
from monitor.text.lexicon import Lexicon
from monitor.text.sifting import Sifted, sift_segments
from monitor.text.stored import StoredPeriod, pack_units
from monitor.text.stream import Tokens, tokenise


def divide_periods(
    workers: Workers, settings: Settings, lexicon: Lexicon, periods: Sequence[Prepared], rosters: Sequence[Roster]
) -> list[Prepared]:
    workspace, places = workers.workspace, [(at, name) for at in range(len(periods)) for name in settings.segments]
    copies = [_start(workers, settings, periods[at].stored, rosters[at], name) for at, name in places]
    workers.complete("Dividing")
    copies = [replace(each, counted=workspace.read_as(each.sifted, "sifted", Sifted).content) for each in copies]
    tasks = [Task(tokenise, each.sifted, lexicon.rules, each.counted) for each in copies]
    workers.complete("Tokenising segments", tasks)
    divided: list[dict[str, StoredPeriod]] = [{} for _ in periods]
    for (at, name), copy, task in zip(places, copies, tasks, strict=True):
        divided[at][name] = replace(copy, tokens=Tokens(task.name, **workspace.read(task.name, "summary")))
    return [replace(each, divided=found) for each, found in zip(periods, divided, strict=True)]


def _start(workers: Workers, settings: Settings, whole: StoredPeriod, roster: Roster, name: str) -> StoredPeriod:
    place = list(settings.segments).index(name)
    earliest = {(entry.copy_key, entry.segments[place]): entry for entry in reversed(roster.entries)}
    entries = [earliest[key] for key in sorted(earliest)]
    number_of = {key: number for number, key in enumerate(sorted({entry.copy_key for entry in entries}))}
    clusters = list(map(cluster_of, entries))
    workers.store(units := artefact_name("units", clusters), pack_units(clusters))
    labels, (origins, sieve) = store_labels(workers, entries, place), store_origins(workers, settings, entries)
    numbers = [number_of[entry.copy_key] for entry in entries]
    task = Task(sift_segments, whole.texts, origins, labels, numbers, sieve, cost=whole.tokens.size)
    workers.start([task])
    unread = Tokens("", "", 0)
    return StoredPeriod(whole.index, whole.label, whole.texts, units, unread, sifted=task.name, segments={name: labels})
