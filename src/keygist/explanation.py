"""What a model attended to, let through and copied in writing one output."""

from typing import Any

import msgspec


class SourceToken(msgspec.Struct, frozen=True):
    """`text` is `source[start:end]`. A required phrase that the source lacks lies past its end."""

    text: str
    start: int
    end: int


class Explanation(msgspec.Struct, frozen=True):
    """T output tokens and n source tokens. What the model does not have is None."""

    id: Any
    output: str
    tokens: list[str]  # [T]
    source: list[SourceToken]  # [n]
    probability: list[float]  # [T], of each token after those before it
    attention: list[list[float]]  # [T, n]; a row sums to 1
    copy: list[list[float]] | None  # [T, n]; a row sums to the probability of copying at all
    gate: list[float] | None  # [n], the mean of the gate's channels
    keywords: list[float] | None  # [n], how far the model takes each token for a keyword

    def to_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = msgspec.to_builtins(self, enc_hook=str)
        return fields
