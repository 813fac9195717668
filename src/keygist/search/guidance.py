"""What the user asks of an output, checked before any decoding."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from keygist.config import STYLES
from keygist.errors import KeygistError
from keygist.search.limits import Limit
from keygist.text.document import Document
from keygist.text.words import comparable, find_phrase, fold_phrase

MAX_PHRASES = {"focus": 200, "require": 50, "avoid": 1000}
MAX_PHRASE_CHARS = 200


@dataclass(frozen=True)
class Guidance:
    focus: tuple[str, ...] = ()
    require: tuple[tuple[str, ...], ...] = ()  # each inner tuple is met by any one member
    avoid: tuple[str, ...] = ()
    limit: Limit | None = None
    style: str = "auto"

    def plus(self, fields: Mapping[str, Any]) -> Guidance:
        """With the `focus`, `require` and `avoid` of a row or a call added."""
        focus, require, avoid = (_listed(fields.get(name), name) for name in MAX_PHRASES)
        if not (focus or require or avoid):
            return self
        groups = tuple(checked_phrases(group, "require") for group in require)
        if () in groups:
            raise KeygistError("`require` holds an empty list")
        merged = replace(
            self,
            focus=tuple(dict.fromkeys(self.focus + checked_phrases(focus, "focus"))),
            require=tuple(dict.fromkeys(self.require + groups)),
            avoid=tuple(dict.fromkeys(self.avoid + checked_phrases(avoid, "avoid"))),
        )
        return replace(merged, require=tuple(map(merged._possible, merged.require)))

    def unmet(self, text: str) -> list[str]:
        """The first member of each required group that `text` does not meet."""
        written = comparable(text) if self.require else ""
        return [
            group[0]
            for group in self.require
            if all(find_phrase(written, comparable(phrase)) < 0 for phrase in group)
        ]

    def __post_init__(self) -> None:
        if self.style not in STYLES:
            raise KeygistError(f"style must be one of {', '.join(STYLES)}, not {self.style!r}")
        counts = len(self.focus), sum(map(len, self.require)), len(self.avoid)
        for (name, most), count in zip(MAX_PHRASES.items(), counts, strict=True):
            if count > most:
                raise KeygistError(f"`{name}` has {count} phrases, and the limit is {most}")

    def _possible(self, group: tuple[str, ...]) -> tuple[str, ...]:
        obstacles = [self._obstacle(phrase) for phrase in group]
        if all(obstacles):
            raise KeygistError(f"the required phrase {group[0]!r} {obstacles[0]}")
        return tuple(phrase for phrase, fault in zip(group, obstacles, strict=True) if not fault)

    def _obstacle(self, phrase: str) -> str | None:
        folded = comparable(phrase)
        for avoided in self.avoid:
            if find_phrase(folded, comparable(avoided)) >= 0:
                return f"conflicts with the avoided phrase {avoided!r}"
        if self.limit and self.limit.size(folded, ()) > self.limit.most:
            return f"is longer than the limit of {self.limit}"
        return None


class Request(NamedTuple):
    id: Any
    document: Document
    guidance: Guidance
    condensed: bool = False


def _listed(value: Any, name: str) -> list[Any]:
    if value is None or isinstance(value, str):
        return [] if value is None else [value]
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    if not isinstance(value, list | tuple):
        raise KeygistError(f"`{name}` takes a list of phrases, not {value!r}")
    return list(value)


def checked_phrases(given: Any, name: str) -> tuple[str, ...]:
    values = _listed(given, name)
    for value in values:
        if not isinstance(value, str):
            raise KeygistError(f"`{name}` takes phrases in quotes, not {value!r}")
        if len(value) > MAX_PHRASE_CHARS:
            raise KeygistError(f"`{name}` has a phrase of over {MAX_PHRASE_CHARS} characters")
        if not fold_phrase(value):
            raise KeygistError(f"`{name}` has an empty phrase: {value!r}")
    return tuple(values)
