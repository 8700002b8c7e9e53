"""Takes a bias out of a file of vectors, or out of a copy of a period's."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from monitor.audit.vectors import measuring
from monitor.commands.export import aligned_space
from monitor.embedding.foreign import Forms, read_vectors
from monitor.embedding.store import write_word2vec
from monitor.encoding import read_text
from monitor.errors import InputError
from monitor.measures.space import Space, unit
from monitor.remedies.assessing import Assessment, read_similarity
from monitor.remedies.methods import projection
from monitor.remedies.trial import Method, Options, Remedied, Trial, each_seed
from monitor.settings.loading import DEFAULT_PATH, Config, load_settings, optional_settings
from monitor.sources.tables import FilePath
from monitor.text.pairs import pairs_of

METHODS = dict.fromkeys(("hard", "inlp", "leace"), Method(1.0, seeded=False))
Entries = list[tuple[str, ...]]


def debias_vectors(
    path: FilePath | None = None,
    config: Config | None = None,
    *,
    method: str = "hard",
    period: str | None = None,
    similarity: FilePath | None = None,
    keep: FilePath | None = None,
    equalise: FilePath | None = None,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """Without `path`, it takes a period's vectors: by default the last. The output is word2vec format."""
    if path and period:
        raise InputError("Give a file or --period, not both.")
    settings = optional_settings(config) if path else load_settings(config or DEFAULT_PATH)
    trial = Trial(method, METHODS, settings, (path, similarity, keep, equalise), options)
    trial.only_for(["hard"], keep=keep, equalise=equalise)
    space = read_vectors(path) if path else aligned_space(settings, period)[1]
    forms = Forms(space)
    asked = measuring(settings, forms)
    pairs = [pair for pair in zip(*asked.pairs[trial.bias].values(), strict=True) if min(space.rows(pair)) >= 0]
    swapped = pairs_of(settings, trial.bias, "swapped")
    by_definition = [word for name in swapped for word in (*swapped[name], *asked.chosen[name])]
    listed = _words_in(keep) if keep else [word for (word,) in _in_any_case(zip(by_definition), space)]
    kept = listed + [word for pair in _in_any_case(pairs, space) for word in pair]
    assessment = Assessment(space, asked, trial.bias, kept, read_similarity(similarity, forms.of))
    if method == "hard":
        if not pairs:
            raise InputError(f"`hard` needs word pairs that the vectors have. Add some to [pairs] for '{trial.bias}'.")
        entries = _to_equalise(_entries_in(equalise, len(swapped)) if equalise else pairs, space)
        if not entries:
            raise InputError("The vectors have no entry of --equalise whole. Check it, or leave it out.")
        if keep and not len(space.known_rows(listed)):
            raise InputError("The vectors have no word of --keep. Check it, or leave it out.")
        remedied = projection.hard(space, projection.bias_subspace(space, pairs), kept, entries)
    else:
        remove = projection.inlp if method == "inlp" else projection.leace
        remedied = remove(space.units, space.rows(assessment.shown.words), assessment.shown.groups)

    def apply(strength: float, _: int) -> Remedied:
        # Both sides are unit vectors, so that the change comes from the remedy and not from scaling.
        vectors = np.nan_to_num(unit(space.units + np.float32(strength) * (remedied - space.units)))
        return assessment.remedied(
            Space(space.words, vectors), lambda out: write_word2vec(out, space.words, vectors, ".bin" in out.suffixes)
        )

    return trial.run(each_seed(apply))


def _in_any_case(entries: Iterable[Sequence[str]], space: Space) -> Entries:
    spelled = (tuple(map(case, entry)) for entry in entries for case in (str, str.lower, str.title, str.upper))
    return [entry for entry in dict.fromkeys(spelled) if min(space.rows(entry)) >= 0]


def _to_equalise(given: Sequence[Sequence[str]], space: Space) -> Entries:
    """Each also in its other letter cases. A file may have only one of Jewish and jewish, and that serves once."""
    entries = [entry for entry in dict.fromkeys(map(tuple, given)) if min(space.rows(entry)) >= 0]
    _require_apart(entries)
    taken = {word for entry in entries for word in entry}
    for entry in _in_any_case(given, space):
        if taken.isdisjoint(entry):
            entries.append(entry)
            taken.update(entry)
    return entries


def _require_apart(entries: Entries) -> None:
    home: dict[str, frozenset[str]] = {}
    for entry in entries:
        for word in entry:
            if home.setdefault(word, frozenset(entry)) != frozenset(entry):
                raise InputError(f"'{word}' is in two pairs, and can be equalised with only one. Remove the other.")


def _words_in(path: FilePath) -> list[str]:
    """A list, a table or a JSON array."""
    if not Path(path).is_file():
        raise InputError(f"There is no file at {path}.")
    return re.findall(r'[^\s,;"\[\]]+', read_text(Path(path)))


def _entries_in(path: FilePath, width: int) -> Entries:
    words = _words_in(path)
    if len(words) % width:
        raise InputError(f"{Path(path).name} must have {width} words in each entry, and nothing else.")
    return [tuple(words[at : at + width]) for at in range(0, len(words), width)]
