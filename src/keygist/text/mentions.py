"""A name in a text, with what is known of it."""

from typing import NamedTuple


class Mention(NamedTuple):
    start: int
    end: int
    candidates: dict[str, float | None] | None = None  # with priors; None: look them up
    type: str | None = None
    entity: str | None = None  # the reference
