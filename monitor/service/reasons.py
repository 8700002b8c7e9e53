"""Says which stored values a run changes, and why."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

from monitor.enums import Kind
from monitor.results import runs
from monitor.results.database import Session
from monitor.results.records import Change, PeriodStats, RelatedWord
from monitor.settings.schema import Settings
from monitor.study.prepare import Prepared, from_artefacts
from monitor.study.pretrained import folder_stamps, models_named
from monitor.tasks.revisions import METHOD_REVISIONS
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
        self._has_senses = bool(published and session.count("senses", sense=2))
        self._has_earlier_labels = bool(published and self._from_earlier("sense_labels") and session.count("senses"))
        may_differ = self._from_earlier("senses") or self._from_earlier("moves")
        self._has_earlier_senses = self._has_senses and bool(may_differ)
        of_meaning = session.select("stories", kind=Kind.DRIFT) if self._from_earlier("further") else []
        self._with_stories_of_meaning = {row["period"] for row in of_meaning}

    def notes(self, periods: Sequence[Prepared]) -> Iterator[str]:
        yield from self._new_text(periods)
        yield from self._new_past(periods)
        yield from self._new_segments(periods)
        yield from self._new_methods()
        yield from self._new_models()
        has_encoder = bool(self.settings.contextual and self.settings.contextual.uses)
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
            if self._has_senses:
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

    def _new_methods(self) -> Iterator[str]:
        if old := [label for label in self._from_earlier("bands") if self._artefacts[label]["halves"]]:
            yield (
                f"The models' bands in {listed(old)} change, and most become narrower, because an earlier version "
                "overstated a word's usual variance. That changes no value and no verdict."
            )
        has_tests = len(self._artefacts) > 1 and not self.settings.vectors
        if has_tests and (old := self._from_earlier("detectable")):
            yield (
                f"For bias, `detectable` in {listed(old)} rises by about a fifth, because an earlier version left out "
                "the variance that a change adds. That changes no verdict."
            )
        if has_tests and (old := self._from_earlier("capping")):
            yield (
                f"Tracked words' tests of drift in {listed(old)} are made anew, because in an earlier version one long "
                "document or cluster could hide a change that the others show. The distances stay as they are."
            )
        elif has_tests and (old := self._from_earlier("floor")):
            yield (
                f"Findings of drift in {listed(old)} may be withdrawn, because in an earlier version stock lines or "
                "broken words could make a slight change large enough. Others of their periods may tip, since they "
                "are judged together. `survives_document` now asks for that size too."
            )
        if self._has_earlier_senses and (old := self._from_earlier("senses")):
            yield (
                f"The senses in {listed(old)} are sorted anew, and may be renumbered, because "
                "in an earlier version a word's broadest sense took in every use that was like no other."
            )
        elif self._has_earlier_senses:
            yield (
                f"What the findings in {listed(self._from_earlier('moves'))} say of senses may change, and so may "
                "`share_before`, because an earlier version knew less of a sense's share before it was told apart, "
                "and could count unrelated uses in it or put smaller moves in a headline. That changes no verdict."
            )
        elif self._has_earlier_labels:
            yield (
                f"The senses in {listed(self._from_earlier('sense_labels'))} may get other labels and passages, "
                "because an earlier version took those from uses that a share does not count. `words_near`, "
                "`share_before` and what findings say of senses may follow. That changes no share and no verdict."
            )
        elif self._has_senses and (old := self._from_earlier("sense_names")):
            yield (
                f"Findings and stories in {listed(old)} may name other senses, and a sense may gain passages, because "
                "an earlier version kept to a label whose uses had gone to another sense, and to a share that had "
                "not stayed. That changes no share and no verdict."
            )
        if self._has_senses and (old := self._from_earlier("whole_uses")):
            yield (
                f"Where a word is often a piece of a broken one, as in 'gene rally', its senses in {listed(old)} "
                "change, because an earlier version sorted those pieces too. That changes no verdict."
            )
        if old := [label for label in self._from_earlier("further") if label in self._with_stories_of_meaning]:
            yield (
                f"The stories of meaning from {listed(old)} are followed anew, because an earlier version could say "
                "that a faded use had stayed, date a story before its evidence, or give a second change no story. "
                "Their `period` and `course` may change, and a later finding may lose its `repeats`. "
                "That changes no verdict."
            )
        if self._old_settings.get("classifier") and (old := self._from_earlier("class_gaps")):
            yield (
                f"The classifier's gaps in {listed(old)} may change where a bias has three concepts or more, because "
                "an earlier version let a group of a few examples count as much as a large one. `rms_by_chance` "
                "now allows for clusters, and mostly rises."
            )
        if self._old_settings.get("pairs") and (old := self._from_earlier("pairs")):
            yield (
                f"`direction` in {listed(old)} may change, and so may its sign, because an earlier version could "
                "take some of [pairs] the wrong way round."
            )
        has_three = any(len(concepts) > 2 for concepts in self.settings.biases.values())
        if has_three and self._old_settings.get("segments") and self._from_earlier("gap_sentences"):
            yield (
                "The sentences of some gaps gain 'relative to', because an earlier version could name one concept "
                "where another was tested. That changes no verdict."
            )
        if has_tests and (old := self._from_earlier("marks")):
            yield (
                f"Passages in {listed(old)} now mark a word without what a dash, slash or 's joins to it. A few "
                "discovered words may come or go, since a capital there could make a word pass for a name."
            )
        if self._had_encoder and (old := self._from_earlier("likeness")):
            yield (
                f"The encoder's senses and drift verdicts in {listed(old)} are made anew, because an earlier version "
                "more often took a change of style for one of meaning. Senses may be renumbered, a verdict's effect "
                "is the share of uses that moved, and with the default model pair_distance has a new scale."
            )
        elif self._old_settings.get("contextual") and (old := self._from_earlier("located")):
            yield (
                f"The encoder's values, senses and verdicts in {listed(old)} may change, because an earlier version "
                "could point it at more than the word, such as its hyphens, or at another of the word's uses."
            )

    def _from_earlier(self, method: str) -> list[str]:
        """The periods whose results came from an earlier revision of a method."""
        return [label for label, stored in self._artefacts.items() if stored.get(method) != METHOD_REVISIONS[method]]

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


def listed(labels: list[str]) -> str:
    return ", ".join(labels[:12]) + (f" and {len(labels) - 12} more" if len(labels) > 12 else "")
