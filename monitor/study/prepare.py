"""From documents to a model for each period."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from datetime import date
from typing import Any

from monitor import clock
from monitor.embedding.maturity import ENOUGH_GROWTH, assess
from monitor.embedding.train import Half, Recipe, epochs_of_a_half, train
from monitor.enums import Status
from monitor.results import documents
from monitor.results.database import Session
from monitor.results.documents import Entry
from monitor.settings.periods import Period
from monitor.settings.schema import Settings
from monitor.sources.columns import normal
from monitor.sources.segments import Divider
from monitor.tasks.hashing import digest
from monitor.tasks.revisions import METHOD_REVISIONS, revisions_stamp
from monitor.tasks.workers import Workers
from monitor.tasks.workspace import Task, artefact_name
from monitor.text.archive import pack_texts
from monitor.text.counts import count
from monitor.text.languages import require_known
from monitor.text.lexicon import Lexicon
from monitor.text.sifting import Sieve, Sifted, pack_origins, sample_languages, sift
from monitor.text.stored import StoredPeriod, pack_labels, pack_units, read_units
from monitor.text.stream import Stream, Tokens, tokenise

log = logging.getLogger(__name__)

_DOCUMENTS_RECIPE = 1  # part of every stored documents_digest


@dataclass(frozen=True)
class Roster:
    """A period's documents. Copies count once, in the cluster of the earliest."""

    period: Period
    entries: list[Entry]  # sorted
    texts: Callable[[list[str]], Iterable[str]]


@dataclass(frozen=True)
class Prepared:
    period: Period
    provisional: bool
    stored: StoredPeriod
    documents: int = 0
    duplicates: int = 0
    documents_digest: str = ""
    mixes: dict[str, Counter[str]] = field(default_factory=dict)
    sifted: Sifted = Sifted()
    divided: dict[str, StoredPeriod] = field(default_factory=dict)  # by segmentation: as each segment would count it

    @property
    def measured(self) -> bool:
        return bool(self.stored.model)

    @property
    def has_text(self) -> bool:
        return bool(self.documents and self.stored.tokens.size)

    @property
    def lack(self) -> Status:
        """Why a measure of the text has no value here, if it has none."""
        return Status.PERIOD_TOO_SMALL if self.documents else Status.NEEDS_TEXT


def rosters_of(session: Session, settings: Settings) -> Iterator[Roster]:
    divider = Divider(settings, documents.described(session))
    exact = settings.exact_copies
    for start, entries in documents.by_period(session, exact).items():
        if settings.segments:
            entries = sorted(
                Entry(it.copy_key(exact), it.date, it.cluster, it.source, it.text_digest, divider(it), it.id)
                for it in documents.described(session, period_start=start)
            )
        period = settings.calendar.containing(date.fromisoformat(start))
        assert period
        yield Roster(period, entries, lambda keys: documents.texts(session, keys))


def tokenise_periods(
    workers: Workers, settings: Settings, lexicon: Lexicon, rosters: Iterable[Roster]
) -> list[Prepared]:
    if settings.language:
        require_known(settings.language)
    periods = [_store(workers, settings, roster) for roster in rosters]
    workers.complete("Sifting")
    read, tasks = workers.workspace.read, []
    for at, each in enumerate(periods):
        if each.stored.sifted:
            sifted = workers.workspace.read_as(each.stored.sifted, "sifted", Sifted)
            each = with_artefacts(replace(each, sifted=sifted), counted=sifted.content)
        periods[at], stored = each, each.stored
        # Texts that count whole keep the tokens, and so the models, that they had before anything was sifted.
        whole, part = (stored.texts, lexicon.rules), (stored.sifted, lexicon.rules, stored.counted)
        tasks.append(Task(tokenise, *(part if stored.counted else whole)))
    workers.complete("Tokenising", tasks)
    tokens = (Tokens(task.name, **read(task.name, "summary")) for task in tasks)
    return [with_artefacts(each, tokens=found) for each, found in zip(periods, tokens, strict=True)]


