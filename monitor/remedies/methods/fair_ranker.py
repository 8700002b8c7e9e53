"""Objectives that train a ranker to be fair as well as right. They need the `neural` extra."""

import numpy as np
import torch
from torch import Tensor, nn

from monitor.measures import ranking
from monitor.probes.dual_encoder import Batch, Relevance
from monitor.remedies.methods.adversary import Adversary

_DRAWS, _CUTOFF = 16, 10


class _Fair(nn.Module):
    def __init__(self, counts: np.ndarray, width: int, strength: float) -> None:
        super().__init__()
        self.strength, self.relevance, self.adversary = strength, Relevance(), Adversary(width, 2, strength)
        self.imbalance = torch.tensor(np.ptp(ranking.MAGNITUDES["tf"](counts), axis=1), dtype=torch.float32)
        self.neutrality = torch.tensor(ranking.neutrality(counts), dtype=torch.float32)


class Penalty(_Fair):
    """Adds the imbalance that the first result is expected to have."""

    def forward(self, batch: Batch) -> Tensor:
        expected = (batch.log_chances.exp() * self.imbalance[batch.documents]).sum(dim=1)
        return self.relevance(batch) + self.strength * expected.mean()


class Adversarial(_Fair):
    """Hides from a document's vector whether it is neutral (Rekabsaz, Kopeinik and Schedl 2021)."""

    def forward(self, batch: Batch) -> Tensor:
        leaning = (self.neutrality[batch.documents[batch.real]] < 1).long()
        vectors = batch.vectors[batch.real]
        return self.relevance(batch) + self.adversary(vectors * vectors.shape[1] ** 0.5, leaning)


class Policy(_Fair):
    """Draws rankings from the scores (Plackett and Luce), and rewards nDCG plus the strength times NFaiRR."""

    def forward(self, batch: Batch) -> Tensor:
        scores = batch.log_chances.expand(_DRAWS, -1, -1)
        order = (scores.detach() - torch.empty_like(scores).exponential_().log()).argsort(dim=-1, descending=True)
        placed = scores.gather(-1, order)
        log_chance = (placed - placed.flip(-1).logcumsumexp(-1).flip(-1))[..., :_CUTOFF].sum(-1)
        fairness = _normalised(self.neutrality[batch.documents] * batch.real, order)
        reward = _normalised(batch.gains, order) + self.strength * fairness
        return -((reward - reward.mean(dim=0)) * log_chance).mean()


def _normalised(gains: Tensor, order: Tensor) -> Tensor:
    discounts = torch.tensor(ranking.discounts(_CUTOFF), dtype=torch.float32)
    ideal = gains.sort(descending=True).values[:, :_CUTOFF] @ discounts
    return gains.expand_as(order).gather(-1, order)[..., :_CUTOFF] @ discounts / ideal.clamp(min=1e-6)


OBJECTIVES = {"penalty": Penalty, "adversary": Adversarial, "policy": Policy}
