"""All that the search knows of a model. Axes: B documents, K hypotheses, n source tokens."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from keygist.features.batch import Arrays

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]


class Bias(NamedTuple):
    """Amounts to add to the log-probabilities of a few distinct tokens."""

    ids: Ints  # [B, K, S]
    amounts: Floats  # [B, K, S]


class Step(NamedTuple):
    """What may follow the last token read."""

    ids: Ints  # [B, K, top], likeliest first
    log_probs: Floats  # [B, K, top]
    asked: Floats  # [B, K, A], for the tokens asked about
    alignment: Floats  # [B, K, n]
    value: Floats | None = None  # [B, K], from a model with a value network
    key: Ints | None = None  # [B, K], equal for hypotheses that may be merged


class Decoding(Protocol):
    """One batch being decoded. It starts with one hypothesis a document."""

    def step(
        self, tokens: Ints, budget: Ints, ask: Ints, top: int, bias: Bias | None = None
    ) -> Step:
        """Read one or more tokens: `tokens` and `budget` are [B, K, T], `ask` is [B, K, A]."""

    def reorder(self, documents: Ints, parents: Ints) -> None:
        """Keep `documents` [B'], ascending; their new hypotheses continue `parents` [B', K']."""


class Engine(Protocol):
    inputs: list[str]  # the arrays that `start` reads

    def start(self, sources: Arrays) -> Decoding: ...
