"""Brings the stored results up to date with the stored documents and the settings."""

import json
import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from monitor.embedding.train import train
from monitor.errors import DamagedArtefact
from monitor.findings.health import UNDER_TRAINED
from monitor.results.database import Database, Session
from monitor.results.records import ConceptChoice, PeriodStats, Story
from monitor.service.freshness import results_key
from monitor.service.publishing import Publication, period_keys
from monitor.service.reasons import Reasons, revision_note
from monitor.service.upgrade import listed
from monitor.settings.schema import Settings
from monitor.study.concepts import choose_concepts
from monitor.study.dividing import divide_periods
from monitor.study.imported import import_periods
from monitor.study.optional import OptionalParts
from monitor.study.prepare import (
    Prepared,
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
from monitor.tasks.workers import Workers
from monitor.text.lexicon import Lexicon

log = logging.getLogger(__name__)

_MUCH_REPEATED = 0.25  # of the words; some repeats are usual, and need no note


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
            reasons = Reasons(session, settings, published)
            rosters = list(rosters_of(session, settings))
            periods = tokenise_periods(workers, settings, lexicon, rosters)
        periods = divide_periods(workers, settings, lexicon, periods, rosters)
        periods, tasks = plan_models(workers, settings, periods)
        if settings.vectors:
            periods, tasks = import_periods(workers, settings, lexicon), []
        for note in reasons.notes(periods):
            self._note(note)
        self._note_other_languages(periods)
        self._note_repeats(periods)
        samples = language_samples(settings, periods)
        periods = train_models(workers, lexicon, periods, tasks, self.while_training, list(samples.values()))
        periods = [with_languages(workers, each, samples.get(each.period)) for each in periods]
        if weak := [each.period.label for each in periods if each.stored.under_trained]:
            self._note(f"Under-trained: {listed(weak)}. {UNDER_TRAINED}")
        kept = [] if self.refresh_concepts else choices
        choice = choose_concepts(workers.workspace, settings, lexicon, periods, kept)
        if choices and {old.words for old in choices} - {new.words for new in choice.stored}:
            self._note("The concept words changed, so every period's bias is measured again.")
        study = Study.align(workers, settings, lexicon, choice, periods)
        for note in reasons.of_related_words(choice.related, study.related):
            self._note(note)
        keys = period_keys(study, rosters, results_key(settings, documents_revision=0))
        # Artefacts that were made again may differ in their last digits, or in the versions that made them.
        publication = Publication(study, keys, published if self._is_intact else [], self.run)
        others = [*optional.results(study), *pretrained]
        with self.database.writing() as session:
            written = publication.write(session, others)
            if written.revised:
                self._note(revision_note(written.revised))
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
            encoded = ", and the encoder gives them senses and drift" if study.readings else ""
            self._note(
                f"Too small to measure (under {settings.training.min_tokens:,} tokens): {listed(small)}. "
                f"They have no model, but count in tests of bias{encoded}.{advice}"
            )
        return set(listing)

    def _note_other_languages(self, periods: Sequence[Prepared]) -> None:
        foreign = [text for each in periods for text in each.sifted.foreign]
        if words := sum(text.words for text in foreign):
            share = words / (words + sum(each.stored.tokens.size + each.sifted.repeated_words for each in periods))
            self._note(
                f"{words:,} words ({share:.1%}) are not in the language '{self.settings.language}', and do not count. "
                "The view other_languages lists their documents."
            )

    def _note_repeats(self, periods: Sequence[Prepared]) -> None:
        words = sum(each.sifted.repeated_words for each in periods)
        share = words / max(words + sum(each.stored.tokens.size for each in periods), 1)
        if share >= _MUCH_REPEATED:
            self._note(
                f"{words:,} words ({share:.0%}) repeat earlier text and do not count, so a word can have far fewer "
                'uses than a search shows. The view repeated_text lists the commonest; repeats = "all" counts them.'
            )

    def _note(self, note: str) -> None:
        log.info("%s", note)
        self.notes.append(note)
