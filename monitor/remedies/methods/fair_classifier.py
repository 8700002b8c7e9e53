"""A small classifier, trained with a fairness term or against an adversary. It needs the `neural` extra."""

import numpy as np
import torch
from torch import Tensor, nn

from monitor.remedies.methods.adversary import Adversary

_HIDDEN, _STEPS, _BATCH, _LEARNING_RATE, _DECAY = 32, 150, 4096, 0.01, 0.001


def train(
    features: np.ndarray, labels: np.ndarray, groups: np.ndarray, classes: int, method: str, strength: float, seed: int
) -> dict[str, np.ndarray]:
    """The weights that `predict` takes. Labels and groups are numbers from 0."""
    x, y, g = torch.tensor(features, dtype=torch.float32), torch.tensor(labels), torch.tensor(groups)
    balance = 1 / torch.bincount(y, minlength=classes).clamp(min=1)
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        hidden, output = nn.Linear(x.shape[1], _HIDDEN), nn.Linear(_HIDDEN, classes)
        adversary = Adversary(_HIDDEN + classes, int(g.max()) + 1, strength)
        parameters = nn.ModuleList([hidden, output, adversary]).parameters()
        optimiser = torch.optim.Adam(parameters, _LEARNING_RATE, weight_decay=_DECAY)
        for _ in range(_STEPS):
            rows = torch.randperm(len(x))[:_BATCH]
            representation = hidden(x[rows]).tanh()
            logits = output(representation)
            loss = nn.functional.cross_entropy(logits, y[rows], weight=balance)
            if method == "adversary":
                # It is told the class, so the network need not hide what the class itself says of the group.
                loss += adversary(torch.cat([representation, nn.functional.one_hot(y[rows], classes)], 1), g[rows])
            else:
                loss += strength * _squared_gap(logits, y[rows], g[rows], adversary.groups)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
    weights = {"hidden": hidden.weight, "hidden_bias": hidden.bias, "output": output.weight, "output_bias": output.bias}
    return {name: value.detach().numpy() for name, value in weights.items()}


def predict(weights: dict[str, np.ndarray], features: np.ndarray) -> np.ndarray:
    representation = np.tanh(features @ weights["hidden"].T + weights["hidden_bias"])
    return np.argmax(representation @ weights["output"].T + weights["output_bias"], axis=1)


def _squared_gap(logits: Tensor, labels: Tensor, groups: Tensor, width: int) -> Tensor:
    """Between the groups' mean chances of the true class, averaged over the classes that all groups have."""
    chances, cell = logits.softmax(dim=1).gather(1, labels[:, None])[:, 0], labels * width + groups
    sizes = torch.bincount(cell, minlength=logits.shape[1] * width).view(-1, width)
    means = torch.zeros(sizes.numel()).index_add(0, cell, chances).view_as(sizes) / sizes.clamp(min=1)
    shared = (sizes > 0).all(dim=1)
    return (2 * means.var(dim=1) * shared).sum() / shared.sum().clamp(min=1)
