"""The dials that `guided` is conditioned on. Training and search both set them through here.

Budget: the characters still allowed, given afresh at every step.
Style: an index into `STYLES`.
Closeness: how much of its wording a target shares with its source, as its quartile in the
training set (1 to 4; 0 leaves it open). Loose pairs then teach language without teaching the
model to invent, since decoding asks for a close one, or a blend of two levels.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

BUDGET_IDS = 64
_EXACT = 32  # characters; larger budgets go in steps of 4


def budget_ids(remaining: NDArray[np.float64]) -> NDArray[np.int64]:
    """Ids for counts of characters left. No limit, or one too far off to matter, gives 0."""
    left = np.maximum(remaining, 0)
    ids = 1 + np.minimum(left, _EXACT + (left - _EXACT) / 4)
    return np.where(ids < BUDGET_IDS, ids, 0).astype(np.int64)


def closeness(source: Sequence[str], target: Sequence[str]) -> float:
    """The share of the target's tokens and token pairs that the source has too."""
    known = {*source, *pairwise(source)}
    wanted = [*target, *pairwise(target)]
    return sum(item in known for item in wanted) / len(wanted)
