"""Says which stored values change because an earlier version made them by another method."""

from collections.abc import Iterator, Mapping
from typing import Any

from monitor.enums import Kind
from monitor.results.database import Session
from monitor.senses.shares import UNLABELLED
from monitor.settings.default_encoder import DEFAULT_ENCODER
from monitor.settings.schema import Settings
from monitor.tasks.revisions import is_from_other_revision


class Upgrade:
    """`artefacts`, by period, and `old_settings` are those that the last results were stored with."""

    def __init__(
        self, session: Session, settings: Settings, artefacts: Mapping[str, Any], old_settings: Mapping[str, Any]
    ) -> None:
        self.settings, self._artefacts, self._old_settings = settings, artefacts, old_settings
        self._old_encoder = old_settings.get("contextual") or {}
        self.has_senses = bool(artefacts and session.count("senses", sense=2))
        self._has_any_sense = self.has_senses or bool(artefacts and session.count("senses"))
        may_be_named_anew = self.has_senses and self._from_earlier("unlabelled")
        self._has_unlabelled_sense = bool(may_be_named_anew and session.count("senses", label=UNLABELLED))
        may_differ = self._from_earlier("senses") or self._from_earlier("moves")
        self._has_earlier_senses = self.has_senses and bool(may_differ)
        of_meaning = session.select("stories", kind=Kind.DRIFT) if self._from_earlier("further") else []
        self._with_stories_of_meaning = {row["period"] for row in of_meaning}

    def notes(self) -> Iterator[str]:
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
        if has_tests and self._from_earlier("rare_trends"):
            yield (
                "A rare word's trend of drift may get another period, effect and verdict, because an earlier version "
                "dated it to the last period if a few documents had most of its uses."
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
        elif self._has_any_sense and (old := self._from_earlier("sense_labels")):
            yield (
                f"The senses in {listed(old)} may get other labels and passages, "
                "because an earlier version took those from uses that a share does not count. `words_near`, "
                "`share_before` and what findings say of senses may follow. That changes no share and no verdict."
            )
        elif self.has_senses and (old := self._from_earlier("sense_names")):
            yield (
                f"Findings and stories in {listed(old)} may name other senses, and a sense may gain passages, because "
                "an earlier version kept to a label whose uses had gone to another sense, and to a share that had "
                "not stayed. That changes no share and no verdict."
            )
        if self.has_senses and (old := self._from_earlier("later_passages")):
            yield (
                f"A sense in {listed(old)} may gain or lose later passages, because an earlier version could keep to "
                "its first ones after its company had changed, or add more in every period. That changes no share."
            )
        if self.has_senses and (old := self._from_earlier("sides")):
            yield (
                f"Findings and stories in {listed(old)} may word a sense's move anew, because an earlier version could "
                "name it by other uses than its own, or date it too late. That changes no share and no verdict."
            )
        if self._has_unlabelled_sense and (old := self._from_earlier("unlabelled")):
            yield (
                f"A finding or story in {listed(old)} that named a sense '{UNLABELLED}' now gives its number, and "
                "any words near it then. That changes no share and no verdict."
            )
        if self._has_any_sense and (old := self._from_earlier("whole_uses")):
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
        if has_tests and (old := self._from_earlier("own_company")):
            yield (
                f"A finding of drift in {listed(old)} that named its own word as a context word, or one that few "
                "documents bear out, gets other words and passages. A discovered word may come or go with them, "
                "since they tell whether it is a name."
            )
        if self._old_encoder.get("uses") and (old := self._from_earlier("likeness")):
            yield (
                f"The encoder's senses and drift verdicts in {listed(old)} are made anew, because an earlier version "
                "more often took a change of style for one of meaning. Senses may be renumbered, a verdict's effect "
                "is the share of uses that moved, and with the default model pair_distance has a new scale."
            )
        elif self._old_encoder and (old := self._from_earlier("located")):
            yield (
                f"The encoder's values, senses and verdicts in {listed(old)} may change, because an earlier version "
                "could point it at more than the word, such as its hyphens, or at another of the word's uses."
            )
        keeps_encoder = self._old_encoder.get("uses") and self.settings.encoder
        if keeps_encoder and self._has_any_sense and (old := self._from_earlier("centres")):
            yield (
                f"If the encoder has a sense map, as the default does, the senses in {listed(old)} are sorted anew and "
                "may be renumbered, because an earlier version cut a loosely used word into senses that hardly "
                "differ, and could take two narrow senses for one. What findings say of senses follows. That changes "
                "no verdict."
            )
        elif keeps_encoder and self.has_senses and (old := self._from_earlier("read_alike")):
            yield (
                f"`share_before` in {listed(old)} may change, and so may what findings say of senses, because an "
                "earlier version took a sense for absent unless its label's words stood near. That changes no verdict."
            )
        is_other_encoder = self._old_encoder.get("model", DEFAULT_ENCODER).partition("@")[0] != DEFAULT_ENCODER
        if is_other_encoder and self._old_encoder.get("uses") and (old := self._from_earlier("other_encoders")):
            yield (
                f"The encoder reads {listed(old)} again, because an earlier version could take a capital letter for a "
                "sense, and had no sense map for xlm-roberta-base. If the model tells capitals apart, its senses, "
                "drift verdicts and pair_distance change."
            )

    def _from_earlier(self, method: str) -> list[str]:
        """The periods whose results came from an earlier revision of a method."""
        return [label for label, stored in self._artefacts.items() if is_from_other_revision(stored, method)]


def listed(labels: list[str]) -> str:
    return ", ".join(labels[:12]) + (f" and {len(labels) - 12} more" if len(labels) > 12 else "")
