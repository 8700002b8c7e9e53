"""Writes a period's aligned vectors for other programs."""

import os
from pathlib import Path

from monitor.embedding.align import frames
from monitor.embedding.store import load_space, write_word2vec
from monitor.measures.space import Space
from monitor.settings.loading import DEFAULT_PATH, Config, load_settings
from monitor.settings.own_files import require_spared
from monitor.settings.schema import Settings
from monitor.study.reopen import periods_up_to
from monitor.tasks.workspace import Workspace
from monitor.text.stream import Stream
from monitor.writing import replacing


def export(
    config: Config = DEFAULT_PATH,
    *,
    period: str | None = None,
    output: str | os.PathLike[str] | None = None,
    binary: bool = False,
) -> Path:
    """Write word2vec format: text, or binary if asked or if the name ends in .bin. By default, the last period."""
    settings = load_settings(config)
    label, space = aligned_space(settings, period)
    path = Path(output or f"vectors-{label}.{'bin' if binary else 'txt'}").resolve()
    require_spared(path, settings)
    with replacing(path) as partial:
        write_word2vec(partial, space.words, space.vectors, binary or ".bin" in path.suffixes)
    return path


def aligned_space(settings: Settings, period: str | None) -> tuple[str, Space]:
    """A period's label, and its vectors in the first period's space, under their usual spellings."""
    chain, workspace = periods_up_to(settings, period), Workspace.of(settings)
    space, spellings = load_space(workspace, chain[-1].model), Stream(workspace, chain[-1].tokens).spellings
    words = [spellings.get(word, word) for word in space.words]
    return chain[-1].label, Space(words, space.vectors @ frames(workspace, chain)[-1].rotation, space.counts)
