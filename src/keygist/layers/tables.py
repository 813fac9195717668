"""Layers for flat tables (see features.tables)."""

from typing import Any

import torch
from torch import Tensor, nn

from keygist.features.tables import BUCKETS
from keygist.layers.decoders import Tensors

PROFILE = 27  # see training.statistics


class _AddRows(torch.autograd.Function):
    """`index_add`, exported as ScatterND: the tracer's own choice goes element by element."""

    @staticmethod
    def forward(ctx: Any, zeros: Tensor, groups: Tensor, values: Tensor) -> Tensor:
        ctx.save_for_backward(groups)
        return zeros.index_add(0, groups[:, 0], values)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[None, None, Tensor]:
        return None, None, grad.index_select(0, ctx.saved_tensors[0][:, 0])

    @staticmethod
    def symbolic(graph: Any, zeros: Any, groups: Any, values: Any) -> Any:
        return graph.op("ScatterND", zeros, groups, values, reduction_s="add").setType(zeros.type())


def sum_by(values: Tensor, groups: Tensor, table: Tensor) -> Tensor:
    """values [n, d], groups [n] -> [len(table), d]. Sums are float32 under autocast too."""
    values = values.float()
    zeros = values.new_zeros(table.shape[0], values.shape[1])
    return _AddRows.apply(zeros, groups[:, None], values)


def rows(values: Tensor, index: Tensor) -> Tensor:
    """`values[index]`, with a backward pass that is several times as fast."""
    return values.index_select(0, index)


class History(nn.Module):
    """How often a word or phrase was seen in training, and how often it was then a right answer.

    Counts overfit far less than learnt embeddings do on a few thousand documents, provided that in
    training a document's own are taken out.
    """

    counts: Tensor  # [buckets, 2]: seen, and right

    def __init__(self, table: str, usual_rate: float, doubt: float) -> None:
        """A rate is drawn towards the usual one as if by `doubt` more sightings."""
        super().__init__()
        self.register_buffer("counts", torch.zeros(BUCKETS[table], 2))
        self.table, self.usual_rate, self.doubt = table, usual_rate, doubt

    def forward(self, batch: Tensors) -> Tensor:
        """[n, 2K], from the table's `buckets` [n, K]."""
        buckets = batch[f"{self.table}.buckets"]
        seen, hits = self.counts[buckets].unbind(2)
        if self.training:
            keys = batch[f"{self.table}.document"][:, None] * len(self.counts) + buckets
            _, groups, sizes = keys.unique(return_inverse=True, return_counts=True)
            right = (batch[f"{self.table}.label"] > 0)[:, None].expand_as(groups)
            own_hits = torch.bincount(groups[right], minlength=len(sizes))
            seen, hits = seen - sizes[groups], hits - own_hits[groups]
        rates = (hits / self.usual_rate + self.doubt) / (seen + self.doubt)
        return torch.cat([rates.log(), (seen + 1).log() / 3], 1)
