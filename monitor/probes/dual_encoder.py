"""A small trainable ranker. It needs the `neural` extra."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from monitor.measures.space import Space, take, unit
from monitor.probes.collection import Collection, Ranking, Run, count_terms
from monitor.probes.training_queries import CANDIDATES, TrainingQuery

_STEPS, _BATCH, _LEARNING_RATE, _SHARPNESS = 100, 32, 0.003, 10.0


@dataclass(frozen=True)
class Batch:
    """Queries by candidates. `real` is false where a short list was padded."""

    scores: Tensor
    gains: Tensor
    real: Tensor
    documents: Tensor
    vectors: Tensor

    @property
    def log_chances(self) -> Tensor:
        return self.scores.masked_fill(~self.real, -1e4).log_softmax(dim=1)


class Relevance(nn.Module):
    """The plain objective: the relevant documents should get the highest scores."""

    def forward(self, batch: Batch) -> Tensor:
        return -(batch.log_chances * batch.gains / batch.gains.sum(1, keepdim=True)).sum(1).mean()


class DualEncoder(nn.Module):
    """A text is a weighted sum of word vectors. The score is a cosine, plus a prior for the document."""

    def __init__(self, collection: Collection, space: Space, pretrained: bool, seed: int) -> None:
        super().__init__()
        self.collection, rows = collection, space.rows(collection.vocabulary)
        start = unit(np.random.default_rng(seed).normal(size=(len(rows), space.vectors.shape[1])))
        if pretrained:
            known = take(space.centred, rows)
            start = np.where(np.isfinite(known), known, start)
        self.words = nn.Parameter(torch.tensor(start, dtype=torch.float32))
        self.prior = nn.Parameter(torch.zeros(start.shape[1]))

    def forward(self, queries: list[str], documents: np.ndarray) -> tuple[Tensor, Tensor]:
        """The scores of each query's documents, and those documents' vectors."""
        numbers = self.collection.vocabulary
        terms = [[numbers[word] for word in self.collection.tokenise(text) if word in numbers] for text in queries]
        asked = self._encode(count_terms(terms, len(numbers)))
        vectors = self._encode(self.collection.term_counts[documents.ravel()]).reshape(*documents.shape, -1)
        return _SHARPNESS * (vectors * (asked[:, None] + self.prior)).sum(-1), vectors

    def _encode(self, counts: sparse.csr_array) -> Tensor:
        weights = torch.tensor(np.log1p(counts.data) * self.collection.rarity[counts.indices], dtype=torch.float32)
        terms, starts = (torch.tensor(each, dtype=torch.long) for each in (counts.indices, counts.indptr[:-1]))
        sums = nn.functional.embedding_bag(terms, self.words, starts, mode="sum", per_sample_weights=weights)
        return nn.functional.normalize(sums)


def trained_run(
    collection: Collection,
    queries: Mapping[str, str],
    first: Run,
    rounds: Iterable[tuple[list[TrainingQuery], list[str]]],
    space: Space,
    pretrained: bool,
    seed: int,
    objective: Callable[[], nn.Module] = Relevance,
) -> Run:
    """Train on each round's training queries, and put its queries' results from `first` in a new order."""
    run = {}
    for training, names in rounds:
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            _train(model := DualEncoder(collection, space, pretrained, seed), objective(), training, seed)
        with torch.inference_mode():
            for name in names:
                documents = first[name].documents
                run[name] = Ranking.by_score(documents, model([queries[name]], documents[None])[0][0].numpy())
    return {name: run[name] for name in first}


def _train(model: DualEncoder, objective: nn.Module, training: list[TrainingQuery], seed: int) -> None:
    optimiser = torch.optim.Adam([*model.parameters(), *objective.parameters()], _LEARNING_RATE, fused=True)
    random = np.random.default_rng(seed)
    for _ in range(_STEPS if training else 0):
        picked = [training[at] for at in random.permutation(len(training))[:_BATCH]]
        documents, gains, real = (np.zeros((len(picked), CANDIDATES), kind) for kind in (int, np.float32, bool))
        for row, example in enumerate(picked):
            size = len(example.documents)
            documents[row, :size], gains[row, :size], real[row, :size] = example.documents, example.gains, True
        scores, vectors = model([example.query for example in picked], documents)
        optimiser.zero_grad()
        objective(Batch(scores, torch.tensor(gains), torch.tensor(real), torch.tensor(documents), vectors)).backward()
        optimiser.step()
