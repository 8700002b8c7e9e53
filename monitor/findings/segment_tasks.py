"""The tasks that describe one period by segment."""

from dataclasses import astuple, replace

import numpy as np

from monitor.findings.comparison import Comparison, Question
from monitor.findings.examine import Examination
from monitor.findings.lenses import Lenses
from monitor.stats.levels import means_of
from monitor.stats.scored import Score
from monitor.stats.slope import column_sums
from monitor.tasks.workspace import Members, Workspace
from monitor.text.stored import Labels, read_units
from monitor.text.stream import Stream, Tokens


def score_segments(workspace: Workspace, question: Question, words: list[str], lists: dict[str, list[str]]) -> Members:
    """The fields of `Means`, each by subject and segment. The question's strata are the segments."""
    examination = Examination(Lenses(Comparison(workspace, question)), words, lists)
    labels = examination.comparison.segments[str(question.rules.adjust_for)]
    table, count = examination.by_unit, len(labels.names)
    table = replace(table, word=table.word * count + labels.of_document[table.document])
    members = [each * count + segment for each in examination.lists.values() for segment in range(count)]
    yield "segments", labels.names
    for number, contrast in enumerate(question.contrasts):
        for lens in question.lenses(contrast):
            means = means_of(table, Score(lens, contrast), examination.comparison.design, len(words) * count, members)
            yield f"{lens}{number}", np.array(astuple(means)).reshape(4, -1, count)


def count_mentions(workspace: Workspace, tokens: Tokens, units: str, labels: str, concepts: list[list[str]]) -> Members:
    """Each unit's uses of each concept's words, in each segment. Without `labels`, all is one segment."""
    stream, (unit_of_document, _) = Stream(workspace, tokens), read_units(workspace, units)
    counts = np.zeros((len(unit_of_document), len(concepts)))
    is_member = [np.array([word in words for word in stream.words]) for words in map(set, concepts)]
    for block in stream.blocks():
        for concept, member in enumerate(is_member):
            documents = block.document_at(np.flatnonzero(member[block.tokens]))
            counts[:, concept] += np.bincount(documents, minlength=len(counts))
    divided = Labels.read(workspace, [labels]) if labels else Labels([""], np.zeros(len(counts), int))
    keys, row = np.unique(
        unit_of_document.astype(np.int64) * len(divided.names) + divided.of_document, return_inverse=True
    )
    yield "segments", divided.names
    yield "segment_of_row", keys % len(divided.names)
    yield "counts", column_sums(row, counts, len(keys))
