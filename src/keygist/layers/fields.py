"""A record's encoder, and the two attentions over it (Liu et al. 2018)."""

import torch
from torch import Tensor, nn


class FieldGatingLSTM(nn.Module):
    """An LSTM whose cell also takes in l * z^, from each token's field and place."""

    def __init__(self, inputs: int, fields: int, width: int) -> None:
        """With no `fields` it is a plain LSTM."""
        super().__init__()
        self.input = nn.Linear(inputs, 4 * width)  # i, f, c^ and o, in PyTorch's order
        self.recurrent = nn.Linear(width, 4 * width, bias=False)
        self.field = nn.Linear(fields, 2 * width) if fields else None

    def forward(self, words: Tensor, fields: Tensor, mask: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """words [B, n, e], fields [B, n, z] -> h_i [B, n, d]; the last real h and cell, [B, d]."""
        gates = self.input(words.transpose(0, 1)).float()
        if self.field:
            gate, value = self.field(fields.transpose(0, 1)).float().chunk(2, -1)
            added = gate.sigmoid() * value.tanh()
        else:
            added = torch.zeros_like(gates.chunk(4, -1)[0])
        weight = self.recurrent.weight.transpose(0, 1)
        states, hidden, cell = _recur(gates, added, mask.transpose(0, 1)[..., None], weight)
        # The exporter does not know the shapes that come out of a loop.
        return (
            states.view_as(added).transpose(0, 1),
            hidden.view_as(added[0]),
            cell.view_as(added[0]),
        )


# Scripted, the exported loop is as long as its input.
@torch.jit.script_if_tracing  # type: ignore[untyped-decorator]
def _recur(
    gates: Tensor, added: Tensor, real: Tensor, weight: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    hidden, cell = torch.zeros_like(added[0]), torch.zeros_like(added[0])
    inputs, extras, masks = gates.unbind(0), added.unbind(0), real.unbind(0)
    states: list[Tensor] = []
    for step in range(len(inputs)):
        i, f, c, o = (inputs[step] + hidden @ weight).chunk(4, 1)
        fresh = (f + 1).sigmoid() * cell + i.sigmoid() * c.tanh() + extras[step]
        hidden = torch.where(masks[step], o.sigmoid() * fresh.tanh(), hidden)
        cell = torch.where(masks[step], fresh, cell)
        states.append(hidden)
    return torch.stack(states), hidden, cell


class DualAttention(nn.Module):
    """gamma is the normalised product of two tanh-dot attentions: the softmax of their scores' sum.

    That sum is one dot product, of the two sides joined.
    """

    def __init__(self, width: int, fields: int) -> None:
        """With no `fields` it attends to words alone."""
        super().__init__()
        self.word_key = nn.Linear(width, width)
        self.field_key = nn.Linear(fields, width) if fields else None
        self.query = nn.Linear(width, 2 * width if fields else width)

    def keys(self, states: Tensor, fields: Tensor) -> Tensor:
        """h_i [B, n, d] and z_i [B, n, z] -> [B, 2d, n]."""
        parts = [self.word_key(states), *([self.field_key(fields)] if self.field_key else [])]
        return torch.cat(parts, -1).tanh().transpose(1, 2)

    def forward(self, queries: Tensor, keys: Tensor, padding: Tensor) -> Tensor:
        """s_t [B, Q, d] -> gamma [B, Q, n]."""
        return (self.query(queries).tanh() @ keys + padding).softmax(-1)
