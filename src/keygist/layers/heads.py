"""The output distribution: P(w) = g P_v(w) + (1 - g) sum of the attention on w.

Neither training nor search builds it over the whole extended vocabulary.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from keygist.features.vocabulary import PAD, UNKNOWN
from keygist.layers.fused import picked_log_softmax

FLOOR = 1e-30


class Prediction(NamedTuple):
    features: Tensor  # [B, Q, e], to be multiplied by the output embeddings
    attention: Tensor  # [B, Q, n]
    switch: Tensor | None = None  # [B, Q], the logit of g; None when the model cannot copy


def target_log_probs(
    prediction: Prediction, table: Tensor, bias: Tensor, source: Tensor, target: Tensor
) -> Tensor:
    """log P of each real target token, flat. table [V, e], source [B, n], target [B, T]."""
    real = target != PAD
    wanted = target[real]
    writable = wanted < len(bias)
    logits = functional.linear(prediction.features[real], table, bias).float()
    generated = picked_log_softmax(logits, wanted.where(writable, UNKNOWN))
    if prediction.switch is None:
        return generated
    matches = source[:, None] == target[:, :, None]  # [B, T, n]
    copied = (prediction.attention * matches).sum(-1)[real].clamp_min(FLOOR).log()
    # A token outside the output vocabulary counts as unknown only if it cannot be copied.
    generated = generated.masked_fill(~writable & matches.any(-1)[real], -1e4)
    switch = prediction.switch[real].float()
    return torch.logaddexp(
        functional.logsigmoid(switch) + generated, functional.logsigmoid(-switch) + copied
    )
