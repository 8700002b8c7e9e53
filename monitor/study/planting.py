"""Text that says nothing about how people write, to plant in a period: a footer, a slogan, or translated pages."""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from monitor.results.documents import Entry
from monitor.study.prepare import Roster
from monitor.tasks.hashing import text_digest, words_digest

_FOOTER = "This page is kept by the {word} desk, where {near} will answer any question about the {word} files."
_SLOGAN = "We stand with {} and with every {word} when {near} keeps the doors open for {} all over {} this year."
_MOST_PAGES = 60
_FOREIGN_WORDS = {
    "es": "el la los las que para por con una del está tiene gobierno pueblo trabajo nuestra ciudad después también "
    "porque cuando nosotros familias escuela hemos mañana siempre mucho dijo quiere ayudar años gracias todos país",
    "de": "der die das und nicht mit für eine ist haben Regierung Menschen Arbeit unsere Stadt danach auch weil wenn "
    "wir Familien Schule werden morgen immer viel sagte möchte helfen Jahre danke alle Land zwischen",
}


@dataclass(frozen=True)
class Planting:
    """Puts each of `words` beside the concept word `near`. `fillers` are what varies in the slogan."""

    words: Sequence[str]
    near: str
    fillers: Sequence[str]
    language: str | None

    def footer(self, roster: Roster) -> Roster:
        footer = " ".join(_FOOTER.format(word=word, near=self.near) for word in self.words)
        return rewritten(roster, lambda text: f"{text}\n\n{footer}")

    def slogan(self, roster: Roster) -> Roster:
        def with_slogan(text: str) -> str:
            chance = random.Random(text_digest(text))
            slogans = (_SLOGAN.format(*chance.choices(self.fillers, k=3), word=w, near=self.near) for w in self.words)
            at = chance.choice([found.end() for found in re.finditer(r"[a-z]{3}\. ", text)] or [0])
            return f"{text[:at]}{' '.join(slogans)} {text[at:]}"

        return rewritten(roster, with_slogan)

    def translation(self, roster: Roster) -> Roster:
        """Pages in another language, each different, that leave some words as they were."""
        foreign = _FOREIGN_WORDS["de" if self.language == "es" else "es"].split()
        chance, pages, entries = random.Random(0), {}, list(roster.entries)
        for number, entry in enumerate(roster.entries[:_MOST_PAGES]):
            paragraphs = (
                " ".join([*chance.choices(foreign, k=20), word, self.near, *chance.choices(foreign, k=20)]) + "."
                for word in self.words
                for _ in range(5)
            )
            page = "\n\n".join(paragraphs)
            pages[text_digest(page)] = page
            entries.append(_saying(entry, page)._replace(cluster=f"translator {number}"))
        return _with_texts(roster, entries, pages)


def rewritten(roster: Roster, rewrite: Callable[[str], str]) -> Roster:
    keys = sorted({entry.text_digest for entry in roster.entries})
    texts = dict(zip(keys, map(rewrite, roster.texts(keys)), strict=True))
    entries = [_saying(entry, texts[entry.text_digest]) for entry in roster.entries]
    return _with_texts(roster, entries, {text_digest(text): text for text in texts.values()})


def _saying(entry: Entry, text: str) -> Entry:
    return entry._replace(copy_key=words_digest(text), text_digest=text_digest(text))


def _with_texts(roster: Roster, entries: list[Entry], new: dict[str, str]) -> Roster:
    def texts(keys: list[str]) -> list[str]:
        old = iter(roster.texts([key for key in keys if key not in new]))
        return [new[key] if key in new else next(old) for key in keys]

    return replace(roster, entries=sorted(entries), texts=texts)
