"""Reads models from the workspace, and writes them for other programs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from monitor.measures.space import Space
from monitor.tasks.workspace import Workspace


def load_space(workspace: Workspace, model: str, *, contexts: bool = False) -> Space:
    words, vectors, counts = (workspace.read(model, key) for key in ("words", "vectors", "counts"))
    return Space(words, vectors, counts, workspace.read(model, "contexts") if contexts else None)


def write_word2vec(path: Path, words: Sequence[str], vectors: np.ndarray, binary: bool) -> None:
    from gensim.models import KeyedVectors

    keyed = KeyedVectors(vectors.shape[1])
    keyed.add_vectors([word.replace(" ", "_") for word in words], vectors)
    for rank, word in enumerate(keyed.index_to_key):  # gensim writes in order of this attribute
        keyed.set_vecattr(word, "count", len(words) - rank)
    keyed.save_word2vec_format(str(path), binary=binary)
