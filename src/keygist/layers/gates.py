"""Gates that rescale encoder states before decoding."""

import torch
from torch import Tensor, nn


class SelectiveGate(nn.Module):
    """h'_i = h_i * sigmoid(W h_i + U a). With `a` the keyword vector, this is the key gate."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.from_state = nn.Linear(width, width, bias=False)
        self.from_guide = nn.Linear(width, width)

    def forward(self, states: Tensor, guide: Tensor) -> Tensor:
        """states [B, n, d], guide [B, d] -> [B, n, d]."""
        return states * torch.sigmoid(self.from_state(states) + self.from_guide(guide)[:, None])
