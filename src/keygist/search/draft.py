"""A hypothesis, and the rules that judge it. Rules see text, so they hold for any token unit."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple


class Phrase(NamedTuple):
    written: str  # as the user gave it
    text: str  # as a draft would hold it
    keys: tuple[str, ...]
    ids: list[int]


class Need(NamedTuple):
    """A phrase that would meet a requirement, and how many of its tokens the draft ends with."""

    phrase: Phrase
    begun: int


Needs = Sequence[Sequence[Need]]


class Draft:
    __slots__ = ("alignment", "keys", "needs", "parent", "score", "text", "token")

    def __init__(
        self,
        parent: Draft | None = None,
        token: int = 0,
        keys: tuple[str, ...] = (),
        text: str = "",
        score: float = 0.0,
    ) -> None:
        self.parent = parent
        self.token = token  # the id of the last key
        self.keys = keys
        self.text = text  # folded, and as long as the final output will be
        self.score = score  # the model's log-probability
        self.needs: Needs = ()  # requirements not yet met
        self.alignment: Any = None  # [n], the attention with which the last token was written

    def tokens(self) -> list[int]:
        return [draft.token for draft in self.lineage()][::-1]

    def lineage(self) -> Iterator[Draft]:
        """This draft and each shorter one that it grew from, but for the empty one."""
        draft = self
        while draft.parent is not None:
            yield draft
            draft = draft.parent


class Rule:
    def allows(self, draft: Draft) -> bool:
        """Whether the last token may stand. The draft without it was allowed."""
        return True

    def accepts(self, draft: Draft) -> bool:
        """Whether an allowed draft may end here."""
        return True

    def fault(self, draft: Draft) -> int | None:
        """Where in its text a refused draft went wrong, for a rule that can tell."""
        return None
