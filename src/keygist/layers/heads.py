"""The output distribution: P(w) = g P_v(w) + (1 - g) sum of the pointer on w.

Neither training nor search builds it over the whole extended vocabulary.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from keygist.features.vocabulary import PAD, UNKNOWN
from keygist.layers.fused import picked_log_softmax

FLOOR = 1e-30
_CACHED_LOGITS, _FEWEST_ROWS = 1 << 21, 256  # made at a time, so that they stay in the CPU's cache


class Prediction(NamedTuple):
    features: Tensor  # [B, Q, e], to be multiplied by the output embeddings
    attention: Tensor  # [B, Q, n]
    switch: Tensor | None = None  # [B, Q], the logit of g; None when the model cannot copy
    pointer: Tensor | None = None  # [B, Q, n], where it copies from, if not where it attends
    joint: bool = False  # the switch still lacks the log of the vocabulary's normaliser

    @property
    def copying(self) -> Tensor:
        return self.attention if self.pointer is None else self.pointer


def joint_softmax(features: Tensor, attention: Tensor, copy_scores: Tensor) -> Prediction:
    """One softmax over the vocabulary and the source is a switch with odds Z_generate / Z_copy."""
    return Prediction(
        features, attention, -copy_scores.logsumexp(-1), copy_scores.softmax(-1), True
    )


def dual_pointer(attention: Tensor, on_keywords: Tensor, places: Tensor) -> Tensor:
    """The mean of two pointers, [B, Q, n]; the sentence's alone where there are no keywords.

    on_keywords is [B, Q, m], and places [B, m, n] says where in the source each keyword is.
    """
    both = attention + on_keywords @ places
    return both / both.sum(-1, keepdim=True)


def target_log_probs(
    prediction: Prediction,
    table: Tensor,
    bias: Tensor,
    source: Tensor,
    target: Tensor,
    smoothing: float = 0.0,
) -> Tensor:
    """log P of each real target token, flat. table [V, e], source [B, n], target [B, T].

    A share of `smoothing` goes to the mean of log P_v instead.
    """
    real = target != PAD
    wanted = target[real]
    writable = wanted < len(bias)
    features = prediction.features[real]
    rows = max(_FEWEST_ROWS, _CACHED_LOGITS // len(bias)) if features.is_cpu else len(features)
    picks = wanted.where(writable, UNKNOWN)
    parts = [
        picked_log_softmax(functional.linear(some, table, bias).float(), its)
        for some, its in zip(features.split(rows), picks.split(rows), strict=True)
    ]
    log_probs, normaliser = map(torch.cat, zip(*parts, strict=True))
    if prediction.switch is not None:
        matches = source[:, None] == target[:, :, None]  # [B, T, n]
        copied = (prediction.copying * matches).sum(-1)[real].clamp_min(FLOOR).log()
        # A token outside the output vocabulary counts as unknown only if it cannot be copied.
        generated = log_probs.masked_fill(~writable & matches.any(-1)[real], -1e4)
        switch = prediction.switch[real].float() + (normaliser if prediction.joint else 0)
        log_probs = torch.logaddexp(
            functional.logsigmoid(switch) + generated, functional.logsigmoid(-switch) + copied
        )
    if smoothing:
        mean_logit = (features * table.mean(0)).sum(-1) + bias.mean()
        log_probs = log_probs.lerp(mean_logit - normaliser, smoothing)
    return log_probs
