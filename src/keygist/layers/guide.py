"""The value network of Li et al. 2018: how well a finished summary will cover the keywords."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize


class PredictionGuide(nn.Module):
    """It is also given the prefix's own cosine, which a few thousand pairs cannot teach it."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.from_output = nn.Linear(width, hidden)
        self.from_source = nn.Linear(2 * width, hidden, bias=False)
        self.value = nn.Linear(hidden, 1)
        nn.init.zeros_(self.value.weight)
        self.trust = nn.Parameter(torch.tensor([width**0.5]))  # a chance cosine is 1 / this

    def forward(self, mean_state: Tensor, gist: Tensor) -> Tensor:
        """Mean decoder states [B, K, d] and [mean h; k], [B, 1, 2d] -> the logit of v, [B, K]."""
        hidden = torch.tanh(self.from_output(mean_state) + self.from_source(gist))
        said, keywords = (normalize(v, dim=-1) for v in (mean_state, gist.chunk(2, -1)[1]))
        return self.value(hidden)[..., 0] + self.trust * (said * keywords).sum(-1)


def pair_loss(logits: Tensor) -> Tensor:
    """logits [B, 2], the better prefix's first -> exp(v_worse - v_better), [B]."""
    better, worse = logits.sigmoid().unbind(1)
    return (worse - better).exp()
