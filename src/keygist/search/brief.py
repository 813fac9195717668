"""One document's instructions to the search: its writer, its limit, its phrases and its rules."""

import math
from collections.abc import Sequence

from keygist.features.vocabulary import END, UNKNOWN
from keygist.search.draft import Draft, Rule
from keygist.search.limits import Limit
from keygist.search.phrases import Required
from keygist.search.writer import Writer


class Brief:
    """In a conflict the order is: length, `bans`, `required`, `rules`."""

    def __init__(
        self,
        writer: Writer,
        limit: Limit | None,
        bans: Sequence[Rule],
        required: Required,
        rules: Sequence[Rule],
        max_tokens: int,
        writes_unknown: bool = False,
        style: str = "auto",
        whole_sentences: bool = False,
    ) -> None:
        self.writer, self.limit, self.required = writer, limit, required
        self.bans, self.rules, self.style = bans, rules, style
        self._checks = (*bans, *rules)
        self._required_tokens = sum(max(len(p.ids) for p in group) for group in required.groups)
        self.max_tokens = max_tokens + self._required_tokens
        self._writes_unknown, self.whole_sentences = writes_unknown, whole_sentences

    def may_write(self, token: int) -> bool:
        return token > END or (token == UNKNOWN and self._writes_unknown)

    def extend(self, draft: Draft, token: int, score: float = 0.0) -> Draft:
        longer = self.writer.extend(draft, token, score)
        if self.required.groups:
            longer.needs = self.required.needs(longer)
        return longer

    def fits(self, draft: Draft) -> bool:
        """Whether the draft is within the limits, with room left for what it still needs."""
        if draft.needs and (
            self.limit or len(draft.keys) + self._required_tokens > self.max_tokens
        ):
            draft = self.completed(draft)
        if len(draft.keys) > self.max_tokens:
            return False
        return self.limit is None or self.size(draft) <= self.limit.most

    def size(self, draft: Draft) -> int:
        """In the limit's unit."""
        return self.limit.size(draft.text, draft.keys) if self.limit else 0

    def completed(self, draft: Draft) -> Draft:
        """The draft with as little added as will meet each requirement."""
        for _ in self.required.groups:
            if not (needs := self.required.needs(draft)):
                break
            shortest = [min(group, key=lambda n: len(n.phrase.text) - n.begun) for group in needs]
            # A phrase already begun goes first; then the longest, which may hold another.
            phrase, begun = max(shortest, key=lambda need: (need.begun, len(need.phrase.text)))
            draft = self.writer.extend_all(draft, phrase.ids[begun:])
        return draft

    def allows(self, draft: Draft, demanded: bool = False) -> bool:
        """`demanded`: the last token continues a required phrase, so only the bans apply."""
        for rule in self.bans if demanded else self._checks:  # noqa: SIM110 - a third faster
            if not rule.allows(draft):
                return False
        return True

    def accepts(self, draft: Draft) -> bool:
        rules = (self.required, *self._checks)
        return bool(draft.text) and all(rule.accepts(draft) for rule in rules)

    def chars_left(self, draft: Draft) -> float:
        return self.limit.chars_left(draft.text, self.writer.chinese) if self.limit else math.inf
