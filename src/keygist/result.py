"""What a job gives back for one document."""

from bisect import bisect_right
from itertools import accumulate
from typing import Any

import msgspec


class _Record(msgspec.Struct, frozen=True, omit_defaults=True):
    def __getitem__(self, name: str) -> Any:
        """So that code written for the JSON form reads this one too."""
        return msgspec.structs.asdict(self)[name]


class Span(_Record, frozen=True):
    """`output[start:end]` was taken from `source[source_start:source_end]`, in code points."""

    start: int
    end: int
    source_start: int
    source_end: int
    id: Any = None  # of the source, in a summary of several
    field: str | None = None  # of a record: the offsets are then into that field's value
    sentence: int | None = None  # of a translation: `start` and `end` are into this one


class Keyword(_Record, frozen=True):
    """`text` is `source[start:end]`."""

    text: str
    score: float
    start: int
    end: int

    def __str__(self) -> str:
        return self.text


class Link(_Record, frozen=True):
    """`source[start:end]` names `entity`; None if it has no candidate."""

    start: int
    end: int
    entity: str | None

    def __str__(self) -> str:
        return self.entity or "-"


class Result(msgspec.Struct, frozen=True):
    id: Any
    output: str | list[str] | list[Keyword] | list[Link] | None = None  # None with an `error`
    alternatives: list[Any] = []  # each like `output`
    spans: list[Span] = []
    unmet: list[str] = []
    condensed: bool = False
    cut: bool = False
    fallback: bool = False
    error: str | None = None
    generated: bool = False  # true of a comment, which could be taken for a reader's

    def __str__(self) -> str:
        if not isinstance(self.output, list):
            return self.output or ""
        items = (" ".join(str(item).split()) for item in self.output)
        return ("\n" if self.is_translation() else "; ").join(items)

    def is_translation(self) -> bool:
        return isinstance(self.output, list) and all(isinstance(x, str) for x in self.output or [0])

    def origins(self) -> list[Any]:
        """Of a summary of several documents: the id of each line's source."""
        ends = list(accumulate(len(line) + 1 for line in str(self).split("\n")))
        return list({bisect_right(ends, span.start): span.id for span in self.spans}.values())

    def to_dict(self) -> dict[str, Any]:
        """The fields of a `--json` line."""
        if self.error is not None:
            return {"id": self.id, "error": self.error}
        fields: dict[str, Any] = msgspec.to_builtins(self, enc_hook=str)
        del fields["error"]
        if not self.generated:
            del fields["generated"]
        return fields

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Result:
        """The inverse of `to_dict`."""
        output = fields.get("output")
        if isinstance(output, list) and output and isinstance(output[0], dict):
            output = [(Keyword if "text" in item else Link)(**item) for item in output]
        spans = [Span(**span) for span in fields.get("spans", ())]
        typed: dict[str, Any] = fields | {"output": output, "spans": spans}
        return cls(**typed)
