"""The options that the jobs take."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from keygist.errors import KeygistError
from keygist.runtime.loading import ModelLike
from keygist.search.guidance import Guidance
from keygist.search.limits import Limit

_MOST = {
    "sentences": 10**6,
    "words": 10**6,
    "chars": 10**6,
    "beam": 100,
    "count": 50,
    "threads": 256,
    "top": 10**4,
}
_SHARED = ("model", "focus", "require", "avoid", "words", "chars", "threads", "device")
_SEARCHING = (*_SHARED, "sentences", "beam", "count", "raw")
_WRITING = (*_SEARCHING, "style")
TAKEN = {
    "headline": _WRITING,
    "explain": tuple(name for name in _WRITING if name != "count"),
    "summarize": (*_WRITING, "compress", "together"),
    "keywords": (*_SHARED, "top", "method", "terms", "stop"),
    "describe": (*_SEARCHING, "require_field"),
    "comment": (*_SEARCHING, "seed", "temperature"),
    "translate": (*(name for name in _SEARCHING if name not in ("focus", "sentences")), "glossary"),
    "link": ("model", "threads", "device"),
    "graph": ("model", "focus", "edges"),
}


@dataclass(frozen=True, kw_only=True)
class Options:
    model: ModelLike | None = None
    focus: str | Sequence[str] | None = None
    require: str | Sequence[str | Sequence[str]] | None = None
    avoid: str | Sequence[str] | None = None
    sentences: int | None = None
    words: int | None = None
    chars: int | None = None
    style: str = "auto"
    beam: int | None = None
    count: int = 1
    raw: bool = False
    threads: int | None = None
    device: str = "cpu"
    compress: bool = False
    together: bool = False
    top: int = 10
    method: str = "ranker"
    terms: str | Sequence[str] | None = None
    stop: str | Sequence[str] | None = None
    require_field: str | Sequence[str] | None = None
    seed: int = 0
    temperature: float | None = None
    edges: str | None = None
    glossary: Mapping[str, str] | str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        for name, most in _MOST.items():
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Integral) and 1 <= int(value) <= most):
                raise KeygistError(
                    f"`{name}` must be a whole number from 1 to {most:,}, not {value!r}"
                )
        if not (isinstance(self.seed, Integral) and self.seed >= 0):
            raise KeygistError(f"`seed` must be a whole number, 0 or more, not {self.seed!r}")
        heat = self.temperature
        if heat is not None and not (isinstance(heat, Real) and 0 <= heat <= 2):
            raise KeygistError(f"`temperature` must be a number from 0 to 2, not {heat!r}")
        if self.edges not in (None, "sentences", "tfidf"):
            raise KeygistError(f"`edges` is sentences or tfidf, not {self.edges!r}")
        if self.method not in ("ranker", "textrank"):
            raise KeygistError(f"`method` is ranker or textrank, not {self.method!r}")
        if self.method == "textrank" and (self.model or self.focus):
            raise KeygistError("plain TextRank takes neither a `model` nor a `focus`")
        if self.device not in ("cpu", "cuda"):
            raise KeygistError(f"`device` is cpu or cuda, not {self.device!r}")

    def guidance(self) -> Guidance:
        sizes = {"sentences": self.sentences, "words": self.words, "chars": self.chars}
        limits = [Limit(unit, most) for unit, most in sizes.items() if most]  # type: ignore[arg-type]
        if len(limits) > 1:
            raise KeygistError("give only one of `sentences`, `words` and `chars`")
        guidance = Guidance(limit=limits[0] if limits else None, style=self.style)
        return guidance.plus({"focus": self.focus, "require": self.require, "avoid": self.avoid})


def make_options(job: str, keywords: Mapping[str, Any]) -> Options:
    """An option that is None takes its default."""
    known = TAKEN[job]
    if unknown := [name for name in keywords if name not in known]:
        raise KeygistError(f"unknown option `{unknown[0]}`: choose from {', '.join(known)}")
    return Options(**{name: value for name, value in keywords.items() if value is not None})
