"""Two steps whose big intermediates would cost more in memory traffic than in arithmetic.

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


def additive_scores(queries: Tensor, keys: Tensor, vector: Tensor) -> Tensor:
    """v . tanh(q + k) for queries [B, Q, d] and keys [B, n, d]: [B, Q, n]."""
    with torch.autocast("cpu", enabled=False):
        scores: Tensor = _AdditiveScores.apply(queries.float(), keys.float(), vector)
    return scores


class _PickedLogSoftmax(torch.autograd.Function):
    """The softmax is kept and turned into its own gradient in place."""

    @staticmethod
    def forward(ctx: Any, logits: Tensor, picks: Tensor) -> Tensor:
        probs = logits.softmax(-1)
        ctx.save_for_backward(probs, picks)
        # Taken from the likeliest token's probability, which cannot underflow as the pick's can.
        normaliser = logits.amax(-1) - probs.amax(-1).log()
        return logits.gather(1, picks[:, None])[:, 0] - normaliser

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        probs, picks = ctx.saved_tensors
        return probs.mul_(-grad[:, None]).scatter_add_(1, picks[:, None], grad[:, None]), None


def picked_log_softmax(logits: Tensor, picks: Tensor) -> Tensor:
    """log softmax(logits [N, V]) at the columns picks [N]."""
    log_probs: Tensor = _PickedLogSoftmax.apply(logits, picks)
    return log_probs
