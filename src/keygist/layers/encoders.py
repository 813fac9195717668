"""Encoders. Axes here and in the other layers: B documents, K hypotheses of a document,
T target steps, Q = K * T queries, n source positions, d width, e embedding width, V vocabulary.
"""

import torch
from torch import Tensor, nn


class SequenceDropout(nn.Module):
    """Drops the same channels at every position: on a CPU, a fraction of a full mask's cost."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, values: Tensor) -> Tensor:
        """values: [B, positions, d]."""
        if not self.training or not self.rate:
            return values
        return values * nn.functional.dropout(torch.ones_like(values[:, :1]), self.rate)


def wide_range() -> torch.autocast:
    """For RNNs on a GPU, which autocast would run in float16, where small gradients vanish."""
    return torch.autocast("cuda", enabled=False)


class BiRNN(nn.Module):
    """Two padded RNNs a layer, the second on rows reversed by length: exact, with no packing."""

    def __init__(
        self, inputs: int, width: int, layers: int, cell: type[nn.LSTM | nn.GRU] = nn.LSTM
    ) -> None:
        super().__init__()
        sizes = [inputs] + [width] * (layers - 1)
        self.forwards = nn.ModuleList(cell(size, width // 2) for size in sizes)
        self.backwards = nn.ModuleList(cell(size, width // 2) for size in sizes)

    def forward(self, inputs: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """inputs [B, n, e], mask [B, n] -> states [B, n, d] and summary [f_n; b_1], [B, d]."""
        batch, length = mask.shape
        last = mask.sum(1) - 1  # [B]
        rows = torch.arange(batch, device=mask.device)
        steps = torch.arange(length, device=mask.device)[:, None]
        mirror = (torch.where(steps <= last, last - steps, steps) * batch + rows).flatten()

        def reverse(values: Tensor) -> Tensor:  # [n, B, width]
            return values.flatten(0, 1).index_select(0, mirror).view(length, batch, -1)

        states = inputs.transpose(0, 1).contiguous()
        for depth, (ahead, back) in enumerate(zip(self.forwards, self.backwards, strict=True)):
            states = states.float()  # autocast takes an LSTM's inputs down itself
            with wide_range():
                both = torch.cat([ahead(states)[0], reverse(back(reverse(states))[0])], -1)
            states = states + both if depth else both
        states = states.transpose(0, 1).contiguous()
        return states, summary_vector(states, mask)


class Convolution(nn.Module):
    """Over 2 * reach + 1 positions, with zeros for padding: [B, n, inputs] -> [B, n, width]."""

    def __init__(self, inputs: int, width: int, reach: int) -> None:
        super().__init__()
        self.reach, self.linear = reach, nn.Linear((2 * reach + 1) * inputs, width)

    def forward(self, values: Tensor, mask: Tensor) -> Tensor:
        if self.reach:
            values = torch.cat(neighbours(values * mask[..., None], self.reach), -1)
        return self.linear(values)


class PoolingEncoder(nn.Module):
    """Convolutions that each halve the length, then a maximum: [B, n, e] -> [B, 1, d]."""

    def __init__(self, inputs: int, width: int, layers: int, reach: int) -> None:
        super().__init__()
        sizes = [inputs] + [width] * (layers - 1)
        self.width = width
        self.layers = nn.ModuleList(Convolution(size, width, reach) for size in sizes)

    def forward(self, values: Tensor, mask: Tensor) -> Tensor:
        for layer in self.layers:
            values = nn.functional.layer_norm(layer(values, mask), [self.width])  # or it saturates
            # tanh rises, so it may come before the maximum; -1 then masks.
            values = values.tanh().masked_fill(~mask[..., None], -1)
            pooled = nn.functional.max_pool1d(values.transpose(1, 2), 2, ceil_mode=True)
            values, mask = pooled.transpose(1, 2), mask[:, ::2]
        return values.amax(1, keepdim=True)


def neighbours(values: Tensor, reach: int) -> list[Tensor]:
    """values [B, n, d], shifted by each of -reach to reach, with zeros beyond the ends."""
    zeros = torch.zeros_like(values[:, :1]).repeat(1, reach, 1)
    padded = torch.cat([zeros, values, zeros], 1)
    return [padded[:, start : start - 2 * reach or None] for start in range(2 * reach + 1)]


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    """values [B, n, d], mask [B, n] -> [B, 1, d]; zeros for a row with no real position."""
    weights = mask[:, None].float()
    return weights @ values / weights.sum(-1, keepdim=True).clamp(min=1)


def summary_vector(states: Tensor, mask: Tensor) -> Tensor:
    """[f_n; b_1], [B, d], of bidirectional states [B, n, d]."""
    first = torch.arange(mask.shape[0], device=mask.device) * mask.shape[1]
    last = first + (mask.sum(1) - 1).clamp(min=0)
    ends = states.flatten(0, 1).index_select(0, torch.cat([last, first]))
    ahead, back = ends.chunk(2, -1)
    return torch.cat([ahead[: mask.shape[0]], back[mask.shape[0] :]], -1)
