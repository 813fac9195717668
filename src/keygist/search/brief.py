"""One document's instructions to the search: its writer, its limit, its phrases and its rules."""

import math
from collections.abc import Sequence

from keygist.features.vocabulary import END, UNKNOWN
from keygist.search.draft import Draft, Rule
from keygist.search.limits import Limit
from keygist.search.phrases import Need, Required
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
    ) -> None:
        self.writer, self.limit, self.required = writer, limit, required
        self.bans, self.rules = bans, rules
        self.max_tokens = max_tokens + sum(max(len(p.ids) for p in g) for g in required.groups)
        self._writes_unknown = writes_unknown

    def may_write(self, token: int) -> bool:
        return token > END or (token == UNKNOWN and self._writes_unknown)

    def fits(self, draft: Draft, needs: Sequence[Sequence[Need]] = ()) -> bool:
        """Whether the draft is within the limits, with room left for what it still needs."""
        if needs:
            if self.limit is None:
                missing = sum(len(group[0].phrase.ids) for group in needs)
                if len(draft.keys) + missing <= self.max_tokens:
                    return True
            draft = self.completed(draft)
        if len(draft.keys) > self.max_tokens:
            return False
        return self.limit is None or self.limit.size(draft.text, draft.keys) <= self.limit.most

    def completed(self, draft: Draft) -> Draft:
        """The draft with the shortest text added that meets each requirement."""
        for _ in self.required.groups:
            if not (needs := self.required.needs(draft)):
                break
            # A phrase already begun goes first; then the longest, which may hold another.
            shortest = [
                min(group, key=lambda need: len(need.phrase.text) - need.begun) for group in needs
            ]
            phrase, begun = max(shortest, key=lambda need: (need.begun, len(need.phrase.text)))
            draft = self.writer.extend_all(draft, phrase.ids[begun:])
        return draft

    def allows(self, draft: Draft, demanded: bool = False) -> bool:
        """`demanded`: the last token carries a required phrase forward."""
        for ban in self.bans:
            if not ban.allows(draft):
                return False
        if not demanded:
            for rule in self.rules:
                if not rule.allows(draft):
                    return False
        return True

    def accepts(self, draft: Draft) -> bool:
        rules = (self.required, *self.bans, *self.rules)
        return bool(draft.keys) and all(rule.accepts(draft) for rule in rules)

    def chars_left(self, draft: Draft) -> float:
        return self.limit.chars_left(draft.text, self.writer.chinese) if self.limit else math.inf
