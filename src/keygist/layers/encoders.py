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
            both = torch.cat([ahead(states)[0], reverse(back(reverse(states))[0])], -1)
            states = states + both if depth else both
        half = self.forwards[0].hidden_size
        final = states.flatten(0, 1).index_select(0, torch.cat([last * batch + rows, rows]))
        summary = torch.cat([final[:batch, :half], final[batch:, half:]], -1)
        return states.transpose(0, 1).contiguous(), summary
