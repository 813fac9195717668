"""Multi-head attention and the Transformer's encoder layers (Vaswani et al. 2017)."""

from collections.abc import Iterable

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
        return self.attend(queries, *self.project(states), padding_bias(mask))

    def project(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """Keys [B, heads, size, n] and values [B, heads, n, size], which a decoder keeps."""
        return self.split(self.key(states)).transpose(2, 3), self.split(self.value(states))

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
        """`bias`, [B or 1, Q or 1, n], is added to the scores."""
        scores = self.split(self.query(queries) * self.size**-0.5) @ keys
        return self.join((scores + bias[:, None]).softmax(-1) @ values)

    def split(self, values: Tensor) -> Tensor:
        """[B, n, d] -> [B, heads, n, size]"""
        return values.view(values.shape[0], -1, self.heads, self.size).transpose(1, 2)

    def join(self, heads: Tensor) -> Tensor:
        return self.output(heads.transpose(1, 2).flatten(2))

    def silenced(self) -> MultiHeadAttention:
        """With a zero output, so that adding it to a trained network changes nothing at first."""
        nn.init.zeros_(self.output.weight)
        nn.init.zeros_(self.output.bias)
        return self

    def of_one(self, query: Tensor, states: Tensor, mask: Tensor) -> Tensor:
        """`forward` for a query [B, 1, d]. The projections move to its side, the smaller."""
        keys, values = (w.weight.view(self.heads, self.size, -1) for w in (self.key, self.value))
        asked = (self.query(query) * self.size**-0.5).view(-1, self.heads, self.size)
        probes = (asked.transpose(0, 1) @ keys).transpose(0, 1)  # [B, heads, d]
        weights = (probes @ states.transpose(1, 2) + padding_bias(mask)).softmax(-1)
        heads = (weights @ states).transpose(0, 1) @ values.transpose(1, 2)  # [heads, B, size]
        return self.output(heads.transpose(0, 1).flatten(1)[:, None])


def feed_forward(width: int, inner: int) -> nn.Module:
    return nn.Sequential(nn.Linear(width, inner), nn.ReLU(), nn.Linear(inner, width))


class TransformerLayer(nn.Module):
    """As published, with a norm after each sum."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.attention, self.dropout = MultiHeadAttention(width, heads), SequenceDropout(dropout)
        self.network = feed_forward(width, 2 * width)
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


class EncoderStack(nn.Module):
    """Layers with a norm before each part. They borrow their attention, so stacks can share it."""

    def __init__(self, width: int, inner: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.networks = nn.ModuleList(feed_forward(width, inner) for _ in range(layers))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2 * layers + 1))
        self.dropout = SequenceDropout(dropout)

    def forward(self, inputs: Tensor, mask: Tensor, attentions: Iterable[nn.Module]) -> Tensor:
        """[B, n, d] -> [B, n, d]"""
        states, norms = with_positions(inputs), iter(self.norms)
        for attention, network in zip(attentions, self.networks, strict=True):
            normed = next(norms)(states)
            states = states + self.dropout(attention(normed, normed, mask))
            states = states + self.dropout(network(next(norms)(states)))
        return next(norms)(states)


def with_positions(values: Tensor, first: int = 0) -> Tensor:
    """values [..., n, d], at positions from `first`."""
    positions = torch.arange(values.shape[-2], device=values.device) + first
    return values + sinusoids(positions, int(values.shape[-1]))


def sinusoids(positions: Tensor, width: int) -> Tensor:
    """[n] -> [n, width]: sines in the even channels, and cosines in the odd."""
    channels = torch.arange(width, device=positions.device)
    angles = positions[:, None] / 10_000 ** (channels // 2 * 2 / width)
    return torch.where(channels % 2 == 0, angles.sin(), angles.cos())
