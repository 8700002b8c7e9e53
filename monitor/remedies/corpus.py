"""Writes a counterfactual copy of a corpus, and trains on a sample of it to see what that does."""

import json
import os
import random
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Unpack

import pandas as pd

from monitor.audit.vectors import measuring
from monitor.embedding.foreign import Forms
from monitor.embedding.store import load_space
from monitor.embedding.train import Recipe, train
from monitor.errors import InputError
from monitor.measures.space import Space
from monitor.remedies.assessing import Assessment, read_similarity
from monitor.remedies.methods.swapping import Swapper
from monitor.remedies.trial import Method, Options, Remedied, Trial
from monitor.settings.loading import DEFAULT_PATH, Config, load_settings, optional_settings
from monitor.settings.schema import Settings, Source
from monitor.sources.documents import Document
from monitor.sources.ingest import selected_documents
from monitor.sources.tables import FilePath
from monitor.tasks.workers import Workers
from monitor.tasks.workspace import Task, Workspace, artefact_name
from monitor.text.archive import pack_texts
from monitor.text.lexicon import Lexicon
from monitor.text.pairs import pairs_of
from monitor.text.stream import Tokens, tokenise
from monitor.writing import text_file

METHODS = dict.fromkeys(("cda", "cds"), Method(1.0, (0.25, 0.5, 0.75, 1.0)))
SAMPLE_CHARACTERS = 12_000_000  # about two million words
_REFERENCE_SEED = 2**31
Rewrite = Callable[[Document], list[Document]]


def debias_corpus(
    path: FilePath | None = None,
    config: Config | None = None,
    *,
    method: str = "cds",
    similarity: FilePath | None = None,
    text: str | None = None,
    date: str | None = None,
    jobs: int | None = None,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """Without `path`, it reads the settings' sources. The output is JSON Lines, compressed if its name says so."""
    settings = optional_settings(config) if path else load_settings(config or DEFAULT_PATH)
    trial = Trial(method, METHODS, settings, (path, similarity), options)
    if (output := options.get("output")) and not {".jsonl", ".ndjson"} & set(Path(output).suffixes):
        raise InputError("--output is written as JSON Lines. End its name in .jsonl or .jsonl.gz.")
    pairs = pairs_of(settings, trial.bias, "swapped")
    if not (entries := list(zip(*pairs.values(), strict=True))):
        raise InputError(f"There are no word pairs to swap for '{trial.bias}'. Add them under [pairs].")
    if (text or date) and not path:
        raise InputError("--text and --date are for a file. For the project, set them in [[sources]].")
    file = Source(path=os.fspath(path), text=[text] if text else [], date=date) if path else None
    documents, swapper, rules = partial(_documents, settings, file), Swapper(entries), Lexicon.of(settings).rules
    if not (characters := sum(len(each.text) for each in documents(announce=True))):
        raise InputError("There are no documents to read. Check [[sources]], or name a file.")
    sample = [replace(each, text=_opening(each.text, SAMPLE_CHARACTERS / characters)) for each in documents()]
    sample = [each for each in sample if each.text]
    with tempfile.TemporaryDirectory(prefix="monitor-") as folder, Workers(Workspace(folder), jobs) as workers:
        trainer = _Trainer(workers, settings, sample)
        (reference,) = trainer.spaces({_REFERENCE_SEED: lambda each: [each]})
        forms = Forms(reference, rules)
        spared = forms.all(word for entry in entries for word in entry)
        rated = read_similarity(similarity, Forms(reference).of)
        assessment = Assessment(reference, measuring(settings, forms), trial.bias, spared, rated)

        def apply(strength: float, seeds: range) -> list[Remedied]:
            rewrites = {seed: partial(_rewritten, swapper, method, strength, seed) for seed in seeds}
            return [
                assessment.remedied(space, partial(_write, documents, rewrites[seed]))
                for seed, space in zip(seeds, trainer.spaces(dict(rewrites)), strict=True)
            ]

        return trial.run(apply)


def _rewritten(swapper: Swapper, method: str, strength: float, seed: int, document: Document) -> list[Document]:
    """`cda` adds a copy for each other concept. `cds` puts the document in a concept drawn at random."""
    chance = random.Random(f"{seed} {document.key}")
    treated, shift = chance.random() < strength, chance.randrange(swapper.width)
    if not treated:
        return [document]
    if method == "cds":
        return [replace(document, text=swapper.swap(document.text, shift)) if shift else document]
    swapped = ((shift, swapper.swap(document.text, shift)) for shift in range(1, swapper.width))
    return [document, *(replace(document, id=f"{document.id}-swapped{shift}", text=text) for shift, text in swapped)]


class _Trainer:
    def __init__(self, workers: Workers, settings: Settings, sample: list[Document]) -> None:
        self._workers, self._settings, self._sample = workers, settings, sample
        self._tokens_seen = 0

    def spaces(self, rewrites: dict[int, Rewrite]) -> list[Space]:
        """A model for each seed. All see as many tokens as the first, or a doubled corpus would win by its length."""
        workers, streams = self._workers, {}
        for seed, rewrite in rewrites.items():
            texts = [new.text for each in self._sample for new in rewrite(each)]
            random.Random(0).shuffle(texts)
            workers.store(name := artefact_name("texts", texts), pack_texts(texts))
            streams[seed] = Task(tokenise, name, Lexicon.of(self._settings).rules)
        workers.complete("Tokenising", streams.values())
        tasks = []
        for seed, stream in streams.items():
            tokens = Tokens(stream.name, **workers.workspace.read(stream.name, "summary"))
            recipe = Recipe.of(self._settings.training, tokens.size)
            self._tokens_seen = self._tokens_seen or tokens.size * (recipe.epochs + recipe.epochs % 2)
            epochs = max(1, round(self._tokens_seen / max(tokens.size, 1)))
            tasks.append(Task(train, tokens, replace(recipe, seed=seed, epochs=epochs)))
        workers.complete("Training", tasks)
        return [load_space(workers.workspace, task.name) for task in tasks]


def _documents(settings: Settings, file: Source | None, announce: bool = False) -> Iterator[Document]:
    if file:
        yield from selected_documents(file, Path.cwd(), announce)
        return
    for source in settings.sources:
        for each in () if source.is_of_frames else selected_documents(source, settings.folder, announce):
            yield replace(each, id=f"{source.name}/{each.id}") if len(settings.sources) > 1 else each


def _opening(text: str, share: float) -> str:
    """Long documents give their opening. Short ones are taken whole or not at all, by lot."""
    wanted = len(text) * share
    if wanted >= min(len(text), 500):
        return text[: int(wanted)]
    return text[:500] if random.Random(text).random() < wanted / min(len(text), 500) else ""


def _write(documents: Callable[[], Iterator[Document]], rewrite: Rewrite, path: Path) -> None:
    with text_file(path) as out:
        for document in documents():
            for each in rewrite(document):
                row = each.fields | {"id": each.id, "original": document.id, "date": each.date, "text": each.text}
                print(json.dumps(row, ensure_ascii=False), file=out)
