"""Multi-head attention and the Transformer's encoder layer (Vaswani et al. 2017)."""

import torch
from torch import Tensor, nn

from keygist.layers.attention import padding_bias
from keygist.layers.encoders import SequenceDropout


class MultiHeadAttention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads, self.size = heads, width // heads
        self.query, self.output = nn.Linear(width, width), nn.Linear(width, width)
        # A key's bias cancels in the softmax, and a value's is a part of the output's.
        self.key, self.value = (nn.Linear(width, width, bias=False) for _ in range(2))

    def forward(self, queries: Tensor, states: Tensor, mask: Tensor) -> Tensor:
        """queries [B, Q, d], states [B, n, d], mask [B, n] -> [B, Q, d]."""

        def split(values: Tensor) -> Tensor:  # [B, heads, positions, size]
            return values.view(values.shape[0], -1, self.heads, self.size).transpose(1, 2)

        scores = split(self.query(queries) * self.size**-0.5) @ split(self.key(states)).transpose(
            2, 3
        )
        weights = (scores + padding_bias(mask)[:, None]).softmax(-1)
        return self.output((weights @ split(self.value(states))).transpose(1, 2).flatten(2))

    def of_one(self, query: Tensor, states: Tensor, mask: Tensor) -> Tensor:
        """The same for a query [B, 1, d]. The projections move to its side, the smaller."""
        keys, values = (w.weight.view(self.heads, self.size, -1) for w in (self.key, self.value))
        asked = (self.query(query) * self.size**-0.5).view(-1, self.heads, self.size)
        probes = (asked.transpose(0, 1) @ keys).transpose(0, 1)  # [B, heads, d]
        weights = (probes @ states.transpose(1, 2) + padding_bias(mask)).softmax(-1)
        heads = (weights @ states).transpose(0, 1) @ values.transpose(1, 2)  # [heads, B, size]
        return self.output(heads.transpose(0, 1).flatten(1)[:, None])


class TransformerLayer(nn.Module):
    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.attention, self.dropout = MultiHeadAttention(width, heads), SequenceDropout(dropout)
        self.network = nn.Sequential(
            nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2))

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """[B, n, d] -> [B, n, d]"""
        return self._finish(states, self.attention(states, states, mask))

    def first(self, states: Tensor, mask: Tensor) -> Tensor:
        """The output at position 0 alone, [B, 1, d], at a fraction of the cost."""
        return self._finish(states[:, :1], self.attention.of_one(states[:, :1], states, mask))

    def _finish(self, inputs: Tensor, attended: Tensor) -> Tensor:
        states = self.norms[0](inputs + self.dropout(attended))
        return self.norms[1](states + self.dropout(self.network(states)))


def sinusoids(length: int, width: int) -> Tensor:
    """[length, width]: sines in the even channels, and cosines in the odd."""
    channels = torch.arange(width)
    angles = torch.arange(length)[:, None] / 10_000 ** (channels // 2 * 2 / width)
    return torch.where(channels % 2 == 0, angles.sin(), angles.cos())
