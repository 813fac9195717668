"""Ways to join the sentence's context c^r and the keywords' c^k, each [B, K, d]."""

import torch
from torch import Tensor, nn


class Concat(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = 2 * width

    def forward(self, sentence: Tensor, keywords: Tensor, state: Tensor) -> Tensor:
        return torch.cat([sentence, keywords], -1)


class Gated(nn.Module):
    """u c^r + (1 - u) c^k, with u = sigmoid(W c^r + U c^k)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width, self.share = width, nn.Linear(2 * width, width)

    def forward(self, sentence: Tensor, keywords: Tensor, state: Tensor) -> Tensor:
        share = self.share(torch.cat([sentence, keywords], -1)).sigmoid()
        return keywords + share * (sentence - keywords)


class Hierarchical(nn.Module):
    """Each context has its own scalar sigmoid(u s + w c); the two need not sum to 1."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.from_state, self.from_context = nn.Linear(width, 1), nn.Linear(width, 1, bias=False)

    def forward(self, sentence: Tensor, keywords: Tensor, state: Tensor) -> Tensor:
        lean = self.from_state(state)
        first, second = (c * (lean + self.from_context(c)).sigmoid() for c in (sentence, keywords))
        return first + second


FUSIONS: dict[str, type[Concat | Gated | Hierarchical]] = {
    "concat": Concat,
    "gated": Gated,
    "hierarchical": Hierarchical,
}
