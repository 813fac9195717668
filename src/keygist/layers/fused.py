"""Steps whose big intermediates would cost more in memory traffic than in arithmetic.

Each has its own backward pass, and a test against the plain formula.
"""

from typing import Any

import torch
from torch import Tensor

_CHUNK = 1 << 20  # elements worked on at a time, to stay in the cache
_EXPONENT_LIMIT = 40.0  # tanh has long been flat there, and products stay finite


class _AdditiveScores(torch.autograd.Function):
    """tanh(q + k) = 1 - 2r, with r = 1 / (1 + exp(2q) exp(2k)): no transcendental for each pair."""

    @staticmethod
    def forward(ctx: Any, queries: Tensor, keys: Tensor, vector: Tensor) -> Tensor:
        queries, keys = (
            (2 * x).clamp_(-_EXPONENT_LIMIT, _EXPONENT_LIMIT).exp_() for x in (queries, keys)
        )
        ctx.save_for_backward(queries, keys, vector)
        scores = queries.new_empty(*queries.shape[:2], keys.shape[1])
        for row, part, r in _ratios(queries, keys):
            scores[row, part] = r @ vector
        return vector.sum() - 2 * scores

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        queries, keys, vector = ctx.saved_tensors
        to_queries, to_keys, to_vector = map(torch.zeros_like, (queries, keys, vector))
        for row, part, r in _ratios(queries, keys):
            weights = grad[row, part]  # [q, n]
            to_vector += weights.flatten() @ r.flatten(0, 1)
            slopes = r.addcmul_(r, r, value=-1).mul_(weights[..., None])  # tanh' = 4r(1 - r)
            to_queries[row, part] = slopes.sum(1)
            to_keys[row] += slopes.sum(0)
        return 4 * vector * to_queries, 4 * vector * to_keys, grad.sum() - 2 * to_vector


def _ratios(queries: Tensor, keys: Tensor) -> Any:
    """Yields a document's index, a slice of its queries, and their r: [q, n, d]."""
    one = queries.new_ones(())
    size = max(1, _CHUNK // keys[0].numel())
    for row in range(len(queries)):
        for start in range(0, queries.shape[1], size):
            part = slice(start, start + size)
            yield row, part, torch.addcmul(one, queries[row, part, None], keys[row]).reciprocal_()


class _StepScores(torch.autograd.Function):
    """One query a document shares nothing, so tanh(x) = 2 sigmoid(2x) - 1 is the cheaper form."""

    @staticmethod
    def forward(ctx: Any, queries: Tensor, keys: Tensor, vector: Tensor) -> Tensor:
        r = torch.add(2 * queries, keys, alpha=2).sigmoid_()  # [B, n, d]
        ctx.save_for_backward(r, vector)
        return 2 * (vector.expand_as(queries) @ r.transpose(1, 2)) - vector.sum()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        r, vector = ctx.saved_tensors
        to_vector = 2 * (grad @ r).sum((0, 1)) - grad.sum()
        slopes = r.addcmul_(r, r, value=-1).mul_(4 * vector)
        return grad @ slopes, slopes.mul_(grad.transpose(1, 2)), to_vector


def additive_scores(queries: Tensor, keys: Tensor, vector: Tensor) -> Tensor:
    """v . tanh(q + k) for queries [B, Q, d] and keys [B, n, d]: [B, Q, n]."""
    function = _StepScores if queries.shape[1] == 1 else _AdditiveScores
    with torch.autocast("cpu", enabled=False):
        scores: Tensor = function.apply(queries.float(), keys.float(), vector)
    return scores


class _PickedLogSoftmax(torch.autograd.Function):
    """The softmax is kept and turned into its own gradient in place."""

    @staticmethod
    def forward(ctx: Any, logits: Tensor, picks: Tensor) -> tuple[Tensor, Tensor]:
        probs = logits.softmax(-1)
        ctx.save_for_backward(probs, picks)
        # Taken from the likeliest token's probability, which cannot underflow as the pick's can.
        normaliser = logits.amax(-1) - probs.amax(-1).log()
        return logits.gather(1, picks[:, None])[:, 0] - normaliser, normaliser

    @staticmethod
    def backward(ctx: Any, grad: Tensor, to_normaliser: Tensor) -> tuple[Tensor, None]:
        probs, picks = ctx.saved_tensors
        return probs.mul_((to_normaliser - grad)[:, None]).scatter_add_(
            1, picks[:, None], grad[:, None]
        ), None


def picked_log_softmax(logits: Tensor, picks: Tensor) -> tuple[Tensor, Tensor]:
    """log softmax(logits [N, V]) at the columns picks [N], and logsumexp(logits)."""
    return _PickedLogSoftmax.apply(logits, picks)
