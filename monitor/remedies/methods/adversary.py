"""An adversary with gradient reversal. It needs the `neural` extra."""

import torch
from torch import Tensor, nn

_HIDDEN = 64


class Adversary(nn.Module):
    """Learns to tell the group from a representation, which receives its gradient reversed."""

    def __init__(self, width: int, groups: int, strength: float) -> None:
        super().__init__()
        self.strength, self.groups = strength, groups
        self.head = nn.Sequential(nn.Linear(width, _HIDDEN), nn.Tanh(), nn.Linear(_HIDDEN, groups))

    def forward(self, representation: Tensor, groups: Tensor) -> Tensor:
        # The value is unchanged, and its gradient is multiplied by minus the strength.
        reversed_ = (1 + self.strength) * representation.detach() - self.strength * representation
        balance = 1 / torch.bincount(groups, minlength=self.groups).clamp(min=1)
        return nn.functional.cross_entropy(self.head(reversed_), groups, weight=balance)