def _store(workers: Workers, settings: Settings, roster: Roster) -> Prepared:
    """Put a period's distinct texts in the workspace, and start to sift them."""
    entries = _distinct(roster)
    digests, clusters = [entry.text_digest for entry in entries], list(map(cluster_of, entries))
    texts, units = _texts_name(entries), artefact_name("units", clusters)
    workers.store(texts, pack_texts(roster.texts(digests)))
    workers.store(units, pack_units(clusters))
    sifted = _start_sifting(workers, settings, texts, entries)
    period = roster.period
    labels = {name: store_labels(workers, entries, at) for at, name in enumerate(settings.segments)}
    return Prepared(
        period=period,
        provisional=period.is_provisional(clock.now(), settings.close_after, settings.calendar.zone),
        stored=StoredPeriod(
            period.index, period.label, texts, units, Tokens("", "", 0), sifted=sifted, segments=labels
        ),
        documents=len(roster.entries),
        duplicates=len(roster.entries) - len(entries),
        documents_digest=_documents_digest(roster),
        mixes={
            "sources": Counter(entry.source for entry in roster.entries),
            "clusters": Counter(normal(entry.cluster) for entry in roster.entries if entry.cluster),
        },
    )


def _distinct(roster: Roster) -> list[Entry]:
    earliest = {entry.copy_key: entry for entry in reversed(roster.entries)}
    return [earliest[key] for key in sorted(earliest)]


def has_other_segments(roster: Roster, settings: Settings, stored: StoredPeriod) -> bool:
    """Whether the settings now divide the same texts otherwise than the run did."""
    entries = _distinct(roster)
    if _texts_name(entries) != stored.texts:
        return False
    return any(_labels_name(entries, at) != stored.segments[name] for at, name in enumerate(settings.segments))


def _texts_name(entries: list[Entry]) -> str:
    return artefact_name("texts", [entry.text_digest for entry in entries])


def _labels_name(entries: list[Entry], segmentation: int) -> str:
    return artefact_name("labels", [entry.segments[segmentation] for entry in entries])


def _documents_digest(roster: Roster) -> str:
    """Of the distinct stored texts. It is compared with that of earlier runs, so its recipe must stay."""
    return digest(_DOCUMENTS_RECIPE, sorted({entry.text_digest for entry in roster.entries}))


def cluster_of(entry: Entry) -> str:
    return normal(entry.cluster) or entry.copy_key


def store_labels(workers: Workers, entries: list[Entry], segmentation: int) -> str:
    name = _labels_name(entries, segmentation)
    workers.store(name, pack_labels([entry.segments[segmentation] for entry in entries]))
    return name


def store_origins(workers: Workers, settings: Settings, entries: list[Entry]) -> tuple[str, Sieve]:
    """What sifting needs to know of these documents."""
    strip_of = {source.name: tuple(source.strip) for source in settings.sources}
    strips = [strip_of.get(entry.source, ()) for entry in entries]
    distinct = sorted(set(strips))
    by_date = sorted(range(len(entries)), key=lambda number: entries[number].date)
    pattern_sets = list(map(distinct.index, strips))
    workers.store(origins := artefact_name("origins", (by_date, pattern_sets)), pack_origins(by_date, pattern_sets))
    return origins, Sieve(list(map(list, distinct)), settings.language, repeats_once=settings.repeats == "once")


def _start_sifting(workers: Workers, settings: Settings, texts: str, entries: list[Entry]) -> str:
    """Returns the name of the artefact, or nothing if there is nothing to sift."""
    origins, sieve = store_origins(workers, settings, entries)
    if sieve.passes_all or not entries:
        return ""
    workers.start([task := Task(sift, texts, origins, sieve)])
    return task.name


