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
    exclusive: bool = False  # no other token is offered


class Step(NamedTuple):
    """What may follow the last token read."""

    ids: Ints  # [B, K, top], likeliest first
    log_probs: Floats  # [B, K, top]
    asked: Floats  # [B, K, A], for the tokens asked about
    alignment: Floats  # [B, K, n]
    copied: Floats | None = None  # [B, K, n], the probability of copying each source token


class Decoding(Protocol):
    """One batch being decoded. It starts with one hypothesis a document."""

    appraises: bool  # whether the model has a value network

    def step(
        self, tokens: Ints, budget: Ints, ask: Ints, top: int, bias: Bias | None = None
    ) -> Step:
        """Read one or more tokens: `tokens` and `budget` are [B, K, T], `ask` is [B, K, A]."""

    def appraise(self, parents: Ints, tokens: Ints) -> Floats:
        """The log value of `parents` continued by `tokens`, all [B, K']. No state changes."""

    def source_weights(self) -> dict[str, Floats]:
        """Of `gate` and `keywords`, each [B, n], those that the model has."""

    def reorder(self, documents: Ints, parents: Ints) -> None:
        """Keep or repeat `documents` [B'], ascending; hypotheses continue `parents` [B', K']."""


class Engine(Protocol):
    inputs: list[str]  # the arrays that `start` reads

    def start(self, sources: Arrays) -> Decoding: ...
