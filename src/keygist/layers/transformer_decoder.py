"""The Transformer's decoder layer, with a cache and any number of source attentions."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from keygist.layers.attention import MASKED
from keygist.layers.encoders import SequenceDropout
from keygist.layers.transformer import MultiHeadAttention, feed_forward

Source = tuple[Tensor, Tensor, Tensor]  # an attention's keys, values and padding bias


class DecoderLayer(nn.Module):
    """Source attentions run side by side. All but the first start at zero."""

    def __init__(self, width: int, inner: int, heads: int, sources: int, dropout: float) -> None:
        super().__init__()
        self.own, self.network = MultiHeadAttention(width, heads), feed_forward(width, inner)
        self.sources = nn.ModuleList([MultiHeadAttention(width, heads)])
        self.sources.extend(MultiHeadAttention(width, heads).silenced() for _ in range(1, sources))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))
        self.dropout = SequenceDropout(dropout)

    def forward(
        self, states: Tensor, cache: Tensor, sources: Sequence[Source]
    ) -> tuple[Tensor, Tensor]:
        """states [B, Q, d]; cache [B, K, t, 2d], the keys and values of t earlier tokens.

        Returns new states, and the cache with T tokens more.
        """
        own, (batch, hypotheses, past, _) = self.own, cache.shape
        normed = self.norms[0](states).view(batch, hypotheses, -1, own.heads * own.size)
        new = torch.cat([own.key(normed), own.value(normed)], -1)
        cache = torch.cat([cache.to(new.dtype), new], 2)
        normed, seen = normed.flatten(0, 1), cache.flatten(0, 1)  # [BK, T, d], [BK, t + T, 2d]
        places = torch.arange(seen.shape[1], device=seen.device)
        ahead = (places > places[past:, None]).float()[None] * MASKED
        keys, values = map(own.split, seen.chunk(2, -1))
        attended = own.attend(normed, keys.transpose(2, 3), values, ahead)
        states = states + self.dropout(attended).view_as(states)

        normed = self.norms[1](states)
        for attention, source in zip(self.sources, sources, strict=False):
            states = states + self.dropout(attention.attend(normed, *source))  # type: ignore[operator]
        states = states + self.dropout(self.network(self.norms[2](states)))
        return states, cache