def plan_models(workers: Workers, settings: Settings, periods: Sequence[Prepared]) -> tuple[list[Prepared], list[Task]]:
    """Name the models of each period that is large enough, and list the tasks that train them."""
    training, planned, tasks = settings.training, [], []
    for each in periods:
        tokens, units = each.stored.tokens, each.stored.units
        if (
            tokens.size < training.min_tokens
            or (Stream(workers.workspace, tokens).counts >= training.min_count).sum() < 2
        ):
            planned.append(each)
            continue
        recipe = Recipe.of(training, tokens.size)
        cost = tokens.size * recipe.epochs
        can_split = training.splits and len(read_units(workers.workspace, units)[1]) > 1
        splits = training.splits if can_split else 0
        model = Task(train, tokens, recipe, cost=cost)
        halves = [_pair_of_halves(workers, each.stored, recipe, split) for split in range(splits)]
        tasks += [model, *(task for pair in halves for task in pair)]
        planned.append(with_artefacts(each, model=model.name, halves=tuple((a.name, b.name) for a, b in halves)))
    return planned, tasks


def _pair_of_halves(workers: Workers, period: StoredPeriod, recipe: Recipe, split: int) -> list[Task]:
    tokens, epochs = period.tokens, epochs_of_a_half(recipe)
    halves = [Half(period.units, split, side) for side in (0, 1)]
    with_all_epochs = [Task(train, tokens, recipe, half, cost=tokens.size * recipe.epochs / 2) for half in halves]
    from_an_earlier_version = all(task.name in workers.present for task in with_all_epochs)
    if from_an_earlier_version or epochs == recipe.epochs:
        return with_all_epochs
    hurried = True
    return [Task(train, tokens, recipe, half, hurried, cost=tokens.size * epochs / 2) for half in halves]


def train_models(
    workers: Workers,
    lexicon: Lexicon,
    periods: Sequence[Prepared],
    tasks: list[Task],
    meanwhile: Callable[[], None] = lambda: None,
    samples: Sequence[Task] = (),
) -> list[Prepared]:
    """Returns the periods, with those marked whose models are under-trained."""
    if missing := sum(task.name not in workers.present for task in tasks):
        log.info("Training %d of %d models.", missing, len(tasks))
    counts = [count_task(each.stored, lexicon) for each in periods if each.measured]  # they fill an idle core
    workers.start(tasks)
    workers.start_in_turn(samples)  # in one worker, since the model of languages takes long to load
    workers.complete("Training", counts, meanwhile)
    assessed = {each.period: Task(assess, each.stored.model) for each in periods if each.measured and each.documents}
    workers.complete("Assessing", assessed.values())
    weak = {period for period, task in assessed.items() if workers.workspace.read(task.name, "growth") < ENOUGH_GROWTH}
    return [with_artefacts(each, under_trained=each.period in weak) for each in periods]


def language_samples(settings: Settings, periods: Sequence[Prepared]) -> dict[Period, Task]:
    """For the health notes, which compare the periods that have a model."""
    measured = [] if settings.language else [each for each in periods if each.measured and each.documents]
    return {each.period: Task(sample_languages, each.stored.texts) for each in measured} if measured[1:] else {}


def with_languages(workers: Workers, period: Prepared, sample: Task | None) -> Prepared:
    if sample is None:
        return period
    return replace(period, mixes=period.mixes | {"languages": Counter(workers.workspace.read(sample.name, "mix"))})


def count_task(period: StoredPeriod, lexicon: Lexicon) -> Task:
    return Task(count, period.tokens, period.units, lexicon.concepts, cost=1 + period.tokens.size / 10)


def artefacts_of(period: Prepared, model_folders: Mapping[str, str]) -> dict[str, Any]:
    divided = {name: asdict(each) for name, each in period.divided.items()}
    methods = METHOD_REVISIONS | {"revisions": revisions_stamp()}
    return asdict(period.stored) | {"divided": divided, "model_folders": model_folders} | methods


def from_artefacts(stored: Mapping[str, Any]) -> StoredPeriod:
    halves = tuple((first, second) for first, second in stored["halves"])
    own = {each.name: stored[each.name] for each in fields(StoredPeriod) if each.name in stored}
    return StoredPeriod(**{**own, "tokens": Tokens(**stored["tokens"]), "halves": halves})


def with_artefacts(period: Prepared, **artefacts: Any) -> Prepared:
    return replace(period, stored=replace(period.stored, **artefacts))
