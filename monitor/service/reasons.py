"""Says which stored values a run changes, and why."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

from monitor.results import runs
from monitor.results.database import Session
from monitor.results.records import Change, PeriodStats, RelatedWord
from monitor.service.upgrade import Upgrade, listed
from monitor.settings.schema import Settings
from monitor.study.prepare import Prepared, from_artefacts
from monitor.study.pretrained import folder_stamps, models_named
from monitor.text.stored import StoredPeriod
from monitor.text.tokens import identity

Related = dict[str, dict[str, list[str]]]  # by bias and concept


class Reasons:
    def __init__(self, session: Session, settings: Settings, published: Sequence[PeriodStats]) -> None:
        self.settings = settings
        self._digests = {stats.period: stats.documents_digest for stats in published}
        self._artefacts = {stats.period: json.loads(stats.artefacts) for stats in published}
        self._stored = {label: from_artefacts(each) for label, each in self._artefacts.items()}
        run = runs.latest(session, id=published[0].run_id) if published else None
        self._old_settings = json.loads(run["settings"]) if run else {}
        self._had_encoder = bool((self._old_settings.get("contextual") or {}).get("uses"))
        related = session.read(RelatedWord)
        self._was_used = {(each.bias, each.concept, identity(each.word)): each.used for each in related}
        self._upgrade = Upgrade(session, settings, self._artefacts, self._old_settings)

    def notes(self, periods: Sequence[Prepared]) -> Iterator[str]:
        yield from self._new_text(periods)
        yield from self._new_past(periods)
        yield from self._new_segments(periods)
        yield from self._upgrade.notes()
        yield from self._new_models()
        has_encoder = self.settings.encoder is not None
        if self._artefacts and has_encoder != self._had_encoder:
            yield (
                f"The encoder of [contextual] is now {'on' if has_encoder else 'off'}, so the tracked words' senses "
                "and verdicts of drift are made anew. Other verdicts of their periods may tip, since they are "
                "judged together."
            )

    def _new_text(self, periods: Sequence[Prepared]) -> Iterator[str]:
        old = dict(self._stored)
        causes: dict[tuple[str, str], list[str]] = {}
        too_small = []
        for each in periods:
            before = old.pop(label := each.period.label, None)
            if before and before.model and not each.measured:
                too_small.append(label)
            elif before and before != each.stored:
                cause = self._cause(before, each.stored, self._digests[label] == each.documents_digest)
                verb = "Retraining" if each.measured and not self.settings.vectors else "Rereading"
                causes.setdefault((verb, cause), []).append(label)
        for (verb, cause), labels in causes.items():
            yield f"{verb} {listed(labels)}, because {cause}. Their values, and comparisons with them, may change."
        if too_small:
            yield (
                f"The models of {listed(too_small)} and their values are removed, because the text that counts is now "
                "too little for training.min_tokens or min_count. Comparisons with those periods may change."
            )
        if old and self._old_settings.get("period") not in (None, self.settings.model_dump(mode="json")["period"]):
            yield f"`period` has changed, so the results of {listed(list(old))} give way to those of the new periods."
        elif old:
            yield f"No documents count in {listed(list(old))} any more, so those results are removed."

    def _new_segments(self, periods: Sequence[Prepared]) -> Iterator[str]:
        """A document's fields, or a table of segments, can change while its text stays."""
        same_text = [each.stored for each in periods if self._stored.get(each.period.label) == each.stored]
        for name in self.settings.segments:
            then = {each.label: self._stored[each.label].segments.get(name) for each in same_text}
            if moved := [each.label for each in same_text if then[each.label] not in (None, each.segments[name])]:
                adjusted = ", and so may the adjusted scores" if name == self.settings.changes.adjust_for else ""
                yield (
                    f"Documents in {listed(moved)} are in other segments of '{name}' than before, so its series, gaps "
                    f"and drivers may change{adjusted}."
                )

    def _new_past(self, periods: Sequence[Prepared]) -> Iterator[str]:
        """Each period is read in the light of those before it."""
        labels = [each.period.label for each in periods]
        gone = (self._stored[label] for label in self._stored.keys() - labels)
        first_gone = min(gone, key=lambda each: each.index, default=None)
        for at, each in enumerate(periods):
            label, before = labels[at], self._stored.get(labels[at])
            follows_gone = first_gone is not None and first_gone.index < each.stored.index
            if not follows_gone and before and replace(before, halves=each.stored.halves) == each.stored:
                continue
            later = [it for it in labels[at:] if it in self._stored]
            if first_gone and follows_gone and later:
                yield f"Without {first_gone.label}, the drift, comparisons and stories of {listed(later)} may change."
            elif not before and later:
                yield f"{label} has arrived late, so the drift and the comparisons of {listed(later)} may change."
            elif not later[1:]:
                continue
            if self._upgrade.has_senses:
                yield f"The senses from {label} on are found anew, and may have other numbers and labels."
            return

    def of_related_words(self, chosen: Related, used: Related) -> Iterator[str]:
        """A word that is tracked or under `not_related` leaves the thematic lens, which changes every period."""
        changed = {
            word
            for bias, concepts in chosen.items()
            for concept, words in concepts.items()
            for word in words
            if self._was_used.get((bias, concept, word)) == (word not in used[bias][concept])
        }
        if changed:
            yield (
                f"The thematic lens now counts other words ({listed(sorted(changed))}), since it leaves out those that "
                "are tracked or under not_related. Its scores may change in every period."
            )

    def _new_models(self) -> Iterator[str]:
        """`pin_models` tells of a change from one of the hub's models to another."""
        old_names, stamps = models_named(self._old_settings), folder_stamps(self.settings)
        old_stamps = list(self._artefacts.values())[-1].get("model_folders", {}) if self._artefacts else {}
        for place, name in models_named(self.settings.model_dump()).items():
            if old_names.get(place, name) != name and (place in stamps or place in old_stamps):
                yield f"{place} is now {name}, not {old_names[place]}. Its values may change."
            elif place in stamps and old_stamps.get(place, stamps[place]) != stamps[place]:
                yield f"The files of {place} have changed. Its values may change."
        old, now = self._old_settings.get("contextual") or {}, self.settings.contextual
        for key, size in now.model_dump(include={"uses", "sentences"}).items() if now else ():
            if size and old.get(key) and old[key] != size:
                yield f"contextual.{key} is {size} and was {old[key]}, so what the encoder gives is made anew."
        if now and old and old.get("layers") != now.layers:
            yield "contextual.layers has changed, so what the encoder gives is made anew."

    def _cause(self, before: StoredPeriod, now: StoredPeriod, same_documents: bool) -> str:
        if self.settings.vectors:
            return "the file of vectors, or which of its spellings stand for the settings' words, changed"
        if not same_documents:
            return "documents were added, changed or removed"
        strips = any(source.strip for source in self.settings.sources)
        if before.counted != now.counted and not (before.sifted or strips or self.settings.language):
            return 'repeated text now counts once (repeats = "all" counts every copy)'
        other_text = (before.texts, before.counted) != (now.texts, now.counted)
        if other_text and self._old_settings.get("repeats", "all") != self.settings.repeats:
            return f'repeats is now "{self.settings.repeats}", which changes which text counts'
        if before.texts != now.texts and not self.settings.exact_copies:
            return "texts are now compared and ordered by their words, whatever their spacing"
        if other_text:
            return "`language`, `strip` or the documents' order changes which text counts"
        if before.tokens != now.tokens:
            return "a tracked phrase, [merge] or a newer version changes how the text is cut into words"
        if before.model == now.model and len(before.halves) != len(now.halves):
            return f"training.splits is {len(now.halves)} and was {len(before.halves)}, which changes only the bands"
        if (before.model, before.units) == (now.model, now.units) and before.halves != now.halves:
            return "half-models now take a third fewer epochs, which changes only the bands and noise floors"
        return "the clusters changed" if before.units != now.units else "the training settings changed"


def revision_note(changes: list[Change]) -> str:
    revised = [
        f"{each.word or each.word_group or 'the corpus'} ({each.toward or each.kind}, {each.period}) is {each.verdict}"
        for each in changes
    ]
    why = "the documents, the tracked words, the settings or this version's tests differ"
    return f"{len(revised)} earlier verdict(s) changed, because {why}: {listed(revised)}."
