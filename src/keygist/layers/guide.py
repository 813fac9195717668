"""The value network of Li et al. 2018: how well a finished summary will cover the keywords."""

import torch
from torch import Tensor, nn


class PredictionGuide(nn.Module):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.from_output = nn.Linear(width, hidden)
        self.from_source = nn.Linear(2 * width, hidden, bias=False)
        self.value = nn.Linear(hidden, 1)

    def forward(self, mean_state: Tensor, gist: Tensor) -> Tensor:
        """Mean decoder states [B, K, d] and [mean h; k], [B, 1, 2d] -> the logit of v, [B, K]."""
        return self.value(torch.tanh(self.from_output(mean_state) + self.from_source(gist)))[..., 0]


def pair_loss(logits: Tensor) -> Tensor:
    """logits [B, 2], the better prefix's first -> exp(v_worse - v_better), [B]."""
    better, worse = logits.sigmoid().unbind(1)
    return (worse - better).exp()
