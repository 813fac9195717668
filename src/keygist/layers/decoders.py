"""Recurrent decoders: one fused call where the equations allow it, and a loop where they do not."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from keygist.layers.encoders import wide_range

Tensors = dict[str, Tensor]


class LSTMDecoder(nn.Module):
    """Reads inputs that are all known beforehand, so a whole target takes one fused call."""

    def __init__(self, inputs: int, width: int, layers: int = 1, bridged: bool = True) -> None:
        super().__init__()
        if bridged:
            self.bridge = nn.Linear(width, 2 * width * layers)
        self.lstm = nn.LSTM(inputs, width, layers)

    def start(self, summary: Tensor) -> Tensors:
        """summary [B, d] -> hidden and cell, each [B, 1, layers * d]."""
        hidden, cell = torch.relu(self.bridge(summary))[:, None].chunk(2, -1)
        return {"hidden": hidden, "cell": cell}

    def forward(self, inputs: Tensor, state: Tensors) -> tuple[Tensor, Tensors]:
        """inputs [B, K, T, e] -> s_t as [B, Q, d], and the state after the last step."""
        batch, layers, width = inputs.shape[0], self.lstm.num_layers, self.lstm.hidden_size
        names = ("hidden", "cell")
        before = [state[name].reshape(-1, layers, width).transpose(0, 1) for name in names]
        with wide_range():
            outputs, last = self.lstm(
                inputs.flatten(0, 1).transpose(0, 1).float(),
                tuple(part.float().contiguous() for part in before),
            )
        after = [part.transpose(0, 1).reshape(batch, -1, layers * width) for part in last]
        return outputs.transpose(0, 1).reshape(batch, -1, width), dict(
            zip(names, after, strict=True)
        )


def unroll(
    step: Callable[..., tuple[Sequence[Tensor], Tensors]], state: Tensors, *inputs: Tensor
) -> tuple[list[Tensor], Tensors]:
    """Calls `step(state, ...)` on each [B, K, ...] of inputs [B, K, T, ...].

    Returns each of its outputs as [B, Q, ...], and the last state.
    """
    steps = []
    for parts in zip(*(values.unbind(2) for values in inputs), strict=True):
        outputs, state = step(state, *parts)
        steps.append(outputs)
    return [torch.stack(each, 2).flatten(1, 2) for each in zip(*steps, strict=True)], state
