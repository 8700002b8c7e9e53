"""Per period, for the whole vocabulary: each unit's uses of each word, and the concept words near them."""

from collections.abc import Iterator, Mapping

import numpy as np
from scipy import sparse

from monitor.stats.scored import Score, ScoredUses
from monitor.tasks.workspace import Members, Workspace
from monitor.text.stored import StoredPeriod, read_units
from monitor.text.stream import Stream, Tokens
from monitor.text.uses import DIRECT_REACH

_ENTRIES_PER_PART = 500_000
_WINDOWS_AT_ONCE = 100_000


def count(workspace: Workspace, tokens: Tokens, units: str, concepts: dict[str, list[str]]) -> Members:
    stream = Stream(workspace, tokens)
    unit_of_document, clusters = read_units(workspace, units)
    shape = (len(clusters), len(stream.words))
    is_member = [np.array([word in words for word in stream.words]) for words in map(set, concepts.values())]

    def counted(unit: np.ndarray, word: np.ndarray) -> sparse.csr_array:
        real = word != 0
        return sparse.csr_array((np.ones(real.sum(), np.int32), (unit[real], word[real])), shape=shape)

    uses, *near = (sparse.csr_array(shape, dtype=np.int32) for _ in range(1 + len(concepts)))
    for block in stream.blocks():
        lengths = np.diff(block.starts, append=len(block.tokens))
        unit = np.repeat(unit_of_document[block.first : block.first + len(lengths)], lengths)
        uses += counted(unit, block.tokens)
        for concept, member in enumerate(is_member):
            # Nearness is mutual, so looking out from the few concept words covers every word.
            found = np.flatnonzero(member[block.tokens])
            for positions in np.array_split(found, 1 + len(found) // _WINDOWS_AT_ONCE):
                context = block.around(positions, DIRECT_REACH)
                near[concept] += counted(np.tile(unit[positions], context.shape[1]), context.ravel("F"))

    cuts = np.searchsorted(uses.indptr, np.arange(_ENTRIES_PER_PART, uses.nnz, _ENTRIES_PER_PART))
    bounds = np.unique([0, *cuts, shape[0]])
    for part, (first, end) in enumerate(zip(bounds[:-1], bounds[1:], strict=True)):
        here = uses[first:end]
        aligned = [(here + matrix[first:end]).data - here.data for matrix in near]
        yield f"sizes{part}", np.diff(here.indptr)
        yield f"words{part}", here.indices.astype(np.int32)
        table = np.column_stack([here.data, *aligned])
        yield f"counts{part}", table.astype(np.min_scalar_type(table.max(initial=0)))
    yield "summary", {"firsts": bounds[:-1].tolist(), "concepts": list(concepts)}


def counted_uses(
    workspace: Workspace, period: StoredPeriod, number_of: np.ndarray, scores: Mapping[Score, Mapping[str, float]]
) -> Iterator[ScoredUses]:
    """The uses of the words that `number_of` does not give as -1, summed by unit. A score weighs the concepts."""
    summary = workspace.read(period.tally, "summary")
    mix = np.array([[weights.get(concept, 0.0) for weights in scores.values()] for concept in summary["concepts"]])
    _, document_of_unit = np.unique(read_units(workspace, period.units)[0], return_index=True)
    for part, first in enumerate(summary["firsts"]):
        sizes, words, counts = (workspace.read(period.tally, f"{key}{part}") for key in ("sizes", "words", "counts"))
        word = number_of[words]
        kept = np.flatnonzero(word >= 0)
        document = np.repeat(document_of_unit[first : first + len(sizes)], sizes)[kept]
        counts = counts[kept].astype(np.float64)
        yield ScoredUses(word[kept], document, counts[:, 0], dict(zip(scores, (counts[:, 1:] @ mix).T, strict=True)))
