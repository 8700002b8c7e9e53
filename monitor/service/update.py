"""Brings the stored results up to date with the stored documents and the settings."""

import json
import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from monitor.embedding.train import train
from monitor.errors import DamagedArtefact
from monitor.findings.health import UNDER_TRAINED
from monitor.results.database import Database, Session
from monitor.results.records import Change, ConceptChoice, PeriodStats, Story
from monitor.service.freshness import results_key
from monitor.service.publishing import Publication, period_keys
from monitor.settings.schema import Settings
from monitor.study.concepts import choose_concepts
from monitor.study.dividing import divide_periods
from monitor.study.imported import import_periods
from monitor.study.optional import OptionalParts
from monitor.study.prepare import (
    Prepared,
    from_artefacts,
    language_samples,
    plan_models,
    rosters_of,
    tokenise_periods,
    train_models,
    with_languages,
)
from monitor.study.pretrained import pin_models
from monitor.study.study import Study
from monitor.tasks.hashing import digest
from monitor.tasks.revisions import BANDS_REVISION
from monitor.tasks.workers import Workers
from monitor.text.lexicon import Lexicon
from monitor.text.stored import StoredPeriod

log = logging.getLogger(__name__)


@dataclass
class Update:
    database: Database
    settings: Settings
    workers: Workers
    run: int
    refresh_concepts: bool
    on_publish: Callable[[Session, list[Story]], None]  # runs inside the transaction that publishes
    while_training: Callable[[], None]
    notes: list[str] = field(default_factory=list)
    _is_intact: bool = False  # whether the workspace still has all that the stored results came from

    @property
    def models_trained(self) -> int:
        return sum(task.function is train for task in self.workers.finished)

    def perform(self) -> None:
        with self.database.reading() as session:
            manifest = json.loads(session.state()["manifest"] or "{}")
        self._discard_damaged(manifest)
        try:
            files = self._compute_and_publish()
        except DamagedArtefact:
            self.workers.abandon()
            self._discard_damaged({})
            files = self._compute_and_publish()
        self._remove(files - self.workers.needed)

    def _remove(self, names: Collection[str]) -> None:
        if names:
            with self.database.writing():  # without the lock, these may be another run's files
                self.workers.workspace.remove(names)

    def _discard_damaged(self, vouched_for: dict[str, str]) -> None:
        workspace = self.workers.workspace
        listing = workspace.listing()
        unknown = [name for name, stamp in listing.items() if vouched_for.get(name) != stamp]
        damaged = [name for name in unknown if name.endswith(".npz") and not workspace.is_sound(name)]
        self._remove(damaged + [name for name in unknown if not name.endswith(".npz")])
        self.workers.present = set(listing) - set(damaged)
        self._is_intact = bool(vouched_for) and vouched_for.items() <= listing.items()
        if damaged:
            self._note(f"{len(damaged)} damaged workspace file(s) are being rebuilt.")

    def _compute_and_publish(self) -> set[str]:
        """Returns the names of the workspace's files."""
        settings, pretrained = pin_models(self.database, self.settings, self._note)
        workers, lexicon = self.workers, Lexicon.of(settings)
        with self.database.reading() as session:
            key, optional = results_key(self.settings, session.state()["revision"]), OptionalParts(settings, lexicon)
            published, choices = session.read(PeriodStats), session.read(ConceptChoice)
            rosters = list(rosters_of(session, settings))
            periods = tokenise_periods(workers, settings, lexicon, rosters)
        periods = divide_periods(workers, settings, lexicon, periods, rosters)
        periods, tasks = plan_models(workers, settings, periods)
        if settings.vectors:
            periods, tasks = import_periods(workers, settings, lexicon), []
        self._announce_revisions(published, periods)
        self._announce_new_bands(published)
        self._note_other_languages(periods)
        samples = language_samples(settings, periods)
        periods = train_models(workers, lexicon, periods, tasks, self.while_training, samples.values())
        periods = [with_languages(workers, each, samples.get(each.period)) for each in periods]
        if weak := [each.period.label for each in periods if each.stored.under_trained]:
            self._note(f"Under-trained: {_listed(weak)}. {UNDER_TRAINED}")
        kept = [] if self.refresh_concepts else choices
        choice = choose_concepts(workers.workspace, settings, lexicon, periods, kept)
        if choices and {old.words for old in choices} - {new.words for new in choice.stored}:
            self._note("The concept words changed, so every period's bias is measured again.")
        study = Study.align(workers, settings, lexicon, choice, periods)
        keys = period_keys(study, rosters, results_key(settings, documents_revision=0))
        # Artefacts that were made again may differ in their last digits, or in the versions that made them.
        publication = Publication(study, keys, published if self._is_intact else [], self.run)
        others = [*optional.results(study), *pretrained]
        with self.database.writing() as session:
            written = publication.write(session, others)
            if written.revised:
                self._note(_revision_note(written.revised))
            listing = workers.workspace.listing()
            session.set_state(
                results_key=key,
                manifest=json.dumps({name: listing[name] for name in workers.needed}),
                rewriting=digest(lexicon.rules),
                run_id=self.run,
            )
            self.on_publish(session, written.stories)
        if small := [each.period.label for each in periods if not each.measured]:
            advice = "" if len(small) < len(periods) else " Choose a longer `period`, or add text."
            self._note(
                f"Too small to measure (under {settings.training.min_tokens:,} tokens): {_listed(small)}. "
                f"They have no model, but count in tests of bias.{advice}"
            )
        return set(listing)

    def _announce_revisions(self, published: list[PeriodStats], periods: Sequence[Prepared]) -> None:
        old = {stats.period: stats for stats in published}
        causes: dict[str, list[str]] = {}
        for each in periods:
            stats = old.pop(each.period.label, None)
            if stats and (before := from_artefacts(json.loads(stats.artefacts))) != each.stored:
                cause = self._cause(before, each.stored, stats.documents_digest == each.documents_digest)
                causes.setdefault(cause, []).append(each.period.label)
        verb = "Rereading" if self.settings.vectors else "Retraining"
        for cause, labels in causes.items():
            self._note(
                f"{verb} {_listed(labels)}, because {cause}. Their values, and comparisons with them, may change."
            )
        if old:
            self._note(f"No documents count in {_listed(list(old))} any more, so those results are removed.")

    def _announce_new_bands(self, published: list[PeriodStats]) -> None:
        stored = {stats.period: json.loads(stats.artefacts) for stats in published}
        if old := [label for label, each in stored.items() if each["halves"] and each.get("bands") != BANDS_REVISION]:
            self._note(
                f"The models' bands in {_listed(old)} become about a tenth narrower, because an earlier version "
                "overstated a word's usual variance. That changes no value and no verdict."
            )

    def _cause(self, before: StoredPeriod, now: StoredPeriod, same_documents: bool) -> str:
        if self.settings.vectors:
            return "the file of vectors, or how the settings spell its words, changed"
        if not same_documents:
            return "documents were added, changed or removed"
        strips = any(source.strip for source in self.settings.sources)
        if before.counted != now.counted and not (before.sifted or strips or self.settings.language):
            return 'repeated text now counts once (repeats = "all" counts every copy)'
        if before.texts != now.texts and not self.settings.exact_copies:
            return "texts are now compared and ordered by their words, whatever their spacing"
        if (before.texts, before.counted) != (now.texts, now.counted):
            return "`repeats`, `language`, `strip` or the documents' order changes which text counts"
        if before.tokens != now.tokens:
            return "a tracked phrase, [merge] or a newer version changes how the text is cut into words"
        if before.model == now.model and len(before.halves) != len(now.halves):
            return f"training.splits is {len(now.halves)} and was {len(before.halves)}, which changes only the bands"
        if (before.model, before.units) == (now.model, now.units) and before.halves != now.halves:
            return "a large period's half-models now take an epoch less, which changes only the bands and noise floors"
        return "the clusters changed" if before.units != now.units else "the training settings changed"

    def _note_other_languages(self, periods: Sequence[Prepared]) -> None:
        foreign = [text for each in periods for text in each.sifted.foreign]
        if words := sum(text.words for text in foreign):
            share = words / (words + sum(each.stored.tokens.size + each.sifted.repeated_words for each in periods))
            self._note(
                f"{words:,} words ({share:.1%}) are not in the language '{self.settings.language}', and do not count. "
                "The view other_languages lists their documents."
            )

    def _note(self, note: str) -> None:
        log.info("%s", note)
        self.notes.append(note)


def _revision_note(changes: list[Change]) -> str:
    revised = [
        f"{each.word or each.word_group or 'the corpus'} ({each.toward or each.kind}, {each.period}) is {each.verdict}"
        for each in changes
    ]
    why = "the documents, the tracked words, the settings or this version's tests differ"
    return f"{len(revised)} earlier verdict(s) changed, because {why}: {_listed(revised)}."


def _listed(labels: list[str]) -> str:
    return ", ".join(labels[:12]) + (f" and {len(labels) - 12} more" if len(labels) > 12 else "")
