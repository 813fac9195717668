"""DCA's scorers. Axes: M mentions, c candidates, x members of a set, d width."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from keygist.layers.attention import MASKED, padding_bias
from keygist.layers.encoders import Convolution

_FILTERS = 64


class Affinity(nn.Module):
    """Scores candidates against the members of a set that suit any of them best."""

    def __init__(self, width: int, keep: int, pooling: str) -> None:
        super().__init__()
        self.keep, self.pooling = keep, pooling
        self.select, self.weigh = (nn.Parameter(torch.ones(width)) for _ in range(2))  # A and B

    def forward(self, candidates: Tensor, real: Tensor, members: Tensor, mask: Tensor) -> Tensor:
        """candidates [M, c, d] with `real`; members [M, x, d] with `mask`, x >= keep -> [M, c]."""
        merits = padding_bias(mask)  # [M, 1, x]
        if self.pooling != "mean":
            matches = (candidates * self.select) @ members.transpose(1, 2)
            merits = merits + (matches + padding_bias(real).transpose(1, 2)).amax(1, keepdim=True)
        if self.pooling == "top":
            best, places = merits.topk(self.keep)
            merits = torch.full_like(merits, MASKED).scatter(2, places, best)
        summary = (merits.softmax(-1) * mask[:, None]) @ members  # zero for an empty set
        return (candidates * (summary * self.weigh)).sum(-1)


class ConvolutionalMatch(nn.Module):
    """The cosine between a mention's context and each candidate's description."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.sides = nn.ModuleList(Convolution(width, _FILTERS, reach=1) for _ in range(2))

    def forward(self, words: Tensor, mask: Tensor, described: Tensor, kept: Tensor) -> Tensor:
        """words [M, x, d] with `mask`; described [M, c, x, d] with `kept` -> [M, c]."""
        inputs = (words, mask), (described.flatten(0, 1), kept.flatten(0, 1))
        context, entities = (
            functional.normalize((side(values, real).relu() * real[..., None]).amax(1), dim=-1)
            for side, (values, real) in zip(self.sides, inputs, strict=True)
        )
        return (entities.view(words.shape[0], -1, _FILTERS) * context[:, None]).sum(-1)
