"""Attention scores, coverage, and CopyNet's selective read."""

import torch
from torch import Tensor, nn

from keygist.layers.fused import additive_scores

MASKED = -1e9  # added to the scores of padding


def padding_bias(mask: Tensor) -> Tensor:
    """mask [B, n] -> [B, 1, n], to add before a softmax."""
    return (~mask)[:, None].float() * MASKED


def selu_network(inputs: int, width: int) -> nn.Module:
    """The two-layer network that Lin et al.'s code uses throughout."""
    return nn.Sequential(nn.Linear(inputs, width), nn.SELU(), nn.Linear(width, width), nn.SELU())


class Attention(nn.Module):
    """Scores queries against source states. A document's hypotheses share one copy of them."""

    def __init__(self, kind: str, width: int, query_width: int) -> None:
        super().__init__()
        self.kind = kind
        self.scale = width**-0.5
        plain = kind == "dot" and width == query_width
        project = selu_network if kind == "selu" else nn.Linear
        self.query = nn.Identity() if plain else project(query_width, width)
        if kind == "additive":
            self.key = nn.Linear(width, width, bias=False)
            self.vector = nn.Parameter(torch.randn(width) * self.scale)

    def keys(self, states: Tensor) -> Tensor:
        """The part of the work that is done once a document: [B, n, d] -> [B, n, d]."""
        return self.key(states) if self.kind == "additive" else states

    def forward(self, queries: Tensor, keys: Tensor, extra: Tensor | None = None) -> Tensor:
        """queries [B, Q, d], keys [B, n, d] -> scores [B, Q, n].

        `extra`, [B, Q, n, d], goes inside the additive score's tanh.
        """
        queries = self.query(queries)
        if self.kind != "additive":
            scaled = queries if self.kind == "dot" else queries * self.scale
            return (scaled @ keys.transpose(1, 2)).float()
        if self.training and extra is None and keys.is_cpu:
            return additive_scores(queries, keys, self.vector)
        inner = keys[:, None] + queries[:, :, None]
        terms = torch.tanh(inner if extra is None else inner + extra)
        # As one row times a matrix: ONNX Runtime is several times slower at matrix times vector.
        scores = nn.functional.linear(self.vector[None], terms.flatten(0, 2))
        return scores.view(terms.shape[:3]).float()


def selective_read(scores: Tensor, matches: Tensor) -> Tensor:
    """The last copy probabilities where the last token is, scaled to sum to 1 (or 0): [B, K, n]."""
    return scores.masked_fill(~matches, MASKED).softmax(-1) * matches


def coverage_loss(attention: Tensor) -> Tensor:
    """sum_i min(alpha_ti, cov_ti), where cov_t sums the steps before t: [B, T, n] -> [B, T]."""
    return torch.minimum(attention, attention.cumsum(1) - attention).sum(-1)
