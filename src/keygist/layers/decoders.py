"""The recurrent decoder."""

import torch
from torch import Tensor, nn

Tensors = dict[str, Tensor]


class LSTMDecoder(nn.Module):
    """No context feeds the recurrence, so a whole target takes one fused call."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.bridge = nn.Linear(width, 2 * width)
        self.lstm = nn.LSTM(inputs, width)

    def start(self, summary: Tensor) -> Tensors:
        """summary [B, d] -> hidden and cell, each [B, 1, d]."""
        hidden, cell = torch.relu(self.bridge(summary))[:, None].chunk(2, -1)
        return {"hidden": hidden, "cell": cell}

    def forward(self, inputs: Tensor, state: Tensors) -> tuple[Tensor, Tensors]:
        """inputs [B, K, T, e] -> s_t as [B, Q, d], and the state after the last step."""
        batch, width = inputs.shape[0], self.lstm.hidden_size
        before = [
            state[name].reshape(1, -1, width).float().contiguous() for name in ("hidden", "cell")
        ]
        outputs, (hidden, cell) = self.lstm(
            inputs.flatten(0, 1).transpose(0, 1).float(), tuple(before)
        )
        after = {"hidden": hidden.view(batch, -1, width), "cell": cell.view(batch, -1, width)}
        return outputs.transpose(0, 1).reshape(batch, -1, width), after
