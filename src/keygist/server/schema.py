"""What a request may hold. The checks and the OpenAPI description both come from here."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from keygist.config import Style
from keygist.jobs.options import TAKEN

_TEXT = ("text", "sections", "title")
READS = {
    "headline": ("text", "sections"),
    "summarize": _TEXT,
    "keywords": _TEXT,
    "describe": ("table",),
    "comment": ("text", "title"),
    "translate": ("sentences", "text"),
    "link": ("text", "mentions"),
}
GUIDANCE = ("focus", "require", "avoid")
_Phrases = list[str] | str
_Objects = list[dict[str, Any]]
_FIELDS: dict[str, tuple[Any, str]] = {
    "id": (Any, "Comes back in the result"),
    "text": (str, "The document"),
    "sections": (_Objects, "In place of `text`: objects with a `text` and perhaps a `heading`"),
    "title": (str, "The document's title"),
    "table": (dict[str, Any], "The record's named values"),
    "sentences": (list[str], "In place of `text`"),
    "mentions": (_Objects, "The names to link, each with `start` and `end`, or `mention`"),
    "focus": (_Phrases, "What the output should be about"),
    "require": (list[_Phrases] | str, "Must appear; an inner list means any one of its members"),
    "avoid": (_Phrases, "Must not appear"),
}
# An option that is not here cannot be set by a request, and none of these is ever taken for a path.
_OPTIONS: dict[str, tuple[Any, str]] = {
    "model": (str, "A name from `/v1/models`"),
    "sentences": (int, "Upper limit"),
    "words": (int, "Upper limit"),
    "chars": (int, "Upper limit"),
    "style": (Style, "The manner of a headline"),
    "beam": (int, "Beam width"),
    "count": (int, "This many different outputs"),
    "raw": (bool, "Decode as the papers do, with no safeguards"),
    "compress": (bool, "Shorten sentences by deletion"),
    "top": (int, "How many keywords"),
    "method": (Literal["ranker", "textrank"], "How keywords are ranked"),
    "terms": (_Phrases, "Phrases kept in one piece"),
    "stop": (_Phrases, "Phrases that are never part of a keyword"),
    "require_field": (_Phrases, "The fields whose values must appear"),
    "seed": (int, "Of the sampling"),
    "temperature": (float, "Of the sampling; 0 gives the likeliest"),
    "glossary": (dict[str, str], "Source terms, and the target that each must become"),
}


def _struct(name: str, fields: dict[str, tuple[Any, str]], closed: bool) -> type[msgspec.Struct]:
    typed: list[Any] = [
        (field, Annotated[kind | None, Meta(description=meaning)], None)
        for field, (kind, meaning) in fields.items()
    ]
    return msgspec.defstruct(name, typed, forbid_unknown_fields=closed)


def _options(job: str) -> dict[str, tuple[Any, str]]:
    return {name: entry for name, entry in _OPTIONS.items() if name in TAKEN[job]}


def _fields(job: str) -> dict[str, tuple[Any, str]]:
    names = ("id", *READS[job], *(name for name in GUIDANCE if name in TAKEN[job]))
    return {name: _FIELDS[name] for name in names}


OPTIONS = {job: _struct(job, _options(job), closed=True) for job in READS}


def request_schema(job: str) -> dict[str, Any]:
    schema = msgspec.json.schema(_struct(job, _fields(job) | _options(job), closed=False))
    return dict(schema["$defs"][job])
