"""Where in the source the output has been, worked out by matching tokens.

A pointer model spends most of a short training run learning to go on copying where it left off
and not to say a thing twice. Matching hands it both. The trail depends on the tokens alone, not
on earlier attention, so training still takes the whole target at once.
"""

from typing import NamedTuple

import torch
from torch import Tensor

SIGNALS = 7


class Trail(NamedTuple):
    cursor: Tensor  # [B, Q, n]: where the last token came from; sums to 1, or to 0 if nowhere
    signals: Tensor  # [B, Q, SIGNALS, n]: hints for attention
    pending: Tensor  # [B, Q, n]: focus tokens not yet written
    state: Tensor  # [B, K, 4, n]


def start_trail(source: Tensor) -> Tensor:
    """source [B, n] -> the state before any output, [B, 1, 4, n]."""
    return torch.zeros_like(source, dtype=torch.float32)[:, None, None].repeat(1, 1, 4, 1)


def follow_trail(source: Tensor, focus: Tensor, tokens: Tensor, state: Tensor) -> Trail:
    """source and focus [B, n], tokens [B, K, T], state [B, K, 4, n]."""
    last_one, last_two, used, used_pairs = state.split(1, 2)
    # one, two, three: the output's last so many tokens equal those that end at this position.
    one = (tokens[..., None] == source[:, None, None]).float()  # [B, K, T, n]
    two = one * _next_position(torch.cat([last_one, one[:, :, :-1]], 2))
    three = two * _next_position(torch.cat([last_two, two[:, :, :-1]], 2))
    used = (used + one.cumsum(2)).clamp(max=1)
    used_pairs = (used_pairs + two.cumsum(2)).clamp(max=1)
    weights = one + 8 * two + 32 * three
    cursor = weights / weights.sum(-1, keepdim=True).clamp(min=1)
    pending = focus[:, None, None] * (1 - used)
    ahead = [_next_position(signal) for signal in (cursor, two, three, cursor.cumsum(-1))]
    signals = torch.stack([*ahead, used, used_pairs, pending], 3)
    after = torch.cat([part[:, :, -1:] for part in (one, two, used, used_pairs)], 2)
    return Trail(cursor.flatten(1, 2), signals.flatten(1, 2), pending.flatten(1, 2), after)


def _next_position(values: Tensor) -> Tensor:
    return torch.cat([torch.zeros_like(values[..., :1]), values[..., :-1]], -1)
