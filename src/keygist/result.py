"""What a job gives back for one document."""

from typing import Any

import msgspec


class Span(msgspec.Struct, frozen=True):
    """`output[start:end]` was taken from `source[source_start:source_end]`, in code points."""

    start: int
    end: int
    source_start: int
    source_end: int

    def __getitem__(self, name: str) -> int:
        """So that code written for the JSON form reads this one too."""
        return msgspec.structs.asdict(self)[name]  # type: ignore[no-any-return]


class Result(msgspec.Struct, frozen=True):
    id: Any
    output: str | None = None  # None when `error` is set
    alternatives: list[str] = []
    spans: list[Span] = []
    unmet: list[str] = []
    condensed: bool = False
    cut: bool = False
    fallback: bool = False
    error: str | None = None

    def __str__(self) -> str:
        return self.output or ""

    def to_dict(self) -> dict[str, Any]:
        """The fields of a `--json` line."""
        if self.error is not None:
            return {"id": self.id, "error": self.error}
        fields: dict[str, Any] = msgspec.to_builtins(self)
        del fields["error"]
        return fields
